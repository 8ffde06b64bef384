"""State that a game keeps in tilemaps and images."""

import ctypes
import zlib
from typing import Any

import pyxel

_WRITERS = ("pset", "set", "cls", "rect", "rectb", "line", "circ", "fill", "blt", "load")
_MOST_BANKS = 16


class Banks:
    """A bank is large, so it is read only after a write."""

    def __init__(self, screen: Any) -> None:
        self._screen = screen
        self._written: dict[int, Any] = {}
        self._names: dict[int, str] = {}
        self.digests: dict[str, int] = {}

    def install(self) -> None:
        for kind in (pyxel.Tilemap, pyxel.Image):
            for name in _WRITERS:
                setattr(kind, name, self._noting(getattr(kind, name)))

    def _noting(self, method: Any) -> Any:
        written, screen = self._written, self._screen

        def write(bank: Any, /, *arguments: Any, **keywords: Any) -> Any:
            # `pyxel.tilemaps[0]` is a new object each time, so the same bank may be here often.
            if bank is not screen:
                if len(written) > 4 * _MOST_BANKS:
                    self._fold()
                written[id(bank)] = bank
            return method(bank, *arguments, **keywords)

        return write

    def _fold(self) -> dict[int, Any]:
        """Keep one object for each bank, under the address of its data."""
        banks = {_address(bank): bank for bank in self._written.values()}
        self._written.clear()
        self._written.update(list(banks.items())[:_MOST_BANKS])
        return self._written

    def refresh(self) -> None:
        for address, bank in self._fold().items() if self._written else ():
            if address not in self._names:
                self._names[address] = _name_of(bank, address)
            self.digests[self._names[address]] = zlib.crc32(bank.data_ptr())
        self._written.clear()


def _address(bank: Any) -> int:
    return ctypes.addressof(bank.data_ptr())


def _name_of(bank: Any, address: int) -> str:
    """The same in every process, as an address is not."""
    for name in ("tilemaps", "images"):
        for number, each in enumerate(getattr(pyxel, name)):
            if _address(each) == address:
                return f"pyxel.{name}[{number}]"
    return f"pyxel.{type(bank).__name__}({bank.width}, {bank.height})"
