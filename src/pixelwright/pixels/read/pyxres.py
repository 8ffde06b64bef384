"""The image banks of a Pyxel resource file, which is a zip that holds one TOML document."""

import tomllib
import zipfile
from typing import IO, Any

import numpy as np
from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read.picture import Picture
from pixelwright.pixels.read.raster import Raster

MAX_DOCUMENT_BYTES = 16 * 2**20
MAX_BANK_SIDE = 4096

_DOCUMENT = "pyxel_resource.toml"
_SAVE_AGAIN = "Save it again with `pyxel edit`."
_DEFAULT_PALETTE = (
    "000000 2b335f 7e2072 19959c 8b4852 395c98 a9c1ff eeeeee "
    "d4186c d38441 e9c35b 70c6a9 7696de a3a3a3 ff9798 edc7b0"
)


class ImageBanks:
    def __init__(self, file: IO[bytes], palette: str | None = None) -> None:
        """`palette` is the text of the .pyxpal file beside it, if there is one."""
        with zipfile.ZipFile(file) as archive:
            if _DOCUMENT not in archive.namelist():
                raise InvalidImage(
                    "it is a zip archive, but no resource file of Pyxel 2",
                    hint="Unpack an archive first. Save an old .pyxres again with `pyxel edit`.",
                )
            with archive.open(_DOCUMENT) as member:
                document = member.read(MAX_DOCUMENT_BYTES + 1)
        if len(document) > MAX_DOCUMENT_BYTES:
            raise InvalidImage("it unpacks to more than 16 MiB")
        self._banks: list[Any] = tomllib.loads(document.decode()).get("images", [])
        if not isinstance(self._banks, list):
            raise InvalidImage("its `images` are not a list", hint=_SAVE_AGAIN)
        self._colors = _read_palette((palette or "").strip() or _DEFAULT_PALETTE)

    def picture(self, bank: int, color_key: int | None) -> Picture:
        if bank >= len(self._banks):
            raise InvalidImage(
                f"it has {len(self._banks)} image banks, so no bank {bank}",
                hint="Banks are numbered from 0.",
            )
        match self._banks[bank]:
            case {"width": int(width), "height": int(height), "data": list(rows)} if _are_rows(
                rows
            ):
                width, height = int(width), int(height)
            case _:
                problem = f"bank {bank} lacks a width, a height, or rows of numbers from 0 to 255"
                raise InvalidImage(problem, hint=_SAVE_AGAIN)
        if not (0 < width <= MAX_BANK_SIDE and 0 < height <= MAX_BANK_SIDE):
            raise InvalidImage(f"a bank of {width}×{height} is not 1 to {MAX_BANK_SIDE} a side")
        # A row's last value stands for the rest of it, and the last row for the rest of the bank.
        indices = np.zeros((height, width), np.uint8)
        for y, row in enumerate(rows[:height]):
            indices[y, : len(row)], indices[y, len(row) :] = row[:width], row[-1]
        indices[len(rows) :] = indices[min(len(rows), height) - 1]
        image = Image.fromarray(indices)
        image.putpalette(self._colors)
        if color_key is not None:
            image.info["transparency"] = color_key
        return Picture(width, height, lambda: iter([Raster(image)]), decoded_pixels=width * height)


def _are_rows(rows: list[Any]) -> bool:
    try:
        return all(isinstance(row, list) and bytes(row) for row in rows)
    except (TypeError, ValueError):
        return False


def _read_palette(text: str) -> bytes:
    try:
        colors = [
            int(word.removeprefix("#"), 16).to_bytes(3) for word in text.split(None, 256)[:256]
        ]
    except (ValueError, OverflowError):
        raise InvalidImage(
            "the .pyxpal beside it is not a list of colours", hint="Give one RRGGBB a line."
        ) from None
    return b"".join(colors).ljust(768, b"\0")
