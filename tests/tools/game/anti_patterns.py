# One of each of the ten `anti_pattern` categories.
import math

import pyxel


class App:
    def __init__(self):
        pyxel.init(64, 64)
        pyxel.tilemaps[0].set(0, 0, ["0100 0000"])
        pyxel.images[0].set(0, 0, ["01", "012"])
        self.shots, self.angle = [], 0
        pyxel.run(self.update, self.draw)

    def update(self):
        pyxel.images[1].set(0, 0, ["7"])
        for shot in self.shots:
            self.shots.remove(shot)
        if pyxel.btn(pyxel.KEY_SPACE):
            pyxel.play(0, 0)
        for index in range(16):
            pyxel.colors[index] = pyxel.frame_count
        self.x = math.sin(self.angle)
        self.y = pyxel.cos(self.angle)

    def draw(self):
        pyxel.text(0, 0, "SCORE", 7)
        self.angle += 1
        pyxel.blt(self.x, self.y, 0, 0, 0, 8, 8)


App()
