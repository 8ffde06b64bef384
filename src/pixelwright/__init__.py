"""Eyes and hands for pixel work: Pyxel games without a window, and Divoom Pixoo LED panels."""

__version__ = "0.1.0"
