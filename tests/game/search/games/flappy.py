"""A scroller in which the player never stands still, and most states are past saving."""

import pyxel


class App:
    def __init__(self):
        pyxel.init(96, 96)
        self.restart()
        pyxel.run(self.update, self.draw)

    def restart(self):
        self.y, self.speed, self.score, self.dead = 40.0, 0.0, 0, False
        self.pipes = [{"x": 96 + 56 * n, "gap": pyxel.rndi(12, 52)} for n in range(2)]

    def update(self):
        if self.dead:
            if pyxel.btnp(pyxel.KEY_R):
                self.restart()
            return
        self.speed = -2.6 if pyxel.btnp(pyxel.KEY_SPACE) else self.speed + 0.3
        self.y += self.speed
        for pipe in self.pipes:
            pipe["x"] -= 2
            if 10 < pipe["x"] < 24 and not pipe["gap"] < self.y < pipe["gap"] + 28:
                self.dead = True
            if pipe["x"] < -8:
                pipe.update(x=pipe["x"] + 112, gap=pyxel.rndi(12, 52))
                self.score += 1
        self.dead = self.dead or not 0 < self.y < 96

    def draw(self):
        pyxel.cls(12)
        for pipe in self.pipes:
            pyxel.rect(pipe["x"], 0, 10, pipe["gap"], 3)
            pyxel.rect(pipe["x"], pipe["gap"] + 32, 10, 96, 3)
        pyxel.rect(20, self.y, 4, 4, 10)


App()
