"""Push every box onto a target. Z undoes a move. The argument chooses the level."""

import sys
from dataclasses import dataclass

import pyxel

LEVELS = {
    "two": ["#######", "#.  # #", "# $   #", "#  #$ #", "#@   .#", "#######"],
    "three": ["########", "#   #  #", "# $  $ #", "#.# @# #", "#  $   #", "#.  # .#", "########"],
}
LEVEL = LEVELS[sys.argv[1] if sys.argv[1:] else "two"]
STEPS = {pyxel.KEY_A: (-1, 0), pyxel.KEY_D: (1, 0), pyxel.KEY_W: (0, -1), pyxel.KEY_S: (0, 1)}


def places(mark):
    return {(x, y) for y, row in enumerate(LEVEL) for x, tile in enumerate(row) if tile == mark}


WALLS, TARGETS = places("#"), places(".")


@dataclass
class Box:
    x: int
    y: int
    glow: int = 0


class App:
    def __init__(self):
        pyxel.init(64, 64)
        (self.player,) = places("@")
        self.boxes = [Box(*place) for place in sorted(places("$"))]
        self.history, self.solved = [], False
        pyxel.run(self.update, self.draw)

    def update(self):
        for box in self.boxes:
            box.glow = (box.glow + 1) % 32
        if pyxel.btnp(pyxel.KEY_Z) and self.history:
            self.player, before = self.history.pop()
            self.boxes = [Box(*place) for place in before]
        for key, step in STEPS.items():
            if pyxel.btnp(key):
                self.push(*step)

    def push(self, dx, dy):
        boxes = {(box.x, box.y): box for box in self.boxes}
        x, y = self.player[0] + dx, self.player[1] + dy
        beyond = (x + dx, y + dy)
        if (x, y) in WALLS or ((x, y) in boxes and (beyond in WALLS or beyond in boxes)):
            return
        self.history.append((self.player, list(boxes)))
        self.player = (x, y)
        if box := boxes.get((x, y)):
            box.x, box.y = beyond
        self.solved = {(box.x, box.y) for box in self.boxes} == TARGETS

    def draw(self):
        pyxel.cls(0)
        boxes = [(box.x, box.y) for box in self.boxes]
        for things, color in ((WALLS, 5), (TARGETS, 3), (boxes, 9), ([self.player], 7)):
            for x, y in things:
                pyxel.rect(x * 8, y * 8, 8, 8, color)


App()
