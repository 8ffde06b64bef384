"""`pixelwright panel playlist`"""

from typing import TYPE_CHECKING, Any

from cyclopts import App

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.panel.render_flags import PanelFlag
from pixelwright.errors import InvalidArguments, ScreenNotFound

if TYPE_CHECKING:
    from pixelwright.settings import Settings

TOOL = "pixoo_playlist"

playlist = App(name="playlist", help="Rotate saved screens and keep them current, until stopped.")


@playlist.default
@playlist.command
def start(
    *screens: str,
    seconds: float = 15,
    refresh: float = 30,
    panel: PanelFlag = None,
    json: JsonFlag = False,
) -> None:
    """Rotate saved screens and keep them current, until stopped.

    Parameters
    ----------
    screens
        Saved screens, each NAME or NAME:SECONDS. None: all of them.
    seconds
        How long a screen shows, unless it says otherwise.
    refresh
        Seconds between redraws.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    settings = command_settings()
    turns = [_turn(screen, seconds) for screen in screens or _all_saved(settings)]
    arguments = {"action": "start", "screens": turns, "refreshSeconds": refresh, "panel": panel}
    invoke(settings, TOOL, arguments, json=json)


@playlist.command
def status(*, panel: PanelFlag = None, json: JsonFlag = False) -> None:
    """What the panel shows, what waits, and the latest errors."""
    _act("status", json, panel=panel)


@playlist.command(name="list")
def list_screens(*, json: JsonFlag = False) -> None:
    """Name the saved screens."""
    _act("list", json)


@playlist.command
def show(
    name: str, /, *, panel: PanelFlag = None, no_push: bool = False, json: JsonFlag = False
) -> None:
    """Draw one saved screen afresh, on the panel if there is one."""
    from pixelwright.cli.invoke import command_settings

    push = bool(command_settings().panels) and not no_push
    _act("show", json, name=name, panel=panel, push=push)


@playlist.command
def delete(name: str, /, *, json: JsonFlag = False) -> None:
    """Delete a saved screen."""
    _act("delete", json, name=name)


@playlist.command
def stop(*, panel: PanelFlag = None, json: JsonFlag = False) -> None:
    """End the playlist, whichever process runs it."""
    _act("stop", json, panel=panel)


@playlist.command
def dismiss(*, panel: PanelFlag = None, json: JsonFlag = False) -> None:
    """End the notification that shows."""
    _act("dismiss", json, panel=panel)


def _act(action: str, json: bool, **arguments: Any) -> None:
    from pixelwright.cli.invoke import command_settings, invoke

    invoke(command_settings(), TOOL, {"action": action, **arguments}, json=json)


def _all_saved(settings: "Settings") -> list[str]:
    import asyncio

    from pixelwright.screens.saved.store import ScreenStore

    if names := asyncio.run(ScreenStore(settings).names()):
        return names
    raise ScreenNotFound("No screen is saved.", hint="Draw one with --save-as NAME first.")


def _turn(given: str, seconds: float) -> dict[str, Any]:
    name, colon, length = given.partition(":")
    try:
        return {"name": name, "seconds": float(length.rstrip("sS")) if colon else seconds}
    except ValueError:
        raise InvalidArguments(
            f"{given}: the part after `:` should be seconds.", hint="Write it as clock:30."
        ) from None
