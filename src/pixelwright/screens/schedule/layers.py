"""Covering a panel with a notification or a playlist, and giving it back.

Under a cover lies the base: the last ordinary push, or else the panel's own channel. Every method
here runs during a turn of the board.
"""

from pixelwright.panel.pixoo.device import Panel, Pushed, Showing
from pixelwright.panel.pixoo.upload import Progress
from pixelwright.panel.playable import Playable
from pixelwright.panel.state import DeviceState
from pixelwright.pixels.clip import Clip
from pixelwright.screens.schedule.board import Board, Role, digest_of


class Layers:
    def __init__(self, panel: Panel, board: Board) -> None:
        self._panel = panel
        self._board = board

    async def push(
        self, picture: Playable | Clip, brightness: int | None, progress: Progress | None
    ) -> Pushed:
        """An ordinary push, which replaces any cover."""
        self._board.update(clip=None)
        level = self._board.read().brightness_due if brightness is None else brightness
        pushed = await self._panel.push(picture, brightness=level, progress=progress)
        self._drop_cover(brightness_due=None, pushes=self._board.read().pushes + 1)
        return pushed

    def push_later(self, playable: Playable, brightness: int | None) -> None:
        self._board.update(base_clip=self._board.keep(playable.clip), base_waits=True)
        if brightness is not None:
            self._board.update(brightness_due=brightness)

    async def cover(
        self,
        role: Role,
        playable: Playable,
        brightness: int | None = None,
        progress: Progress | None = None,
    ) -> Pushed:
        if role == "playlist" and self._board.read().cover == "playlist":
            self._board.update(clip=None)
        else:
            await self.note_base(role, changes_brightness=brightness is not None)
        pushed = await self._panel.push(playable, brightness=brightness, progress=progress)
        self._board.update(cover=role, clip=digest_of(playable.clip), channel=pushed.state.channel)
        return pushed

    async def note_base(self, role: Role, *, changes_brightness: bool = False) -> None:
        """Note what to go back to, ahead of a push that may get only half way."""
        showing = await self._look()
        record = self._board.read()
        if not record.base_waits and (record.cover is None or await self._taken_over(showing)):
            self._board.update(
                base_clip=showing.clip and self._board.keep(showing.clip),
                base_state=showing.state,
                base_channel_index=showing.channel_index,
            )
        if changes_brightness and record.brightness_due is None:
            self._board.update(brightness_due=showing.state.brightness)
        self._board.update(cover=role, clip=None, channel=None)

    async def restore_brightness(self) -> None:
        if (level := self._board.read().brightness_due) is not None:
            await self._panel.set_brightness(level)
            self._board.update(brightness_due=None)

    async def uncover(self) -> None:
        """Go back to the base, unless someone has chosen something else meanwhile."""
        record = self._board.read()
        if record.cover is None and not record.base_waits:
            return
        clip = self._board.clip(record.base_clip)
        if clip is not None and (clip.width, clip.height) != self._panel.size:
            clip = None
        if record.base_waits and clip is not None:
            await self.push(clip, None, None)
            return
        if not await self._taken_over(await self._look()):
            self._board.update(clip=None)
            state = record.base_state or DeviceState(reachable=False)
            await self._panel.restore(Showing(state, clip, record.base_channel_index))
        self._drop_cover()

    async def check(self) -> None:
        """Forget the cover's picture if the panel may have lost it, as it does on a restart."""
        lost = True
        try:
            lost = await self._taken_over(await self._look())
        finally:
            if lost:
                self._board.update(clip=None)

    async def _look(self) -> Showing:
        showing = await self._panel.remember()
        if showing.problem:
            raise showing.problem
        return showing

    async def _taken_over(self, showing: Showing) -> bool:
        record = self._board.read()
        if record.clip is None:
            return False
        switched = showing.state.channel not in (None, "custom", record.channel)
        return switched or not await self._panel.has_picture()

    def _drop_cover(self, **changes: object) -> None:
        self._board.update(cover=None, clip=None, base_clip=None, base_waits=False, **changes)
