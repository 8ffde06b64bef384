"""Counts in a save file, and can delete it. With an argument, it also has a thread."""

import os
import sys
import threading
from pathlib import Path

import pyxel

SAVE = Path("save.txt")


def count():
    return int(SAVE.read_text(encoding="ascii")) if SAVE.exists() else 0


def update():
    global saved
    if pyxel.btnp(pyxel.KEY_S):
        SAVE.write_text(str(count() + 1), encoding="ascii")
    if pyxel.btnp(pyxel.KEY_D) and SAVE.exists():
        os.remove(SAVE)
    saved = count()


if sys.argv[1:]:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
pyxel.init(16, 16)
saved = count()
pyxel.run(update, lambda: pyxel.cls(0))
