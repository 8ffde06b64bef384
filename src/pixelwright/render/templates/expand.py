"""Templates in a request's strings, expanded once: what they yield is never a template again."""

import json
import re
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from cachetools import LRUCache, cached
from jinja2 import (
    Template,
    TemplateAssertionError,
    TemplateSyntaxError,
    UndefinedError,
    nodes,
    pass_context,
)
from jinja2.runtime import Context

from pixelwright.errors import InvalidTemplate
from pixelwright.models import JsonObject
from pixelwright.pixels.colors import round_half_up
from pixelwright.progress import Stopped
from pixelwright.render.repeats import ELEMENTS, Repeats
from pixelwright.render.templates.blanks import DASHES, Blanks, current_blanks, noting, or_blank
from pixelwright.render.templates.conditions import OPENS_TEMPLATE, braced, is_true
from pixelwright.render.templates.dates import CallableTime
from pixelwright.render.templates.escapes import as_text, escaped, literals_of, plain
from pixelwright.render.templates.places import (
    AddressPlace,
    Escape,
    JsonPlace,
    PagePlace,
    Place,
    TextPlace,
)
from pixelwright.render.templates.sandbox import (
    Sandbox,
    apply_filter,
    budget,
    name_keys,
    pay,
    spend,
)
from pixelwright.schema.repair import MAX_DEPTH
from pixelwright.schema.walk import FieldPath, step_into

COMPILED_BYTES_KEPT = 32 * 2**20
# No name that a template or a source can have.
_LITERALS = "own texts"
_PAGE_KEY = "html"
# Dashes can stand in these. Any other field that holds a blank is left unset.
TEXT_KEYS = ("text", "label", _PAGE_KEY)
_NAMES_NULL = re.compile(r"NoneType|given null")
_MEND_NULL = (
    "A value is null. `| default(0, true)` replaces it, and `| select('number')` drops a list's."
)
# Advertised as numbers, since text takes a fraction, though a shape does not.
_POSITIONS = ("x", "y")
_JSON_TYPES = {bool: {"boolean"}, int: {"integer", "number"}, float: {"integer", "number"}}


@dataclass(frozen=True)
class _Compiled:
    template: Template
    cost: int
    # The whole string is one `{{ … }}`, which stands for its value, of whatever type.
    stands_for_value: bool
    # About how many bytes it keeps alive, with its source.
    size: int


class Templates:
    def __init__(self) -> None:
        self._sandbox = Sandbox()
        self._sandbox.filters["_escape"] = _escape
        # `{#` is common in CSS, as in `@media x{#a{…}}`, so it opens no comment.
        self._sandbox.comment_start_string = "{#\0"
        kept: LRUCache[Any, _Compiled] = LRUCache(COMPILED_BYTES_KEPT, lambda each: each.size)
        self._compiled = cached(kept, lock=threading.Lock())(self._compile)

    def expand(
        self,
        arguments: JsonObject,
        schema: JsonObject,
        data: Mapping[str, Any],
        now: datetime,
        check: Callable[[], None] | None = None,
        blanks: Blanks | None = None,
        repeats: Repeats | None = None,
    ) -> JsonObject:
        """`schema`, the request's advertised one, tells where text is wanted and where not.

        `repeats` unrolls a scene's elements.
        """
        names = {**data, "now": CallableTime.at(now)}
        with budget(check), noting(blanks):
            rest = {key: part for key, part in arguments.items() if not repeats or key != ELEMENTS}
            expanded: JsonObject = self._walk(rest, [schema], (), names)
            if repeats and ELEMENTS in arguments:
                schemas = step_into([schema], ELEMENTS, None)
                expanded[ELEMENTS] = repeats.unroll(arguments[ELEMENTS], schemas, names, self._walk)
        return expanded

    def holds(
        self,
        condition: str,
        data: Mapping[str, Any],
        now: datetime,
        check: Callable[[], None] | None = None,
        blanks: Blanks | None = None,
    ) -> bool:
        """Whether a `when` is true. A blank is false, and so is text such as `off`."""
        value = self.expand({"when": braced(condition)}, {}, data, now, check, blanks)["when"]
        return is_true(value)

    def names_in(self, condition: str) -> set[str]:
        """The names that a `when` reads, apart from `now` and the helpers."""
        source = braced(condition)
        try:
            with budget():
                self._compiled(source, TextPlace())
                used = list(self._sandbox.read(source).find_all(nodes.Name))
        except Exception as error:  # As in `_walk`.
            raise _explain(error, ("when",), source, self._hint(error, {})) from None
        own = {name.name for name in used if name.ctx != "load"}
        return {name.name for name in used} - own - {"now", "loop", *self._sandbox.globals}

    def address(self, url: str, field: str, now: datetime) -> str:
        """A source's address, whose templates can read `now` alone."""
        if not OPENS_TEMPLATE.search(url):
            return url
        try:
            with budget():
                return str(self._run(url, AddressPlace(), {"now": CallableTime.at(now)}))
        except Exception as error:  # As in `_walk`.
            # Not quoted, since it may hold a password.
            raise _explain(error, (field,), "", "An address can read only `now`.") from None

    def _walk(
        self, value: Any, schemas: list[JsonObject], path: FieldPath, names: dict[str, Any]
    ) -> Any:
        if len(path) > MAX_DEPTH:
            return value
        if isinstance(value, dict | list):
            return _map(value, schemas, partial(self._walk, names=names), path)
        if not (isinstance(value, str) and OPENS_TEMPLATE.search(value)):
            return value
        place: Place = PagePlace() if path == (_PAGE_KEY,) else TextPlace()
        types = {schema.get("type") for schema in schemas}
        if "string" not in types and types & {"array", "object"}:
            # Some clients send a list as JSON text; or a template's loop may write that text.
            if isinstance(parsed := _parse(value), list | dict):
                return self._walk(parsed, schemas, path, names)
            place = JsonPlace()
        blanks = current_blanks()
        blanks.printed = None
        try:
            filled = _fit(self._run(value, place, names), schemas, path)
        except Stopped:
            raise
        except Exception as error:  # A filter can raise nearly anything.
            if not (blanks.for_missing and _is_about_null(error)):
                raise _explain(error, path, value, self._hint(error, names)) from None
            filled, blanks.printed = DASHES, "a value is null"
        return _noted(filled, place, path, blanks)

    def _hint(self, error: Exception, names: dict[str, Any]) -> str | None:
        if isinstance(error, UndefinedError):
            if str(error).startswith(("'None' has no", "None has no")):
                return (
                    "A value is null, so it has no parts. `| default(…)` covers the missing part."
                )
            return f"Templates can read {_outline(names)}. `| default(…)` covers a missing value."
        if isinstance(error, TemplateAssertionError):
            offered = sorted(name for name in self._sandbox.filters if not name.startswith("_"))
            return f"The filters are {', '.join(offered)}."
        if _is_about_null(error):
            return _MEND_NULL
        if isinstance(error, TypeError):
            return "A value has the wrong type. `| float` reads a number from text."
        return None

    def _run(self, source: str, place: Place, names: dict[str, Any]) -> Any:
        compiled = self._compiled(source, place)
        spend(compiled.cost)
        if compiled.stands_for_value:
            value = vars(compiled.template.make_module(names))["value"]
            is_own = isinstance(value, str) and value in compiled.template.globals[_LITERALS]
            return plain(value if is_own else or_blank(value))
        return compiled.template.render(names)

    def _compile(self, source: str, place: Place) -> _Compiled:
        tree = self._sandbox.read(source)
        stands_for_value = not isinstance(place, PagePlace) and _keep_lone_value(tree)
        literals = literals_of(tree)
        _escape_output(tree.body, place)
        cost = self._sandbox.meter(tree)
        # Refuse a huge template before compiling it.
        with budget():
            spend(cost)
        template = self._sandbox.from_string(tree, {_LITERALS: literals})
        return _Compiled(template, cost, stands_for_value, 8192 + 3 * sys.getsizeof(source) + cost)


def _is_about_null(error: Exception) -> bool:
    return isinstance(error, TypeError | ValueError) and bool(_NAMES_NULL.search(str(error)))


def _noted(filled: Any, place: Place, path: FieldPath, blanks: Blanks) -> Any:
    """A field's value, given what its template printed."""
    if blanks.printed is None:
        return filled
    blanks.reasons[".".join(map(str, path))] = blanks.printed
    key = next((step for step in reversed(path) if isinstance(step, str)), None)
    is_json = isinstance(place, JsonPlace) and filled != DASHES
    return filled if key in TEXT_KEYS or is_json or not isinstance(filled, str) else None


def _keep_lone_value(tree: nodes.Template) -> bool:
    """Rewrite a template that prints one value, after any `set`s, to keep it as `value`."""
    *setup, last = tree.body or [nodes.Output([])]
    if not (isinstance(last, nodes.Output) and all(map(_prints_nothing, setup))):
        return False
    # Spaces around a value are text, as in "{{ n }} ", unless they only lay out `set` tags.
    printed = [part for part in last.nodes if not (setup and _prints_nothing(part))]
    if len(printed) != 1 or isinstance(printed[0], nodes.TemplateData):
        return False
    tree.body[-1] = nodes.Assign(nodes.Name("value", "store"), printed[0], lineno=last.lineno)
    return True


def _prints_nothing(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Output):
        return all(map(_prints_nothing, node.nodes))
    blank = isinstance(node, nodes.TemplateData) and not node.data.strip()
    return blank or isinstance(node, nodes.Assign)


def _escape_output(body: list[nodes.Node], place: Place) -> Place:
    """Have each printed value escaped for its place. Returns the place after the body."""
    for node in body:
        if isinstance(node, nodes.Output):
            for index, part in enumerate(node.nodes):
                if isinstance(part, nodes.TemplateData):
                    place = place.after(part.data)
                else:
                    node.nodes[index] = apply_filter("_escape", part, place.escapes)
        elif isinstance(node, nodes.If | nodes.For | nodes.With):
            others = [[branch] for branch in getattr(node, "elif_", ())]
            # Each branch starts from the same place, and is taken to end where the first does.
            for other in (*others, getattr(node, "else_", [])):
                _escape_output(other, place)
            place = _escape_output(node.body, place)
    return place


@pass_context
def _escape(context: Context, value: Any, escapes: tuple[Escape, ...]) -> str:
    return escaped(value, escapes, context[_LITERALS], pay)


def _fit(value: Any, schemas: list[JsonObject], path: FieldPath) -> Any:
    """Numbers and the like become text where only text will do, and whole where LEDs are meant."""
    if isinstance(value, dict | list):
        return _map(value, schemas, _fit, path)
    types = {schema.get("type") for schema in schemas}
    # Otherwise a bar of `{{ share * 60 }}` would draw for some readings and fail for others.
    if type(value) is float and (path[-1] in _POSITIONS or types & _JSON_TYPES[int] == {"integer"}):
        return round_half_up(value)
    wants_text = "string" in types and not types & _JSON_TYPES.get(type(value), set())
    return as_text(value) if wants_text else value


def _map(
    holder: Any, schemas: list[JsonObject], change: Callable[..., Any], path: FieldPath
) -> Any:
    """A copy of an object or a list, with each part changed, given its schemas and its path."""
    parts = holder.items() if isinstance(holder, dict) else enumerate(holder)
    changed = {s: change(part, step_into(schemas, s, part), (*path, s)) for s, part in parts}
    return changed if isinstance(holder, dict) else list(changed.values())


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _explain(error: Exception, path: FieldPath, source: str, hint: str | None) -> InvalidTemplate:
    field = ".".join(map(str, path))
    problem = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if isinstance(error, TemplateSyntaxError):
        field, problem = f"{field}, line {error.lineno}", str(error.message)
    problem = problem[:400].encode(errors="replace").decode()
    quoted = f" `{source}`" if 0 < len(source) <= 100 else ""
    failure = InvalidTemplate(
        f"{field}: the template{quoted} failed: {problem.rstrip('.')}.", hint=hint
    )
    if isinstance(error, UndefinedError) or _is_about_null(error):
        failure.data["valueMissing"] = True
    return failure


def _outline(names: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} (keys: {name_keys(value)})" if isinstance(value, dict) else name
        for name, value in names.items()
    )
