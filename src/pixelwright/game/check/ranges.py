"""Numbers that name a bank, channel, sound or colour which is not there."""

import ast
from collections.abc import Iterator, Sequence

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.resolver import Meaning
from pixelwright.game.check.stubs import Member, Parameter

_BANKS = {"img": "images", "tm": "tilemaps", "ch": "channels", "snd": "sounds", "msc": "musics"}
_COLORS = frozenset({"col", "col1", "col2", "colkey"})
_POSITIVE = {"pyxel.init": ("width", "height", "fps"), "Sound.set": ("speed",)}
_DEFAULT_COLORS = 16
_SEQUENCE = Parameter("snd", ("list[int]",), required=False, bounds=None)


def resized_banks(views: Sequence[ApiCalls]) -> set[str]:
    """The module's lists that the game may lengthen: any that it does more with than index."""
    resized = set()
    for view in views:
        for statement in view.source.nodes(ast.ImportFrom):
            resized |= {alias.name for alias in statement.names if alias.asname}
        lists = {name for name, member in view.api.module.items() if member.bounds} | {"colors"}
        spelt = [node for node in view.source.nodes(ast.Attribute) if node.attr in lists]
        for node in (*spelt, *(name for name in view.source.nodes(ast.Name) if name.id in lists)):
            member = view.meaning(node)
            if isinstance(member, Member):
                outer = view.source.parents[node]
                indexed = isinstance(outer, ast.Subscript) and not isinstance(
                    outer.slice, ast.Slice
                )
                measured = isinstance(outer, ast.Call) and ast.unparse(outer.func) == "len"
                if not (indexed or measured or isinstance(outer, ast.For | ast.comprehension)):
                    resized.add(member.name)
        for call in view.calls_to("Image.load", "Image.from_image", "pyxel.load_pal"):
            if call.member.name == "load_pal" or {"include_colors", "incl_colors"} & {
                *call.arguments
            }:
                resized.add("colors")
    return resized


def out_of_range(view: ApiCalls, resized: set[str]) -> Iterator[Mistake]:
    for node, bank, index in _bank_items(view):
        if isinstance(bank, Member) and bank.owner == "pyxel" and bank.name not in resized:
            bounds = range(_DEFAULT_COLORS) if bank.name == "colors" else bank.bounds
            number = _certain(view, index)
            if bounds and number is not None and not -len(bounds) <= number < len(bounds):
                message = f"{bank} has no item {number}. Use {_span(bounds)}."
                yield Mistake(node, Category.RANGE, message)
    for call in view.calls.values():
        for parameter, given in _arguments(call):
            for node in given.elts if isinstance(given, ast.List) else [given]:
                if (number := _certain(view, node)) is not None:
                    yield from _judge(view, call, parameter, node, number, resized)


def _bank_items(view: ApiCalls) -> Iterator[tuple[ast.expr, Meaning, ast.expr]]:
    for item in view.source.nodes(ast.Subscript):
        yield item, view.meaning(item.value), item.slice
    for call in view.source.nodes(ast.Call):
        if call.args and (bank := view.resolver.bank_behind(view.source, call)):
            yield call, bank, call.args[0]


def _arguments(call: ApiCall) -> Iterator[tuple[Parameter, ast.expr]]:
    if call.name == "Music.set":
        yield from ((_SEQUENCE, given) for given in call.node.args)
    for parameter in call.member.signatures[-1].parameters:
        if given := call.arguments.get(parameter.name):
            yield parameter, given


def _certain(view: ApiCalls, node: ast.expr) -> int | None:
    """Its value, unless it is tested first, as a -1 that stands for "none" would be."""
    number = view.integer(node)
    if number is None or not isinstance(node, ast.Name | ast.Attribute):
        return number
    tests = (outer.test for outer, _ in view.within_function(node) if isinstance(outer, ast.If))
    return None if any(ast.unparse(node) in ast.unparse(test) for test in tests) else number


def _judge(
    view: ApiCalls,
    call: ApiCall,
    parameter: Parameter,
    node: ast.expr,
    number: int,
    resized: set[str],
) -> Iterator[Mistake]:
    name = parameter.name
    if name in _POSITIVE.get(call.name, ()) and number < 1:
        yield Mistake(node, Category.RANGE, f"`{name}` of {call.name} is {number}. Use 1 or more.")
    elif name in _COLORS:
        if not 0 <= number <= 255:
            advice = "Use None for no transparency" if name == "colkey" else "Use 0 to 15"
            message = f"`{name}` of {call.name} is {number}, which is no palette index. {advice}."
            yield Mistake(node, Category.RANGE, message)
        elif number >= _DEFAULT_COLORS and name in ("col", "col2") and "colors" not in resized:
            message = (
                f"Colour {number} is outside the palette. Use 0 to 15, or extend pyxel.colors."
            )
            yield Mistake(node, Category.RANGE, message, "warning")
    else:
        bank = view.api.module.get(_BANKS.get(name, ""))
        bounds = bank.bounds if bank else parameter.bounds
        if bounds and number not in bounds and (number < 0 or _BANKS.get(name) not in resized):
            message = f"`{name}` of {call.name} is {number}. Use {_span(bounds)}."
            yield Mistake(node, Category.RANGE, message)


def _span(bounds: range) -> str:
    return f"{bounds[0]} to {bounds[-1]}"
