"""`weather_icon`: what weather services call a condition, as one of our icons."""

from typing import Any

# By icon: WMO codes (table 4677, with Open-Meteo's 0 to 3) and Home Assistant's conditions.
_CONDITIONS = {
    "sun": (0, 1, "sunny"),
    "moon": ("clear-night",),
    "cloud-sun": (2, "partlycloudy"),
    "cloud": (3, 14, 15, 16, "cloudy"),
    "fog": (4, 5, 6, 10, 11, 12, 28, *range(40, 50), "fog"),
    "wind": (7, 8, 9, 18, 19, *range(30, 36), "windy", "windy-variant"),
    "rain": (20, 21, 24, 25, *range(50, 68), 80, 81, 82, 91, 92, "rainy", "pouring"),
    "snow": (
        *(22, 23, 26, 27, *range(36, 40), *range(68, 80), *range(83, 91), 93, 94),
        *("snowy", "snowy-rainy", "hail"),
    ),
    "lightning": (13, 17, "lightning"),
    "storm": (29, *range(95, 100), "lightning-rainy"),
    "warning": ("exceptional",),
}
_ICONS = {str(condition): icon for icon, listed in _CONDITIONS.items() for condition in listed}
_AT_NIGHT = {"sun": "moon", "cloud-sun": "cloud-moon"}
_NIGHT = ("0", "0.0", "false", "off", "below_horizon")
_UNKNOWN = "alert-circle"


def weather_icon(condition: Any, is_day: Any = True) -> str:
    """A sensor that is `unavailable` gets an icon too, so that the rest of its screen shows."""
    icon = _ICONS.get(str(condition).strip().lower().removesuffix(".0"), _UNKNOWN)
    return _AT_NIGHT.get(icon, icon) if str(is_day).lower() in _NIGHT else icon
