"""Rules for the source as a whole, beside the import contracts in pyproject.toml."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from tests.support import REPO

SOURCE = REPO / "src/pixelwright"
# The worker can import only the standard library, so it has its own form of these models.
MIRRORED_IN_WORKER = {"Ending"}


def test_no_import_cycle_even_through_late_or_typing_imports():
    graph = grimp.build_graph("pixelwright", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "pixelwright.cli.app" in imports["pixelwright.cli"], "late imports should count"
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_a_public_class_name_means_one_thing():
    homes = defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(file.relative_to(SOURCE).as_posix())
    repeated = {name: files for name, files in homes.items() if len(files) > 1}
    for name in MIRRORED_IN_WORKER:
        in_worker = sorted(file.startswith("game/worker/") for file in repeated.pop(name, ()))
        assert in_worker == [False, True], f"{name} is not defined once on each side"
    assert not repeated, "\n".join(f"{name}: {files}" for name, files in repeated.items())
