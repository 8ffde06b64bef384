"""A decoded image of any mode, depth, colour profile and orientation, as upright sRGB."""

import contextlib
import io

import numpy as np
from PIL import Image, ImageCms

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.fit import Placement, resize, with_margins
from pixelwright.pixels.read.picture import Fitting
from pixelwright.pixels.size import Size

# By EXIF orientation. From 5 up, width and height change places.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A larger photo is turned after it has shrunk, since a second copy would double the memory.
_LARGEST_TURNED = 8_000_000


class Raster:
    """A `Frame`: call it with a fitting."""

    def __init__(
        self,
        image: Image.Image,
        orientation: int = 1,
        profile: bytes | None = None,
        shrunk: int = 1,
    ) -> None:
        """`shrunk` is how many times smaller the image is than the picture that it stands for."""
        if orientation in _TURNS and image.width * image.height <= _LARGEST_TURNED:
            image, orientation = image.transpose(_TURNS[orientation]), 1
        self._image, self._orientation, self._shrunk = image, orientation, shrunk
        self._inks = _to_srgb(profile, "CMYK") if image.mode == "CMYK" else None
        self._lights = None if image.mode == "CMYK" else _to_srgb(profile, "RGBA")

    def __call__(self, fitting: Fitting) -> Pixels:
        if fitting.region:
            x, y, w, h = (number // self._shrunk for number in fitting.region)
            fitting = fitting._replace(region=(x, y, max(w, 1), max(h, 1)))
        placement = Placement.of(*upright(self._image.size, self._orientation), fitting)
        pixels = resize(self._image, self._as_stored(placement), fitting.kernel, self._to_rgba)
        if self._orientation in _TURNS:
            pixels = np.asarray(Image.fromarray(pixels).transpose(_TURNS[self._orientation]))
        if self._lights:
            colors = np.asarray(self._lights.apply(Image.fromarray(pixels)))
            pixels = np.dstack((colors[..., :3], pixels[..., 3]))
        return with_margins(pixels, fitting)

    def _as_stored(self, placement: Placement) -> Placement:
        left, top, right, bottom = placement.part
        width, height = self._image.size
        if self._orientation in (5, 6, 7, 8):
            left, top, right, bottom = top, left, bottom, right
        if self._orientation in (2, 3, 7, 8):
            left, right = width - right, width - left
        if self._orientation in (3, 4, 6, 7):
            top, bottom = height - bottom, height - top
        return Placement((left, top, right, bottom), upright(placement.size, self._orientation))

    def _to_rgba(self, image: Image.Image) -> Image.Image:
        return to_rgba(self._inks.apply(image) if self._inks else image)


def upright(size: tuple[int, int], orientation: int) -> Size:
    return Size(*size[::-1]) if orientation in (5, 6, 7, 8) else Size(*size)


def to_rgba(image: Image.Image) -> Image.Image:
    if image.mode == "RGBA":
        return image
    if not image.mode.startswith(("I", "F")):
        return image.convert("RGBA")
    # Pillow would clip deep greys at 255 instead of scaling them.
    samples = np.asarray(image)
    levels = np.nan_to_num(samples).clip(0, 1) * 255 if image.mode == "F" else samples / 257
    grey = (levels.clip(0, 255) + 0.5).astype(np.uint8)
    alpha = (samples != image.info.get("transparency")) * np.uint8(255)
    return Image.fromarray(np.dstack((grey, grey, grey, alpha)))


def _to_srgb(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to convert, or the profile is of no use, as browsers have it."""
    if not profile:
        return None
    with contextlib.suppress(OSError, TypeError, ImportError, ImageCms.PyCMSError):
        given = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" not in (given.profile.profile_description or "").lower():
            return ImageCms.buildTransform(given, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None
