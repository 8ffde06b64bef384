# The game of the frozen playtest. Neither may change: they stand for users' saved files.
import random
import sys

import pyxel


class App:
    def __init__(self):
        pyxel.init(32, 16)
        self.x = self.hops = 0
        self.color = int(sys.argv[1]) if sys.argv[1:] else 8
        self.coin = random.randrange(8, 32)
        self.typed, self.dropped = "", ""
        pyxel.run(self.update, self.draw)

    def update(self):
        self.x += pyxel.btn(pyxel.KEY_RIGHT)
        self.hops += pyxel.btnp(pyxel.KEY_SPACE)
        self.typed += pyxel.input_text
        for name in pyxel.dropped_files:
            with open(name, encoding="utf-8") as file:
                self.dropped = file.read(5)

    def draw(self):
        pyxel.cls(1)
        pyxel.pset(self.coin, 2, 10)
        pyxel.rect(self.x, 12 - self.hops, 3, 3, self.color)


App()
