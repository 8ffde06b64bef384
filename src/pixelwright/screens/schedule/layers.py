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
        pushed = await self._panel.push(picture, brightness=brightness, progress=progress)
        await self._drop_cover(pushes=self._record.read().pushes + 1)
        return pushed

    async def push_later(self, playable: Playable) -> None:
        await self._record.set_base(playable.clip, base_waits=True)

    async def cover(
        self, cover: Cover, playable: Playable, progress: Progress = ignore_progress
    ) -> Pushed:
        if not cover == self._record.read().cover == "playlist":
            await self.note_base(cover)
        return await self._panel.push(playable, progress=progress)

    async def note_base(self, cover: Cover) -> None:
        """Note what to go back to, ahead of a push that may get only half way."""
        showing = await self._look()
        entry = self._record.read()
        if not entry.base_waits and (entry.cover is None or self._panel.taken_over(showing)):
            await self._record.set_base(
                showing.clip, base_state=showing.state, base_mode=showing.mode
            )
        await self._record.update(cover=cover, digest=None)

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

    async def show_own_face(self) -> None:
        """Not the last push, which is often the very screen whose condition is now false."""
        entry = self._record.read()
        if entry.cover is None and entry.frames:
            await self.note_base("playlist")
        if self._record.read().base_clip:
            await self._record.set_base(None, base_state=None, base_mode=None)
        await self.uncover()

    async def check(self) -> DeviceState:
        """Forget the cover's picture if the panel may have lost it, as it does on a restart."""
        showing = await self._panel.remember()
        if self._record.read().cover and (showing.problem or self._panel.taken_over(showing)):
            await self._record.update(digest=None)
        return showing.or_raise().state

    async def _look(self) -> Showing:
        return (await self._panel.remember()).or_raise()

    async def _drop_cover(self, **changes: object) -> None:
        await self._record.set_base(None, cover=None, base_waits=False, **changes)
