"""Pyxel's API, read from the stubs of the installed release."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from pixelwright.game.installation import pyxel_folder, stubs_path
from pixelwright.game.parsing import parse_module

_RANGE = re.compile(r"\((-?\d+)(?:-| to )\+?(\d+)[) ]")


@dataclass(frozen=True)
class Parameter:
    name: str
    # The members of its annotation's union, such as "int" and "list[Sound]".
    types: tuple[str, ...]
    required: bool
    # As its documentation states them.
    bounds: range | None


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    variadic: bool

    def __str__(self) -> str:
        names = [p.name if p.required else f"[{p.name}]" for p in self.parameters]
        return f"({', '.join([*names, *['...'] * self.variadic])})"


@dataclass(frozen=True)
class Member:
    """A function, class or variable of the module (`owner` is "pyxel") or of one of its classes."""

    owner: str
    name: str
    # A variable's type, or that of a call's result.
    type: str
    # Empty for a variable. The last one covers all the others.
    signatures: tuple[Signature, ...] = ()
    # For a bank, such as `images`, the indices that it starts with.
    bounds: range | None = None

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(frozen=True)
class PyxelApi:
    owners: Mapping[str, Mapping[str, Member]]
    submodules: frozenset[str] = field(default_factory=frozenset)

    @property
    def module(self) -> Mapping[str, Member]:
        return self.owners["pyxel"]


@cache
def installed_api() -> PyxelApi:
    submodules = frozenset(entry.name.partition(".")[0] for entry in pyxel_folder().iterdir())
    return replace(parse_stubs(stubs_path().read_text(encoding="utf-8")), submodules=submodules)


def parse_stubs(text: str) -> PyxelApi:
    body = parse_module(text).body
    module = _members("pyxel", body)
    owners = {"pyxel": module}
    for node in body:
        if isinstance(node, ast.ClassDef):
            members = owners[node.name] = _members(node.name, node.body)
            made = members["__init__"].signatures if "__init__" in members else ()
            module[node.name] = Member("pyxel", node.name, node.name, made)
    return PyxelApi(owners)


def _members(owner: str, body: list[ast.stmt]) -> dict[str, Member]:
    members: dict[str, Member] = {}
    for node, following in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            described = ast.unparse(following) if isinstance(following, ast.Expr) else ""
            name, kind = node.target.id, ast.unparse(node.annotation)
            members[name] = Member(owner, name, kind, bounds=_bounds(described))
        elif isinstance(node, ast.FunctionDef):
            earlier = members[node.name].signatures if node.name in members else ()
            result = ast.unparse(node.returns) if node.returns else "Any"
            members[node.name] = Member(owner, node.name, result, (*earlier, _signature(node)))
    return members


def _signature(function: ast.FunctionDef) -> Signature:
    described = dict(re.findall(r"^\s+(\w+): (.*)$", ast.get_docstring(function) or "", re.M))
    arguments = [argument for argument in function.args.args if argument.arg != "self"]
    required = len(arguments) - len(function.args.defaults)
    parameters = tuple(
        Parameter(
            argument.arg,
            tuple(ast.unparse(argument.annotation or ast.Name("Any")).split(" | ")),
            place < required,
            _bounds(described.get(argument.arg, "")),
        )
        for place, argument in enumerate(arguments)
    )
    return Signature(parameters, function.args.vararg is not None)


def _bounds(description: str) -> range | None:
    match = _RANGE.search(description)
    return range(int(match[1]), int(match[2]) + 1) if match else None
