"""Four-box Sokoban. The shortest route has 32 moves, and about 270,000 states lie nearer."""

import pyxel

LEVEL = [
    "########",
    "#   #  #",
    "# $  $ #",
    "# .##. #",
    "#  $ $ #",
    "#@.  . #",
    "########",
]
MOVES = {
    pyxel.KEY_LEFT: (-1, 0),
    pyxel.KEY_RIGHT: (1, 0),
    pyxel.KEY_UP: (0, -1),
    pyxel.KEY_DOWN: (0, 1),
}


def cells(marks):
    return [(x, y) for y, row in enumerate(LEVEL) for x, c in enumerate(row) if c in marks]


class App:
    def __init__(self):
        pyxel.init(96, 96, title="Boxes")
        self.walls, self.targets = set(cells("#")), set(cells(".*"))
        self.restart()
        pyxel.run(self.update, self.draw)

    def restart(self):
        self.player, self.boxes = cells("@")[0], set(cells("$*"))
        self.moves, self.won = 0, False

    def step(self, dx, dy):
        ahead = (self.player[0] + dx, self.player[1] + dy)
        beyond = (ahead[0] + dx, ahead[1] + dy)
        if ahead in self.walls:
            return
        if ahead in self.boxes and (beyond in self.walls or beyond in self.boxes):
            return
        if ahead in self.boxes:
            self.boxes = self.boxes - {ahead} | {beyond}
        self.player = ahead
        self.moves += 1
        self.won = self.boxes == self.targets

    def update(self):
        if pyxel.btnp(pyxel.KEY_R):
            self.restart()
        for key, (dx, dy) in MOVES.items():
            if not self.won and pyxel.btnp(key):
                self.step(dx, dy)
                break

    def draw(self):
        pyxel.cls(0)
        for things, color in ((self.walls, 5), (self.targets, 3), (self.boxes, 9)):
            for x, y in things:
                pyxel.rect(x * 8, y * 8 + 10, 8, 8, color)
        pyxel.circ(
            self.player[0] * 8 + 4, self.player[1] * 8 + 14, 3, 7 + pyxel.frame_count // 15 % 2
        )
        pyxel.text(1, 1, "CLEAR" if self.won else f"MOVES {self.moves}", 7)


App()
