"""`diff_frames`"""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.files import confine
from pixelwright.game.contract.observed import Observed, bounds
from pixelwright.game.contract.requests import Word
from pixelwright.game.contract.results import GameFailure, Region, invalid
from pixelwright.models import Request
from pixelwright.tools.declaration import Call, Reply, Tool

if TYPE_CHECKING:
    from pixelwright.pixels.compare import Difference, Rgba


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
    try:
        return await asyncio.to_thread(_diff, first, second, inline=request.inline)
    except GameFailure as failure:
        return Reply.of_json(DiffResult.failed(failure.fault))


def _diff(first: Path, second: Path, *, inline: bool) -> Reply[DiffResult]:
    from pixelwright.pixels.compare import compare

    a, b = _read(first), _read(second)
    size_a, size_b = (a.shape[1], a.shape[0]), (b.shape[1], b.shape[0])
    result = DiffResult(summary="", size_a=size_a, size_b=size_b, size_match=size_a == size_b)
    difference = compare(a, b)
    if difference is None:
        sizes = " and ".join(f"{width}x{height}" for width, height in (size_a, size_b))
        result.summary = f"The sizes differ, {sizes}, so no pixels were compared."
        result.warnings.append("Neither size is a whole multiple of the other.")
        return Reply.of_json(result)
    _describe(difference, result)
    return Reply.of_json(result, [difference.picture()] if inline and difference.count else [])


def _describe(difference: "Difference", result: DiffResult) -> None:
    count, total = difference.count, difference.changed.size
    result.identical, result.region = not count, bounds(difference.changed)
    result.changed_pixels, result.total_pixels, result.ratio = count, total, count / total
    result.summary = "The pictures are identical."
    if box := result.region:
        result.summary = (
            f"{count} of {total} pixels differ, within {box.w}x{box.h} at {box.x},{box.y}."
        )
    if difference.scale > 1:
        result.warnings.append(
            f"One picture is {difference.scale} times the other's size. "
            "Counts and `region` are in the smaller one's pixels."
        )


def _read(path: Path) -> "Rgba":
    from pixelwright.pixels.compare import read_picture

    try:
        return read_picture(path)
    except (AssetNotFound, InvalidImage) as error:
        raise invalid(error.message, path=path, hint=error.hint) from None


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
