"""The numbers in a table's cells, as spreadsheets write them in any country."""

import re
import unicodedata
from collections.abc import Callable, Iterable

MARKS = (".", ",")
_LONGEST = 40
_SIGN = re.compile(r"^([-+]?) ?[$€£¥₹] ?| ?[$€£¥₹%]$")
_OWED = re.compile(r"\((.+)\)|(.+)-")
# A leading zero makes a code, such as a postcode, and a float keeps no more digits than these.
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(0|[1-9]\d{{0,14}}|(?=[{mark}])|[1-9]\d{{0,2}}([{groups} '’]\d{{3}}){{1,4}})"
        rf"([{mark}]\d+([eE][-+]?\d\d?)?|[eE][-+]\d\d)?(?<=\d)",
        re.ASCII,
    )
    for mark, groups in (MARKS, MARKS[::-1])
}
_TO_PYTHON = {mark: str.maketrans({**dict.fromkeys(",. '’"), mark: "."}) for mark in MARKS}
# What spreadsheets and scripts write in a column of numbers where there is none.
NO_NUMBER = re.compile(r"|-+|[–—]|n/?a|nan|-?inf(inity)?|null|none|#[a-z/0]+[!?]?", re.I)


def number_in(cell: str, mark: str) -> float | None:
    """With this decimal mark, and without any currency or percent sign."""
    if len(cell) > _LONGEST:
        return None
    text = _SIGN.sub(r"\1", cell if cell.isascii() else _narrow(cell), count=1)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    digits = text.translate(_TO_PYTHON[mark])
    return int(digits) if digits.lstrip("+-").isdigit() else float(digits)


def with_leading_minus(cell: str) -> str:
    """Accountants write -3 as `(3)` or `3-`."""
    found = _OWED.fullmatch(cell)
    return f"-{found[1] or found[2]}" if found else cell


def marks_shown(cells: Iterable[str], check: Callable[[], None]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    shown = set()
    for cell in set(cells):
        check()
        if len(fitting := [mark for mark in MARKS if number_in(cell, mark) is not None]) == 1:
            shown.add(fitting[0])
    return shown


def _narrow(cell: str) -> str:
    """Full-width digits and special spaces as plain ones. `m²` must not become `m2`."""
    wide = ("<wide>", "<noBreak>")
    return "".join(
        unicodedata.normalize("NFKC", c) if unicodedata.decomposition(c).startswith(wide) else c
        for c in cell.replace("−", "-")
    )
