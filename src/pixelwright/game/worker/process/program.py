"""Running the game's script as `python` would, and telling its code from everyone else's."""

import builtins
import importlib
import importlib.util
import inspect
import os
import re
import sys
from types import FrameType, ModuleType

from ..wire import Json

_OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
# Its modules, and the folder where Windows keeps those that are compiled.
STANDARD_LIBRARY = (
    os.path.join(os.path.dirname(inspect.__file__), ""),
    os.path.join(sys.base_exec_prefix, "DLLs", ""),
)
_INSTALLED = re.compile(r"[\\/](?:site|dist)-packages[\\/]")


def is_ours(path: str) -> bool:
    return path.startswith(_OURS)


def _version(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


class Program:
    def __init__(self, at_start_up: frozenset[str]) -> None:
        self.entry = self.folder = ""
        self.main = ModuleType("__main__")
        self._at_start_up = at_start_up
        self._library_path = list(sys.path)
        self._own_folders: list[str] = []
        self._verdicts: dict[str, bool] = {}
        self._modules: dict[str, ModuleType] = {}
        self._modules_counted = 0
        # When each source file had last been changed, at the time that it was noted.
        self.versions: dict[str, int | None] = {}

    def choose(self, start: Json) -> None:
        self.entry = start["entry"]
        self.folder = os.path.dirname(self.entry)
        self._own_folders = [self.folder + os.sep]
        self._verdicts.clear()
        self._package: str | None = start["package"]
        self._arguments: list[str] = start["args"]
        # A .pyxapp runs from an unpacked copy, whose path would mean nothing to its author.
        self._unpacked: tuple[str, str] | None = start["unpacked"]

    def run(self) -> None:
        for name in self.modules():
            del sys.modules[name]
        self._modules_counted, self.versions = 0, {}
        self.main = sys.modules["__main__"] = ModuleType("__main__")
        vars(self.main).update(__file__=self.entry, __builtins__=builtins, __cached__=None)
        sys.argv = [self.entry, *self._arguments]
        os.chdir(self.folder)
        importlib.invalidate_caches()
        if self._package:
            self._enter_package(self._package)
        else:
            sys.path[:] = [os.path.dirname(os.path.realpath(self.entry)), *self._library_path]
            self._give_way()
        with open(self.entry, "rb") as file:
            code = compile(file.read(), self.entry, "exec", dont_inherit=True)
        exec(code, vars(self.main))

    def _enter_package(self, package: str) -> None:
        root = self.folder
        for _ in package.split("."):
            top, root = root, os.path.dirname(root)
        self._own_folders.append(top + os.sep)
        # The folder comes last, for a __main__.py that was written to be run by its path.
        sys.path[:] = [root, *self._library_path, self.folder]
        self.main.__package__ = package
        name = os.path.basename(self.entry).removesuffix(".py")
        self.main.__spec__ = importlib.util.find_spec(f"{package}.{name}")

    def _give_way(self) -> None:
        """A game's own signal.py or select.py wins over the one that the worker imported."""
        for entry in os.listdir(self.folder) if os.access(self.folder, os.R_OK) else ():
            name = entry.removesuffix(".py")
            shadowed = name in sys.modules and name not in self._at_start_up
            if shadowed and name not in sys.builtin_module_names and name != "pyxel":
                is_package = os.path.exists(os.path.join(self.folder, name, "__init__.py"))
                if (entry != name or is_package) and entry != os.path.basename(self.entry):
                    del sys.modules[name]

    def import_ours(self, module: str) -> ModuleType:
        """One of the worker's modules, whose own imports must not find the game's."""
        name = f"{__name__.rsplit('.', 2)[0]}.{module}"
        if name not in sys.modules:
            games_path, sys.path[:] = list(sys.path), self._library_path
            try:
                importlib.import_module(name)
            finally:
                sys.path[:] = games_path
        return sys.modules[name]

    def adopt(self, module_globals: Json) -> None:
        """Count a package as the game's, though installed, because it calls `pyxel.init`."""
        top = sys.modules.get(str(module_globals.get("__name__")).partition(".")[0])
        if top and top is not self.main and top.__name__ != "pyxel":
            folders = [folder + os.sep for folder in getattr(top, "__path__", ())]
            self._own_folders += folders or [getattr(top, "__file__", None) or self.entry]
            self._verdicts.clear()
            self._modules_counted = 0

    def owns(self, path: str) -> bool:
        """Whether a source file is the game's, rather than a library's or ours."""
        if path not in self._verdicts:
            self._verdicts[path] = self._decide(path)
        return self._verdicts[path]

    def place_of(self, stack: FrameType | None) -> tuple[str, int] | None:
        """The file and line of the innermost call that is the game's."""
        while stack and not self.owns(stack.f_code.co_filename):
            stack = stack.f_back
        return (stack.f_code.co_filename, stack.f_lineno or 0) if stack else None

    def _decide(self, path: str) -> bool:
        if path.startswith("<") or is_ours(path):
            return False
        if installed := _INSTALLED.search(path):
            library = installed.end()
        elif path.startswith(STANDARD_LIBRARY):
            library = max(len(folder) for folder in STANDARD_LIBRARY if path.startswith(folder))
        else:
            return True
        return any(len(own) > library and path.startswith(own) for own in self._own_folders)

    def modules(self) -> dict[str, ModuleType]:
        """The game's imported modules, without its script."""
        if self._modules_counted != len(sys.modules):
            self._modules_counted = len(sys.modules)
            self._modules = {
                name: module
                for name, module in list(sys.modules.items())
                if name not in self._at_start_up
                and type(module) is ModuleType
                and name.partition(".")[0] != "pyxel"
                and self.owns(vars(module).get("__file__") or "<none>")
            }
        return self._modules

    def _sources(self) -> list[str]:
        return [self.entry, *(module.__file__ or "" for module in self.modules().values())]

    def note_sources(self) -> None:
        self.versions |= {p: _version(p) for p in self._sources() if p not in self.versions}

    def edited_source(self) -> str | None:
        """A file that has changed since it was noted."""
        return next((path for path, was in self.versions.items() if _version(path) != was), None)

    def calls_flip(self) -> bool:
        """Whether its first frame may be the code before a `flip`, going by the source."""
        sources = []
        for path in self._sources():
            try:
                with open(path, "rb") as file:
                    sources.append(file.read())
            except OSError:
                continue
        source = b"\n".join(sources)
        return bool(re.search(rb"\b(flip|show)\s*\(\s*\)", source)) or b"run(" not in source

    def shown(self, text: str) -> str:
        """The text, with paths as the game's author knows them."""
        return text.replace(*self._unpacked) if self._unpacked else text
