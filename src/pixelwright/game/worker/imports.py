"""Adjusting a module when the game imports it, without paying to import it for every game."""

import importlib.machinery
import sys
from collections.abc import Callable
from typing import Any


def after_import(name: str, adjust: Callable[[Any], None]) -> None:
    if name in sys.modules:
        adjust(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watcher(name, adjust))


class _Watcher:
    def __init__(self, name: str, adjust: Callable[[Any], None]) -> None:
        self._name, self._adjust = name, adjust

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != self._name:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adjust(module: Any) -> None:
                execute(module)
                self._adjust(module)

            spec.loader.exec_module = execute_and_adjust
        return spec
