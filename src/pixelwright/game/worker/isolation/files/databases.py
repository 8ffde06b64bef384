"""`sqlite3` and `dbm`, which open files themselves, sent through a `FileAccess`."""

import contextlib
import os
import re
import sys
import weakref
from functools import partial
from typing import Any

from ..import_hooks import after_import
from .access import FileAccess

_SQLITE_FILES = ("", "-wal", "-shm", "-journal")
_DBM_FILES = {"dbm.ndbm": (".db", ".dir", ".pag"), "dbm.gnu": ("",)}
_PLACE_FUNCTION = "pixelwright_place"
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/"""
# Text and comments come first, so that a statement is never looked for inside them.
_NAMING_A_FILE = (
    rf"(?is){_QUOTED}"
    rf"|(\battach\b(?:\s+database\b)?)((?:{_QUOTED}|[^;'\"])+?)(?=\bas\b)"
    rf"|(\bvacuum\s+(?:\w+\s+)?into\b)((?:{_QUOTED}|[^;'\"])+)"
)


def replace_database_functions(access: FileAccess) -> None:
    after_import("sqlite3", partial(_redirect_sqlite, access))
    for name, endings in _DBM_FILES.items():
        after_import(name, partial(_redirect_dbm, access, endings))


def _redirect_dbm(access: FileAccess, endings: tuple[str, ...], module: Any) -> None:
    real = module.open

    def open_database(filename: Any, /, *rest: Any) -> Any:
        return real(access.together(os.fsdecode(filename), endings, writes=True), *rest)

    module.open = open_database


def _sqlite_place(access: FileAccess, database: Any) -> Any:
    from urllib.parse import quote, unquote, urlsplit

    name = os.fsdecode(database)
    if name in ("", ":memory:"):
        return database
    if not name.startswith("file:"):
        return access.together(name, _SQLITE_FILES, writes=True)
    address = urlsplit(name)
    path = unquote(address.path)
    if path in ("", ":memory:") or re.search("mode=memory|vfs=memdb", address.query):
        return database
    if sys.platform == "win32":
        path = re.sub(r"^/(?=[A-Za-z]:)", "", path)
    place = access.together(path, _SQLITE_FILES, writes=True)
    if place == path:
        return database
    inside = quote(os.fsencode(place.replace(os.sep, "/").lstrip("/")), "/:")
    return f"file:///{inside}?{address.query}"


def _placed(sql: Any) -> Any:
    """The statements, with each file that they name passed through `_PLACE_FUNCTION`."""
    if not isinstance(sql, str) or not re.search(r"(?i)\b(attach|vacuum)\b", sql):
        return sql

    def wrap(found: re.Match[str]) -> str:
        words, file = found[1] or found[3], found[2] or found[4]
        return f"{words} {_PLACE_FUNCTION}({file}\n) " if words else found[0]

    return re.sub(_NAMING_A_FILE, wrap, sql)


def _redirect_sqlite(access: FileAccess, module: Any) -> None:
    real_connect, real_connection, real_cursor = module.connect, module.Connection, module.Cursor
    connections: weakref.WeakSet[Any] = weakref.WeakSet()

    def executing(base: Any) -> dict[str, Any]:
        def method(name: str) -> Any:
            return lambda self, sql, /, *rest: getattr(base, name)(self, _placed(sql), *rest)

        return {"__module__": "sqlite3", **{n: method(n) for n in ("execute", "executescript")}}

    def start(self: Any, database: Any, *rest: Any, **how: Any) -> None:
        real_connection.__init__(self, _sqlite_place(access, database), *rest, **how)
        self.create_function(_PLACE_FUNCTION, 1, partial(_sqlite_place, access))
        connections.add(self)

    cursor = type("Cursor", (real_cursor,), executing(real_cursor))

    def make_cursor(self: Any, factory: Any = cursor) -> Any:
        return real_connection.cursor(self, factory)

    methods = {**executing(real_connection), "__init__": start, "cursor": make_cursor}
    connection = type("Connection", (real_connection,), methods)

    def connect(database: Any, *rest: Any, **how: Any) -> Any:
        if len(rest) < 5:
            how.setdefault("factory", connection)
        return real_connect(database, *rest, **how)

    def keep_journals_in_memory() -> None:
        """Forks would otherwise share one journal, by its name."""
        for each in connections:
            with contextlib.suppress(module.Error):
                real_connection.execute(each, "pragma journal_mode=memory").close()

    for name in ("sqlite3", "sqlite3.dbapi2", "_sqlite3"):
        vars(sys.modules[name]).update(connect=connect, Connection=connection, Cursor=cursor)
    access.on_fork.append(keep_journals_in_memory)
