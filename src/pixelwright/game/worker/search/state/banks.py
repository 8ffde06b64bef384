"""State that a game keeps in tilemaps and images."""

import ctypes
import sys
from collections.abc import Callable
from itertools import compress
from operator import not_
from typing import Any, NamedTuple

import pyxel

from ...process.program import is_ours

_WRITERS = (
    *("set", "load", "cls", "pset", "line", "rect", "rectb", "circ", "circb", "elli", "ellib"),
    *("tri", "trib", "fill", "blt", "bltm", "blt3d", "bltm3d", "text"),
)
_PIECE = 1024
_MOST_BANKS = 500
_LISTS = ("tilemaps", "images")

# The pieces that differ from the first contents, each after its offset.
_Changes = tuple[tuple[int, bytes], ...]


class _Bank:
    def __init__(self, owner: Any, data: Any, share: Callable[[bytes], bytes]) -> None:
        # Keeps the memory alive.
        self._owner, self._share = owner, share
        self._data = memoryview(data).cast("B")
        self._offsets = range(0, len(self._data), _PIECE)
        self._first = [share(bytes(self._data[at : at + _PIECE])) for at in self._offsets]
        self.changes: _Changes = ()

    def read(self) -> None:
        data = bytes(self._data)
        same = map(data.startswith, self._first, self._offsets)
        differing = compress(self._offsets, map(not_, same))
        self.changes = tuple([(at, self._share(data[at : at + _PIECE])) for at in differing])

    def write(self, changes: _Changes) -> None:
        undone = [(at, self._first[at // _PIECE]) for at, _ in self.changes]
        for at, piece in (*undone, *changes):
            self._data[at : at + len(piece)] = piece
        self.changes = changes


class BankCopy(NamedTuple):
    # Equal for two copies with equal contents.
    number: int
    changes: dict[_Bank, _Changes]
    # What `pyxel.tilemaps` and `pyxel.images` hold, which `pyxel.load` replaces.
    lists: tuple[list[Any], ...]


class Banks:
    """A bank is large, so it is read only after a write."""

    def __init__(self) -> None:
        self._pointers = {kind: kind.data_ptr for kind in (pyxel.Tilemap, pyxel.Image)}
        self._followed: tuple[type, ...] = ()
        self._screen: Any = None
        self.doubt = ""
        self.size = 0
        self._forget()

    def _forget(self) -> None:
        self._banks: dict[int, _Bank] = {}
        self._written: dict[_Bank, None] = {}
        # Those whose memory the game can write to directly.
        self._exposed: dict[_Bank, None] = {}
        self._handed_out: list[Any] = []
        self._pieces: dict[bytes, bytes] = {}
        self._copies: dict[Any, BankCopy] = {}
        self._replaced = False
        self._now = BankCopy(0, {}, ())

    def install(self) -> None:
        for kind in self._pointers:
            for name in filter(vars(kind).__contains__, _WRITERS):
                setattr(kind, name, self._noting(getattr(kind, name)))
            setattr(kind, "data_ptr", self._exposing(kind.data_ptr))  # noqa: B010
        holders = [type(getattr(pyxel, name)) for name in _LISTS]
        for owner, name in [(pyxel, "load"), *((each, "__setitem__") for each in holders)]:
            setattr(owner, name, self._replacing(getattr(owner, name)))

    def begin(self, *, images: bool, screen: Any) -> None:
        """Follow writes from here on. An image matters only to a game that reads pixels back."""
        handed_out = self._handed_out
        self._forget()
        self._followed = (pyxel.Tilemap, pyxel.Image) if images else (pyxel.Tilemap,)
        self._screen = screen
        self._now = BankCopy(0, {}, self._lists())
        self._copies[id(self._now.lists), ()] = self._now
        for bank in handed_out:
            self.expose(bank)

    def stop(self) -> None:
        self._followed = ()
        self._forget()

    def expose(self, owner: Any) -> None:
        if bank := self._find(owner):
            self._exposed[bank] = None

    def _lists(self) -> tuple[list[Any], ...]:
        return tuple(list(getattr(pyxel, name)) for name in _LISTS)

    def _noting(self, method: Any) -> Any:
        def write(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
            followed = type(owner) in self._followed and owner is not self._screen
            if followed and (bank := self._find(owner)):
                self._written[bank] = None
            return method(owner, *arguments, **keywords)

        return write

    def _exposing(self, method: Any) -> Any:
        def data_ptr(owner: Any) -> Any:
            if is_ours(sys._getframe(1).f_code.co_filename):
                pass
            elif self._followed:
                self.expose(owner)
            elif len(self._handed_out) < _MOST_BANKS:
                self._handed_out.append(owner)
            return method(owner)

        return data_ptr

    def _replacing(self, function: Any) -> Any:
        def replace(*arguments: Any, **keywords: Any) -> Any:
            self._replaced = bool(self._followed)
            return function(*arguments, **keywords)

        return replace

    def _find(self, owner: Any) -> _Bank | None:
        """`pyxel.tilemaps[0]` is a new object each time, so a bank is known by its memory."""
        if type(owner) not in self._followed:
            return None
        data = self._pointers[type(owner)](owner)
        address = ctypes.addressof(data)
        if address not in self._banks:
            if len(self._banks) >= _MOST_BANKS:
                self.doubt = "it makes tilemaps or images without end"
                return None
            self._banks[address] = _Bank(owner, data, self._share)
            self.size += ctypes.sizeof(data)
        return self._banks[address]

    def _share(self, piece: bytes) -> bytes:
        if piece not in self._pieces:
            self._pieces[piece] = piece
            self.size += _PIECE + 100
        return self._pieces[piece]

    def save(self) -> BankCopy:
        if not (self._written or self._exposed or self._replaced):
            return self._now
        changes, lists = dict(self._now.changes), self._now.lists
        for bank in (*self._written, *self._exposed):
            bank.read()
            changes[bank] = bank.changes
        self._written.clear()
        if self._replaced:
            lists, self._replaced = self._lists(), False
            self.size += sum(map(len, lists)) * 2**18
        changes = {bank: each for bank, each in changes.items() if each}
        key = (id(lists), frozenset(changes.items()) or ())
        if key not in self._copies:
            self._copies[key] = BankCopy(len(self._copies), changes, lists)
            self.size += 600 + 100 * sum(map(len, changes.values()))
        self._now = self._copies[key]
        return self._now

    def digest(self) -> int:
        """Of the changes alone, and so the same in another run of the script."""
        return sum(map(hash, self.save().changes.values()))

    def restore(self, saved: BankCopy) -> None:
        now = self.save()
        if saved is now:
            return
        for bank in {**now.changes, **saved.changes}:
            bank.write(saved.changes.get(bank, ()))
        if saved.lists is not now.lists:
            for name, banks in zip(_LISTS, saved.lists, strict=True):
                getattr(pyxel, name)[:] = banks
        self._now, self._replaced = saved, False
