"""`diff_frames`"""

import os
from functools import partial
from pathlib import Path

from pydantic import Field

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.files import confine
from pixelwright.game.contract.requests import Word
from pixelwright.game.contract.results import Observed, Region, invalid
from pixelwright.models import Request
from pixelwright.progress import Work, ignore_progress, in_thread
from pixelwright.tools.declaration import Call, Reply, Tool


class DiffRequest(Request):
    frame_a: Word = Field(description="Path of a picture.")
    frame_b: Word
    inline: bool = Field(False, description="Show both, and the changes in magenta.")


class DiffResult(Observed):
    identical: bool = False
    size_match: bool = False
    size_a: tuple[int, int] | None = None
    size_b: tuple[int, int] | None = None
    changed_pixels: int | None = None
    total_pixels: int | None = None
    ratio: float | None = None
    region: Region | None = None
    warnings: list[str] = Field(default_factory=list)


async def diff_frames(request: DiffRequest, call: Call) -> Reply[DiffResult]:
    first = confine(os.path.expanduser(request.frame_a), call.settings.roots, "frame_a")
    second = confine(os.path.expanduser(request.frame_b), call.settings.roots, "frame_b")
    return await in_thread(ignore_progress, partial(_diff, first, second, inline=request.inline))


def _diff(first: Path, second: Path, work: Work, *, inline: bool) -> Reply[DiffResult]:
    from pixelwright.game.report.regions import bounds
    from pixelwright.pixels.compare import compare, read_picture

    pictures = []
    for path in (first, second):
        try:
            pictures.append(read_picture(path))
        except (AssetNotFound, InvalidImage) as error:
            fault = invalid(error.message, path=path, hint=error.hint).fault
            return Reply.of_json(DiffResult.failed(fault))
        work.check()
    size_a, size_b = ((picture.shape[1], picture.shape[0]) for picture in pictures)
    result = DiffResult(summary="", size_a=size_a, size_b=size_b, size_match=size_a == size_b)
    difference = compare(*pictures)
    work.check()
    if difference is None:
        sizes = " and ".join(f"{width}x{height}" for width, height in (size_a, size_b))
        result.summary = f"The sizes differ, {sizes}, so no pixels were compared."
        result.warnings.append("Neither size is a whole multiple of the other.")
        return Reply.of_json(result)
    count, total = difference.count, difference.changed.size
    result.identical, result.region = not count, bounds(difference.changed)
    result.changed_pixels, result.total_pixels, result.ratio = count, total, count / total
    result.summary = "The pictures are identical."
    if result.region:
        result.summary = f"{count} of {total} pixels differ, within {result.region}."
    if difference.scale > 1:
        result.warnings.append(
            f"One picture is {difference.scale} times the other's size. "
            "Counts and `region` are in the smaller one's pixels."
        )
    return Reply.of_json(result, [difference.picture()] if inline and count else [])


DIFF_FRAMES = Tool(
    name="diff_frames",
    title="Compare two pictures",
    description=(
        "Count and locate the pixels that differ between two pictures, of equal size or one a "
        "whole-number enlargement of the other."
    ),
    request=DiffRequest,
    result=DiffResult,
    handler=diff_frames,
    returns_pictures=True,
    read_only=True,
)
