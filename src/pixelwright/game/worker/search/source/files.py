"""The game's source, compiled with a mark before each statement and a probe in each comparison.

Unlike tracing, that costs little enough to stay on for the whole search.
"""

import ast
import builtins
import re
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any, NamedTuple

from ...process.program import Program

# The names, among the builtins, that the compiled code uses.
RAN, LISTENING = "_pixelwright_ran", "_pixelwright_listening"
COMPARE, EVERY = "_pixelwright_compare", "_pixelwright_every"

Function = ast.FunctionDef | ast.AsyncFunctionDef
_PROBED = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_LEAVING = (ast.Return, ast.Continue, ast.Break)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_LONGEST_WORD = 24
_HARMLESS_CALLS = frozenset(("abs", "len", "range", "zip", "enumerate", "map", "any", "all"))


class Statement(NamedTuple):
    """Or the body of a lambda."""

    path: str
    node: Any
    function: str
    # The numbers of the statements whose tests decide whether it runs.
    guards: tuple[int, ...]


class Comparison(NamedTuple):
    # One of `ast`'s operators, or "all" or "any".
    operator: Any
    statement: int


class Definition(NamedTuple):
    path: str
    name: str
    node: Function | ast.Lambda
    first_statement: int


class SourceFiles:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._compiled: dict[tuple[str, bytes], CodeType] = {}
        self.statements: list[Statement] = []
        self.comparisons: list[Comparison] = []
        self.definitions: list[Definition] = []
        # For each statement, whether it has run: while loading, in an update, and in a draw.
        self.loaded, self.updated, self.drawn = bytearray(), bytearray(), bytearray()
        # For each comparison, whether its probe is on; and the same with none on.
        self.listening, self.deaf = bytearray(), bytearray()
        self.identifiers: set[str] = set()
        # Short strings, which may be what the game waits to have typed.
        self.words: dict[str, None] = {}
        # The names in strings that `format` could look up.
        self.formatted: set[str] = set()
        # The top-level package of each import, under the name that it gets.
        self.imports: set[tuple[str, str]] = set()
        # Each `name` that is assigned; those assigned in a function or loop; and each `owner.name`.
        self.assigned: set[str] = set()
        self.assigned_in_play: set[str] = set()
        self.assigned_fields: set[tuple[str, str]] = set()
        # Each `owner.name` at all, by the last name of its owner; and each function called by name.
        self.fields: set[tuple[str, str]] = set()
        self.called: set[str] = set()
        # The file, first line and last line of each `while` that could hold up a frame.
        self.loops: list[tuple[str, int, int]] = []
        # Where each call ends that is its statement's first work, outside any `for` or `with`:
        # while it lasts, nothing is kept on the stack.
        self.plain_calls: set[tuple[str, int | None, int | None]] = set()

    def install(self) -> None:
        real_compile, real_get_code, owns = compile, SourceFileLoader.get_code, self._program.owns
        vars(builtins).update({RAN: self.loaded, LISTENING: self.deaf})

        def marking(
            source: Any, filename: Any, mode: str, flags: int = 0, *a: Any, **k: Any
        ) -> Any:
            whole_file = mode == "exec" and not flags and isinstance(source, bytes)
            if not (whole_file and isinstance(filename, str) and owns(filename)):
                return real_compile(source, filename, mode, flags, *a, **k)
            if (filename, source) not in self._compiled:
                tree: Any = real_compile(source, filename, mode, ast.PyCF_ONLY_AST, True)
                self._mark(tree, filename, source)
                self._compiled[filename, source] = real_compile(tree, filename, mode, 0, True)
            return self._compiled[filename, source]

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            # A cached .pyc has no marks.
            if owns(loader.path):
                return loader.source_to_code(loader.get_data(loader.path), loader.path)
            return real_get_code(loader, name)

        vars(builtins)["compile"] = marking
        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _mark(self, tree: ast.Module, path: str, source: bytes) -> None:
        self.identifiers.update(re.findall(r"\w+", source.decode("utf-8", "replace")))
        _Marker(self, path).blocks(tree, "", (), plain=True)
        for marks in (self.loaded, self.updated, self.drawn):
            marks += bytes(len(self.statements) - len(marks))
        self.listening += b"\1" * (len(self.comparisons) - len(self.listening))
        self.deaf += bytes(len(self.comparisons) - len(self.deaf))

    @property
    def packages(self) -> set[str]:
        return {package for package, _ in self.imports}

    def loop_around(self, path: str, line: int) -> int | None:
        """The first line of the outermost `while` that holds this one."""
        return min(
            (a for file, a, b in self.loops if file == path and a <= line <= b), default=None
        )


class _Marker(ast.NodeTransformer):
    """What replaces an expression keeps it as its `original`, for those who read the tree later."""

    def __init__(self, files: SourceFiles, path: str) -> None:
        self._files, self._path = files, path
        self._statement = 0
        self._prefix = ""

    def blocks(self, node: Any, function: str, guards: tuple[int, ...], *, plain: bool) -> None:
        for field in _BLOCKS:
            block, marked, inner = getattr(node, field, []), [], guards
            for child in block:
                if isinstance(child, ast.stmt) and _runs(child):
                    number = self._add(child, function, inner)
                    marked.append(_located(_mark_statement(number), child))
                    self._descend(child, number, plain=plain)
                    if isinstance(child, ast.If) and isinstance(child.body[-1], _LEAVING):
                        inner = (*inner, number)
                else:
                    self.blocks(child, function, inner, plain=plain)
                marked.append(child)
            block[:] = marked

    def _add(self, node: ast.AST, function: str, guards: tuple[int, ...]) -> int:
        self._files.statements.append(Statement(self._path, node, function, guards))
        return len(self._files.statements) - 1

    def _descend(self, node: Any, number: int, *, plain: bool) -> None:
        files, prefix = self._files, self._prefix
        _, _, function, guards = files.statements[number]
        self._note(node, plain=plain)
        self._statement = number
        blocks = {field: vars(node).pop(field) for field in _BLOCKS if field in vars(node)}
        self.generic_visit(node)
        vars(node).update(blocks)
        if isinstance(node, Function):
            # A compiler such as numba's would not know the marks.
            if any("jit" in ast.unparse(decorator) for decorator in node.decorator_list):
                files.identifiers.add("eval")
                return
            if any(map(_runs, node.body)):
                first = len(files.statements)
                files.definitions.append(Definition(self._path, prefix + node.name, node, first))
            function, guards, plain = node.name, (), True
        elif isinstance(node, ast.If | ast.While | ast.Match):
            guards = (*guards, number)
        elif not isinstance(node, ast.Try) or node.finalbody:
            plain = False
        if isinstance(node, Function | ast.ClassDef):
            self._prefix += f"{node.name}."
        self.blocks(node, function, guards, plain=plain)
        self._prefix = prefix

    def _note(self, node: Any, *, plain: bool) -> None:
        files = self._files
        if isinstance(node, ast.Import):
            tops = ((alias.name.partition(".")[0], alias.asname) for alias in node.names)
            files.imports.update((top, name or top) for top, name in tops)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            files.imports.add(((node.module or "").partition(".")[0], ""))
        elif isinstance(node, ast.While) and not any(map(_is_flip, ast.walk(node))):
            files.loops.append((self._path, node.lineno, node.end_lineno or node.lineno))
        elif plain and isinstance(node, ast.Expr | ast.Assign | ast.Return | ast.If):
            first = node.test if isinstance(node, ast.If) else node.value
            call = first.left if isinstance(first, ast.Compare) else first
            if isinstance(call, ast.Call):
                files.plain_calls.add((self._path, call.end_lineno, call.end_col_offset))

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(text := node.value, str):
            if 0 < len(text) <= _LONGEST_WORD and text.isprintable():
                self._files.words[text] = None
            if "{" in text or "%(" in text:
                self._files.formatted.update(re.findall(r"\w+", text))
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            self._note_assigned(node.id)
        return node

    def _note_assigned(self, name: str) -> None:
        statement = self._files.statements[self._statement]
        self._files.assigned.add(name)
        if statement.function or statement.guards:
            self._files.assigned_in_play.add(name)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        self._files.assigned.add(node.arg)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner = getattr(node.value, "id", None) or getattr(node.value, "attr", "")
        self._files.fields.add((owner, node.attr))
        if not isinstance(node.ctx, ast.Load):
            self._note_assigned(node.attr)
            if isinstance(node.value, ast.Name):
                self._files.assigned_fields.add((node.value.id, node.attr))
        return self.generic_visit(node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        around = self._statement
        self.visit(node.args)
        number = self._statement = self._add(node.body, "<lambda>", ())
        body = self.visit(node.body)
        self._files.definitions.append(Definition(self._path, "", node, number))
        store = ast.Attribute(ast.Name(RAN, ast.Load()), "__setitem__", ast.Load())
        mark = _located(ast.Call(store, [ast.Constant(number), ast.Constant(1)], []), body)
        node.body = _replacing(body, ast.BoolOp(ast.Or(), [mark, body]))
        self._statement = around
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        simple = len(sides) == 2 and isinstance(node.ops[0], _PROBED)
        named = any(isinstance(getattr(side, "value", 0), str | None) for side in sides)
        # Each probe doubles the code inside it.
        nested = any(isinstance(n, ast.Compare | ast.Lambda) for s in sides for n in ast.walk(s))
        self.generic_visit(node)
        if not simple or named or nested:
            return node
        return self._probed(node, type(node.ops[0]), COMPARE, [node.left, *node.comparators])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", "")
        self._files.called.add(name)
        if name in ("all", "any") and len(node.args) == 1 and _is_harmless(node.args[0]):
            return self._probed(node, name, EVERY, [node.func, node.args[0]])
        return self.generic_visit(node)

    def _probed(self, node: ast.expr, operator: Any, probe: str, sides: list[ast.expr]) -> ast.AST:
        files = self._files
        if not files.statements[self._statement].function:
            return node
        number = ast.Constant(len(files.comparisons))
        files.comparisons.append(Comparison(operator, self._statement))
        is_on = _located(ast.Subscript(ast.Name(LISTENING, ast.Load()), number, ast.Load()), node)
        call = _located(ast.Call(ast.Name(probe, ast.Load()), [number], []), node)
        call.args += sides
        return _replacing(node, ast.IfExp(is_on, call, node))


def _replacing(original: ast.expr, node: ast.expr) -> ast.expr:
    vars(node)["original"] = original
    return ast.copy_location(node, original)


def _located(node: Any, at: Any) -> Any:
    for each in ast.walk(node):
        vars(each).update(lineno=at.lineno, end_lineno=at.lineno, col_offset=0, end_col_offset=0)
    return node


def _mark_statement(number: int) -> ast.stmt:
    place = ast.Subscript(ast.Name(RAN, ast.Load()), ast.Constant(number), ast.Store())
    statement = ast.Assign([place], ast.Constant(1))
    vars(statement)["is_mark"] = True
    return statement


def _runs(statement: ast.stmt) -> bool:
    """False for docstrings and declarations, some of which must stay first in their block."""
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant)
    if isinstance(statement, ast.ImportFrom):
        return statement.module != "__future__"
    return not isinstance(statement, ast.Global | ast.Nonlocal)


def _is_flip(node: ast.AST) -> bool:
    return getattr(node, "attr", getattr(node, "id", None)) == "flip"


def _is_harmless(items: ast.expr) -> bool:
    """Whether it can be read to its end, where the game would have stopped at the first item."""
    if isinstance(items, ast.Call) and getattr(items.func, "id", None) == "map":
        return bool(items.args) and getattr(items.args[0], "id", None) in _HARMLESS_CALLS
    return isinstance(items, ast.GeneratorExp | ast.ListComp) and all(
        getattr(node.func, "id", None) in _HARMLESS_CALLS
        if isinstance(node, ast.Call)
        else not isinstance(node, ast.NamedExpr | ast.Lambda | ast.Starred)
        for node in ast.walk(items)
    )
