"""What the statements that have run say about the game's variables."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ...process.program import Program
from ...wire import Json
from .files import SourceFiles
from .names import NameUses, name_of, uses_in

# With any of these, a variable can be read without its name being written.
_REFLECTION = frozenset(
    (
        *("getattr", "vars", "globals", "locals", "eval", "exec", "__dict__"),
        *("__getattribute__", "__getattr__", "__setattr__", "__getstate__", "__reduce__"),
        *("__reduce_ex__", "attrgetter", "methodcaller", "format_map", "inspect", "pickle"),
        *("marshal", "shelve", "gc", "asdict", "astuple", "_getframe", "__globals__"),
        *("__closure__", "cell_contents", "__set__"),
    )
)
_DEEPEST_CAUSE = 4


class Usage:
    def __init__(self, files: SourceFiles, program: Program) -> None:
        self._files, self._program = files, program
        self._of_statement: dict[int, NameUses] = {}
        self._updated, self._drawn = b"", b""
        # By updates, and by the caller's expressions.
        self.uses = NameUses()
        # The variables that play changes and that only the drawing reads, so far.
        self.unread: frozenset[str] = frozenset()
        # Whether the game or an expression looks at what was drawn.
        self.sees_screen = False
        self._drawn_writes: set[str] = set()

    def include(self, sources: Iterable[str]) -> None:
        for source in sources:
            self.uses.update(uses_of_expression(source))

    def include_loading(self) -> None:
        """For a game that calls `flip`: a statement begun while loading may go on in play."""
        for number in _marked(self._files.loaded):
            if not isinstance(self._files.statements[number].node, ast.Import | ast.ImportFrom):
                self.uses.update(self._uses_at(number))
        self._review()

    @property
    def is_behind(self) -> bool:
        return self._files.updated != self._updated

    def refresh(self) -> bool:
        """Whether an update has run any statement for the first time."""
        files = self._files
        if files.drawn != self._drawn:
            for number in _marked(files.drawn, self._drawn):
                self._drawn_writes |= self._uses_at(number).writes
            self._drawn = bytes(files.drawn)
            self._review()
        if files.updated == self._updated:
            return False
        for number in _marked(files.updated, self._updated):
            self.uses.update(self._uses_at(number))
        self._updated = bytes(files.updated)
        self._review()
        return True

    def _review(self) -> None:
        files, uses = self._files, self.uses
        reflects = files.identifiers & _REFLECTION or uses.reads & _REFLECTION
        # A property's setter gets what `+=` read.
        methods = {definition.name.rpartition(".")[2] for definition in files.definitions}
        written = set() if reflects else uses.writes | self._drawn_writes
        read = uses.reads | uses.shown if self.sees_screen else uses.reads
        self.unread = frozenset(written - read - files.formatted - methods)

    def _uses_at(self, number: int) -> NameUses:
        if number not in self._of_statement:
            self._of_statement[number] = uses_in(self._files.statements[number].node)
        return self._of_statement[number]

    def causes_of(self, sources: Sequence[str]) -> tuple[dict[str, int], dict[int, int]]:
        """The names and the statements that decide these expressions, each with how remotely."""
        statements = self._files.statements
        names = {name: 0 for source in sources for name in sorted(uses_of_expression(source).reads)}
        aims, words = set(names), {word for each in sources for word in re.findall(r"\w+", each)}
        deciding: dict[int, int] = {}
        callees: set[str] = set()
        for depth in range(_DEEPEST_CAUSE):
            wanted, called, callees = set(names), callees, set()
            for number, statement in enumerate(statements):
                uses = self._uses_at(number)
                returns = isinstance(statement.node, ast.Return) and statement.function in wanted
                if statement.function in ("", "__init__") and not statement.guards:
                    continue
                if depth < 2 and _sets_otherwise(statement.node, words, aims):
                    continue
                if returns or uses.writes & wanted or uses.calls & called:
                    callees.add(statement.function)
                    for each in (number, *statement.guards):
                        deciding.setdefault(each, depth)
                        for name in sorted(self._uses_at(each).reads):
                            names.setdefault(name, depth + 1)
        return names, deciding

    @cached_property
    def assigned_after_loading(self) -> set[str]:
        """The names that some statement assigns which did not run while the game loaded."""
        unloaded = (n for n, mark in enumerate(self._files.loaded) if not mark)
        return {name for number in unloaded for name in self._uses_at(number).writes}

    def never_assigned(self) -> set[str]:
        """The names that some statement assigns which has never run."""
        files = self._files
        marks = enumerate(zip(files.loaded, files.updated, files.drawn, strict=True))
        return {name for n, ran in marks if not any(ran) for name in self._uses_at(n).writes}

    def coverage(self) -> Json:
        """A line that ran only while the game loaded is left out of both counts."""
        files = self._files
        played = {*_marked(files.updated), *_marked(files.drawn)}
        places = [(statement.path, statement.node.lineno) for statement in files.statements]
        run = {places[number] for number in played}
        unrun = {place for number, place in enumerate(places) if not files.loaded[number]}
        lines = len(run | unrun)
        never = [
            f"{name} ({os.path.basename(self._program.shown(path))}:{node.lineno})"
            for path, name, node, first in sorted(files.definitions, key=lambda each: each.path)
            if name and first not in played and not files.loaded[first]
        ]
        share = round(len(run) / lines, 3) if lines else 1.0
        return {"share": share, "lines_run": len(run), "lines": lines, "never_entered": never}


def uses_of_expression(source: str) -> NameUses:
    return uses_in(ast.parse(f"({source.strip()}\n)", mode="eval"), with_lambdas=True)


def _sets_otherwise(statement: ast.AST, words: set[str], aims: set[str]) -> bool:
    """Whether it gives an aim a constant that the goal does not ask for, as a restart does."""
    if not isinstance(statement, ast.Assign) or name_of(statement.targets[0]) not in aims:
        return False
    if isinstance(value := statement.value, ast.Constant):
        return value.value is not True and str(value.value) not in words and "not" not in words
    name = name_of(value) or ""
    return name.isupper() and name not in words


def _marked(marks: bytearray, before: bytes = b"") -> Iterator[int]:
    before = before.ljust(len(marks), b"\0")
    return (number for number, mark in enumerate(marks) if mark and not before[number])
