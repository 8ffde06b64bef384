"""Values that cannot be drawn: a sensor that is `unavailable`, or a field that has gone.

Such a value becomes a blank. Whatever is worked out from a blank is blank too, and it prints as
`--`, so that the rest of its screen stays current.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from jinja2 import Undefined

DASHES = "--"
# What Home Assistant gives as the state of a sensor with no reading.
NO_READING = ("unavailable", "unknown")
_NO_VALUE = frozenset({*NO_READING, "", "-", DASHES, "n/a", "nan", "none", "null"})


@dataclass
class Blanks:
    """The blanks of one request."""

    # Whether a field that the data lacks is a blank. If not, it is taken for a mistake.
    for_missing: bool = False
    # Why each field that holds a blank does, by its dotted path.
    reasons: dict[str, str] = field(default_factory=dict)
    # Why the template that is running printed one, if it has.
    printed: str | None = None


_blanks: ContextVar[Blanks] = ContextVar("blanks")


@contextmanager
def noting(blanks: Blanks | None) -> Iterator[None]:
    """Templates that run inside report to `blanks`."""
    token = _blanks.set(blanks or Blanks())
    try:
        yield
    finally:
        _blanks.reset(token)


def current_blanks() -> Blanks:
    """Those of the request whose templates are running."""
    return _blanks.get(None) or Blanks()


class Blank(Undefined):
    """False, empty, and neither above nor below any number. `| default` replaces it."""

    __slots__ = ("is_number", "reason")

    def __init__(self, reason: str, *, is_number: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.is_number = reason, is_number

    def __str__(self) -> str:
        current_blanks().printed = self.reason
        return DASHES

    def __format__(self, spec: str) -> str:
        return str(self)

    def _itself(self, *_: Any) -> Self:
        return self

    def _never(self, *_: Any) -> bool:
        return False

    __getitem__ = __neg__ = __pos__ = _itself  # type: ignore[assignment]
    __lt__ = __le__ = __gt__ = __ge__ = _never  # type: ignore[assignment]


def is_no_value(value: Any) -> bool:
    """Whether this is one of the ways in which sources say that they have no value."""
    if isinstance(value, str):
        return len(value) < 20 and value.strip().lower() in _NO_VALUE
    if isinstance(value, float):
        return not math.isfinite(value)
    return value is None or isinstance(value, Blank)


def blank_for(value: Any) -> Blank:
    """What a calculation with this value gives."""
    if isinstance(value, Blank):
        return Blank(value.reason, is_number=True)
    shown = "null" if value is None else f"`{str(value)[:40]}`"
    return Blank(f"a value is {shown}", is_number=True)


def blank_among(values: list[Any]) -> Blank | None:
    """A blank, if one of these values or of their items explains why a calculation failed."""
    items = (item for value in values if isinstance(value, list | tuple) for item in value)
    # Last, since empty text may as well be an innocent argument.
    suspects = sorted(filter(is_no_value, (*values, *items)), key=lambda value: value == "")
    return blank_for(suspects[0]) if suspects else None


def or_blank(value: Any) -> Any:
    """The value, unless it says that there is no reading."""
    return Blank(f"a value is `{value}`") if type(value) is str and value in NO_READING else value
