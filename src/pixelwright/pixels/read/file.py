"""Any picture file, recognised by its content, as a browser would show it."""

import gzip
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO

from PIL import Image, UnidentifiedImageError

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read.gif import read_gif
from pixelwright.pixels.read.picture import MAX_PIXELS, Frame, Picture, check_size
from pixelwright.pixels.read.png import DEPTH_OFFSET, mend_color_key, read_animated_png, with_gamma
from pixelwright.pixels.read.pyxres import ImageBanks
from pixelwright.pixels.read.still import read_still
from pixelwright.pixels.read.svg import MAX_SVG_BYTES, read_svg
from pixelwright.pixels.read.webp import read_animated_webp

# Pillow knows many more, and starts Ghostscript for one of them.
_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "AVIF", "TIFF", "ICO")
_GZIP = b"\x1f\x8b"
# With its zero bytes dropped, markup starts alike in every encoding. So might an AVIF, by chance.
_MARKUP = re.compile(rb"(?i)[\xef\xbb\xbf\xfe\xff]*\s*<(?!ftyp)(?P<page>!doctype html|html)?")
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
    def _banks(self) -> ImageBanks:
        return ImageBanks(self.file, self.palette)

    def _frames(self, picture: Picture) -> Iterator[Frame]:
        frames = picture.frames()
        for _ in picture.delays_ms:
            with self._blamed():
                frame = next(frames)
            yield self._blamed()(frame)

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
    markup = _MARKUP.match(head.replace(b"\0", b""))
    if markup and markup["page"]:
        hint = "Give the address of the picture itself, or draw the page with pixoo_render_html."
        raise InvalidImage("it is a web page, not a picture", hint=hint)
    if markup or head.startswith(_GZIP):
        unpacked = gzip.GzipFile(fileobj=file, mode="rb") if head.startswith(_GZIP) else file
        return read_svg(unpacked.read(MAX_SVG_BYTES + 1))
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
