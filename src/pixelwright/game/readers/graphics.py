"""The palette, image and tilemap readers."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.contract.results import GameFailure, Region, invalid, unwritten
from pixelwright.game.process.connection import Event
from pixelwright.game.process.outcome import Screen
from pixelwright.game.readers.fetch import Bank, BankSource
from pixelwright.game.readers.models import (
    ImageBankRequest,
    ImageBankResult,
    PaletteRequest,
    PaletteResult,
    TilemapRequest,
    TilemapResult,
    Window,
)
from pixelwright.game.readers.outputs import (
    PICTURE_SUFFIXES,
    BankReading,
    checked_path,
    save_picture,
)
from pixelwright.game.report.regions import bounds
from pixelwright.game.report.snapshots import MOST_PIXELS
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.write.png import encode_png
from pixelwright.wording import counted

MOST_LISTED = 4096
_DEFAULT_COLORS = 16
_TILE = 8
# The tiles across and down that are drawn of a map with nothing in it.
_EMPTY_MAP_SIDE = 64

PictureT = TypeVar("PictureT", ImageBankResult, TilemapResult)
# (height, width, 2): each cell's u and v.
Tiles = NDArray[np.uint16]


async def read_palette(request: PaletteRequest, banks: BankSource) -> BankReading[PaletteResult]:
    bank = await banks.fetch(request, "palette", {})
    colors = bank.fields["colors"]
    pixels = np.frombuffer(bank.blobs["pixels"].blob, np.uint8)
    used = np.flatnonzero(np.bincount(pixels)).tolist()
    summary = f"{counted(len(colors), 'colour')}, of which the image banks use {len(used)}."
    if stray := [index for index in used if index >= len(colors)]:
        summary = f"The image banks use {stray[:8]}, beyond the {len(colors)}-colour palette."
    result = PaletteResult(
        summary=summary,
        colors={str(index): f"#{color & 0xFFFFFF:06x}" for index, color in enumerate(colors)},
        extended_palette=len(colors) > _DEFAULT_COLORS,
        palette_size=len(colors),
        used_indices=used,
    )
    reading = BankReading(result)
    reading.add_fault(bank.late_fault)
    return reading


async def read_image(request: ImageBankRequest, banks: BankSource) -> BankReading[ImageBankResult]:
    path = _render_path(request, banks)
    bank = await banks.fetch(request, "image", {"index": request.image})

    def read() -> BankReading[ImageBankResult]:
        whole = _pixels(bank.blobs["pixels"])
        region = _cut(request, whole.shape, f"image {request.image}")
        pixels = whole[_slices(region)]
        counts = {
            str(n): int(count) for n, count in enumerate(np.bincount(pixels.ravel())) if count
        }
        result = ImageBankResult(
            summary=_describe_image(request.image, pixels, region, len(counts)),
            image_index=request.image,
            bank_size=(whole.shape[1], whole.shape[0]),
            region=region,
            pixels=pixels.tolist() if pixels.size <= MOST_LISTED else None,
            color_count=counts,
        )
        return _with_picture(result, request, bank, lambda: pixels, path, banks)

    return await asyncio.to_thread(read)


def _describe_image(index: int, pixels: Pixels, region: Region, colors: int) -> str:
    place = f"Image {index}, {region},"
    if colors == 1:
        return f"{place} is blank: all colour {pixels[0, 0]}."
    drawn = bounds(pixels != 0, region.x, region.y)
    within = f", with all but colour 0 within {drawn}" if drawn and drawn != region else ""
    unlisted = "; a smaller w and h list the pixels" if pixels.size > MOST_LISTED else ""
    return f"{place} has {colors} colours{within}{unlisted}."


async def read_tilemap(request: TilemapRequest, banks: BankSource) -> BankReading[TilemapResult]:
    path = _render_path(request, banks)
    bank = await banks.fetch(request, "tilemap", {"index": request.tilemap})

    def read() -> BankReading[TilemapResult]:
        sent = bank.blobs["tiles"]
        size = (sent.fields["width"], sent.fields["height"])
        whole = np.frombuffer(sent.blob, np.uint16).reshape(size[1], size[0], 2)
        source = _pixels(bank.blobs["pixels"]) if "pixels" in bank.blobs else np.zeros((0, 0), "u1")
        window = _cut(request, whole.shape, f"tilemap {request.tilemap}")
        tiles = whole[_slices(window)]
        is_set = (tiles[..., 0] | tiles[..., 1]) != 0
        result = TilemapResult(
            summary="",
            tilemap_index=request.tilemap,
            size=size,
            imgsrc=bank.fields["imgsrc"],
            window=window if request.x or request.y or request.w or request.h else None,
            tiles=tiles.tolist() if is_set.size <= MOST_LISTED else None,
            usage=_usage(tiles[is_set]),
            region=bounds(is_set, window.x, window.y),
            zero_tile_used=not is_set.all(),
            zero_tile_nonempty=bool(source[:_TILE, :_TILE].any()),
        )
        # One solid colour is most likely the game's transparent one.
        patterned = len(np.unique(source[:_TILE, :_TILE])) > 1
        result.summary = _describe_tilemap(result, floods=result.zero_tile_used and patterned)
        shown = _shown(tiles, request, window, result.region)
        return _with_picture(result, request, bank, lambda: _paint(shown, source), path, banks)

    return await asyncio.to_thread(read)


def _usage(tiles: Tiles) -> dict[str, int]:
    codes, counts = np.unique(tiles[:, 0].astype(np.uint32) << 16 | tiles[:, 1], return_counts=True)
    pairs = zip(codes.tolist(), counts.tolist(), strict=True)
    return {f"{code >> 16},{code & 0xFFFF}": count for code, count in pairs}


def _describe_tilemap(result: TilemapResult, *, floods: bool) -> str:
    place = f"Tilemap {result.tilemap_index}"
    place += f", {result.window}," if result.window else ""
    if result.region is None:
        return f"{place} is empty: every cell is tile 0,0."
    kinds, cells = counted(len(result.usage), "tile"), counted(sum(result.usage.values()), "cell")
    flood = "; the other cells show tile 0,0, which is not blank" if floods else ""
    return f"{place} uses {kinds} in {cells}, within {result.region}{flood}."


def _shown(tiles: Tiles, request: Window, window: Region, used: Region | None) -> Tiles:
    """Along a side that was not asked for, the picture ends with the last tile that is set."""
    right = used.x + used.w - window.x if used else _EMPTY_MAP_SIDE
    bottom = used.y + used.h - window.y if used else _EMPTY_MAP_SIDE
    return tiles[: request.h or bottom, : request.w or right]


def _paint(tiles: Tiles, source: Pixels) -> Pixels:
    """A tile that lies outside the source is colour 0."""
    _check_size(tiles[..., 0].size * _TILE**2)
    rows, columns = (-(-side // _TILE) for side in source.shape)
    padded = np.zeros(((rows + 1) * _TILE, (columns + 1) * _TILE), np.uint8)
    padded[: source.shape[0], : source.shape[1]] = source
    # Each row of a tile is one 64-bit number.
    sheet = padded.view(np.uint64).reshape(rows + 1, _TILE, columns + 1).transpose(0, 2, 1)
    cells = sheet[np.minimum(tiles[..., 1], rows), np.minimum(tiles[..., 0], columns)]
    lines = np.ascontiguousarray(cells.transpose(0, 2, 1))
    return lines.view(np.uint8).reshape(len(tiles) * _TILE, -1)


def _with_picture(
    result: PictureT,
    request: Window,
    bank: Bank,
    draw: Callable[[], Pixels],
    path: Path | None,
    banks: BankSource,
) -> BankReading[PictureT]:
    reading = BankReading(result)
    try:
        if path or request.inline:
            pixels = draw()
            _check_size(pixels.size * request.scale**2)
            height, width = pixels.shape
            screen = Screen(None, width, height, pixels.tobytes(), tuple(bank.fields["colors"]))
            png = encode_png(screen.indexed(), request.scale)
            result.rendered = str(save_picture(png, path, banks.games.scratch, "bank"))
            if request.inline:
                reading.show(png)
    except GameFailure as failure:
        reading.add_fault(failure.fault)
    reading.add_fault(bank.late_fault)
    return reading


def _check_size(pixels: int) -> None:
    if pixels > MOST_PIXELS:
        hint = "Lower `scale`, or choose a part with x, y, w and h."
        raise unwritten("The picture would be over 64 megapixels.", None, hint)


def _render_path(request: Window, banks: BankSource) -> Path | None:
    if request.render_path is None:
        return None
    return checked_path(request.render_path, "render_path", PICTURE_SUFFIXES, banks.games.settings)


def _pixels(sent: Event) -> Pixels:
    return np.frombuffer(sent.blob, np.uint8).reshape(sent.fields["height"], sent.fields["width"])


def _cut(request: Window, shape: tuple[int, ...], name: str) -> Region:
    (height, width), x, y = shape[:2], request.x, request.y
    if x >= width or y >= height:
        raise invalid(f"x, y = {x}, {y} is outside {name}, which is {width}x{height}.")
    w, h = min(request.w or width, width - x), min(request.h or height, height - y)
    return Region(x=x, y=y, w=w, h=h)


def _slices(region: Region) -> tuple[slice, slice]:
    return slice(region.y, region.y + region.h), slice(region.x, region.x + region.w)
