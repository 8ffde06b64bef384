"""Covering a panel with a notification or a playlist, and giving it back.

Under a cover lies the base: the last ordinary push, or else what the panel shows by itself.
Whoever calls a method here is first in the panel's line.
"""

from pixelwright.panel.device import Device, Pushed, Showing
from pixelwright.panel.playable import Playable
from pixelwright.panel.record import Cover
from pixelwright.panel.state import DeviceState
from pixelwright.pixels.clip import Clip
from pixelwright.progress import Progress, ignore_progress


class Layers:
    def __init__(self, panel: Device) -> None:
        self._panel = panel
        self._record = panel.record

    async def push(
        self, picture: Playable | Clip, brightness: int | None, progress: Progress
    ) -> Pushed:
        """An ordinary push, which replaces any cover."""
        entry = self._record.read()
        level = entry.brightness_due if brightness is None else brightness
        pushed = await self._panel.push(picture, brightness=level, progress=progress)
        await self._drop_cover(brightness_due=None, pushes=entry.pushes + 1)
        return pushed

    async def push_later(self, playable: Playable, brightness: int | None) -> None:
        level = self._record.read().brightness_due if brightness is None else brightness
        await self._record.set_base(playable.clip, base_waits=True, brightness_due=level)

    async def cover(
        self,
        cover: Cover,
        playable: Playable,
        brightness: int | None = None,
        progress: Progress = ignore_progress,
    ) -> Pushed:
        if not cover == self._record.read().cover == "playlist":
            await self.note_base(cover, changes_brightness=brightness is not None)
        return await self._panel.push(playable, brightness=brightness, progress=progress)

    async def note_base(self, cover: Cover, *, changes_brightness: bool = False) -> None:
        """Note what to go back to, ahead of a push that may get only half way."""
        showing = await self._look()
        entry = self._record.read()
        if not entry.base_waits and (entry.cover is None or self._panel.taken_over(showing)):
            await self._record.set_base(
                showing.clip, base_state=showing.state, base_mode=showing.mode
            )
        if changes_brightness and entry.brightness_due is None:
            await self._record.update(brightness_due=showing.state.brightness)
        await self._record.update(cover=cover, digest=None)

    async def restore_brightness(self) -> None:
        if (level := self._record.read().brightness_due) is not None:
            await self._panel.set_brightness(level)
            await self._record.update(brightness_due=None)

    async def uncover(self) -> None:
        """Go back to the base, unless someone has chosen something else meanwhile."""
        entry = self._record.read()
        if entry.cover is None and not entry.base_waits:
            return
        clip = self._record.base_clip()
        if entry.base_waits and clip is not None and clip.size == self._panel.size:
            await self.push(clip, None, ignore_progress)
            return
        if not self._panel.taken_over(await self._look()):
            await self._record.update(digest=None)
            state = entry.base_state or DeviceState(reachable=False)
            await self._panel.restore(Showing(state, clip, entry.base_mode))
        await self._drop_cover()

    async def check(self) -> None:
        """Forget the cover's picture if the panel may have lost it, as it does on a restart."""
        showing = await self._panel.remember()
        if showing.problem or self._panel.taken_over(showing):
            await self._record.update(digest=None)
        if showing.problem:
            raise showing.problem

    async def _look(self) -> Showing:
        showing = await self._panel.remember()
        if showing.problem:
            raise showing.problem
        return showing

    async def _drop_cover(self, **changes: object) -> None:
        await self._record.set_base(None, cover=None, base_waits=False, **changes)
