"""What templates can use beside Jinja's own filters."""

import math
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from pixelwright.pixels.colors import round_half_up
from pixelwright.render.templates.dates import as_datetime
from pixelwright.render.templates.escapes import to_json
from pixelwright.render.templates.weather import weather_icon

_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "common": round_half_up,
    "ceil": math.ceil,
    "floor": math.floor,
}


def rounded(value: Any, precision: int = 0, method: str = "common") -> float:
    """Jinja's own prints 21.4 as `21.0` and 20.5 as `20.0`, and refuses a number sent as text."""
    if method not in _ROUNDINGS:
        raise ValueError(f"the method of `round` is one of {', '.join(_ROUNDINGS)}")
    scale: int = 10 ** abs(precision)
    if precision > 0:
        return _ROUNDINGS[method](float(value) * scale) / scale
    return _ROUNDINGS[method](float(value) / scale) * scale


FILTERS: dict[str, Callable[..., Any]] = {
    "as_datetime": as_datetime,
    "round": rounded,
    "tojson": to_json,
    "weather_icon": weather_icon,
}
GLOBALS: dict[str, Callable[..., Any]] = {"timedelta": timedelta}
