"""What `pixoo_playlist` says about a panel."""

import asyncio
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from pixelwright.models import CamelResult, JsonObject
from pixelwright.panel.device import Showing
from pixelwright.panel.state import DeviceState
from pixelwright.screens.schedule.reports import (
    PROBLEMS_KEPT,
    NotificationReport,
    PlaylistReport,
    Problem,
    RunningPlaylist,
    StaleSource,
    TurnReport,
)
from pixelwright.screens.schedule.requests import ScheduleEntry
from pixelwright.tools.declaration import Reply
from pixelwright.tools.panel.wording import name_panel, visibility_notices
from pixelwright.wording import duration, escape_markdown

if TYPE_CHECKING:
    from pixelwright.screens.schedule.scheduler import Scheduler

_SECONDS_TO_ASK_THE_PANEL = 3
_NOTIFICATIONS_TOLD = 5
_SKIPPED = {"when": "`when` is false", "old": "its data is too old", "failed": "it fails"}

Kind = Literal["notification", "playlist", "push", "own", "unknown"]


class PlaylistResult(CamelResult):
    action: str
    # list and delete
    screens: list[str] | None = None
    # show
    name: str | None = None
    tool: str | None = None
    arguments: JsonObject | None = None
    rendered: JsonObject | None = None
    # The other actions
    showing: Kind | None = None
    playlist: RunningPlaylist | None = None
    notifications: list[NotificationReport] | None = None
    push_waits: bool | None = None
    stale: list[StaleSource] | None = None
    errors: list[Problem] | None = None
    device_state: DeviceState | None = None
    viewer_url: str | None = None


async def status(scheduler: "Scheduler", action: str, lead: str) -> Reply[PlaylistResult]:
    from pixelwright.pixels.write.sheet import preview_png

    await scheduler.panel.record.open()
    showing = await _ask(scheduler)
    report, now = scheduler.playlist_report(), scheduler.clock.now()
    result = PlaylistResult(
        action=action,
        showing=_kind(scheduler, showing),
        playlist=report and report.summary(),
        notifications=scheduler.notifications.reports(),
        push_waits=scheduler.panel.record.read().base_waits or None,
        stale=[_aged(source, now) for source in report.stale] if report else [],
        errors=_problems(scheduler, report),
        device_state=showing and showing.state,
        viewer_url=scheduler.panel.viewer_url,
    )
    clip = showing.clip if showing else None
    images = [await asyncio.to_thread(preview_png, clip)] if clip else []
    if action == "start" and result.showing in ("push", "own") and result.errors:
        lead += " No screen shows yet: see the errors."
    headline = f"{lead} On {name_panel(scheduler.panel)}: {_headline(result, now)}.".strip()
    text = "\n\n".join([headline, *_details(result, now)])
    notices = visibility_notices(showing.state, scheduler.panel) if showing and clip else []
    return Reply(result, text, images, notices, clip)


async def _ask(scheduler: "Scheduler") -> Showing | None:
    """A hung panel is just when the status is wanted, so it is not waited for."""
    try:
        async with asyncio.timeout(_SECONDS_TO_ASK_THE_PANEL):
            return await scheduler.panel.remember()
    except TimeoutError:
        return None


def _kind(scheduler: "Scheduler", showing: Showing | None) -> Kind:
    if showing is None or not showing.state.reachable:
        return "unknown"
    if showing.clip is None:
        return "own"
    return scheduler.panel.record.read().cover or "push"


def _aged(source: StaleSource, now: datetime) -> StaleSource:
    return source.model_copy(update={"age_seconds": int((now - source.read_at).total_seconds())})


def _problems(scheduler: "Scheduler", report: PlaylistReport | None) -> list[Problem]:
    ours = scheduler.journal.problems
    theirs = [problem for problem in (report.errors if report else ()) if problem not in ours]
    return sorted(ours + theirs, key=lambda problem: problem.last_at, reverse=True)[:PROBLEMS_KEPT]


def _headline(result: PlaylistResult, now: datetime) -> str:
    state = result.device_state
    if state is None:
        return f"unknown, as it is busy or gave no answer in {_SECONDS_TO_ASK_THE_PANEL} s"
    if not state.reachable:
        return "unknown, as it is not reachable"
    if result.showing == "own":
        return f"nothing of ours ({state.describe()})"
    if result.showing == "notification" and result.notifications:
        return f"a notification, {_timing(result.notifications[0], now)}"
    if result.showing == "playlist" and result.playlist:
        return f"the playlist's `{result.playlist.current}`"
    if result.showing == "push":
        return "the last push"
    return f"the last picture of a {result.showing} that has ended"


def _details(result: PlaylistResult, now: datetime) -> list[str]:
    paragraphs = []
    if playlist := result.playlist:
        runner = "the service, " if playlist.kept else ""
        paragraphs.append(
            f"Playlist: {', '.join(map(_turn, playlist.screens))}; redrawn every "
            f"{playlist.refresh_seconds:g} s by {runner}process {playlist.process}."
        )
        if playlist.schedule:
            paragraphs.append(f"Schedule: {'; '.join(map(_entry, playlist.schedule))}.")
    queue = result.notifications or []
    told = [
        f"{escape_markdown(entry.summary)} ({_timing(entry, now)})"
        for entry in queue[:_NOTIFICATIONS_TOLD]
    ]
    paragraphs += _bullets(f"Notifications ({len(queue)})", told)
    if result.push_waits:
        paragraphs.append("An ordinary push shows after them.")
    stale = [
        f"`{source.screen}` uses data.{source.source} from {duration(source.age_seconds)} ago."
        for source in result.stale or ()
    ]
    errors = [
        f"{escape_markdown(f'{problem.subject}: {problem.message}')} ({problem.times}×, last "
        f"{duration((now - problem.last_at).total_seconds())} ago)"
        for problem in result.errors or ()
    ]
    return paragraphs + _bullets("Old data", stale) + _bullets("Latest errors", errors)


def _turn(turn: TurnReport) -> str:
    why = f" (skipped: {_SKIPPED[turn.skipped]})" if turn.skipped else ""
    return f"`{turn.name}` {turn.seconds:g} s{why}"


def _entry(entry: ScheduleEntry) -> str:
    parts = (
        entry.at,
        entry.days and f"({' '.join(entry.days)})",
        entry.brightness is not None and f"brightness {entry.brightness}",
        entry.screen and f"screen {entry.screen}",
    )
    return " ".join(part for part in parts if part)


def _bullets(title: str, items: list[str]) -> list[str]:
    return ["\n- ".join([f"{title}:", *items])] if items else []


def _timing(notification: NotificationReport, now: datetime) -> str:
    if notification.ends_at:
        return f"{duration((notification.ends_at - now).total_seconds())} left"
    if notification.seconds is None:
        return "held until dismissed"
    return f"for {duration(notification.seconds)}"
