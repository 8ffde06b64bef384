"""What every tool that only looks answers first, and small parts of such answers."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from pydantic import Field

from pixelwright.game.contract.results import Fault, Region
from pixelwright.models import Result

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Observed(Result):
    """A subclass gives each field the default that it has when nothing could be seen."""

    summary: str
    ok: bool = True
    errors: list[Fault] = Field(default_factory=list)

    @classmethod
    def failed(cls, fault: Fault) -> Self:
        from pixelwright.game.report.reporter import describe_fault

        return cls(summary=describe_fault(fault), ok=False, errors=[fault])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def listed(values: Mapping[str, object]) -> str:
    """Such as `x = 3, scene = "PLAY"`."""
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    return ", ".join(pairs)


def bounds(marked: "NDArray[np.bool_]", left: int = 0, top: int = 0) -> Region | None:
    """The box around what is marked in a grid whose corner is at `left`, `top`."""
    import numpy as np

    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    if not len(rows):
        return None
    x, y, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])
    return Region(x=left + x, y=top + y, w=right - x + 1, h=bottom - y + 1)
