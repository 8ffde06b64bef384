"""Adjusting a module when the game imports it, without paying to import it for every game."""

import importlib.machinery
import sys
from collections.abc import Callable
from typing import Any

from ..process.program import STANDARD_LIBRARY

Adjust = Callable[[Any], None]


def after_import(name: str, adjust: Adjust) -> None:
    if name in sys.modules:
        adjust(sys.modules[name])
        return
    if not isinstance(sys.meta_path[0], _Watcher):
        sys.meta_path.insert(0, _Watcher())
    watcher: Any = sys.meta_path[0]
    watcher.adjustments[name] = adjust


class _Watcher:
    def __init__(self) -> None:
        self.adjustments: dict[str, Adjust] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self.adjustments:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path, target)
        # A game may have a queue.py of its own.
        if spec and spec.origin and spec.origin.startswith(STANDARD_LIBRARY):
            execute = spec.loader.exec_module

            def execute_and_adjust(module: Any) -> None:
                execute(module)
                self.adjustments[name](module)

            spec.loader.exec_module = execute_and_adjust
        return spec
