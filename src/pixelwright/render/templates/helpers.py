"""What templates can use beside Jinja's own filters, and how their values become text."""

import html
import json
import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from jinja2 import Undefined

from pixelwright.pixels.colors import round_half_up

# What surrounds a printed value, which decides how it is escaped.
Place = Literal["text", "markup", "script", "handler", "style"]

_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "common": round_half_up,
    "ceil": math.ceil,
    "floor": math.floor,
}
_PUNCTUATION = re.compile(r"[^0-9A-Za-z\x80-\U0010ffff]")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_CSS_VALUE = re.compile(r"(?:rgba?|hsla?)\([\d ,.%/]*\)|[\w #%.,+-]*")


class Now(datetime):
    """Also callable, since Home Assistant's templates write `now()`."""

    def __call__(self) -> Self:
        return self

    @classmethod
    def at(cls, moment: datetime) -> Self:
        return cls.combine(moment.date(), moment.timetz())


class _Json(str):
    """Text that `tojson` made, which a script takes as it is."""

    __slots__ = ()


def as_datetime(value: Any, zone: str | None = None) -> datetime:
    """ISO 8601 text, Unix seconds or `now`, in a named time zone or else the local one."""
    if isinstance(value, int | float):
        value = datetime.fromtimestamp(value, UTC)
    moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    return moment.astimezone(ZoneInfo(zone) if zone else None)


def rounded(value: Any, precision: int = 0, method: str = "common") -> float:
    """Jinja's own prints 21.4 as `21.0` and 20.5 as `20.0`, and refuses a number sent as text."""
    if method not in _ROUNDINGS:
        raise ValueError(f"the method of `round` is one of {', '.join(_ROUNDINGS)}")
    scale: int = 10 ** abs(precision)
    if precision > 0:
        return _ROUNDINGS[method](float(value) * scale) / scale
    return _ROUNDINGS[method](float(value) / scale) * scale


def to_json(value: Any) -> str:
    """JSON whose strings hold no punctuation, so that it is inert inside other quotes too."""
    text = json.dumps(plain(value), ensure_ascii=False)
    return _Json(_JSON_STRING.sub(lambda found: f'"{_for_script(json.loads(found[0]))}"', text))


FILTERS: dict[str, Callable[..., Any]] = {
    "as_datetime": as_datetime,
    "round": rounded,
    "tojson": to_json,
}
GLOBALS: dict[str, Callable[..., Any]] = {"timedelta": timedelta}


def plain(value: Any) -> Any:
    """A template's value as JSON data."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    # As text, an undefined value raises the error that names it.
    return str(value) if isinstance(value, str | date | timedelta | Undefined) else value


def as_text(value: Any) -> str:
    data = plain(value)
    if isinstance(data, str):
        return data
    return "" if data is None else json.dumps(data, ensure_ascii=False)


def escaped(value: Any, place: Place) -> str:
    """The value as text that reads the same in `place`, and can do nothing there."""
    if place in ("script", "handler"):
        if isinstance(value, _Json):
            code = str(value)
        else:
            data = plain(value)
            code = _for_script(data) if isinstance(data, str) else to_json(data)
        return html.escape(code) if place == "handler" else code
    text = as_text(value)
    if place == "markup":
        # Spaces and `=` too, since an attribute may lack its quotes.
        return _PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", text)
    if place == "style" and not _CSS_VALUE.fullmatch(text):
        return _PUNCTUATION.sub(lambda mark: f"\\{ord(mark[0]):06x}", text)
    return text


def _for_script(text: str) -> str:
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return text
    return _PUNCTUATION.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)
