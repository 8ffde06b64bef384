"""A small game for the studio's tests, in which every past input shows in the picture."""

from tests.game.engine_support import write_game

SETUP = """
g.x, g.mix = 0, 0
pyxel.sounds[0].set("c3e3g3", "t", "7", "n", 30)
"""
UPDATE = """
step = pyxel.btn(pyxel.KEY_RIGHT) - pyxel.btn(pyxel.KEY_LEFT)
g.x += step
g.mix = (g.mix * 31 + g.x + pyxel.rndi(0, 9)) % 2**31
if pyxel.btnp(pyxel.KEY_SPACE):
    pyxel.play(0, 0)
    print("<img src=x onerror=alert(1)>")
if pyxel.btn(pyxel.KEY_X):
    share = g.x / (step - step)
"""
DRAW = """
pyxel.cls(1)
for bit in range(31):
    pyxel.pset(bit, 0, 7 * (g.mix >> bit & 1))
pyxel.rect(g.x % 28, 10, 4, 4, 8)
"""
RIGHT = [{"frame": 0, "buttons": ["KEY_RIGHT"]}]


def write_walker(folder):
    return write_game(folder, UPDATE, draw=DRAW, setup=SETUP)


def edit(script, old, new):
    source = script.read_text(encoding="utf-8")
    assert old in source
    script.write_text(source.replace(old, new), encoding="utf-8")
