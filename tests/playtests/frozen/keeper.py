# The game of the frozen playtest of format 2. Neither may change.
import os
from pathlib import Path

import pyxel

SAVES = Path.home() / ".keeper"


class App:
    def __init__(self):
        pyxel.init(16, 16)
        self.name = (SAVES / "name.txt").read_text(encoding="utf-8")
        self.level = (SAVES / "level.bin").read_bytes()[1]
        self.finished = os.path.exists("finished.json")
        self.gold = 0
        pyxel.run(self.update, self.draw)

    def double(self):
        self.gold *= 2

    def update(self):
        self.gold += pyxel.btnp(pyxel.KEY_SPACE)

    def draw(self):
        pyxel.cls(self.level)


App()
