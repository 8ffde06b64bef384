"""What a person may ask of a frame: the line behind a pixel, and the values of expressions."""

import ast
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from pixelwright.errors import PixelwrightError
from pixelwright.files import read_text
from pixelwright.game.contract.results import invalid
from pixelwright.game.parsing import parse_expression
from pixelwright.game.play.validation import check_expressions
from pixelwright.game.process.plan import Capture
from pixelwright.game.watch.transport import Transport
from pixelwright.game.worker.wire import Json

MOST_EXPRESSIONS = 8
_MOST_CALLS = 6
# Expressions are read on frames that a playtest plays without them, so they must change nothing.
_HARMLESS = frozenset(
    """abs all any bool dict float int isinstance len list max min round set sorted str sum tuple
    range type count get index items keys values btn btnp btnr btnv pget play_pos
    ceil floor sqrt hypot dist sin cos atan2""".split()  # noqa: SIM905
)


async def calls_behind(transport: Transport, x: int, y: int) -> Json:
    """The calls that drew a pixel of the present frame, the uppermost first, with their source."""
    frame, outcome = await transport.observe(Capture("draws", [0], bbox=(x, y, 1, 1)))
    found = outcome.captured[0][-1].fields if outcome.captured[0] else {}
    calls = [
        each for call in found.get("calls", ()) for each in (*call.pop("source_calls", ()), call)
    ]
    calls.reverse()
    calls = sorted(calls, key=lambda call: not call["visible"])[:_MOST_CALLS]
    for call in calls:
        call["source"] = source_line(call["path"], call["line"])
    return {"frame": frame, "x": x, "y": y, "calls": calls, "warnings": found.get("warnings", [])}


async def numbers_on_offer(transport: Transport) -> dict[str, float]:
    """Their values on the present frame, by names such as `player.x`."""
    return dict(_numbers((await _state(transport)).get("values", {})))


async def problems_with(transport: Transport, expressions: Sequence[str]) -> list[str]:
    """Why any of them has no value on the present frame."""
    return list((await _state(transport, expressions)).get("warnings", ()))


async def _state(transport: Transport, expressions: Sequence[str] | None = None) -> Json:
    _, outcome = await transport.observe(Capture("state", end=True, attrs=expressions))
    return outcome.captured[0][-1].fields if outcome.captured[0] else {}


def _numbers(values: Json, prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in values.items():
        if isinstance(value, int | float):
            yield prefix + name, value
        elif isinstance(value, dict):
            named = {key: each for key, each in value.items() if key.isidentifier()}
            yield from _numbers(named, f"{prefix}{name}.")


def check_harmless(expressions: Sequence[str]) -> None:
    """Raises `GameFailure` for one that is no expression, or that could change the game."""
    if len(expressions) > MOST_EXPRESSIONS:
        raise invalid(f"{MOST_EXPRESSIONS} values can be shown at once.", hint="Remove one first.")
    check_expressions("value", expressions)
    for source in expressions:
        for node in ast.walk(parse_expression(source)):
            called = node.func if isinstance(node, ast.Call) else None
            name = getattr(called, "attr", None) or getattr(called, "id", None)
            if called and name not in _HARMLESS:
                raise invalid(
                    f"Calling `{ast.unparse(called)[:80]}` on every frame could change the game.",
                    hint="Use variables, operators, and functions such as len, min and sum.",
                )


def source_line(path: str | None, line: int | None) -> str | None:
    """None if it cannot be read, as inside an app."""
    with contextlib.suppress(PixelwrightError, OSError, IndexError):
        if path and line:
            return read_text(Path(path)).split("\n")[line - 1].strip()[:300]
    return None
