"""CSV, as spreadsheets save it: a list of rows, each by its columns' names."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from pixelwright.errors import InvalidArguments

MAX_CELLS = 500_000
# Each row repeats the columns' names.
_MAX_NAME_LENGTH, _MAX_NAME_CHARACTERS = 200, 10_000_000
_DELIMITERS = "\t;,|"
_ROWS_SAMPLED = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\W*?\n', re.I)
# What spreadsheets and scripts write in a column of numbers where there is none.
_NO_NUMBER = re.compile(r"|-+|[–—]|n/?a|nan|null|none|#[a-z/0]+[!?]?", re.I)
# A leading zero makes a code, such as a postcode, and a float keeps no more digits than these.
_NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(0|[1-9]\d{{0,14}}|(?=[{mark}])"
        rf"|[1-9]\d{{0,2}}([{groups} '’\xa0\u202f]\d{{3}}){{1,4}})"
        rf"([{mark}]\d+([eE][-+]?\d\d?)?|[eE][-+]\d\d)?(?<=\d)",
        re.ASCII,
    )
    for mark, groups in ((".", ","), (",", "."))
}
_TO_PYTHON = {
    mark: str.maketrans({"−": "-", **dict.fromkeys(",. '’\xa0\u202f"), mark: "."}) for mark in ".,"
}


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_table(text: str, decimal: str | None, check: Callable[[], None]) -> list[dict[str, Any]]:
    """`decimal` is the decimal mark, for a file whose numbers do not show it."""
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], "\n" + text[hint.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _fitness(text, each))
    header, *rows = _from_header(list(_rows(text, delimiter, check)))
    if len(header.cells) * len(rows) > MAX_CELLS:
        raise _too_large()
    _check_widths(header, rows, delimiter)
    columns = [
        [row.cells[index] if index < len(row.cells) else "" for row in rows]
        for index in range(len(header.cells))
    ]
    named = _named(header, columns)
    if sum(map(len, named)) * len(rows) > _MAX_NAME_CHARACTERS:
        raise InvalidArguments("its columns' names are too long for so many rows")
    marks = {name: _marks_shown(cells, check) for name, cells in named.items()}
    shown_anywhere = set().union(*marks.values())
    values = []
    for name, cells in named.items():
        check()
        shown = {decimal} if decimal else marks[name] or shown_anywhere
        values.append(_values(cells, rows, shown, delimiter, check))
    return [dict(zip(named, row, strict=True)) for row in zip(*values, strict=True)]


def _rows(text: str, delimiter: str, check: Callable[[], None]) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    count = 0
    try:
        for cells in reader:
            check()
            if (count := count + len(cells)) > MAX_CELLS:
                raise _too_large()
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(reader.line_num, cells)
    except csv.Error as error:
        raise InvalidArguments(f"line {reader.line_num}: {error}") from None


def _fitness(text: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter cuts the most rows, the header among them, into equally many cells."""
    try:
        rows = list(islice(_rows(text[: 2**16], delimiter, lambda: None), _ROWS_SAMPLED))
    except InvalidArguments:
        return 0, 0
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    # With none that cuts anything, there is one column.
    return max(widths.values(), default=0), 0 if widths else delimiter == ";"


def _from_header(rows: list[_Row]) -> list[_Row]:
    """Without the titles and notes above the header, or headers that a second export repeats."""
    if not rows:
        raise InvalidArguments("it is empty, without even the columns' names")
    usual = Counter(row.filled for row in rows).most_common()
    width = max(usual, key=lambda entry: (entry[1], entry[0]))[0]
    if width == 1:
        # Only a title lacks the second cell that some row has.
        width = min(2, max(row.filled for row in rows))
    # The corner above a column of row labels may be empty.
    first = next(
        index
        for index, row in enumerate(rows)
        if row.filled >= width or (not row.cells[0] and row.filled >= max(2, width - 1))
    )
    header = rows[first]
    return [header, *(row for row in rows[first + 1 :] if row.cells != header.cells)]


def _check_widths(header: _Row, rows: list[_Row], delimiter: str) -> None:
    width = len(header.cells)
    for row in rows:
        if any(row.cells[width:]):
            raise InvalidArguments(
                f"line {row.line} has more cells than the {width} columns that line {header.line} "
                f"names; put quotes around a cell that holds {delimiter!r}"
            )
        if any(
            "\n" in cell and cell.count(delimiter) >= max(width - 1, 1) * 2 for cell in row.cells
        ):
            raise InvalidArguments(f"a quote that opens before line {row.line} swallows whole rows")


def _named(header: _Row, columns: list[list[str]]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for index, (given, cells) in enumerate(zip(header.cells, columns, strict=True), 1):
        name = " ".join(given.split()) or f"column{index}"
        if name in named or len(name) > _MAX_NAME_LENGTH:
            problem = "repeats an earlier one" if name in named else "is too long"
            raise InvalidArguments(f"line {header.line}: the name of column {index} {problem}")
        if given or any(cells):
            named[name] = cells
    return named


def _number(cell: str, mark: str) -> float | None:
    if len(cell) > 40 or not _NUMBERS[mark].fullmatch(cell):
        return None
    digits = cell.translate(_TO_PYTHON[mark])
    return int(digits) if digits.lstrip("+-").isdigit() else float(digits)


def _marks_shown(cells: list[str], check: Callable[[], None]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    shown = set()
    for cell in set(cells):
        check()
        if len(fitting := [mark for mark in _NUMBERS if _number(cell, mark) is not None]) == 1:
            shown.add(fitting[0])
    return shown


def _values(
    cells: list[str], rows: list[_Row], marks: set[str], delimiter: str, check: Callable[[], None]
) -> list[Any]:
    """Numbers as numbers, since text would sort and add up wrongly."""
    if not marks and delimiter != ";" and not any("," in cell for cell in cells):
        marks = {"."}
    values: list[Any] = []
    for cell, row in zip(cells, rows, strict=True):
        check()
        readings = {_number(cell, mark) for mark in marks or _NUMBERS} - {None}
        if len(readings) > 1:
            raise InvalidArguments(
                f"line {row.line}: {cell} may hold a decimal mark or a thousands separator; give "
                'the source `"decimal": "."` or `"decimal": ","`'
            )
        values.append(readings.pop() if readings else cell)
    if all(isinstance(value, str) for value in values):
        return values
    return [None if isinstance(v, str) and _NO_NUMBER.fullmatch(v) else v for v in values]


def _too_large() -> InvalidArguments:
    return InvalidArguments(f"it has over {MAX_CELLS:,} cells")
