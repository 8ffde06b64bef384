"""Three dials that only turn up, kept in a dictionary whose name says that it is constant."""

import pyxel

STATE = {"dials": [0, 0, 0], "cursor": 0, "ticks": 0, "open": False}


def update():
    STATE["ticks"] += 1
    if pyxel.btnp(pyxel.KEY_RIGHT):
        STATE["cursor"] = (STATE["cursor"] + 1) % 3
    if pyxel.btnp(pyxel.KEY_UP):
        STATE["dials"][STATE["cursor"]] = (STATE["dials"][STATE["cursor"]] + 1) % 10
    if pyxel.btnp(pyxel.KEY_SPACE):
        STATE["open"] = STATE["dials"] == [7, 2, 9]


def draw():
    pyxel.cls(0)
    pyxel.text(2, 2, "OPEN" if STATE["open"] else str(STATE["dials"]), 7)


pyxel.init(64, 16)
pyxel.run(update, draw)
