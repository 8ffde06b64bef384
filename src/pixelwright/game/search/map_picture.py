"""The map as it is shown: the level with its marks, cut into rows, with rulers and a legend."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from pixelwright.game.search.map_level import Level, Place
from pixelwright.pixels.write.png import encode_png

Color = tuple[int, int, int]
Points = NDArray[np.float64]

REACHED: Color = (60, 255, 130)
ENDED: Color = (255, 40, 40)
SOFT_LOCK: Color = (255, 60, 255)
ROUTE: Color = (255, 255, 255)
ROUTE_END: Color = (255, 220, 0)
_PAPER: Color = (32, 32, 32)
_INK: Color = (232, 232, 232)
_EDGE: Color = (0, 0, 0)

# Models see a picture of about this size unshrunk.
_WIDEST, _TALLEST = 1200, 1200
# Each row repeats the end of the one above, so that a cut does not hide a jump.
_OVERLAP = 100
_NARROWEST = 520
_LARGEST_ZOOM, _COMFORTABLE = 6, 520
_MARGIN, _LEFT, _RULER, _LINE = 8, 40, 22, 20
_TICK_GAP = 70
_PLAIN_SIZE = 240
_MOST_BYTES = 600_000


@dataclass(frozen=True)
class Marks:
    names: tuple[str, str]
    reached: Sequence[Place]
    ended: Sequence[Place]
    soft_locks: Sequence[Place]
    route: Sequence[Place]
    won: bool


@dataclass(frozen=True)
class MapPicture:
    png: bytes
    # Where each place of the route is, as its number and shares of the width and the height.
    spots: list[tuple[int, float, float]]


def map_picture(level: Level | None, marks: Marks) -> MapPicture | None:
    """Without a `level`, the marks are plotted on a plain ground."""
    places = np.array([*marks.reached, *marks.ended, *marks.soft_locks, *marks.route], float)
    level = _with_room(level, places) if level else _plain(places)
    height, width = level.picture.shape[:2]
    zoom, rows = _layout(width, height)
    size = (max(1, round(width * zoom)), max(1, round(height * zoom)))
    method = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.BOX
    picture = Image.fromarray(level.picture).resize(size, method)
    scale, offset = np.multiply(level.scale, zoom), np.multiply(level.offset, zoom)

    def to_points(some: Sequence[Place]) -> Points:
        points: Points = np.array(some, float).reshape(-1, 2) * scale + offset
        return points

    _shade(picture, to_points(marks.reached), _spacing(marks.reached, scale, zoom))
    _mark(picture, marks, to_points)
    page, spots = _page(picture, rows, marks, scale, offset)
    png = encode_png(np.asarray(page))
    if len(png) > _MOST_BYTES:
        png = encode_png(np.asarray(page.reduce(2).quantize(64).convert("RGB")))
    return MapPicture(png, spots) if len(png) <= _MOST_BYTES else None


def _plain(places: Points) -> Level:
    low, span = places.min(axis=0), np.ptp(places, axis=0)
    scale = np.minimum(_PLAIN_SIZE / np.where(span, span, 1), 16)
    width, height = (span * scale + 32).astype(int)
    x, y = 16 - low * scale
    return Level(np.full((height, width, 3), 56, np.uint8), (scale[0], scale[1]), (x, y))


def _with_room(level: Level, places: Points) -> Level:
    """Widened for marks just outside it, such as at the bottom of a fall."""
    size = np.array(level.picture.shape[1::-1])
    points = places * level.scale + level.offset
    before = np.clip(4 - points.min(axis=0), 0, size // 4).astype(int)
    after = np.clip(points.max(axis=0) + 4 - size, 0, size // 4).astype(int)
    margins = ((before[1], after[1]), (before[0], after[0]), (0, 0))
    x, y = before + level.offset
    return Level(np.pad(level.picture, margins, constant_values=_PAPER[0]), level.scale, (x, y))


def _layout(width: int, height: int) -> tuple[float, int]:
    """The zoom, and the number of rows: as large as fits, but a small level stays modest."""
    largest = max(2, min(_LARGEST_ZOOM, round(_COMFORTABLE / min(width, height) / 1.4)))
    if 2 * width <= _WIDEST:
        largest = min(largest, _WIDEST // width)
    for zoom in (*range(largest, 0, -1), *(0.9**n for n in range(1, 60))):
        rows = max(1, math.ceil((width * zoom - _OVERLAP) / (_WIDEST - _OVERLAP)))
        # Only a level that is long and low reads well in rows.
        if rows * (height * zoom + _RULER) <= _TALLEST and (rows == 1 or width > 3 * height):
            break
    return zoom, rows


def _spacing(places: Sequence[Place], scale: Points, zoom: float) -> tuple[int, int]:
    """The size of one place's patch: a whole cell on a grid."""
    width, height = np.clip(np.abs(scale), 4 * zoom, 32 * zoom)
    return max(3, round(width)), max(3, round(height))


def _shade(picture: Image.Image, points: Points, patch: tuple[int, int]) -> None:
    mask = Image.new("L", picture.size)
    draw = ImageDraw.Draw(mask)
    for x, y in np.unique((points - np.divide(patch, 2)).round(), axis=0).tolist():
        draw.rectangle((x, y, x + patch[0] - 1, y + patch[1] - 1), 105)
    picture.paste(REACHED, mask=mask)


def _mark(
    picture: Image.Image, marks: Marks, to_points: Callable[[Sequence[Place]], Points]
) -> None:
    draw, corner = ImageDraw.Draw(picture), np.subtract(picture.size, 5)

    def spread(places: Sequence[Place]) -> list[list[float]]:
        """Inside the picture, and one to a square so that each stays legible."""
        points = np.clip(to_points(places), 4, corner).round()
        _, firsts = np.unique(points // 11, axis=0, return_index=True)
        chosen: list[list[float]] = points[firsts].tolist()
        return chosen

    for x, y in spread(marks.ended):
        _cross(draw, x, y)
    for x, y in spread(marks.soft_locks):
        _square(draw, x, y)
    if marks.route:
        _line(draw, to_points(marks.route).ravel().tolist())
        _start(draw, *spread(marks.route[:1])[0])
        _finish(draw, *spread(marks.route[-1:])[0])


def _line(draw: ImageDraw.ImageDraw, points: list[float]) -> None:
    draw.line(points, _EDGE, 4)
    draw.line(points, ROUTE, 2)


def _cross(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
    for color, width in ((_EDGE, 4), (ENDED, 2)):
        draw.line((x - 4, y - 4, x + 4, y + 4), color, width)
        draw.line((x - 4, y + 4, x + 4, y - 4), color, width)


def _square(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
    draw.rectangle((x - 5, y - 5, x + 5, y + 5), SOFT_LOCK, _EDGE)


def _start(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
    draw.ellipse((x - 6, y - 6, x + 6, y + 6), ROUTE, _EDGE, 2)


def _finish(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
    draw.polygon((x - 9, y, x, y - 9, x + 9, y, x, y + 9), ROUTE_END, _EDGE, 2)


def _page(
    picture: Image.Image, rows: int, marks: Marks, scale: Points, offset: Points
) -> tuple[Image.Image, list[tuple[int, float, float]]]:
    font = ImageFont.load_default(13)
    step = math.ceil((picture.width - _OVERLAP) / rows)
    row_width, row_height = step + _OVERLAP, picture.height + _RULER
    width = max(_NARROWEST, _LEFT + row_width + _MARGIN)
    top = _MARGIN + 2 * _LINE
    page = Image.new("RGB", (width, top + rows * row_height), _PAPER)
    draw = ImageDraw.Draw(page)
    draw.font, draw.fontmode = font, "L"
    _legend(draw, marks)
    route, spots = (np.array(marks.route, float).reshape(-1, 2) * scale + offset).tolist(), []
    for row in range(rows):
        first, y = row * step, top + row * row_height
        last, bottom = min(first + row_width, picture.width), y + picture.height
        page.paste(picture.crop((first, 0, last, picture.height)), (_LEFT, y))
        spots += [
            (number, (_LEFT + across - first) / page.width, (y + down) / page.height)
            for number, (across, down) in enumerate(route)
            if first <= across <= last
        ]
        for label, at in _ticks(scale[0], offset[0] - first, last - first):
            draw.line((_LEFT + at, bottom, _LEFT + at, bottom + 3), _INK)
            draw.text((_LEFT + at - draw.textlength(label) / 2, bottom + 3), label, _INK)
        for label, at in _ticks(scale[1], offset[1], picture.height):
            draw.line((_LEFT - 4, y + at, _LEFT - 1, y + at), _INK)
            draw.text((_LEFT - 6 - draw.textlength(label), y + at - 8), label, _INK)
    return page, spots


def _ticks(scale: float, offset: float, length: int) -> Iterator[tuple[str, int]]:
    """Round values of the position, and their places along a side of the picture."""
    least = _TICK_GAP / abs(scale)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    low, high = sorted((-offset / scale, (length - 1 - offset) / scale))
    for count in range(math.ceil(low / step), math.floor(high / step) + 1):
        yield f"{count * step:g}", round(count * step * scale + offset)


def _legend(draw: ImageDraw.ImageDraw, marks: Marks) -> None:
    def patch(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
        draw.rectangle((x - 6, y - 6, x + 6, y + 6), tuple(part * 2 // 3 for part in REACHED))

    def stroke(draw: ImageDraw.ImageDraw, x: float, y: float) -> None:
        _line(draw, [x - 8, y, x + 8, y])

    entries = (
        (marks.reached, patch, "reached"),
        (marks.ended, _cross, "play ended"),
        (marks.soft_locks, _square, "soft-lock"),
        (marks.route, _start, "start"),
        (marks.route, stroke, "route"),
        (marks.route, _finish, "goal" if marks.won else "got this far"),
    )
    x: float = _LEFT
    for places, symbol, words in entries:
        if places:
            symbol(draw, x + 6, _MARGIN + 7)
            draw.text((x + 19, _MARGIN - 1), words, _INK)
            x += 32 + draw.textlength(words)
    across, down = (name[:30] for name in marks.names)
    draw.text((_LEFT, _MARGIN + _LINE - 2), f"Across: {across}    Down: {down}", _INK)
