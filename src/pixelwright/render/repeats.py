"""`each` and `when`: the elements that a scene's list stands for, given its data."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from pixelwright.errors import InvalidArguments, PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.render.templates.conditions import OPENS_TEMPLATE, braced, is_true
from pixelwright.scene.tree import MAX_TOP_LEVEL, TreePath, check_place, field_of
from pixelwright.schema.walk import FieldPath, step_into
from pixelwright.wording import compact_json

ELEMENTS = "elements"
# Counting those that `when` leaves out.
MAX_ITEMS = 10_000

Names = dict[str, Any]
# Fills in the templates of a value, given its schemas, its path as written, and the names.
Expander = Callable[[Any, list[JsonObject], FieldPath, Names], Any]

_READS_PANEL = re.compile(rb"\{[{%][^{}]{0,200}?\bpanel\.(?:width|height)")
_ELEMENT_FIELD = re.compile(r"\belements\.\d+(?:\.children\.\d+)*")


def implies_templates(arguments: JsonObject, encoded: bytes) -> bool:
    """Whether a scene uses `each`, `when` or `panel`, which mean nothing without templates."""
    if ELEMENTS not in arguments:
        return False
    if b"panel." in encoded and _READS_PANEL.search(encoded):
        return True
    pending = [arguments[ELEMENTS]] if b"each" in encoded or b"when" in encoded else []
    while pending:
        listed = _read_json(pending.pop())
        for element in map(_read_json, listed if isinstance(listed, list) else ()):
            if isinstance(element, dict):
                if element.get("each") is not None or element.get("when") is not None:
                    return True
                pending.append(element.get("children"))
    return False


class Repeats:
    """One scene's elements, repeated and left out. It remembers where each was written."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}
        self._items = 0

    def unroll(self, listed: Any, schemas: list[JsonObject], names: Names, fill: Expander) -> Any:
        """The scene's `elements`, with their templates filled in."""
        return self._unroll(listed, schemas, names, fill, (), ())

    def as_written(self, text: str) -> str:
        """A field's path, or a message that holds some, in terms of the call as it was sent."""
        return _ELEMENT_FIELD.sub(lambda found: self._written.get(found[0], found[0]), text)

    def rename(self, error: PixelwrightError) -> None:
        """Make an error about the unrolled elements name those that were written."""
        error.message = self.as_written(error.message)
        for issue in error.data.get("issues", ()):
            issue["path"] = self.as_written(issue["path"])

    def _unroll(
        self,
        listed: Any,
        schemas: list[JsonObject],
        names: Names,
        fill: Expander,
        written: TreePath,
        placed: TreePath,
    ) -> Any:
        if not isinstance(elements := _read_json(listed), list):
            return fill(
                listed, schemas, (*_steps(written), "children" if written else ELEMENTS), names
            )
        unrolled: list[Any] = []
        for index, element in enumerate(map(_read_json, elements)):
            path, kinds = (*written, index), step_into(schemas, index, element)
            if not isinstance(element, dict):
                unrolled.append(fill(element, kinds, _steps(path), names))
                continue
            own = {k: v for k, v in element.items() if k not in ("each", "when", "children")}
            for scope in self._scopes(element, path, names, fill):
                place = (*placed, len(unrolled))
                self._admit(path, place)
                copy = fill(own, kinds, _steps(path), scope)
                if "children" in element:
                    copy["children"] = self._unroll(
                        element["children"], schemas, scope, fill, path, place
                    )
                unrolled.append(copy)
        return unrolled

    def _admit(self, path: TreePath, place: TreePath) -> None:
        self._written[field_of(place)] = field_of(path)
        check_place(path, len(self._written))
        if place[0] >= MAX_TOP_LEVEL:
            raise InvalidArguments(
                f"{field_of(path)}: the scene has more than {MAX_TOP_LEVEL} elements at the top "
                "level.",
                hint="Put them in a row, column, grid or box.",
            )

    def _scopes(
        self, element: JsonObject, path: TreePath, names: Names, fill: Expander
    ) -> Iterator[Names]:
        """The names that each copy of the element sees."""
        scopes: Iterator[Names] = iter([names])
        if (each := element.get("each")) is not None:
            items = _items(each, fill(each, [], (*_steps(path), "each"), names), path)
            self._items += len(items)
            if self._items > MAX_ITEMS:
                raise InvalidArguments(
                    f"{field_of(path)}.each: the scene repeats over more than {MAX_ITEMS:,} items.",
                    hint='Shorten the list, as in "{{ trains[:4] }}".',
                )
            scopes = ({**names, "item": item, "index": index} for index, item in enumerate(items))
        when = element.get("when")
        if when is None:
            return scopes
        when, field = braced(when) if isinstance(when, str) else when, (*_steps(path), "when")
        return (scope for scope in scopes if is_true(fill(when, [], field, scope)))


def _items(written: Any, value: Any, path: TreePath) -> list[Any]:
    if isinstance(items := _read_json(value), list):
        return items
    # A list that its source lacks for now. Templates have noted it, for a notice.
    if value is None:
        return []
    if isinstance(written, str) and not OPENS_TEMPLATE.search(written):
        hint = 'Give a list, or a template for one, as in "{{ trains[:4] }}".'
    elif isinstance(value, dict):
        hint = "Name the key that holds the list, or repeat over the object's `.items()`."
    else:
        hint = "Name a list in the data. `range(n)` counts, and `.split()` parts a text."
    got = compact_json(value)
    got = got if len(got) <= 60 else f"{got[:57]}..."
    raise InvalidArguments(f"{field_of(path)}.each: should be a list, not {got}.", hint=hint)


def _steps(path: TreePath) -> FieldPath:
    steps = [step for index in path for step in ("children", index)]
    return (ELEMENTS, *steps[1:]) if path else ()


def _read_json(value: Any) -> Any:
    """Some clients send a list or an object as JSON text."""
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return parsed if isinstance(parsed, list | dict) else value
