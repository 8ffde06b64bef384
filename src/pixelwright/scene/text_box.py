"""Text made to fit a box: in a smaller font, or cut short with an ellipsis."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

from pixelwright.scene.text.fonts import FontName, load_font
from pixelwright.scene.text.layout import LINE_GAP, Line, TextBlock

# From the widest.
_FONTS: tuple[FontName, ...] = ("numerals", "standard", "small", "compact")


def sizes_from(font: FontName, scale: int) -> Iterator[tuple[FontName, int]]:
    """This font and scale, and then each that is lower or narrower, from the largest."""
    height = load_font(font).height * scale
    sizes = [
        (name, times)
        for name in _FONTS[_FONTS.index(font) :]
        for times in range(1, 9)
        if load_font(name).height * times <= height
    ]
    yield from sorted(sizes, key=lambda size: -load_font(size[0]).height * size[1])


def with_ellipsis(
    block: TextBlock, w: int, h: int, set_line: Callable[[str], Line], mark: str
) -> TextBlock:
    """The lines that fit, each that lost anything ending in `mark`."""
    count = max(1, bisect_right(block.tops, h + LINE_GAP) - 1)
    lines = list(block.lines[:count])
    for k, line in enumerate(lines):
        if line.width > w or (k == count - 1 and count < len(block.lines)):
            lines[k] = _shortened(line.text, w, set_line, mark)
    return TextBlock(lines)


def _shortened(text: str, w: int, set_line: Callable[[str], Line], mark: str) -> Line:
    # Marks take no room, so a few characters may share an LED, but not many.
    text = text[: 2 * w]
    for ending in (mark, ""):

        def cut(length: int, ending: str = ending) -> Line:
            return set_line(text[:length].rstrip() + ending)

        kept = bisect_left(range(1, len(text) + 1), True, key=lambda n: cut(n).width > w)
        # A box too narrow for a letter and the mark is better spent on letters.
        if kept or not text:
            return cut(kept)
    return cut(1)
