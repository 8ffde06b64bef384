"""Each key that the arguments name has a fault of its own."""

import ctypes
import os
import sys
import time

import pyxel

FAULTS = set(sys.argv[1:])


class App:
    def __init__(self):
        pyxel.init(32, 32)
        self.x, self.items = 0, [1, 2, 3]
        pyxel.run(self.update, self.draw)

    def pressed(self, fault, key):
        return fault in FAULTS and pyxel.btnp(key)

    def blocked(self):
        return self.x >= 0

    def update(self):
        self.x = max(0, min(9, self.x + pyxel.btnp(pyxel.KEY_RIGHT) - pyxel.btnp(pyxel.KEY_LEFT)))
        if self.pressed("index", pyxel.KEY_I):
            print(self.items[self.x])
        if self.pressed("key", pyxel.KEY_K):
            print({0: "zero"}[self.x])
        if self.pressed("hang", pyxel.KEY_H) and self.x == 2:
            while self.blocked():
                self.items.reverse()
        if self.pressed("segfault", pyxel.KEY_S) and self.x == 2:
            ctypes.string_at(0)
        if self.pressed("exit", pyxel.KEY_E) and self.x == 1:
            os._exit(3)
        if self.pressed("sleep", pyxel.KEY_Z):
            time.sleep(60)

    def draw(self):
        pyxel.cls(self.x)


App()
