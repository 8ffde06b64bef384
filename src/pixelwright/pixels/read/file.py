"""Any picture file, recognised by its content, as a browser would show it."""

import gzip
import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

from PIL import Image, UnidentifiedImageError

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.pixels.colors import Rgb
from pixelwright.pixels.read.gif import read_gif
from pixelwright.pixels.read.picture import MAX_PIXELS, Choices, Frame, Picture, check_size
from pixelwright.pixels.read.png import DEPTH_OFFSET, mend_color_key, read_animated_png, with_gamma
from pixelwright.pixels.read.pyxres import ImageBanks
from pixelwright.pixels.read.still import read_still
from pixelwright.pixels.read.svg import MAX_SVG_BYTES, read_svg
from pixelwright.pixels.read.webp import read_animated_webp
from pixelwright.progress import Stopped

# Pillow knows many more, and starts Ghostscript for one of them.
_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "AVIF", "TIFF", "ICO")
_GZIP = b"\x1f\x8b"
# With its zero bytes dropped, markup starts alike in every encoding. So might an AVIF, by chance.
_MARKUP = re.compile(rb"(?i)[\xef\xbb\xbf\xfe\xff]*\s*<(?!ftyp)(?P<page>!doctype html|html)?")
_HEIC = re.compile(rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1(?!.{0,40}avif))", re.DOTALL)
# What a thread decodes in under a second or so, however the file was made.
_QUICK_BYTES = 6 * 2**20
_QUICK_PIXELS = 4096 * 4096
_QUICK_FORMATS = re.compile(rb"GIF8|\x89PNG|\xff\xd8\xff|BM|RIFF....WEBP", re.DOTALL)
_JPEG_SCAN, _USUAL_SCANS = b"\xff\xda", 12
# libwebp is slower for each pixel, and keeps other threads waiting meanwhile.
_WEBP_EFFORT = 8

# `check_size` holds the limit, which lies between Pillow's warning and its error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class NotQuick(Exception):
    """The file might take long to decode, or much memory."""


@dataclass(frozen=True)
class StoredPicture:
    content: bytes | Path
    name: str
    # The request's field that named it.
    field: str = "source"
    # The text of the .pyxpal file beside a .pyxres.
    palette: str | None = None

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            message = f"Cannot read {self.name[:300]}: {error.strerror}."
            raise AssetNotFound(message, path=self.name[:4096]) from None

    def invalid(self, problem: str, hint: str | None = None) -> InvalidImage:
        return _invalid(self.name, self.field, problem, hint)


class _Stoppable(io.BytesIO):
    """Pillow reads a file piece by piece, so each piece is a chance to stop."""

    def __init__(self, data: bytes, check: Callable[[], None]) -> None:
        super().__init__(data)
        self._check = check

    def read(self, size: int | None = -1, /) -> bytes:
        self._check()
        return super().read(size)


@dataclass(frozen=True)
class PictureFile:
    """An open file. Whatever is wrong with it, now or in a later frame, is `InvalidImage`."""

    file: IO[bytes]
    name: str
    field: str = "source"
    palette: str | None = None
    # With this, only what can be stopped soon is decoded, and the rest is `NotQuick`.
    check: Callable[[], None] | None = None

    def picture(self, choices: Choices | None = None) -> Picture:
        bank, color_key, color = choices or Choices()
        with self._blamed():
            self.file.seek(0)
            head = self.file.read(1024)
            self.file.seek(0)
            is_zip = head.startswith(b"PK\3\4")
            if not is_zip and (bank, color_key) != (None, None):
                raise InvalidImage("it is no .pyxres file", hint="Leave out `bank` and `colorKey`.")
            if self.check:
                picture = _open_quickly(self.file, head, self.check)
            elif is_zip:
                picture = self._banks.picture(bank or 0, color_key)
            else:
                picture = _open(self.file, head, color)
        return replace(picture, frames=lambda: self._frames(picture))

    @cached_property
    def _banks(self) -> ImageBanks:
        return ImageBanks(self.file, self.palette)

    def _frames(self, picture: Picture) -> Iterator[Frame]:
        with self._blamed():
            frames = picture.frames()
        for _ in picture.delays_ms:
            with self._blamed():
                frame = next(frames)
            yield self._blamed()(frame)

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (NotQuick, Stopped):
            raise
        except MemoryError:
            raise self._invalid("there is not enough memory", "Shrink it first.") from None
        except InvalidImage as error:
            raise self._invalid(error.message, error.hint) from None
        except UnidentifiedImageError:
            raise self._invalid("it is not a picture in a known format") from None
        except Image.DecompressionBombError:
            problem = f"it is over the limit of {MAX_PIXELS:,} pixels"
            raise self._invalid(problem, "Shrink it first.") from None
        # On a damaged file, decoders raise errors of every kind.
        except Exception as error:
            raise self._invalid(f"it is damaged ({str(error).strip()[:120]})") from error

    def _invalid(self, problem: str, hint: str | None = None) -> InvalidImage:
        return _invalid(self.name, self.field, problem, hint)


def _invalid(name: str, field: str, problem: str, hint: str | None) -> InvalidImage:
    error = InvalidImage(f"Cannot decode {name}: {problem}.", hint=hint)
    error.data[field] = name
    return error


def _open_quickly(file: IO[bytes], head: bytes, check: Callable[[], None]) -> Picture:
    if not _QUICK_FORMATS.match(head) or file.seek(0, io.SEEK_END) > _QUICK_BYTES:
        raise NotQuick
    file.seek(0)
    data = file.read()
    if not head.startswith(b"GIF8"):
        # Asked first, since looking for a PNG's orientation decodes it.
        with Image.open(_Stoppable(data, check), formats=_FORMATS) as image:
            check_size(*image.size)
            effort = float(image.width * image.height)
            if image.format == "WEBP":
                effort *= _WEBP_EFFORT
            elif head.startswith(b"\xff"):
                effort *= max(1, data.count(_JPEG_SCAN) / _USUAL_SCANS)
        if effort > _QUICK_PIXELS:
            raise NotQuick
    picture = _open(_Stoppable(data, check), head, None)
    if picture.decoded_pixels > _QUICK_PIXELS:
        raise NotQuick
    return picture


def _open(file: IO[bytes], head: bytes, color: Rgb | None) -> Picture:
    if not head:
        raise InvalidImage("it is empty")
    if head.startswith(b"GIF8"):
        return read_gif(file.read())
    markup = _MARKUP.match(head.replace(b"\0", b""))
    if markup and markup["page"]:
        hint = "Give the address of the picture itself, or draw the page with pixoo_render_html."
        raise InvalidImage("it is a web page, not a picture", hint=hint)
    if markup or head.startswith(_GZIP):
        unpacked = gzip.GzipFile(fileobj=file, mode="rb") if head.startswith(_GZIP) else file
        return read_svg(unpacked.read(MAX_SVG_BYTES + 1), color)
    image = Image.open(file, formats=[_heic_format()] if _HEIC.match(head) else _FORMATS)
    check_size(*image.size)
    animated = image.format in ("PNG", "WEBP") and getattr(image, "is_animated", False)
    if image.format != "PNG":
        return read_animated_webp(image, file) if animated else read_still(image)
    if animated:
        file.seek(0)
        return with_gamma(read_animated_png(file.read()), image)
    mend_color_key(image, head[DEPTH_OFFSET])
    return with_gamma(read_still(image), image)


def _heic_format() -> str:
    try:
        import pillow_heif
    except ImportError:
        raise InvalidImage(
            "HEIC needs the `heic` extra",
            hint="Install pillow-heif beside Pixelwright, or export the photo as JPEG.",
        ) from None
    pillow_heif.register_heif_opener()
    return "HEIF"
