"""Calls against their signatures: the number of arguments, their keywords and their types."""

import ast
from collections.abc import Iterator

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.leftovers import still_takes
from pixelwright.game.check.resolver import NUMBERS, GameCallable, type_of
from pixelwright.game.check.stubs import Parameter, Signature
from pixelwright.game.worker.inspect.renames import TILE_AS_PAIR, keyword_advice

# What Pyxel's bindings convert to each annotated type.
_ACCEPTED = {
    "int": {"int", "bool", "number"},
    "float": {"int", "bool", "number", "float"},
    "list": {"list", "tuple"},
}
_CONVERSIONS = {
    "str": " Wrap it in str().",
    "int": " Use int() or //.",
    "bool": " Use True or False.",
}
# Before Pyxel 1.5 these took a number.
_ONCE_A_NUMBER = {
    ("Image.set", "data"): " For one pixel, use Image.pset.",
    ("Tilemap.set", "data"): f" For one tile, use Tilemap.pset. {TILE_AS_PAIR}",
    ("Tilemap.pset", "tile"): f" {TILE_AS_PAIR}",
}


def wrong_arguments(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls.values():
        findings = [*_keywords(call)] or [*_count(call)] or [*_types(view, call)]
        if findings and not view.is_guarded(call.node):
            yield from findings


def wrong_callbacks(view: ApiCalls) -> Iterator[Mistake]:
    for run in view.calls_to("pyxel.run"):
        for role, given in run.arguments.items():
            called = view.meaning(given.func) if isinstance(given, ast.Call) else None
            if isinstance(called, GameCallable) and _returns_nothing(called):
                message = f"pyxel.run needs the {role} function itself. Drop its parentheses."
                yield Mistake(given, Category.WRONG_TYPE, message)
            elif needed := _needed(view, given):
                message = f"Pyxel calls {role} with no arguments, and this one needs `{needed[0]}`."
                yield Mistake(given, Category.ARGUMENTS, message)


def _needed(view: ApiCalls, callback: ast.expr) -> list[str]:
    """The parameters that it has no value for."""
    function = view.meaning(callback)
    if not isinstance(function, GameCallable) or isinstance(function.node, ast.ClassDef):
        return []
    parameters = function.node.args
    required = [each.arg for each in parameters.args][: -len(parameters.defaults) or None]
    is_method = isinstance(function.source.scopes[function.node], ast.ClassDef)
    return required[is_method:]


def _returns_nothing(function: GameCallable) -> bool:
    if not isinstance(function.node, ast.FunctionDef):
        return False
    returns = (node for node in function.source.nodes(ast.Return) if node.value)
    return all(function.source.scopes[node] is not function.node for node in returns)


def _keywords(call: ApiCall) -> Iterator[Mistake]:
    signature = call.member.signatures[-1]
    names = [parameter.name for parameter in signature.parameters]
    by_place = [] if call.spread else names[: len(call.node.args)]
    for keyword in (keyword.arg for keyword in call.node.keywords if keyword.arg):
        if keyword in by_place:
            message = f"`{keyword}` is given twice. The form is {call.name}{signature}."
            yield Mistake(call.node, Category.ARGUMENTS, message)
        elif keyword not in names:
            advice = keyword_advice(call.member.name, keyword, names)
            advice = advice or f"The form is {call.name}{signature}."
            if still_takes(call.member, keyword):
                message = f"`{keyword}` of {call.name} is deprecated. {advice}"
                yield Mistake(call.node, Category.DEPRECATED, message)
            else:
                message = f"{call.name} has no keyword `{keyword}`. {advice}"
                yield Mistake(call.node, Category.ARGUMENTS, message)


def _count(call: ApiCall) -> Iterator[Mistake]:
    # Where there are overloads, the last signature is only their sum.
    forms = call.member.signatures[:-1] or call.member.signatures
    if call.spread or any(_fits(call, form) for form in forms):
        return
    widest = max(forms, key=lambda form: len(form.parameters))
    missing = ", ".join(f"`{name}`" for name in _missing(call, widest))
    problem = f"lacks {missing}" if missing else f"is given {len(call.node.args)} arguments"
    usage = " or ".join(f"{call.member.name}{form}" for form in forms)
    yield Mistake(call.node, Category.ARGUMENTS, f"{call.name} {problem}. The form is {usage}.")


def _missing(call: ApiCall, form: Signature) -> list[str]:
    return [p.name for p in form.parameters if p.required and p.name not in call.arguments]


def _fits(call: ApiCall, form: Signature) -> bool:
    given = len(call.node.args) + len(call.node.keywords)
    return not _missing(call, form) and (form.variadic or given <= len(form.parameters))


def _types(view: ApiCalls, call: ApiCall) -> Iterator[Mistake]:
    for parameter in call.member.signatures[-1].parameters:
        given = call.arguments.get(parameter.name)
        actual = type_of(view.meaning(given))
        if given and actual and not _accepts(parameter, actual):
            wanted = [kind for kind in parameter.types if kind != "None"]
            advice = _CONVERSIONS.get(wanted[0], "")
            if wanted[0] == "int" and actual != "float":
                advice = " Use a pyxel.KEY_ constant." if parameter.name == "key" else ""
            if actual in NUMBERS:
                advice = _ONCE_A_NUMBER.get((call.name, parameter.name), advice)
            message = f"`{parameter.name}` of {call.name} must be {' or '.join(wanted)}"
            yield Mistake(given, Category.WRONG_TYPE, f"{message}, not {actual}.{advice}")


def _accepts(parameter: Parameter, actual: str) -> bool:
    wanted = {kind.partition("[")[0] for kind in parameter.types}
    if wanted & {"Any", "Callable"} or actual == "Any":
        return True
    if actual == "None":
        return not parameter.required or "None" in wanted
    # A variable that holds numbers may hold only True and False.
    if actual == "number" and "bool" in wanted:
        return True
    return any(actual.partition("[")[0] in _ACCEPTED.get(kind, {kind}) for kind in wanted)
