"""`reload`: where two versions of a game, given the same input, first play differently."""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from pixelwright.game.contract.results import Fault, GameFailure, Reloaded, listed
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.worker.wire import MOST_TRAIL_FRAMES, TRAIL_PICTURE, Json
from pixelwright.progress import Work
from pixelwright.wording import counted

_MOST_VALUES = 4


class NotReloaded(GameFailure):
    """The edited game did not get to the old one's frame. `outcome` is its replay's."""

    def __init__(self, outcome: PlayOutcome, found: Reloaded) -> None:
        ending, frame = outcome.ending, outcome.frame
        fault = outcome.fault or (ending.fault if ending else None)
        if fault:
            why = ending.describe() if ending else fault.message
        elif ending:
            why = f"{ending.reason} on frame {frame}."
        else:
            why = (
                outcome.problem or f"The replay ran out of time on frame {frame}; raise `timeout`."
            )
        super().__init__(fault or Fault(phase="validation", message=why, frame=frame))
        differs = f" Play {_difference(found)}." if found.differs_from is not None else ""
        self.summary = f"Not reloaded, and the old game is still there. {why}{differs}"
        self.outcome = outcome


def compare_trails(old: Sequence[bytes], new: Sequence[bytes], frames: int, work: Work) -> Reloaded:
    """A variable counts once it has moved, since a constant that was tuned differs all along."""
    found = Reloaded(frames=frames, same=True)
    if old == new:
        return found
    first: tuple[Json, Json] = ({}, {})
    moved: set[str] = set()
    for frame, was, now in _together(old, new):
        work.check()
        if found.picture_differs_from is None and was[TRAIL_PICTURE] != now[TRAIL_PICTURE]:
            found.same, found.picture_differs_from = False, frame
        for start, values in zip(first, (was, now), strict=True):
            moved.update(n for n, value in values.items() if start.setdefault(n, value) != value)
        names = (name for name in now if name in moved and name != TRAIL_PICTURE)
        if differing := [name for name in names if was.get(name, now[name]) != now[name]]:
            found.same, found.differs_from = False, frame
            found.was = {name: was[name] for name in differing[:_MOST_VALUES]}
            found.now = {name: now[name] for name in differing[:_MOST_VALUES]}
            break
    return found


def _together(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, Json, Json]]:
    """The frames that both have."""
    theirs, other = _frames(old), -1
    was: Json = {}
    for frame, now in _frames(new):
        while other < frame:
            other, was = next(theirs, (MOST_TRAIL_FRAMES, {}))
        if other == frame:
            yield frame, was, now


def _frames(blocks: Sequence[bytes]) -> Iterator[tuple[int, Json]]:
    """Each frame's values, which last until the next is asked for."""
    for block in blocks:
        # As text, `nan` equals itself.
        first, count, columns = json.loads(zlib.decompress(block), parse_constant=_as_shown)
        values: dict[str, Any] = {name: column[0] for name, column in columns.items()}
        varying = [(name, column) for name, column in columns.items() if len(column) > 1]
        for index in range(count):
            values.update((name, column[index]) for name, column in varying)
            yield first + index, values


def _as_shown(constant: str) -> str:
    return str(float(constant))


def _difference(found: Reloaded) -> str:
    values = f"now {listed(found.now or {})}; before, {listed(found.was or {})}"
    return f"differs from frame {found.differs_from} ({values})"


def describe_reload(found: Reloaded) -> str:
    """The finding, as a sentence."""
    if found.differs_from is not None:
        return f"Reloaded, and play {_difference(found)}."
    if found.picture_differs_from is not None:
        frame = found.picture_differs_from
        return (
            f"Reloaded: the picture differs from frame {frame}, and the variables move as before."
        )
    if found.same is None:
        return "Reloaded. The old game's process had ended, so its play could not be compared."
    compared = counted(min(found.frames, MOST_TRAIL_FRAMES), "frame")
    return f"Reloaded, and play is the same for {compared}." if found.frames else "Reloaded."
