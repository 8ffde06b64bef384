"""One parsed file, indexed in a single walk: its nodes by type, their parents, and its names."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

NodeT = TypeVar("NodeT", bound=ast.AST)

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_SCOPES = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef})
# One instance of each of these serves the whole tree, so they have no parent.
_SHARED = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)


@dataclass(frozen=True)
class Imported:
    """`module` itself, or with `name`, one thing from it. `level` counts the leading dots."""

    module: str
    name: str | None = None
    level: int = 0


# What gave a name a value: an expression, a definition, a parameter or an import; None if unknown.
Binding = ast.AST | Imported | None


class Source:
    def __init__(self, path: Path, tree: ast.Module, *, is_main: bool) -> None:
        self.path = path
        self.tree = tree
        self.parents: dict[ast.AST, ast.AST] = {}
        self.scopes: dict[ast.AST, ast.AST] = {}
        self.star_imports: list[Imported] = []
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self._bindings: dict[tuple[ast.AST, str], list[Binding]] = defaultdict(list)
        self._declared: dict[tuple[ast.AST, str], ast.AST] = {}
        self._index()
        self._bind_variables()
        self._bind_imports()
        # What a test of `__name__` keeps from running, such as an imported module's own demo.
        self.dormant = {
            node
            for branch in self._tests_of_name()
            for statement in _not_taken(branch, is_main)
            for node in ast.walk(statement)
        }

    def nodes(self, kind: type[NodeT]) -> list[NodeT]:
        return cast(list[NodeT], self._by_type.get(kind, []))

    @property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        every: list[ast.Import | ast.ImportFrom]
        every = [*self.nodes(ast.Import), *self.nodes(ast.ImportFrom)]
        return [statement for statement in every if statement not in self.dormant]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def bound_in(self, scope: ast.AST, name: str) -> list[Binding]:
        return self._bindings.get((scope, name), [])

    def bindings(self, name: ast.Name) -> list[Binding]:
        """Everything that is assigned to the variable, by Python's rules of scope."""
        innermost = scope = self.scopes[name]
        while True:
            if scope is innermost or not isinstance(scope, ast.ClassDef):
                owner = self._declared.get((scope, name.id), scope)
                if found := self.bound_in(owner, name.id):
                    return found
            if scope is self.tree:
                return []
            scope = self.scopes[scope]

    def assigned(self, target: ast.expr) -> Binding:
        """What is stored in `target`, where an assignment or a loop shows it."""
        statement = self.parents[target]
        if isinstance(statement, ast.Tuple):
            # `a, b = 1, 2`
            values = getattr(self.assigned(statement), "elts", [])
            starred = any(
                isinstance(each, ast.Starred) for each in (*statement.elts[:32], *values[:32])
            )
            if starred or not len(values) == len(statement.elts) <= 32:
                return None
            return cast(ast.expr, values[statement.elts.index(target)])
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            return statement.value
        return statement if isinstance(statement, ast.AugAssign | ast.For) else None

    def _tests_of_name(self) -> set[ast.If]:
        names = (name for name in self.nodes(ast.Name) if name.id == "__name__")
        return {each for name in names for each in self.ancestors(name) if isinstance(each, ast.If)}

    def _index(self) -> None:
        pending: list[tuple[ast.AST, ast.AST]] = [(self.tree, self.tree)]
        parents, scopes, by_type = self.parents, self.scopes, self._by_type
        while pending:
            node, scope = pending.pop()
            kind = type(node)
            by_type[kind].append(node)
            scopes[node] = scope
            if kind is ast.Name or kind is ast.Constant:
                continue
            inner = node if kind in _SCOPES else scope
            for field in node._fields:
                value = getattr(node, field, None)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST) and not isinstance(child, _SHARED):
                        parents[child] = node
                        pending.append((child, inner))
        # The stack met them last to first.
        for nodes in by_type.values():
            nodes.reverse()

    def _bind(self, node: ast.AST, name: str | None, value: Binding) -> None:
        if name:
            scope = self.scopes[node]
            self._bindings[self._declared.get((scope, name), scope), name].append(value)

    def _bind_variables(self) -> None:
        for shared in self.nodes(ast.Global):
            self._declared |= {(self.scopes[shared], name): self.tree for name in shared.names}
        for name in self.nodes(ast.Name):
            if not isinstance(name.ctx, ast.Load):
                self._bind(name, name.id, self.assigned(name))
        for argument in self.nodes(ast.arg):
            self._bind(argument, argument.arg, argument)
        definitions: list[ast.FunctionDef | ast.ClassDef]
        definitions = [*self.nodes(ast.FunctionDef), *self.nodes(ast.ClassDef)]
        for definition in definitions:
            self._bind(definition, definition.name, definition)
        for kind in (ast.AsyncFunctionDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar):
            for node in self._by_type.get(kind, []):
                self._bind(node, getattr(node, "name", None), None)
        for outer in self.nodes(ast.Nonlocal):
            for scope in self.ancestors(outer):
                for variable in outer.names:
                    if scope is not self.tree and self.bound_in(scope, variable):
                        self._bindings[scope, variable].append(None)

    def _bind_imports(self) -> None:
        for plain in self.nodes(ast.Import):
            for alias in plain.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self._bind(plain, alias.asname or module, Imported(module))
        for picked in self.nodes(ast.ImportFrom):
            for alias in picked.names:
                if alias.name == "*":
                    self.star_imports.append(Imported(picked.module or "", None, picked.level))
                else:
                    imported = Imported(picked.module or "", alias.name, picked.level)
                    self._bind(picked, alias.asname or alias.name, imported)


def _not_taken(branch: ast.If, is_main: bool) -> list[ast.stmt]:
    holds = _holds(branch.test, is_main)
    return [] if holds is None else branch.orelse if holds else branch.body


def _holds(test: ast.expr, is_main: bool) -> bool | None:
    """None unless `__name__` settles it."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=ast.Compare() as inner):
            holds = _holds(inner, is_main)
            return None if holds is None else not holds
        case ast.BoolOp(op=ast.And(), values=values):
            return False if any(_holds(value, is_main) is False for value in values) else None
        case (
            ast.Compare(left=ast.Name(id="__name__"), ops=[how], comparators=[other])
            | ast.Compare(left=other, ops=[how], comparators=[ast.Name(id="__name__")])
        ):
            names = [getattr(each, "value", None) for each in getattr(other, "elts", [other])]
            if names == ["__main__"]:
                return is_main == isinstance(how, ast.Eq | ast.In | ast.Is)
    return None


def imports_of(statement: ast.Import | ast.ImportFrom) -> Iterator[Imported]:
    """Every module that the statement may load, packages before what they hold."""
    if isinstance(statement, ast.Import):
        level, names = 0, [alias.name for alias in statement.names]
    else:
        level = statement.level
        names = [f"{statement.module or ''}.{alias.name}".lstrip(".") for alias in statement.names]
    for name in names:
        parts = name.split(".")
        for count in range(1, len(parts) + 1):
            yield Imported(".".join(parts[:count]), None, level)
