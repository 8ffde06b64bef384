"""Calling tools from a command. Import this inside the command: it is not light."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from pixelwright.cli.options import without_unset
from pixelwright.cli.output import print_json, print_reply, progress_line, say
from pixelwright.errors import PixelwrightError
from pixelwright.hosting.signals import on_ending_signals
from pixelwright.models import Result
from pixelwright.settings import Settings, ToolSet, load_settings
from pixelwright.tools.declaration import Reply
from pixelwright.tools.failures import failure_json
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.offer import with_studio

T = TypeVar("T")

_SECONDS_BEFORE_SAYING_WHY = 0.5


def command_settings(*tool_sets: ToolSet) -> Settings:
    """The user's settings. A command needs its own tools, whichever the server is to offer."""
    return load_settings({"PIXELWRIGHT_TOOLS": ",".join(tool_sets) or "both"})


def with_toolbox(settings: Settings, work: Callable[[Toolbox], Awaitable[T]]) -> T:
    """Run `work`, then close every service, on Ctrl+C, SIGTERM and SIGHUP too."""
    ended_by: list[int] = []

    async def run() -> T:
        task = asyncio.current_task()
        assert task is not None

        def end(number: int) -> None:
            # A closed terminal may signal twice, and the second must not cut the closing short.
            if not ended_by:
                task.cancel()
            ended_by.append(number)

        on_ending_signals(end)
        async with with_studio(Toolbox(settings), no_agent=True) as toolbox:
            toolbox.services.process_name = "this command"
            return await work(toolbox)

    try:
        return asyncio.run(run())
    except asyncio.CancelledError:
        sys.exit(128 + (ended_by[0] if ended_by else signal.SIGTERM))


def invoke(
    settings: Settings,
    tool: str,
    arguments: Mapping[str, Any],
    *,
    json: bool,
    show: Callable[[Reply[Any]], None] = print_reply,
    first: Callable[[Reply[Any]], None] | None = None,
) -> Reply[Result]:
    """Call one tool, leaving out arguments that are None, and print its reply after `first`.

    Stays for as long as a notification, playlist or studio that the call began. Exits with
    status 1 if the call fails, or if its result is not ok.
    """

    async def call(toolbox: Toolbox) -> Reply[Result]:
        with progress_line() as progress:
            reply = await toolbox.call(tool, without_unset(dict(arguments)), progress=progress)
        if first:
            first(reply)
        if json:
            print_json(reply.to_json())
        else:
            await asyncio.to_thread(show, reply)
        await _stay(toolbox, problems)
        return reply

    # Until the reply is out, a playlist's problems are told in it.
    problems = _Problems(logging.CRITICAL)
    logging.getLogger("pixelwright.screens").addHandler(problems)
    try:
        reply = with_toolbox(settings, call)
    except PixelwrightError as error:
        if not json:
            raise
        print_json(failure_json(error))
        sys.exit(1)
    if not reply.ok:
        sys.exit(1)
    return reply


async def _stay(toolbox: Toolbox, problems: logging.Handler) -> None:
    problems.setLevel(logging.WARNING)
    if toolbox.services.has_viewer:
        say("The studio stays open until Ctrl+C.", sys.stderr)
        await asyncio.Event().wait()
    explaining = asyncio.get_running_loop().call_later(
        _SECONDS_BEFORE_SAYING_WHY, say, "Ctrl+C gives the panel back.", sys.stderr
    )
    try:
        await toolbox.services.wait_until_idle()
    finally:
        explaining.cancel()


class _Problems(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S").format(record), sys.stderr)
