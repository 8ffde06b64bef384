"""The order of text that mixes directions, by the Unicode Bidirectional Algorithm."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from bidi import get_base_level, get_display

# In text that runs from the right, each of these is drawn as its partner.
_OPENING, _CLOSING = "([{<«‹≤（「『【《〈", ")]}>»›≥）」』】》〉"
MIRRORED = dict(zip(_OPENING + _CLOSING, _CLOSING + _OPENING, strict=True))
_LEVEL = re.compile(r"Level\(\s*(\d+)")
# The algorithm would start a paragraph at these controls, and the library takes no surrogates.
_NEUTRALISED = re.compile("[\x1c-\x1e\x85\ud800-\udfff]")


class Levels(NamedTuple):
    """How deeply a paragraph and each of its characters nest. Odd levels run from the right."""

    base: int
    each: Sequence[int]

    def part(self, start: int, end: int) -> "Levels":
        return Levels(self.base, self.each[start:end])


def find_levels(paragraph: str) -> Levels:
    """Its first letter gives the paragraph's direction, as `dir="auto"` does in a page."""
    text = _NEUTRALISED.sub("?", paragraph)
    # The library tells levels only in this report, which has one for each byte of UTF-8.
    report = str(get_display(text, debug=True))
    by_byte = _LEVEL.findall(report, report.rindex("levels:"))
    starts = accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    return Levels(get_base_level(text), [int(by_byte[start]) for start in starts])


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of things with these levels, from left to right."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        runs = groupby(order, key=lambda index: levels[index] >= level)
        order = [index for deep, run in runs for index in [*run][:: -1 if deep else 1]]
    return order
