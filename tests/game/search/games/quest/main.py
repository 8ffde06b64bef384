"""A flip loop: an intro, a menu with Quit in it, and a hero who lives in another module."""

import pyxel
import world


def show(text):
    pyxel.cls(0)
    pyxel.text(2, 2, text, 7)
    pyxel.flip()


def menu(items):
    row = 0
    while not (pyxel.btnp(pyxel.KEY_RETURN) and items[row] != "Options"):
        row = (row + pyxel.btnp(pyxel.KEY_DOWN)) % len(items)
        show(items[row])
    return items[row]


pyxel.init(96, 16)
for _ in range(90):
    show("A LONG INTRO")
if menu(["Quit", "Options", "Begin"]) == "Quit":
    pyxel.quit()
while True:
    show(f"{world.Hero.x} {sorted(world.Hero.bag)}")
    step = pyxel.btnp(pyxel.KEY_RIGHT) - pyxel.btnp(pyxel.KEY_LEFT)
    world.Hero.x = max(-15, min(15, world.Hero.x + step))
    if pyxel.btnp(pyxel.KEY_Z):
        world.act()
