"""`pixelwright studio`"""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from pixelwright.cli.options import absolute
from pixelwright.cli.output import say
from pixelwright.errors import InvalidArguments

if TYPE_CHECKING:
    from pixelwright.tools.toolbox import Toolbox


def studio(
    game: str | None = None,
    /,
    *args: str,
    python: str | None = None,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 0,
    no_browser: bool = False,
) -> None:
    """Open the studio: a web page to play and rewind games, and to look after panels.

    Parameters
    ----------
    game
        A .py file, a .pyxapp, a package's folder or a playtest.
    args
        The game's own arguments, after --.
    python
        The game's own interpreter.
    port
        Listen on this port of 127.0.0.1. 0 is any free one.
    no_browser
        Only print the address.
    """
    import asyncio
    import threading
    import webbrowser

    from pixelwright.cli.invoke import with_toolbox
    from pixelwright.game.contract.results import GameFailure
    from pixelwright.game.watch.letters import Mailbox
    from pixelwright.hosting.signals import stop_on_signals
    from pixelwright.settings import load_settings
    from pixelwright.web.studio.hosting import LocalStudio

    async def serve(toolbox: "Toolbox") -> None:
        stopping: asyncio.Event = stop_on_signals()
        opened = LocalStudio(toolbox, Mailbox().post, port)
        try:
            handle = None
            if game and not opened.watched:
                raise InvalidArguments(
                    "The game tools are switched off, so the studio offers no games.",
                    hint="Set PIXELWRIGHT_TOOLS=both.",
                )
            if game and opened.watched:
                handle = opened.watched.open(absolute(game), args, python).handle
            say(f"The studio is at {opened.url(handle)}\nCtrl+C stops it.")
            if not no_browser:
                # Some browsers' commands do not return until their window closes.
                address = opened.url(handle, once=True)
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            await stopping.wait()
        except GameFailure as failure:
            raise InvalidArguments(failure.fault.message, hint=failure.fault.hint) from None
        finally:
            await opened.aclose()

    with_toolbox(load_settings({}), serve)
