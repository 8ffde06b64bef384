"""What a policy returns, as an input event that a request could have held."""

import math
import operator
import os
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

import pyxel

from ...inspect.expressions import nearest
from ...inspect.values import clean_text
from ...wire import Json

_BUTTONS = {n: c for n, c in vars(pyxel).items() if re.match(r"KEY_|(MOUSE|GAMEPAD\d)_BUTTON_", n)}
_AXES = {n: c for n, c in vars(pyxel).items() if re.match(r"GAMEPAD\d_AXIS_", n)}
_MOST = 10**9
_EXAMPLE = 'Give one input event, such as {"tap": ["KEY_SPACE"]}, or None.'


class Nonsense(ValueError):
    """Its text says what is wrong with the value."""


def to_event(value: object) -> Json:
    """Pyxel's constants may stand for their names, and a position may be fractional."""
    if not isinstance(value, dict):
        raise Nonsense(_EXAMPLE)
    event: Json = {}
    for field, given in value.items():
        if field == "frame":
            raise Nonsense("Leave out `frame`: the event is for the frame about to be played.")
        if field not in _FIELDS:
            raise Nonsense(f"`{shown(field)}` is not one of {', '.join(_FIELDS)}.")
        read, wanted = _FIELDS[field]
        try:
            if given is not None:
                event[field] = read(given)
        except Nonsense:
            raise
        except (TypeError, ValueError, AttributeError, OverflowError):
            raise Nonsense(f"`{field}` should be {wanted}.") from None
    if ("every" in event or "times" in event) and not event.get("tap"):
        raise Nonsense("`every` and `times` repeat a `tap`.")
    if event.get("times", 1) > 1 and "every" not in event:
        raise Nonsense("`times` needs `every`.")
    return event


def shown(value: object) -> str:
    """Briefly, for a message."""
    return clean_text(value if isinstance(value, str) else repr(value), 80)


def _name(given: object, known: dict[str, int], kind: str) -> str:
    if isinstance(given, str) and given in known:
        return given
    if type(given) is int and (name := next((n for n in known if known[n] == given), None)):
        return name
    near = nearest(shown(given), {name: name.rpartition("_")[2] for name in known})
    meant = f" Did you mean `{near[0]}`?" if near else ""
    raise Nonsense(f"`{shown(given)}` is not {kind}.{meant}")


def _buttons(given: Any) -> list[str]:
    several = [given] if isinstance(given, str | int) else given
    names = [_name(each, _BUTTONS, "a button") for each in several]
    return sorted(names) if isinstance(given, set | frozenset) else names


def _number(given: object, most: int) -> float:
    if isinstance(given, bool) or not isinstance(given, Real) or not abs(float(given)) <= most:
        raise ValueError
    return float(given)


def _axes(given: Any) -> dict[str, float]:
    return {_name(axis, _AXES, "an axis"): _number(tilt, 1) for axis, tilt in given.items()}


def _position(given: Any) -> list[int]:
    x, y = (math.floor(_number(each, _MOST) + 0.5) for each in given)
    return [x, y]


def _whole(given: Any) -> int:
    return int(_number(operator.index(given), _MOST))


def _positive(given: Any) -> int:
    if (count := _whole(given)) < 1:
        raise ValueError
    return count


def _text(given: Any) -> str:
    return str.encode(given).decode()


def _paths(given: Any) -> list[str]:
    several = [given] if isinstance(given, str | os.PathLike) else given
    return [_text(os.path.abspath(path)) for path in several]


_FIELDS: dict[str, tuple[Callable[[Any], object], str]] = {
    "buttons": (_buttons, "a list of buttons"),
    "tap": (_buttons, "a list of buttons"),
    "every": (_positive, "a whole number above 0"),
    "times": (_positive, "a whole number above 0"),
    "axes": (_axes, "a dict of numbers from -1 to 1"),
    "mouse_pos": (_position, "[x, y]"),
    "text": (_text, "a string"),
    "wheel": (_whole, "a whole number"),
    "drop": (_paths, "a list of paths"),
}
