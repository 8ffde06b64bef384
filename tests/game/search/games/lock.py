"""Seven digits in order; a wrong one starts again. All of its state is in a closure."""

import pyxel


def make_lock(code):
    entered = noise = 0

    def update():
        nonlocal entered, noise
        noise = pyxel.rndi(0, 10**6)
        for digit in range(10):
            if entered < len(code) and pyxel.btnp(pyxel.KEY_0 + digit):
                entered = entered + 1 if digit == code[entered] else 0

    def draw():
        pyxel.cls(0)
        pyxel.text(2, 2, "OPEN" if entered == len(code) else "LOCKED", 7)

    return update, draw


pyxel.init(64, 16)
pyxel.run(*make_lock([3, 1, 4, 1, 5, 9, 2]))
