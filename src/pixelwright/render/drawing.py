"""A request's picture, with what it has to own about its data."""

from dataclasses import replace
from typing import Any

from pixelwright.pixels.clip import Clip
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.wording import duration

MARK_COLOR = (255, 140, 0)
_BLANKS_TOLD = 3


async def draw(
    kind: Kind[Any],
    request: RenderRequest,
    size: Size,
    services: RenderServices,
    progress: Progress,
) -> Rendering:
    """Old data is marked in the picture. It and any blanks are told in the notices."""
    drawn = await kind.draw(request, size, services, progress)
    if request.data is None:
        return drawn
    now, live_data = services.clock.now(), services.live_data
    notices = [
        f"data.{old.name} is {duration((now - old.read_at).total_seconds())} old. {old.problem}"
        for old in live_data.stale(request.data)
    ]
    if blanks := [f"{field} ({reason})" for field, reason in request.blanks.items()]:
        more = len(blanks) - _BLANKS_TOLD
        told = ", ".join(blanks[:_BLANKS_TOLD]) + f" and {more} more" * (more > 0)
        notices.append(f"No value to draw for {told}. `| default(…)` gives one.")
    clip = marked(drawn.clip) if live_data.needs_mark(request.data) else drawn.clip
    return replace(drawn, clip=clip, notices=[*drawn.notices, *notices])


def marked(clip: Clip) -> Clip:
    """With an amber triangle in the top right corner, edged in black to show on any colour."""
    side = 3 if min(clip.width, clip.height) > 16 else 2
    frames = clip.frames.copy()
    for color, reach in (((0, 0, 0), side + 1), (MARK_COLOR, side)):
        for row in range(reach):
            frames[:, row, row - reach :] = color
    return replace(clip, frames=frames)
