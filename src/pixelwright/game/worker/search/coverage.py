"""Which of the game's lines have run.

Its source is compiled with a mark before each statement. Unlike tracing, that costs little enough
to stay on for the whole search, so that reaching new code can guide it.
"""

import ast
import builtins
import re
import zlib
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from ..process.program import Program
from ..wire import Json

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LONGEST_WORD = 24


class _File:
    def __init__(self, tree: ast.Module) -> None:
        self.lines: set[int] = set()
        # Each function's name, its line, and its first statement's.
        self.functions: list[tuple[str, int, int]] = []
        # The first and last line of each `while` that could hold up a frame.
        self.loops: list[tuple[int, int]] = []
        self.marks = bytearray(max((n.end_lineno or 0 for n in tree.body), default=0) + 1)
        self.told = bytes(self.marks)
        self.outlined = False


class Probes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._files: dict[str, _File] = {}
        # Short strings in the source, which may be what the game waits to have typed.
        self.words: list[str] = []
        self.identifiers: set[str] = set()

    def install(self) -> None:
        real_compile, real_get_code, owns = compile, SourceFileLoader.get_code, self._program.owns

        def marking(
            source: Any, filename: Any, mode: str, flags: int = 0, *a: Any, **k: Any
        ) -> Any:
            whole_file = mode == "exec" and not flags and isinstance(source, bytes)
            if whole_file and isinstance(filename, str) and owns(filename):
                tree = real_compile(source, filename, mode, ast.PyCF_ONLY_AST, True)
                self.identifiers.update(re.findall(r"\w+", source.decode("utf-8", "replace")))
                source = self._mark(tree, filename)
            return real_compile(source, filename, mode, flags, *a, **k)

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            # A cached .pyc has no marks.
            if owns(loader.path):
                return loader.source_to_code(loader.get_data(loader.path), loader.path)
            return real_get_code(loader, name)

        vars(builtins)["compile"] = marking
        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _mark(self, tree: Any, path: str) -> Any:
        file = _File(tree)
        name = f"_pixelwright_ran_{zlib.crc32(path.encode('utf-8', 'replace'))}"
        self.words = sorted({*self.words, *_words_in(tree)})
        _mark_blocks(tree, file, name, "")
        # After `pyxel.reset` a file is compiled again.
        vars(builtins)[name] = self._files.setdefault(path, file).marks
        return tree

    def newly_run(self) -> dict[str, list[int]]:
        """The lines that have run for the first time since this was last asked."""
        found = {}
        for path, file in self._files.items():
            if file.marks != file.told:
                changed = int.from_bytes(file.marks, "big") ^ int.from_bytes(file.told, "big")
                fresh = re.finditer(b"\1", changed.to_bytes(len(file.marks), "big"))
                found[self._program.shown(path)] = [mark.start() for mark in fresh]
                file.told = bytes(file.marks)
        return found

    def new_outlines(self) -> Json:
        """The statements and functions of each file that has not been described yet."""
        found = {}
        for path, file in self._files.items():
            if not file.outlined:
                file.outlined = True
                found[self._program.shown(path)] = [sorted(file.lines), file.functions]
        return found

    def loop_around(self, path: str, line: int) -> int | None:
        """The first line of the outermost `while` that holds this one."""
        loops = self._files[path].loops if path in self._files else ()
        return min((first for first, last in loops if first <= line <= last), default=None)


def _mark_blocks(node: ast.AST, file: _File, name: str, prefix: str) -> None:
    if isinstance(node, _FUNCTIONS):
        # A compiler such as numba's would not know the marks.
        if any("jit" in ast.unparse(decorator) for decorator in node.decorator_list):
            return
        if first := next(filter(_runs, node.body), None):
            file.functions.append((prefix + node.name, node.lineno, first.lineno))
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        prefix += f"{node.name}."
    if isinstance(node, ast.While) and not any(map(_is_flip, ast.walk(node))):
        file.loops.append((node.lineno, node.end_lineno or node.lineno))
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block, marked = getattr(node, field, []), []
        for child in block:
            _mark_blocks(child, file, name, prefix)
            if isinstance(child, ast.stmt) and _runs(child):
                file.lines.add(child.lineno)
                marked.append(_mark_before(child, name))
            marked.append(child)
        block[:] = marked


def _mark_before(statement: ast.stmt, name: str) -> ast.stmt:
    line = statement.lineno
    at: Any = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    marks, index = ast.Name(name, ast.Load(), **at), ast.Constant(line, **at)
    return ast.Assign([ast.Subscript(marks, index, ast.Store(), **at)], ast.Constant(1, **at), **at)


def _runs(statement: ast.stmt) -> bool:
    """False for docstrings and declarations, some of which must stay first in their block."""
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant)
    if isinstance(statement, ast.ImportFrom):
        return statement.module != "__future__"
    return not isinstance(statement, ast.Global | ast.Nonlocal)


def _is_flip(node: ast.AST) -> bool:
    return getattr(node, "attr", getattr(node, "id", None)) == "flip"


def _words_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and 0 < len(text) <= _LONGEST_WORD and text.isprintable():
            yield text
