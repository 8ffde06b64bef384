"""One file as the checks see it: its calls into Pyxel, with their arguments named."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from pixelwright.game.check.resolver import Foreign, Meaning, Resolver, Value
from pixelwright.game.check.source import Function, Source
from pixelwright.game.check.stubs import Member

_CONDITIONS = (ast.If, ast.IfExp, ast.While, ast.Match, ast.BoolOp, ast.Try)
_PROBES = frozenset({"hasattr", "getattr", "exists", "isfile", "is_file", "VERSION", "platform"})
_CATCHES = frozenset(
    {"Exception", "BaseException", "AttributeError", "TypeError", "ImportError", "NameError"}
)


@dataclass(frozen=True)
class ApiCall:
    node: ast.Call
    member: Member
    arguments: Mapping[str, ast.expr]
    # With `*` or `**`, some arguments cannot be seen.
    spread: bool

    @property
    def name(self) -> str:
        return str(self.member)


class ApiCalls:
    def __init__(self, source: Source, resolver: Resolver) -> None:
        self.source = source
        self.resolver = resolver
        self.api = resolver.api

    def meaning(self, node: ast.AST | None) -> Meaning:
        return self.resolver.of(self.source, node) if node else None

    def integer(self, node: ast.AST | None) -> int | None:
        value = self.meaning(node)
        return value.constant if isinstance(value, Value) and type(value.constant) is int else None

    def text(self, node: ast.AST | None) -> str | None:
        value = self.meaning(node)
        return value.constant if isinstance(value, Value) and type(value.constant) is str else None

    def qualified(self, node: ast.AST | None) -> str:
        """Such as "pyxel.btn", "Image.set" or "math.sin"; empty for anything of the game's own."""
        meaning = self.meaning(node)
        if isinstance(meaning, Foreign):
            return meaning.name
        return str(meaning) if isinstance(meaning, Member) else ""

    def items(self, node: ast.AST | None) -> list[ast.expr]:
        """The elements of a list or tuple written in place, or assigned once to a name."""
        if isinstance(node, ast.Name) and len(bindings := self.source.bindings(node)) == 1:
            node = bindings[0] if isinstance(bindings[0], ast.AST) else None
        return node.elts if isinstance(node, ast.List | ast.Tuple) else []

    @cached_property
    def calls(self) -> dict[ast.AST, ApiCall]:
        return {
            node: _bind(node, member)
            for node in self.source.nodes(ast.Call)
            if isinstance(member := self.meaning(node.func), Member) and member.signatures
        }

    def calls_to(self, *names: str) -> Iterator[ApiCall]:
        return (call for name in names for call in self._calls_by_name.get(name, ()))

    @cached_property
    def _calls_by_name(self) -> dict[str, list[ApiCall]]:
        by_name: dict[str, list[ApiCall]] = {}
        for call in self.calls.values():
            if call.node not in self.source.dormant:
                by_name.setdefault(call.name, []).append(call)
        return by_name

    def within_function(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node around this one inside its function, with the child that leads here."""
        self.resolver.project.budget.check_time()
        for outer in self.source.ancestors(node):
            yield outer, node
            if isinstance(outer, Function):
                return
            node = outer

    def is_conditional(self, node: ast.AST) -> bool:
        """Whether its function can run without reaching it."""
        for outer, inner in self.within_function(node):
            if isinstance(outer, _CONDITIONS) and not _always_entered(outer, inner):
                return True
            block = getattr(outer, "body", None)
            if isinstance(block, list) and inner in block:
                branches = (s for s in block[: block.index(inner)] if isinstance(s, ast.If))
                if any(isinstance(branch.body[-1], ast.Return) for branch in branches):
                    return True
        return False

    def is_guarded(self, node: ast.AST) -> bool:
        """Whether the author has allowed for its failing, with `try` or a test beforehand."""
        for outer, inner in self.within_function(node):
            if isinstance(outer, ast.Try) and any(map(_recovers, outer.handlers)):
                if inner not in outer.finalbody and not self._starts_game(outer):
                    return True
            elif isinstance(outer, ast.With):
                if any("suppress" in _words(item) for item in outer.items):
                    return True
            elif isinstance(outer, ast.If | ast.IfExp | ast.BoolOp):
                test = outer.values[0] if isinstance(outer, ast.BoolOp) else outer.test
                if _words(test) & _PROBES:
                    return True
        return False

    def _starts_game(self, block: ast.AST) -> bool:
        """A `try` around the whole game reports failures; it does not expect one."""
        return any(block in self.source.ancestors(run.node) for run in self.calls_to("pyxel.run"))


def _bind(call: ast.Call, member: Member) -> ApiCall:
    arguments, spread = {}, any(isinstance(given, ast.Starred) for given in call.args)
    for parameter, given in zip(member.signatures[-1].parameters, call.args, strict=False):
        if isinstance(given, ast.Starred):
            break
        arguments[parameter.name] = given
    arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    spread |= any(keyword.arg is None for keyword in call.keywords)
    return ApiCall(call, member, arguments, spread)


def _always_entered(outer: ast.AST, inner: ast.AST) -> bool:
    if isinstance(outer, ast.Try):
        return inner in outer.body
    if isinstance(outer, ast.If) and inner is not outer.test:
        return "__name__" in _words(outer.test)
    if isinstance(outer, ast.While) and isinstance(outer.test, ast.Constant):
        return bool(outer.test.value)
    return inner is getattr(outer, "test", None)


def _recovers(handler: ast.ExceptHandler) -> bool:
    caught = handler.type is None or bool(_words(handler.type) & _CATCHES)
    return caught and not isinstance(handler.body[-1], ast.Raise)


def _words(node: ast.AST) -> set[str]:
    return {getattr(each, "id", None) or getattr(each, "attr", "") for each in ast.walk(node)}
