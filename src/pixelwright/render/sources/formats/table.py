"""CSV, as spreadsheets save it: a list of rows, each by its columns' names."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from pixelwright.errors import InvalidArguments
from pixelwright.render.sources.formats.numbers import (
    MARKS,
    NO_NUMBER,
    marks_shown,
    number_in,
    with_leading_minus,
)

MAX_CELLS = 500_000
# Each row repeats the columns' names.
_MAX_NAME_LENGTH, _MAX_NAME_CHARACTERS = 200, 10_000_000
_DELIMITERS = "\t;,|"
_ROWS_SAMPLED = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\W*?\n', re.I)
# One name above numbers, whose commas are decimal marks.
_ONE_COLUMN = re.compile(r"[^,;\t|\n]++(?:\n++-?\d++(?:,\d++)?+)++\s*+")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|somme|totale?|totaal|合計", re.I)


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_number(self) -> bool:
        return any(number_in(cell, mark) is not None for cell in self.cells[:99] for mark in MARKS)


def read_table(text: str, decimal: str | None, check: Callable[[], None]) -> list[dict[str, Any]]:
    """`decimal` is the decimal mark, for a file whose numbers do not show it."""
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], "\n" + text[hint.end() :]
    elif _ONE_COLUMN.fullmatch(text):
        delimiter = ";"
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
    marks = {name: marks_shown(cells, check) for name, cells in named.items()}
    shown_anywhere = set().union(*marks.values())
    values = []
    for name, cells in named.items():
        check()
        shown = {decimal} if decimal else marks[name] or shown_anywhere
        values.append(_values(cells, rows, shown, delimiter, check))
    readings = _without_margins(list(zip(*values, strict=True)))
    return [dict(zip(named, row, strict=True)) for row in readings]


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
    """Without the titles and notes around the table, or headers that a second export repeats."""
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
    # Names do not hold numbers as a rule, so the header is then the row above, with a name missing.
    above = rows[max(first - 1, 0)]
    if above.filled >= max(2, width - 1) and rows[first].has_number and not above.has_number:
        first -= 1
    header = rows[first]
    # A note at the foot has no delimiter in it.
    while width > 2 and len(rows[-1].cells) == 1:
        rows.pop()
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


def _values(
    cells: list[str], rows: list[_Row], marks: set[str], delimiter: str, check: Callable[[], None]
) -> list[Any]:
    """Numbers as numbers, since text would sort and add up wrongly."""
    if not marks and delimiter != ";" and not any("," in cell for cell in cells):
        marks = {"."}

    def read(cell: str, line: int) -> float | None:
        check()
        readings = {number_in(cell, mark) for mark in marks or MARKS} - {None}
        if len(readings) > 1:
            raise InvalidArguments(
                f"line {line}: {cell} may hold a decimal mark or a thousands separator; give the "
                'source `"decimal": "."` or `"decimal": ","`'
            )
        return readings.pop() if readings else None

    numbers = [read(cell, row.line) for cell, row in zip(cells, rows, strict=True)]
    if all(number is None for number in numbers):
        return cells
    values: list[Any] = []
    for number, cell, row in zip(numbers, cells, rows, strict=True):
        number = read(with_leading_minus(cell), row.line) if number is None else number
        values.append(number if number is not None or NO_NUMBER.fullmatch(cell) else cell)
    return values


def _without_margins(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """A row of units under the header, or of totals at the foot, is no reading."""
    if len(rows) > 2 and _is_total(rows[-1], rows[:-1]):
        rows = rows[:-1]
    return rows[1:] if len(rows) > 2 and _is_units(rows[0], rows[1]) else rows


def _is_total(last: tuple[Any, ...], rows: list[tuple[Any, ...]]) -> bool:
    return any(
        isinstance(cell, str) and _TOTAL.fullmatch(cell.rstrip(":")) for cell in last
    ) and any(
        math.isclose(cell, sum(filter(_is_number, column)), abs_tol=0.011)
        for cell, column in zip(last, zip(*rows, strict=True), strict=True)
        if _is_number(cell)
    )


def _is_units(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    """It has no number and no label, only words above numbers."""
    pairs = [
        (above, below)
        for above, below in zip(first, second, strict=True)
        if above not in ("", None)
    ]
    is_unlabelled = first[0] in ("", None) or len(pairs) > 1
    return is_unlabelled and all(
        not _is_number(above) and _is_number(below) for above, below in pairs
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _too_large() -> InvalidArguments:
    return InvalidArguments(f"it has over {MAX_CELLS:,} cells")
