# Walks right and counts jumps. Q quits, and C crashes.
import random

import pyxel


class App:
    def __init__(self):
        pyxel.init(32, 16)
        self.x = self.jumps = self.stick = 0
        self.name, self.far, self.nothing = "walker", float("inf"), None
        self.luck, self.dice = random.random(), pyxel.rndi(0, 999)
        self.trail = [0]
        print("started")
        pyxel.run(self.update, self.draw)

    def update(self):
        self.x += pyxel.btn(pyxel.KEY_RIGHT)
        self.jumps += pyxel.btnp(pyxel.KEY_SPACE)
        self.stick = pyxel.btnv(pyxel.GAMEPAD1_AXIS_LEFTX)
        self.trail.insert(0, pyxel.mouse_x)
        if pyxel.btnp(pyxel.KEY_Q):
            pyxel.quit()
        if pyxel.btnp(pyxel.KEY_C):
            raise ValueError("asked to")

    def draw(self):
        pyxel.cls(1)
        pyxel.rect(self.x, 4, 3, 3, 8 + self.jumps)


App()
