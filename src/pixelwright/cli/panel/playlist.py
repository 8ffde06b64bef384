"""`pixelwright panel playlist`"""

import re
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.panel.render_flags import PanelFlag, notify_argument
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
    when: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    schedule: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    keep: bool = False,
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
    when
        NAME=CONDITION: skip that screen while this Jinja, over its data and `now`, is false.
    schedule
        TIME=BRIGHTNESS, TIME=on or TIME=off, perhaps with days: 22:30=10, 09:00=60@sat,sun.
    keep
        Hand it to the service, so that it outlives this command.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    settings = command_settings()
    turns = [_turn(screen, seconds) for screen in screens or _all_saved(settings)]
    for condition in when or ():
        _add_condition(condition, turns)
    arguments = {
        "action": "start",
        "screens": turns,
        "refreshSeconds": refresh,
        "schedule": [_schedule_entry(entry) for entry in schedule] if schedule else None,
        "keep": keep,
        "panel": panel,
    }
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
    name: str,
    /,
    *,
    panel: PanelFlag = None,
    no_push: bool = False,
    notify: float | None = None,
    hold: bool = False,
    beep: bool = False,
    urgent: bool = False,
    json: JsonFlag = False,
) -> None:
    """Draw one saved screen afresh, on the panel if there is one.

    Parameters
    ----------
    notify
        Show it for this many seconds, then give the panel back.
    hold
        As --notify, until Ctrl+C or `playlist dismiss`.
    beep
        Beep with --notify or --hold.
    urgent
        With --notify or --hold: go first, and wake a dark screen.
    """
    from pixelwright.cli.invoke import command_settings

    push = bool(command_settings().panels) and not no_push
    asked = notify_argument(notify, hold, beep, urgent)
    _act("show", json, name=name, panel=panel, push=push, notify=asked)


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

    settings = command_settings()
    if not settings.panels and action in ("status", "stop", "dismiss"):
        from pixelwright.service.stored_settings import service_settings

        # The panels may be named only in an editor's configuration, from which they were kept.
        settings = service_settings()
    invoke(settings, TOOL, {"action": action, **arguments}, json=json)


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


def _add_condition(given: str, turns: list[dict[str, Any]]) -> None:
    name, _, condition = map(str.strip, given.partition("="))
    named = [turn for turn in turns if turn["name"].strip().lower() == name.lower()]
    if not (named and condition):
        raise InvalidArguments(
            f"--when {given}: it should start with one of the playlist's screens, and `=`.",
            hint="Write it as --when \"door=sensor.state == 'open'\".",
        )
    for turn in named:
        turn["when"] = condition


def _schedule_entry(given: str) -> dict[str, Any]:
    found = re.fullmatch(r"(?i)([\d:]+)=(?:(on|off)|([0-9]{1,3})%?)(?:@(.+))?", given.strip())
    if not found:
        raise InvalidArguments(
            f"--schedule {given}: it should be a time, `=`, and a brightness, on or off.",
            hint="Write it as 22:30=10, 01:00=off or 09:00=60@sat,sun.",
        )
    at, screen, level, days = found.groups()
    effect = {"screen": screen.lower()} if screen else {"brightness": int(level)}
    return {"at": at, **effect, **({"days": days.split(",")} if days else {})}
