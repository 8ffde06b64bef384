"""A switch opens a gate. Around that: a title screen, and much that changes and does not matter."""

import random

import pyxel

ROOM = """\
###############
#P....#...#..S#
#.###.#.#.#.###
#...#...#.....#
###.#########.#
#...#.....#...#
#.###.###.#.###
#.......#.....#
#######.#######
#E..G...#######
###############"""
MAP = [list(row) for row in ROOM.splitlines()]
STEPS = {
    pyxel.KEY_LEFT: (-1, 0),
    pyxel.KEY_RIGHT: (1, 0),
    pyxel.KEY_UP: (0, -1),
    pyxel.KEY_DOWN: (0, 1),
}


class Spark:
    def __init__(self, x, y):
        self.x, self.y, self.life = x + random.random(), y + random.random(), random.randint(3, 12)


class App:
    def __init__(self):
        pyxel.init(120, 96)
        self.scene, self.clock, self.seconds, self.blink, self.wind = "title", 0, 0, False, 0.0
        self.sparks = []
        self.restart()
        pyxel.run(self.update, self.draw)

    def restart(self):
        self.x, self.y, self.opened, self.moves, self.trail = 1, 1, False, 0, []

    def update(self):
        self.clock += 1
        self.seconds, self.blink = self.clock // 30, self.clock % 20 < 10
        self.wind = random.random()
        for spark in self.sparks:
            spark.life -= 1
        self.sparks = [spark for spark in self.sparks if spark.life]
        if pyxel.btnp(pyxel.KEY_Q):
            pyxel.quit()
        if self.scene == "title" and pyxel.btnp(pyxel.KEY_RETURN):
            self.scene = "play"
        elif self.scene == "play":
            if pyxel.btnp(pyxel.KEY_R):
                self.restart()
            for key, (dx, dy) in STEPS.items():
                if pyxel.btnp(key):
                    self.step(self.x + dx, self.y + dy)

    def step(self, x, y):
        tile = MAP[y][x]
        if tile == "#" or (tile == "G" and not self.opened):
            return
        self.x, self.y, self.moves = x, y, self.moves + 1
        self.trail.append((x, y))
        self.sparks += [Spark(x, y) for _ in range(3)]
        self.opened = self.opened or tile == "S"
        if tile == "E":
            self.scene = "won"

    def cheat(self):
        self.opened = True

    def draw(self):
        pyxel.cls(0)
        if self.scene == "title":
            pyxel.text(38, 44, "PRESS ENTER", 7 if self.blink else 13)
            return
        colors = {"#": 5, "S": 10, "E": 11, "G": 0 if self.opened else 8}
        for y, row in enumerate(MAP):
            for x, tile in enumerate(row):
                if tile in colors:
                    pyxel.rect(x * 8, y * 8, 8, 8, colors[tile])
        pyxel.circ(self.x * 8 + 4, self.y * 8 + 4, 3, 7)
        pyxel.text(2, 90, "YOU WIN" if self.scene == "won" else f"MOVES {self.moves}", 7)


App()
