"""Handing a drawing to its panel's scheduler, and saying what came of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pixelwright.panel.device import Device, Pushed
from pixelwright.screens.schedule.requests import Notify
from pixelwright.tools.declaration import Call
from pixelwright.tools.panel.wording import name_panel, visibility_notices
from pixelwright.wording import duration

if TYPE_CHECKING:
    from pixelwright.panel.playable import Playable

_DISMISS = 'pixoo_playlist {"action":"dismiss"}'


@dataclass(frozen=True)
class Delivery:
    panel: Device
    # None while the picture waits behind a notification.
    pushed: Pushed | None
    notify: Notify | None
    over_playlist: bool
    process_name: str

    def outcome(self, length: str) -> str:
        where = name_panel(self.panel)
        if self.pushed is None:
            return f"Queued {length} for {where}; not showing yet."
        state = self.pushed.state
        after = state.describe() if state.reachable else "it then stopped answering"
        return f"Pushed {length} to {where}: {after}."

    @property
    def notices(self) -> list[str]:
        if self.pushed is None:
            return [f"A notification has the panel. This shows after it; {_DISMISS} ends it now."]
        notices = [*self.pushed.notices, *visibility_notices(self.pushed.state, self.panel)]
        if self.pushed.needs_sender and not self.notify:
            notices.append(
                f"The display stores no animation: it moves while {self.process_name} runs. For "
                "longer, save it with `saveAs` and start a playlist with `keep: true`."
            )
        if self.notify:
            seconds = self.notify.seconds
            until = f"after {duration(seconds)}" if seconds else f"on {_DISMISS}"
            notices.append(f"The panel goes back {until}.")
        elif self.over_playlist:
            notices.append(
                "A playlist runs on this panel, and resumes after one turn. To keep this picture, "
                'call pixoo_playlist {"action":"stop"}.'
            )
        return notices


async def deliver(
    call: Call,
    panel: Device,
    playable: "Playable",
    *,
    notify: Notify | None,
    summary: str,
    brightness: int | None,
) -> Delivery:
    scheduler = call.services.schedulers.of(panel)
    if notify:
        pushed = await scheduler.notify(playable, notify, summary, brightness, call.progress)
    else:
        pushed = await scheduler.push(playable, brightness, call.progress)
    return Delivery(
        panel, pushed, notify, scheduler.playlist_role.taken(), call.services.process_name
    )
