"""What a player sees of a game, from one call to the next."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Protocol

from ..process.program import Program
from ..pyxel.screen import Display
from ..pyxel.text import DrawnText
from .calls import DrawnFrame
from .legibility import Legibility
from .recorder import DrawRecorder
from .unseen import Unseen

NOT_SOON = 2**62
# After this many frames, the samples are enough to follow a suspicion.
_FOLLOWED_FRAMES = 120
# Several times what recording takes, so that it never makes a frame count as slow.
_SECONDS_A_CALL = 10e-6


class FrameWatcher(Protocol):
    def before(self, frame: int) -> None: ...

    def after(self, frame: int) -> None: ...


class Sight:
    """From frame `due` on, the game calls `begin_frame` and `end_frame`.

    `completed` gives the number of frames that have been played.
    """

    def __init__(
        self, display: Display, text: DrawnText, program: Program, completed: Callable[[], int]
    ) -> None:
        self.recorder, self.unseen = DrawRecorder(display, program), Unseen()
        self._text, self._completed = text, completed
        self.watcher: FrameWatcher | None = None
        self.due = self.second_look = NOT_SOON
        self.next_sample, self.judged = 0, -1
        self.every_frame = self._only_visible = False
        self._legibility: Legibility | None = None
        text.on_new_wording = self._look_soon

    def begin_frame(self, frame: int) -> None:
        if self.every_frame:
            self.recorder.begin()
        if self.watcher:
            self.watcher.before(frame)

    def end_frame(self, frame: int) -> None:
        self.recorder.finish(frame)
        if self.watcher:
            self.watcher.after(frame)

    def record_every_frame(self) -> None:
        """Until `relax`."""
        if not self.every_frame:
            self.every_frame, self.due = True, 0
            self.recorder.attach()
            self.recorder.begin()

    def relax(self) -> None:
        """Give Pyxel its own functions back."""
        self.every_frame, self.due, self.watcher = False, NOT_SOON, None
        self.recorder.detach()
        if self._completed():
            self.recorder.rest()

    def overhead(self) -> float:
        """The most seconds that recording has added to the frame under way."""
        return _SECONDS_A_CALL * self.recorder.count

    def _look_soon(self) -> None:
        if self.watcher:
            self.second_look = self.due = 0

    def drawn(self) -> DrawnFrame | None:
        """The last frame that was completed, if it was recorded."""
        return self.recorder.of_frame(self._completed() - 1)

    def legibility(self, drawn: DrawnFrame) -> Legibility:
        if not self._legibility or self._legibility.redraw.drawn.entries is not drawn.entries:
            self._legibility = Legibility(drawn)
        return self._legibility

    def judge(self, frame: int, fps: int) -> None:
        """Look for faults in a frame, if it was recorded, and plan a second look at any."""
        self.second_look = NOT_SOON
        if frame > self.judged and (drawn := self.recorder.of_frame(frame)):
            self.judged, began = frame, self.unseen.judge(drawn, fps)
            if began is not None and frame - began < _FOLLOWED_FRAMES:
                self.second_look = frame + 1 + (frame - began) * 2 // 3

    def screen_text(self) -> str:
        return self.visible_text() if self._only_visible else self._text.screen_text()

    def visible_text(self) -> str:
        """All of the text, for a frame that was not recorded. Those that follow it will be."""
        drawn = self.drawn()
        if not self._only_visible:
            self.record_every_frame()
        return self.legibility(drawn).readable() if drawn else self._text.screen_text()

    def prepare_for(self, source: str) -> None:
        """Before the frames on which an expression will be evaluated."""
        if "visible_text" in source:
            self.record_every_frame()

    @contextlib.contextmanager
    def only_what_is_visible(self) -> Iterator[None]:
        """Inside, `screen_text` is `visible_text`."""
        self._only_visible = True
        try:
            yield
        finally:
            self._only_visible = False
