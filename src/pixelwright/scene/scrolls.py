"""Whether text that an effect or keyframes scroll can be read."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from statistics import median

from pixelwright.scene.anchors import Area, Box
from pixelwright.scene.text.pace import too_fast

_INSTEAD = 'use `overflow: "marquee"`, which times itself'


def scroll_trouble(
    text: Box, course: Sequence[tuple[float, float, Area]], scale: int, speed: int, steady: bool
) -> str | None:
    """`course` holds the offset and the view of each frame that shows the text.

    Unless a scroll effect makes it `steady`, only text longer than its view is taken to scroll:
    shorter text that moves is sliding in, or bobbing.
    """
    for axis in (0, 1):
        view = course[0][2]
        start, length, room = text[axis], text[axis + 2], view[axis + 2] - view[axis]
        places = [start + pose[axis] for pose in course]  # type: ignore[operator]
        steps = [after - before for before, after in pairwise(places) if after != before]
        one_way = bool(steps) and abs(places[-1] - places[0]) >= max(map(abs, steps)) * 2
        if not (steps and length and ((steady and axis == 0) or (length > room and one_way))):
            continue
        step, views = median(map(abs, steps)), [pose[2] for pose in course]
        if steps[0] < 0:
            short = min(at + length - v[axis + 2] for at, v in zip(places, views, strict=True))
        else:
            short = min(v[axis] - at for at, v in zip(places, views, strict=True))
        faults = []
        if too_fast(step, speed, scale, room, upward=axis == 1):
            faults.append(f"is too fast to read, at {step:.3g} LEDs every {speed} ms")
        if short > 0:
            faults.append(f"never reaches its end: it stops {ceil(short)} LEDs short")
        if not faults:
            continue
        if len(faults) > 1 or short <= 0:
            remedy = "Move it less on each frame, over more `frames`"
        else:
            more = len(course) + ceil(short / step)
            remedy = f"Set `frames` to {more} or more" if steady else "Move it further"
        return f"the scroll {', and '.join(faults)}. {remedy}, or {_INSTEAD}."
    return None
