"""A game's own files: the script, and everything that it imports from beside itself."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from sys import stdlib_module_names

from pixelwright.errors import PathOutsideRoots
from pixelwright.files import confine
from pixelwright.game.check.budget import LARGE_FILE_BYTES, Budget
from pixelwright.game.check.source import Imported, Source, imports_of
from pixelwright.game.parsing import parse_module

MAX_FILES = 1000
MAX_FILE_BYTES = 16 * 2**20
_NUMBER = rb"-?(?:0x[0-9a-fA-F]{1,16}|(?:0|[1-9]\d{0,18})(?:\.\d{1,20})?|True|False|None)"
_ROW = rb"(?:%b,\s{0,99}){0,40}(?:%b\s{0,99})?" % (_NUMBER, _NUMBER)
_ITEM = rb"(?:%b|\[\s{0,99}%b\]|\(%b\)),\s{0,99}" % (_NUMBER, _ROW, _ROW)
_TABLE = re.compile(rb"([,\[(]\s{0,99}%b)((?:%b){32,1000})" % (_ITEM, _ITEM))
_BLANKS = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))


class Project:
    """Reading the script may raise `OSError`; an unreadable import is passed over."""

    def __init__(self, script: Path, roots: Sequence[Path], budget: Budget) -> None:
        self.script = script
        self.budget = budget
        self.sources: dict[Path, Source] = {}
        self.broken: dict[Path, SyntaxError] = {}
        self.cut_short = False
        self._roots = roots
        self._search = _search_path(script)
        self._added: list[Path] = []
        self._located: dict[tuple[Path, Imported], Path | None] = {}
        self._load(script)
        package = script.with_name("__init__.py")
        if script.name == "__main__.py" and package.is_file() and self.may_read(package):
            self._load(package)
        self._follow_imports()

    def locate(self, importer: Source, imported: Imported) -> Path | None:
        """The module's file, or its folder if it is a package without `__init__.py`."""
        self.budget.check_time()
        key = (importer.path.parent, imported)
        if key not in self._located:
            self._located[key] = self._find(*key)
        return self._located[key]

    def may_read(self, path: Path) -> bool:
        try:
            confine(path, self._roots, "script")
        except PathOutsideRoots:
            return False
        return True

    def _find(self, folder: Path, imported: Imported) -> Path | None:
        if imported.level:
            bases = [folder, *folder.parents][imported.level - 1 : imported.level]
        elif (top := imported.module.partition(".")[0]) == "pyxel":
            return None
        else:
            bases = self._search if top in stdlib_module_names else self._search + self._added
        stems = [base.joinpath(*imported.module.split(".")) for base in bases]
        for stem in stems:
            for path in (stem / "__init__.py", Path(f"{stem}.py")):
                if os.path.isfile(path):
                    return path
        return next(filter(os.path.isdir, stems), None)

    def _follow_imports(self) -> None:
        pending = list(self.sources.values())
        while pending:
            importer = pending.pop(0)
            statements = importer.imports
            for imported in (each for statement in statements for each in imports_of(statement)):
                path = self.locate(importer, imported)
                if path is None or path in self.sources or path in self.broken:
                    continue
                if len(self.sources) >= MAX_FILES:
                    self.cut_short = True
                    return
                if os.path.isfile(path) and os.access(path, os.R_OK) and self.may_read(path):
                    pending += self._load(path)

    def _load(self, path: Path) -> list[Source]:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        self.budget.spend(_weight(data))
        try:
            self.sources[path] = Source(path, _parse(data, path), is_main=path == self.script)
        except SyntaxError as error:
            self.broken[path] = error
            return []
        self._added += _added_to_path(self.sources[path])
        return [self.sources[path]]


def _search_path(script: Path) -> list[Path]:
    """The script's folder and, if that is a package, the folder from which it is imported."""
    top = script.parent
    if script.name == "__main__.py":
        top = top.parent
    while (top / "__init__.py").is_file() and top != top.parent:
        top = top.parent
    return list(dict.fromkeys([script.parent, top]))


def _added_to_path(source: Source) -> Iterator[Path]:
    """The folders that `sys.path.append(HERE / "src")` may mean, whichever is its `HERE`."""
    for call in source.nodes(ast.Call):
        adds = getattr(call.func, "attr", "") in ("append", "insert")
        if adds and ast.unparse(call.func).startswith("sys.path."):
            constants = [node for node in ast.walk(call) if isinstance(node, ast.Constant)]
            constants.sort(key=lambda node: (node.lineno, node.col_offset))
            words = [node.value for node in constants if isinstance(node.value, str)]
            folders = (os.path.normpath(base.joinpath(*words)) for base in source.path.parents[:3])
            yield from map(Path, filter(os.path.isdir, folders))


def _weight(data: bytes) -> int:
    """The size of ordinary code that takes as long to parse. Tables take the longest."""
    return max(len(data), 10 * data.count(b","))


def thin_tables(data: bytes) -> bytes:
    """Blank most of each long run of numbers, which take 1 KB each to parse. Nothing moves."""
    return _TABLE.sub(lambda run: run[1] + run[2].translate(_BLANKS), data)


def _parse(data: bytes, path: Path) -> ast.Module:
    if len(data) > MAX_FILE_BYTES:
        raise SyntaxError("The file is over 16 MiB, which is too large to check")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SyntaxError("The file is saved as UTF-16, which Python cannot run. Save it as UTF-8")
    is_large = _weight(data) > LARGE_FILE_BYTES
    try:
        return parse_module(thin_tables(data) if is_large else data, path)
    except (ValueError, RecursionError, MemoryError) as error:
        # The parser also says MemoryError of code that is nested too deeply.
        if is_large and isinstance(error, MemoryError):
            raise
        raise SyntaxError(str(error) or "The code is nested too deeply") from None
