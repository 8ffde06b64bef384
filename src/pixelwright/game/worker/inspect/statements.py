"""`call`: Python statements, run among the game's names."""

import ast
import builtins
from collections.abc import Sequence
from typing import Any

from ..wire import Json
from .expressions import FILENAME, HELPERS, adapt
from .scope import Scope


class Statements:
    """Those that are run together. A name that one of them makes is there for the later ones."""

    def __init__(self, sources: Sequence[str], scope: Scope) -> None:
        self._sources, self._scope = sources, scope
        self._made: Json = {}

    def run(self, source: str) -> None:
        """Raises whatever the statement raises."""
        tree = ast.parse(source, FILENAME)
        names = _Names(self._scope, self._made, _assigned(tree))
        exec(compile(adapt(tree), FILENAME, "exec", dont_inherit=True), names)
        if unread := sorted(names.new and names.new - self._read()):
            # Most likely a misspelt variable, which would otherwise be set without a word.
            raise NameError(f"`{unread[0]}` is not one of the game's variables", name=unread[0])

    def _read(self) -> set[str]:
        nodes = (node for source in self._sources for node in ast.walk(ast.parse(source)))
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


class _Names(dict[str, Any]):
    """`x = 1` sets the game's `x`. `for x in …` and `import x` leave that alone."""

    def __init__(self, scope: Scope, made: Json, assigned: set[str]) -> None:
        super().__init__(HELPERS, __builtins__=builtins, __name__="call")
        self._scope, self._made, self._assigned = scope, made, assigned
        # Assigned, though the game has no such variable.
        self.new: set[str] = set()

    def __missing__(self, name: str) -> Any:
        try:
            return self._scope[name]
        except KeyError:
            return self._made[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self._assigned and name not in self:
            if self._scope.holds(name):
                self._scope.assign(name, value)
                return
            self.new.update({name} - {"_"})
        super().__setitem__(name, value)
        self._made[name] = value


def _assigned(tree: ast.Module) -> set[str]:
    """The names on the left of an `=` or a `+=`, outside any function."""
    targets: list[ast.expr] = []
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        if isinstance(node, ast.Assign):
            targets += node.targets
        elif isinstance(node, ast.AugAssign | ast.AnnAssign):
            targets.append(node.target)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes += ast.iter_child_nodes(node)
    parts = (part for target in targets for part in ast.walk(target))
    return {n.id for n in parts if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
