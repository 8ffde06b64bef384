"""Choosing the frames whose drawing is recorded, and warning of what a player would miss."""

from heapq import merge
from typing import Self

from ..drawing.sight import NOT_SOON
from ..inspect.expressions import Condition
from ..wire import Json
from .captures import frames_of
from .game import Game

# Odd, so that samples do not keep step with an animation.
_FIRST_GAP, _LONGEST_GAP = 29, 149
# Besides the samples, frames are judged while this allowance lasts.
_MOST_EXTRA = 24
_FRAMES_FOR_AN_EXTRA = 40
# Captured frames leave this much of it for suspicions.
_KEPT_BACK = 12
# For a picture at the end of a run that may stop on any frame, until so many calls are recorded.
_CALLS_IN_CASE = 15_000
_NEED_DRAWING = ("draws", "text")
_SHOW_THE_SCREEN = ("screen", "grid")


class _Upcoming:
    """The frames of a request's captures of some kinds."""

    def __init__(self, request: Json, kinds: tuple[str, ...], first: int) -> None:
        chosen = (each for each in request["captures"] if each["kind"] in kinds)
        self._frames = merge(*(frames_of(each, first) for each in chosen))
        self._next = -1

    def from_frame(self, frame: int) -> int:
        while self._next < frame:
            self._next = next(self._frames, NOT_SOON)
        return self._next


class Lookout:
    """Watches one `advance`. Enter it before the game loads, and `begin` once frames are known."""

    def __init__(self, game: Game, request: Json) -> None:
        self._game, self._request = game, request
        self._sight, self._recorder = game.sight, game.sight.recorder
        self._extra, self._counted = float(_MOST_EXTRA), game.frame
        self._judging = False
        self._stopping = [*filter(None, [request["until"], *request["invariants"]])]
        shown_last = self._captures_end(_SHOW_THE_SCREEN) and self._stopping
        self._calls_left = _CALLS_IN_CASE if shown_last else 0
        self._aim()

    def _captures_end(self, kinds: tuple[str, ...]) -> bool:
        return any(each["end"] and each["kind"] in kinds for each in self._request["captures"])

    def _aim(self) -> None:
        first, request = self._game.frame, self._request
        self._last = first + request["frames"] - 1
        self._needed = _Upcoming(request, _NEED_DRAWING, first)
        self._shown = _Upcoming(request, _SHOW_THE_SCREEN, first)

    def __enter__(self) -> Self:
        self._game.audio.watch = self._game.music
        self._recorder.attach()
        self._sight.watcher, self._sight.due = self, 0
        if self._cannot_foresee():
            self._sight.record_every_frame()
        if not self._game.frame:
            self.before(0)
        return self

    def __exit__(self, *_: object) -> None:
        self._game.audio.watch = None
        self._sight.relax()

    def _cannot_foresee(self) -> bool:
        """Whether the last frame's drawing is wanted, and any frame may be the last."""
        request, stopping = self._request, self._stopping
        if self._captures_end(_NEED_DRAWING):
            # The game may quit or crash, but a profile should not pay for that chance.
            return any(stopping) or all(each["kind"] != "profile" for each in request["captures"])
        checks = (*stopping, *request["expect"])
        asked_later = request.get("live") or any("screen_text" in each for each in checks)
        return any(stopping) and bool(asked_later)

    def begin(self) -> None:
        """Loading may have played a frame."""
        self._aim()
        self._sight.due = 0

    def before(self, frame: int) -> None:
        sight = self._sight
        earned = (frame - self._counted) / _FRAMES_FOR_AN_EXTRA
        self._extra, self._counted = min(_MOST_EXTRA, self._extra + earned), frame
        shown = self._shown.from_frame(frame) == frame and self._extra > _KEPT_BACK
        # Two frames at the end tell what stands from what moves.
        self._judging = frame >= self._last - 1 or frame >= sight.next_sample
        wanted = shown or frame >= sight.second_look
        if wanted and not self._judging and self._extra >= 1:
            self._judging, self._extra = True, self._extra - 1
        needed = sight.every_frame or self._needed.from_frame(frame) == frame
        if self._judging or needed or self._calls_left > 0:
            self._recorder.begin()
        else:
            self._recorder.rest()

    def after(self, frame: int) -> None:
        sight, following = self._sight, frame + 1
        if frame >= sight.next_sample:
            sight.next_sample = frame + (min(_LONGEST_GAP, _FIRST_GAP + frame // 4) | 1)
        if self._judging:
            self._judging = False
            sight.judge(frame, self._game.fps)
        if sight.every_frame:
            return
        if self._calls_left > 0:
            drawn = self._recorder.of_frame(frame)
            self._calls_left -= len(drawn.entries) + 10 if drawn else _CALLS_IN_CASE
            sight.due = following
            return
        self._recorder.rest()
        spare = following if self._extra >= 1 else frame + _FRAMES_FOR_AN_EXTRA
        plenty = following if self._extra > _KEPT_BACK else frame + _FRAMES_FOR_AN_EXTRA
        sight.due = min(
            sight.next_sample,
            self._last - 1,
            self._needed.from_frame(following),
            max(sight.second_look, spare),
            max(self._shown.from_frame(following), plenty),
        )

    def conclude(self, result: Json) -> None:
        """Raise the warnings. `result` is the stretch's."""
        game, sight = self._game, self._sight
        if game.frame:
            sight.judge(game.frame - 1, game.fps)
        for each in sight.unseen.verdicts():
            game.warn_at(each.kind, each.message, each.place, frame=each.first)
        for fault in game.music.verdicts():
            game.warn_at(fault.kind, fault.message, fault.place, frame=fault.frame)
        passed = [check["expr"] for check in result["checks"] if check["passed"]]
        if result["until_met"]:
            passed.append(self._request["until"])
        for source in passed if sight.drawn() and not game.ending else ():
            if "screen_text" in source:
                self._check_on_what_is_seen(source)

    def _check_on_what_is_seen(self, source: str) -> None:
        with self._sight.only_what_is_visible():
            fails = Condition(self._game.expression(source)).holds() is False
        if not fails:
            return
        drawn = self._sight.drawn()
        assert drawn is not None
        hidden = self._sight.legibility(drawn).unreadable()
        if not hidden:
            return
        call = next((call for call in hidden if call["s"].strip() in source), hidden[0])
        message = (
            f"`{source[:200]}` holds on text that a player cannot read, {call['s'][:40]!r}. "
            "Check `visible_text` instead; a `draws` snapshot shows the cause."
        )
        self._game.warn_at("text_hidden", message, call.place, about=source)
