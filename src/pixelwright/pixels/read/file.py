"""Any picture file, recognised by its content, as a browser would show it."""

import gzip
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO, TYPE_CHECKING

from PIL import Image, UnidentifiedImageError

from pixelwright.errors import InvalidImage
from pixelwright.files import decode_text
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.gif import read_gif
from pixelwright.pixels.read.picture import MAX_PIXELS, Fitting, Frame, Picture, check_size
from pixelwright.pixels.read.png import DEPTH_OFFSET, mend_color_key, read_animated_png, with_gamma
from pixelwright.pixels.read.still import read_still
from pixelwright.pixels.read.webp import read_animated_webp

if TYPE_CHECKING:
    from pixelwright.pixels.read.pyxres import ImageBanks

# Pillow knows many more, and starts Ghostscript for one of them.
_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "AVIF", "TIFF", "ICO")
_GZIP = b"\x1f\x8b"
_HEIC = re.compile(rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1(?!.{0,40}avif))", re.DOTALL)

# `check_size` holds the limit, which lies between Pillow's warning and its error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class PictureFile:
    """An open file. Whatever is wrong with it, now or in a later frame, is `InvalidImage`."""

    file: IO[bytes]
    name: str
    # The request's field that named it.
    field: str = "source"
    # The text of the .pyxpal file beside a .pyxres.
    palette: str | None = None

    def picture(self, bank: int | None = None, color_key: int | None = None) -> Picture:
        """`bank` and `color_key` are for Pyxel resource files."""
        with self._blamed():
            self.file.seek(0)
            head = self.file.read(1024)
            self.file.seek(0)
            if head.startswith(b"PK\3\4"):
                return self._banks.picture(bank or 0, color_key)
            if (bank, color_key) != (None, None):
                raise InvalidImage("it is no .pyxres file", hint="Leave out `bank` and `colorKey`.")
            picture = _open(self.file, head)
        return replace(picture, frames=lambda: self._frames(picture))

    @cached_property
    def _banks(self) -> "ImageBanks":
        from pixelwright.pixels.read.pyxres import ImageBanks

        return ImageBanks(self.file, self.palette)

    def _frames(self, picture: Picture) -> Iterator[Frame]:
        def fitted(fitting: Fitting) -> Pixels:
            with self._blamed():
                return frame(fitting)

        frames = picture.frames()
        for _ in picture.delays_ms:
            with self._blamed():
                frame = next(frames)
            yield fitted

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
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
        error = InvalidImage(f"Cannot decode {self.name}: {problem}.", hint=hint)
        error.data[self.field] = self.name
        return error


def _open(file: IO[bytes], head: bytes) -> Picture:
    if not head:
        raise InvalidImage("it is empty")
    if head.startswith(b"GIF8"):
        return read_gif(file.read())
    text = decode_text(head).lstrip()
    if re.match("<!doctype html|<html", text, re.IGNORECASE):
        hint = "Give the address of the picture itself, or draw the page with pixoo_render_html."
        raise InvalidImage("it is a web page, not a picture", hint=hint)
    if text.startswith("<") or head.startswith(_GZIP):
        from pixelwright.pixels.read.svg import MAX_SVG_BYTES, read_svg

        unpacked = gzip.GzipFile(fileobj=file, mode="rb") if head.startswith(_GZIP) else file
        return read_svg(unpacked.read(MAX_SVG_BYTES + 1))
    image = Image.open(file, formats=[_heic_format()] if _HEIC.match(head) else _FORMATS)
    check_size(*image.size)
    animated = image.format in ("PNG", "WEBP") and getattr(image, "is_animated", False)
    if image.format != "PNG":
        return read_animated_webp(image, file) if animated else read_still(image, file)
    if animated:
        file.seek(0)
        return with_gamma(read_animated_png(file.read()), image)
    mend_color_key(image, head[DEPTH_OFFSET])
    return with_gamma(read_still(image, file), image)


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
