"""Where two pictures differ, and a picture of that."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.pixels.clip import Array, Mask, Pixels
from pixelwright.pixels.read.png import DEPTH_OFFSET, read_deep_samples
from pixelwright.pixels.write.png import encode_png
from pixelwright.pixels.write.sheet import lay_out

MAX_PIXELS = 4096 * 4096
_FORMATS = ("PNG", "GIF", "JPEG", "BMP", "WEBP", "TIFF")
_PANEL_SIDE = 400
_HIGHLIGHT = (255, 0, 255)
_BEHIND_GLASS = 0x80

# (height, width, 4): red, green, blue and alpha, of 8 bits each or of 16.
Rgba = NDArray[np.uint8] | NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Difference:
    a: Rgba
    b: Rgba
    # One for each pixel of the smaller picture.
    changed: Mask
    # How many times wider the larger picture is.
    scale: int

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.changed))

    def picture(self) -> bytes:
        """A PNG of three panels: the first picture, the second, and the changes in magenta."""
        height, width = self.changed.shape
        step = -(-max(height, width) // _PANEL_SIDE)
        strides = (len(picture) // height * step for picture in (self.a, self.b))
        first, second = (
            _flatten(picture[::stride, ::stride])
            for picture, stride in zip((self.a, self.b), strides, strict=True)
        )
        marked = np.repeat(second.mean(axis=2, keepdims=True) * 0.4, 3, axis=2).astype(np.uint8)
        # Shrinking must not lose a lone changed pixel.
        rows = np.logical_or.reduceat(self.changed, range(0, height, step), axis=0)
        marked[np.logical_or.reduceat(rows, range(0, width, step), axis=1)] = _HIGHLIGHT
        panels = np.stack([first, second, marked])
        return encode_png(lay_out(panels, 3, max(1, _PANEL_SIDE // max(height, width))))


def compare(a: Rgba, b: Rgba) -> Difference | None:
    """None if the sizes differ by other than a whole factor."""
    small, large = sorted((a, b), key=len)
    height, width = small.shape[:2]
    scale = len(large) // height
    if large.shape[:2] != (height * scale, width * scale):
        return None
    if a.dtype != b.dtype:
        small, large = _deepen(small), _deepen(large)
    blocks = _packed(large).reshape(height, scale, width, scale)
    unequal = blocks != _packed(small)[:, np.newaxis, :, np.newaxis]
    return Difference(a, b, np.asarray(unequal.any(axis=1).any(axis=2)), scale)


def opaque(picture: Pixels) -> Rgba:
    return np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])


def read_picture(path: Path) -> Rgba:
    """The file's first frame."""
    if not path.is_file():
        raise AssetNotFound(f"There is no file {path}.", hint="Check the path.")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            key = image.info.get("transparency")
            if image.mode.startswith("I;16"):
                return _as_rgba(np.asarray(image)[..., np.newaxis], key)
            if image.format == "PNG" and (data := path.read_bytes())[DEPTH_OFFSET] == 16:
                return _as_rgba(read_deep_samples(data), key)
            return np.asarray(image.convert("RGBA"))
    except Image.DecompressionBombError:
        problem = "has over 16 million pixels"
    except UnidentifiedImageError:
        problem = "is not a picture"
    except (OSError, SyntaxError, ValueError, IndexError, InvalidImage) as error:
        problem = f"cannot be read ({error})"
    raise InvalidImage(f"{path} {problem}.", hint="Use a whole PNG, GIF, JPEG, BMP, WebP or TIFF.")


def _as_rgba(samples: Array, transparent: object) -> NDArray[np.uint16]:
    picture = np.full((*samples.shape[:2], 4), 0xFFFF, np.uint16)
    channels = samples.shape[2]
    picture[..., :3] = samples[..., : 1 if channels < 3 else 3]
    if channels in (2, 4):
        picture[..., 3] = samples[..., -1]
    if transparent is not None:
        picture[(samples == np.asarray(transparent)).all(axis=2)] = 0
    return picture


def _deepen(picture: Rgba) -> Rgba:
    return picture.astype(np.uint16) * np.uint16(257) if picture.itemsize == 1 else picture


def _packed(picture: Rgba) -> NDArray[np.generic]:
    """One number for each pixel. What lies under full transparency does not count."""
    whole = np.ascontiguousarray(picture).view(np.uint32 if picture.itemsize == 1 else np.uint64)
    alpha = picture[..., 3]
    return whole[..., 0] if alpha.all() else np.where(alpha == 0, 0, whole[..., 0])


def _flatten(picture: Rgba) -> Pixels:
    levels = picture / (1 if picture.itemsize == 1 else 257)
    alpha = levels[..., 3:] / 255
    return np.rint(levels[..., :3] * alpha + _BEHIND_GLASS * (1 - alpha)).astype(np.uint8)
