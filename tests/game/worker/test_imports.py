"""The worker runs under a game's own interpreter, where Pixelwright is not installed."""

import ast
import sys

from pixelwright.game.process.workers import WORKER_FOLDER


def test_it_imports_only_the_standard_library_pyxel_and_itself():
    imported = set()
    for path in WORKER_FOLDER.rglob("*.py"):
        depth = len(path.relative_to(WORKER_FOLDER).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
            elif isinstance(node, ast.ImportFrom):
                assert node.level <= depth, f"{path} reaches out of the worker"
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"pyxel"}
