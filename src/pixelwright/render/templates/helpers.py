"""What templates can use beside Jinja's own filters."""

import math
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from jinja2 import Undefined
from jinja2.filters import do_float, do_int

from pixelwright.pixels.colors import round_half_up
from pixelwright.render.templates.blanks import Blank, blank_for
from pixelwright.render.templates.dates import as_datetime
from pixelwright.render.templates.escapes import to_json
from pixelwright.render.templates.weather import weather_icon

_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "common": round_half_up,
    "ceil": math.ceil,
    "floor": math.floor,
}


_UNSET: Any = object()


def as_float(value: Any, default: Any = _UNSET) -> Any:
    """Jinja's own reads `unavailable` as 0, which looks like a reading."""
    number = math.nan if isinstance(value, Blank) else do_float(value, math.nan)
    if math.isfinite(number):
        return number
    return blank_for(value) if default is _UNSET else default


def as_int(value: Any, default: Any = _UNSET, base: int = 10) -> Any:
    """Blank for what is no number, as `as_float` is."""
    number = _UNSET if isinstance(value, Blank) else do_int(value, _UNSET, base)
    if number is not _UNSET:
        return number
    return blank_for(value) if default is _UNSET else default


def as_list(value: Any) -> list[Any]:
    """XML gives a list for an element that repeats, and the element itself if there is one."""
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None or isinstance(value, Undefined) else [value]


def rounded(value: Any, precision: int = 0, method: str = "common") -> float | Blank:
    """Jinja's own prints 21.4 as `21.0` and 20.5 as `20.0`, and refuses a number sent as text."""
    if method not in _ROUNDINGS:
        raise ValueError(f"the method of `round` is one of {', '.join(_ROUNDINGS)}")
    if isinstance(value, str) and isinstance(blank := as_float(value), Blank):
        return blank
    scale: int = 10 ** abs(precision)
    if precision > 0:
        return _ROUNDINGS[method](float(value) * scale) / scale
    return _ROUNDINGS[method](float(value) / scale) * scale


FILTERS: dict[str, Callable[..., Any]] = {
    "as_datetime": as_datetime,
    "as_list": as_list,
    "float": as_float,
    "int": as_int,
    "round": rounded,
    "tojson": to_json,
    "weather_icon": weather_icon,
}
GLOBALS: dict[str, Callable[..., Any]] = {"timedelta": timedelta}
