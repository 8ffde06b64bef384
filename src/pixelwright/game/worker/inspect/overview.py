"""A `state` without `attrs`: the values that say most about a game, within a short reply."""

from collections import deque
from collections.abc import Mapping
from enum import Enum

from ..wire import Json
from .scope import Scope, is_data, without_pyxels
from .values import SCALARS, Tree, fields_of, to_tree

# For all that is not one of the App's own numbers and strings.
_MOST_NODES = 200
_NODES_EACH = 30
_MOST_ITEMS = 8
_TEXT = 100
_MOST_VARIABLES = 500


def plain_values(top_level: Json) -> Json:
    """The numbers, strings and enums among these."""
    return {
        name: to_tree(value)
        for name, value in without_pyxels(top_level).items()
        if isinstance(value, (*SCALARS, Enum)) and is_data(name, value)
    }


class Overview:
    """What has changed is told from the values at the time of `note_start`."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._first: Json = {}

    def note_start(self) -> None:
        self._first = {name: each[0] for name, each in self._trees().items()}

    def _trees(self) -> dict[str, tuple[object, int, object]]:
        """Each variable's JSON, the nodes of that, and its value."""
        variables = self._scope.variables()
        # Constants are the first to be left out.
        names = sorted(variables, key=_is_constant)[:_MOST_VARIABLES]
        trees = {}
        for name in names:
            tree = Tree(_NODES_EACH, _TEXT, self._scope.app)
            trees[name] = (tree.of(variables[name]), _NODES_EACH - tree.left, variables[name])
        return trees

    def values(self, plain: Json) -> Json:
        """All of `plain`, and as much of the rest as fits. Those that changed come first."""
        trees, chosen, room = self._trees(), dict(plain), _MOST_NODES
        changed = {name for name, each in trees.items() if self._first.get(name, self) != each[0]}
        for name in sorted(trees, key=lambda name: (name not in changed, trees[name][1] > 1)):
            tree, nodes, value = trees[name]
            wanted = name in changed or not _is_constant(name)
            if name not in plain and wanted and nodes <= room and _says_much(value, nodes):
                chosen[name], room = tree, room - nodes
        return dict(sorted(chosen.items(), key=lambda pair: pair[0] not in changed))


def _is_constant(name: str) -> bool:
    return name.rpartition(".")[2].isupper()


def _says_much(value: object, nodes: int) -> bool:
    """The start of a long list says less than its type and length, which `names` gives."""
    if isinstance(value, (*SCALARS, Enum)):
        return True
    if isinstance(value, list | tuple | deque | set | frozenset):
        return len(value) <= _MOST_ITEMS and nodes < _NODES_EACH
    return nodes < _NODES_EACH if isinstance(value, Mapping) else bool(fields_of(value))
