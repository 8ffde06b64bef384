"""Commands whose picture outlives the call. Import this inside the command: it is not light."""

import logging
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from pixelwright.cli.invoke import with_toolbox
from pixelwright.cli.options import without_unset
from pixelwright.cli.output import progress_line, say
from pixelwright.errors import InvalidArguments
from pixelwright.models import Result
from pixelwright.settings import Settings
from pixelwright.tools.declaration import Call, Reply
from pixelwright.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pixelwright.cli.panel.rendering import RenderFlags


def live_arguments(arguments: Mapping[str, Any], flags: "RenderFlags") -> dict[str, Any]:
    """The arguments, with those of --notify, --hold, --beep, --save-as and --data."""
    given = {**arguments, **without_unset({"saveAs": flags.save_as})}
    if flags.notify is not None or flags.hold or flags.beep:
        given["notify"] = without_unset(
            {"seconds": flags.notify, "hold": flags.hold, "beep": flags.beep}
        )
    if flags.data:
        own = given.get("data")
        sources = dict(_source(entry) for entry in flags.data if entry != "now")
        given["data"] = (own if isinstance(own, dict) else {}) | sources
    return given


def invoke_and_linger(
    settings: Settings, tool: str, arguments: Mapping[str, Any], show: Callable[[Reply[Any]], None]
) -> Reply[Result]:
    """Call a tool and show its reply, then stay while its notification or playlist lasts."""

    async def work(toolbox: Toolbox) -> Reply[Result]:
        from pixelwright.tools.panel.live import stages_of

        with progress_line() as progress:
            reply = await toolbox.call(tool, without_unset(dict(arguments)), progress=progress)
        show(reply)
        if arguments.get("action") == "start" or (arguments.get("notify") and arguments["push"]):
            say("Ctrl+C gives the panel back.", sys.stderr)
            logger.addHandler(_Problems())
            await stages_of(Call(toolbox)).wait_until_idle()
        return reply

    # Until the reply is out, problems are told in it.
    logger = logging.getLogger("pixelwright.screens")
    logger.addHandler(logging.NullHandler())
    return with_toolbox(settings, work)


class _Problems(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S").format(record), sys.stderr)


def _source(entry: str) -> tuple[str, str]:
    name, equals, source = entry.partition("=")
    if not equals:
        raise InvalidArguments(
            f"--data {entry}: a source needs a name.", hint="Write it as --data weather=FILE."
        )
    return name.strip(), source
