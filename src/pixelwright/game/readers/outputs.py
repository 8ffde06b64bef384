"""The files and inline pictures that the readers give back."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from pixelwright.errors import InvalidOutputPath
from pixelwright.files import Scratch, write_atomically, write_output
from pixelwright.game.contract.results import (
    Fault,
    Observed,
    describe_fault,
    invalid,
    unwritten,
)
from pixelwright.game.process.launch import output_path
from pixelwright.settings import Settings

ResultT = TypeVar("ResultT", bound=Observed)

# As base64, with the text beside it, this stays under a client's 1 MB.
_MOST_INLINE_BYTES = 600_000
_OTHER_PICTURES = {
    ".gif": "GIF",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".bmp": "BMP",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
PICTURE_SUFFIXES = (".png", *_OTHER_PICTURES)


@dataclass
class BankReading(Generic[ResultT]):
    result: ResultT
    images: list[bytes] = field(default_factory=list)

    def add_fault(self, fault: Fault | None) -> None:
        """What was read stays in the result."""
        if fault:
            failure = describe_fault(fault)
            self.result.summary, self.result.ok = f"{failure} {self.result.summary}", False
            self.result.errors.append(fault)

    def show(self, png: bytes) -> None:
        if len(png) <= _MOST_INLINE_BYTES:
            self.images.append(png)
        else:
            self.result.add("The picture is too big to be inline; it is at `rendered`.")


def checked_path(given: str, name: str, suffixes: Sequence[str], settings: Settings) -> Path:
    path = output_path(given, name, settings)
    if path.suffix.lower() not in suffixes:
        raise invalid(f"`{name}` should end with {suffixes[0]}.", path=path)
    return path


def save_picture(png: bytes, path: Path | None, scratch: Scratch, stem: str) -> Path:
    if path is None:
        return scratch.write(stem, ".png", png)
    if kind := _OTHER_PICTURES.get(path.suffix.lower()):
        _save_converted(png, path, kind)
    else:
        save(png, path, "png")
    return path


def save(data: bytes, path: Path, kind: str) -> None:
    try:
        write_output(path, data, kind)
    except InvalidOutputPath as error:
        raise unwritten(error.message, path, error.hint) from None


def _save_converted(png: bytes, path: Path, kind: str) -> None:
    from PIL import Image

    converted = io.BytesIO()
    try:
        if path.exists() and path.stat().st_size:
            # Only a picture of the same kind may be replaced.
            Image.open(path, formats=[kind]).close()
        Image.open(io.BytesIO(png)).convert("RGB").save(converted, kind, lossless=True)
        write_atomically(path, converted.getvalue())
    except (OSError, ValueError) as error:
        raise unwritten(f"Cannot write {path}: {error}.", path, "Choose another path.") from None
