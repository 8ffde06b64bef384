"""Names and keywords that Pyxel's stubs have dropped, and its library still has."""

import inspect
from importlib import import_module

from pixelwright.game.check.stubs import Member


def still_works(owner: str, name: str) -> bool:
    """Pyxel drops a name from its stubs some releases before it drops it from the library."""
    return hasattr(_real(owner), name)


def still_takes(member: Member, keyword: str) -> bool:
    try:
        return keyword in inspect.signature(getattr(_real(member.owner), member.name)).parameters
    except (AttributeError, ValueError):
        return False


def _real(owner: str) -> object:
    # Importing Pyxel opens no window and starts no thread.
    pyxel = import_module("pyxel")
    return pyxel if owner == "pyxel" else getattr(pyxel, owner, None)
