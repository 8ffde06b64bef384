"""Jinja, confined to plain data and to a budget of work.

Jinja's own sandbox hides Python's internals, but lets `'x' * 10**10` or three nested loops run.
Here only listed statements, filters and methods exist, and every value that a template computes is
paid for by its size. The budget counts work, not time, so a busy machine changes no outcome.
"""

import re
import string
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, timedelta
from functools import partial, wraps
from itertools import islice
from typing import Any

from jinja2 import StrictUndefined, Undefined, nodes, pass_context
from jinja2.exceptions import SecurityError, UndefinedError
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from pixelwright.render.templates.blanks import (
    DASHES,
    Blank,
    blank_among,
    blank_for,
    current_blanks,
    or_blank,
)
from pixelwright.render.templates.helpers import FILTERS, GLOBALS

# A step is one item of a list, one piece of a loop's body, or 16 characters.
MAX_STEPS = 2_000_000
_CHARACTERS_A_STEP = 16
_STEPS_TO_COMPILE_A_NODE = 100
_MAX_INTEGER_BITS = 1024
_MAX_WIDTH = 999
_MAX_TOKENS = 20_000
_MAX_CHARACTERS = 1_000_000
_KEYS_NAMED = 12


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JINJA_FILTERS = _words(
    "abs batch capitalize center count d default dictsort first format groupby items "
    "join last length list lower map max min reject rejectattr replace reverse select "
    "selectattr slice sort string sum title trim truncate unique upper urlencode wordcount"
)
_ATTRIBUTES: dict[type, frozenset[str]] = {
    str: _words(
        "capitalize center count endswith find format isdigit join ljust lower lstrip "
        "removeprefix removesuffix replace rjust rstrip split splitlines startswith strip title "
        "upper zfill"
    ),
    dict: _words("get items keys values"),
    list: _words("count index"),
    tuple: _words("count index grouper list"),
    date: _words(
        "date day hour isoformat isoweekday minute month replace second strftime timestamp "
        "weekday year"
    ),
    timedelta: _words("days seconds total_seconds"),
    LoopContext: _words("cycle first index index0 last length nextitem previtem revindex"),
}
_TAKES_A_WIDTH = _words("batch center ljust rjust round slice zfill")
_READS_A_BLANK = _words("as_list d default float int tojson weather_icon")
_ORDERINGS = _words("gt gteq lt lteq")
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign, nodes.With)
_WIDE_FIELD = re.compile(r"%[-+ #0_^]*(\d*\.)?(\d{4}|[*(])")
_steps_left: ContextVar[list[int]] = ContextVar("steps_left")
_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


@contextmanager
def budget(check: Callable[[], None] | None = None) -> Iterator[None]:
    """Templates compiled and run inside share MAX_STEPS. `check` may raise to stop them."""
    token, checking = _steps_left.set([MAX_STEPS]), _check.set(check or _check.get())
    try:
        yield
    finally:
        _steps_left.reset(token)
        _check.reset(checking)


def spend(steps: int) -> None:
    _check.get()()
    left = _steps_left.get()
    left[0] -= steps
    if left[0] < 0:
        raise SecurityError(f"it takes more than {MAX_STEPS:,} steps; loop over less")


def pay(value: Any) -> Any:
    """The value, once all that it holds is paid for and known to be plain data."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            spend(1 + len(item) // _CHARACTERS_A_STEP)
        elif isinstance(item, list | tuple | dict):
            spend(1 + len(item))
            pending += [*item, *item.values()] if isinstance(item, dict) else item
        elif isinstance(item, range):
            spend(len(item))
        elif isinstance(item, int) and item.bit_length() > _MAX_INTEGER_BITS:
            raise SecurityError("a number is too large")
        elif not (item is None or isinstance(item, int | float | date | timedelta | Undefined)):
            raise SecurityError("a function or helper is used as a value; is `()` missing?")
    return value


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "**", "%"})

    def __init__(self) -> None:
        # The optimiser would work out constants while compiling, outside the budget.
        super().__init__(undefined=StrictUndefined, optimized=False, keep_trailing_newline=True)
        offered = {name: self.filters[name] for name in _JINJA_FILTERS} | FILTERS
        self.filters = {
            name: _metered(name, function, reads_a_blank=name in _READS_A_BLANK)
            for name, function in offered.items()
        }
        self.filters |= {"_pay": _pay, "_each": _each, "_ordered": _ordered}
        self.tests = {name: _metered(name, function) for name, function in self.tests.items()}
        self.globals = {"range": self.globals["range"], "namespace": Namespace, **GLOBALS}

    def read(self, source: str) -> nodes.Template:
        """Its tree. Parsing a vast template would take seconds, so its tokens are counted first."""
        if len(source) > _MAX_CHARACTERS:
            raise SecurityError(f"it is over {_MAX_CHARACTERS:,} characters long")
        tokens = (kind for _, kind, _ in self.lex(source) if kind != "whitespace")
        if any(islice(tokens, _MAX_TOKENS, None)):
            raise SecurityError(f"its tags hold over {_MAX_TOKENS:,} words and signs; use a loop")
        spend(0)
        return self.parse(source)

    def meter(self, tree: nodes.Template) -> int:
        """Make the tree pay as it runs. Returns what it costs to compile."""
        cost = _count(tree) * _STEPS_TO_COMPILE_A_NODE
        _Meter().visit(tree)
        tree.set_environment(self)
        return cost

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Data may well have a key named `items` or `values`.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, Blank):
            return obj
        return _explained(super().getattr(obj, attribute), obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _explained(super().getitem(obj, argument), obj, argument)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, Namespace):
            return not attr.startswith("_")
        return any(isinstance(obj, kind) and attr in names for kind, names in _ATTRIBUTES.items())

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        confined = super().wrap_str_format(value)
        if confined is None:
            return None

        def format_text(*args: Any, **kwargs: Any) -> str:
            for _, _, spec, _ in string.Formatter().parse(pay(value.__self__)):
                if spec is not None:
                    if re.search(r"\d{4}|\{", spec):
                        raise _too_wide()
                    _pay_for_padding(spec)
                    pay([args, kwargs])
            return confined(*args, **kwargs)

        return format_text

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(function, LoopContext):
            raise SecurityError("a loop cannot call itself")
        if isinstance(function, Blank):
            return function
        subject = None if isinstance(function, Undefined) else getattr(function, "__self__", None)
        given = [*args, *kwargs.values()]
        if isinstance(subject, str | list | tuple | date):
            _check_call(function.__name__, pay(subject), given)
        calculate = partial(super().call, context, function, *args, **kwargs)
        return calculate() if isinstance(function, Undefined) else _or_blank(calculate, given)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and isinstance(left, str):
            _check_format(left)
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            if (abs(left).bit_length() - 1) * right > _MAX_INTEGER_BITS:
                raise SecurityError("a number is too large")
        elif operator == "*":
            # Text can be multiplied.
            left, right = or_blank(left), or_blank(right)
            for repeated, times in ((left, right), (right, left)):
                if isinstance(repeated, str | list | tuple) and isinstance(times, int):
                    spend(len(repeated) * max(times, 0))
        return _or_blank(partial(super().call_binop, context, operator, left, right), [left, right])


def _or_blank(calculate: Callable[[], Any], inputs: list[Any]) -> Any:
    """A calculation that fails for want of a value gives a blank."""
    try:
        return _settled(calculate())
    except (TypeError, ValueError, OverflowError, UndefinedError) as error:
        # A misspelt name is not excused by a null beside it.
        causes = [
            v for v in inputs if isinstance(v, Blank) or not isinstance(error, UndefinedError)
        ]
        if (blank := blank_among(causes)) is None:
            raise
        return blank


def _explained(value: Any, holder: Any, key: Any) -> Any:
    """A missing value, which will tell what the data holds in its place."""
    if not isinstance(value, Undefined) or isinstance(value, Blank):
        return value
    missing = f"there is no `{str(key)[:60]}`"
    if isinstance(holder, dict):
        missing += f" in an object with the keys {name_keys(holder)}"
    elif isinstance(holder, list):
        missing += f" in a list of {len(holder)}"
    if current_blanks().for_missing:
        return Blank(missing)
    return StrictUndefined(missing) if isinstance(holder, dict | list) else value


def name_keys(holder: dict[Any, Any]) -> str:
    named = ", ".join(str(key)[:30] for key in islice(holder, _KEYS_NAMED))
    return named + (", …" if len(holder) > _KEYS_NAMED else "") or "(none)"


def _metered(name: str, function: Any, reads_a_blank: bool = True) -> Callable[..., Any]:
    # Jinja hands some filters its context or environment first.
    skipped = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        subject, *rest = args[skipped:]
        if name in ("length", "count"):
            return function(*args, **kwargs)
        # `map` and `select` call filters and tests themselves, so these pay here too.
        _check_call(name, pay(subject), given := pay([*rest, *kwargs.values()]))
        if isinstance(subject, Blank) and not reads_a_blank:
            return subject
        # A blank is neither above nor below, so its place in the list would decide.
        compared = subject if name in ("min", "max") and isinstance(subject, list | tuple) else ()
        if blanks := [item for item in compared if isinstance(item, Blank)]:
            return blank_for(blanks[0])
        result = _or_blank(partial(function, *args, **kwargs), [subject, *given])
        if type(result) is StrictUndefined and current_blanks().for_missing:
            return Blank(f"`{name}` found nothing")
        return pay(result)

    return metered


def _check_call(name: str, subject: Any, arguments: list[Any]) -> None:
    """Pay ahead for a call whose result, or effort, can dwarf what goes into it."""
    if name in _TAKES_A_WIDTH and any(type(n) is int and abs(n) > _MAX_WIDTH for n in arguments):
        raise _too_wide()
    if name == "sum" and any(isinstance(start, list | tuple) for start in arguments):
        raise SecurityError("`sum` adds numbers only")
    if name in ("format", "strftime"):
        for text in (subject, *arguments) if name == "strftime" else (subject,):
            _check_format(str(text))
    if name in ("replace", "join"):
        # These turn any value into text, and repeat it.
        size = len(str(subject)) if name == "replace" else _length(subject)
        spend(size * sum(len(str(argument)) for argument in arguments) // _CHARACTERS_A_STEP)
    else:
        texts = (argument for argument in arguments if isinstance(argument, str))
        spend(_length(subject) * sum(map(len, texts)) // _CHARACTERS_A_STEP)


def _check_format(text: str) -> None:
    if _WIDE_FIELD.search(text.replace("%%", "")):
        raise _too_wide()
    _pay_for_padding(text)


def _pay_for_padding(text: str) -> None:
    spend((1 + text.count("%")) * _MAX_WIDTH // _CHARACTERS_A_STEP)


def _too_wide() -> SecurityError:
    return SecurityError(f"a width or precision must be a plain number up to {_MAX_WIDTH}")


def _length(value: Any) -> int:
    return len(value) if isinstance(value, str | list | tuple | dict | range) else 1


def _settled(value: Any) -> Any:
    """A lazy result as a list, so that it can be measured, indexed and used twice."""
    lazy = isinstance(value, Iterator) or type(value).__name__.startswith("dict_")
    return list(value) if lazy else value


# Asking for the context keeps Jinja from running these at compile time.
@pass_context
def _pay(context: Context, value: Any) -> Any:
    return pay(value)


@pass_context
def _each(context: Context, items: Sized, steps_a_turn: int) -> Sized:
    spend(len(items) * steps_a_turn)
    return items


@pass_context
def _ordered(context: Context, value: Any) -> Any:
    # An `item` that was blank in its list arrives as dashes.
    return blank_for(value) if value in (None, DASHES) else or_blank(value)


def _count(node: nodes.Node) -> int:
    return 1 + sum(map(_count, node.iter_child_nodes()))


def apply_filter(name: str, node: nodes.Node, *arguments: Any) -> nodes.Filter:
    constants = [nodes.Const(argument) for argument in arguments]
    return nodes.Filter(node, name, constants, [], None, None, lineno=node.lineno)


class _Meter(NodeTransformer):
    """Passes every computed value through `pay`, and makes loops pay for their bodies."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        spend(0)
        if isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS):
            raise SecurityError("only the tags `if`, `for`, `set NAME = …` and `with` are allowed")
        if isinstance(node, nodes.For):
            steps_a_turn = _count(node)
            self.generic_visit(node)
            node.iter = apply_filter("_each", node.iter, steps_a_turn)
            return node
        self._descend(node)
        if isinstance(node, nodes.Compare) and all(each.op in _ORDERINGS for each in node.ops):
            node.expr = apply_filter("_ordered", node.expr)
            for side in node.ops:
                side.expr = apply_filter("_ordered", side.expr)
        unpaid = isinstance(node, nodes.Slice | nodes.NSRef | nodes.Filter) or _makes_helper(node)
        if not isinstance(node, nodes.Expr) or unpaid or getattr(node, "ctx", "load") != "load":
            return node
        return apply_filter("_pay", node)

    def _descend(self, node: nodes.Node) -> None:
        # In `weather.hourly.rain` only the last part is paid for: the others are passed through.
        if not isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Call | nodes.Filter):
            self.generic_visit(node)
            return
        base, node.node = node.node, nodes.Const(None)
        self.generic_visit(node)
        assert base is not None
        if isinstance(base, nodes.Name | nodes.Getattr) or _is_lookup(base):
            self._descend(base)
            node.node = base
        else:
            node.node = self.visit(base)


def _is_lookup(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Slice)


def _makes_helper(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and getattr(node.node, "name", "") == "namespace"
