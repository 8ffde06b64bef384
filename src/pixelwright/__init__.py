"""Eyes and hands for pixel work: Pyxel games without a window, and Pixoo and WLED panels."""

from importlib import import_module
from typing import TYPE_CHECKING

from pixelwright.version import __version__ as __version__

if TYPE_CHECKING:
    from pixelwright.errors import PixelwrightError
    from pixelwright.library import AsyncSession, Outcome, Session
    from pixelwright.pixels.clip import Clip

__all__ = ["AsyncSession", "Clip", "Outcome", "PixelwrightError", "Session"]

_HOMES = {"Clip": "pixels.clip", "PixelwrightError": "errors"}


def __getattr__(name: str) -> object:
    # On demand, since the pytest plugin and every command import this package.
    if name not in __all__:
        raise AttributeError(f"module 'pixelwright' has no attribute {name!r}")
    return getattr(import_module(f"pixelwright.{_HOMES.get(name, 'library')}"), name)
