"""The flags for notifications, saved screens and live data, as a tool's arguments."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pixelwright.cli.options import without_unset
from pixelwright.errors import InvalidArguments

if TYPE_CHECKING:
    from pixelwright.cli.panel.render_flags import RenderFlags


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


def _source(entry: str) -> tuple[str, str]:
    name, equals, source = entry.partition("=")
    if not equals:
        raise InvalidArguments(
            f"--data {entry}: a source needs a name.", hint="Write it as --data weather=FILE."
        )
    return name.strip(), source
