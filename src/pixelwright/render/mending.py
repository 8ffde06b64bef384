"""A scene whose data lacks a value: the element that needs it gives way, and the rest are drawn."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Any

from pixelwright.models import JsonObject
from pixelwright.render.templates.blanks import DASHES, is_no_value
from pixelwright.render.templates.expand import TEXT_KEYS

# Where leaving the element out would leave no sign of what is missing.
_EMPTY = {
    "progress": {"value": 0, "max": 1, "label": DASHES},
    "gauge": {"value": 0, "min": 0, "max": 1, "label": DASHES},
}


def mend_elements(
    elements: Any, is_valid: Callable[[Any], bool], notes: dict[str, str], path: str = "elements"
) -> Any:
    """Only an element that is invalid and holds a value such as null is changed or left out."""
    if isinstance(elements, str):
        with contextlib.suppress(ValueError, RecursionError):
            elements = json.loads(elements)
    if not isinstance(elements, list):
        return elements

    def is_valid_child(child: Any) -> bool:
        return is_valid({"type": "box", "children": [child]})

    kept = []
    for index, element in enumerate(elements):
        field = f"{path}.{index}"
        if isinstance(element, dict) and "children" in element and not is_valid(element):
            children = mend_elements(
                element["children"], is_valid_child, notes, f"{field}.children"
            )
            element = element | {"children": children}
        if not isinstance(element, dict) or not (keys := _lacking(element)) or is_valid(element):
            kept.append(element)
            continue
        mended = next(filter(is_valid, _without(element, keys)), None)
        kept += [mended] if mended else []
        notes[f"{field}.{keys[0]}"] = "a value is missing" + ", so it is left out" * (not mended)
    return kept


def _lacking(element: JsonObject) -> list[str]:
    return [
        key
        for key, value in element.items()
        if key not in TEXT_KEYS and any(map(is_no_value, _parts(value)))
    ]


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def _without(element: JsonObject, keys: list[str]) -> Iterator[JsonObject]:
    """Without a list's gaps, then with the fields unset, then as an empty one of its type."""
    unset = {key: value for key, value in element.items() if key not in keys}
    yield unset | {
        key: [item for item in element[key] if not is_no_value(item)]
        for key in keys
        if isinstance(element[key], list)
    }
    yield unset
    yield unset | _EMPTY.get(str(element.get("type")), {})
