"""Click START, then four small lamps in order, then drag the knob across."""

import pyxel

LAMPS = [(150, 12), (20, 100), (90, 60), (140, 104)]


class App:
    def __init__(self):
        pyxel.init(160, 120)
        pyxel.mouse(True)
        self.started, self.lit, self.knob, self.dragging, self.hover = False, 0, 10, False, (0, 0)
        pyxel.run(self.update, self.draw)

    def over(self, x, y, w, h):
        return x <= pyxel.mouse_x < x + w and y <= pyxel.mouse_y < y + h

    def update(self):
        self.hover = (pyxel.mouse_x, pyxel.mouse_y)
        clicked = pyxel.btnp(pyxel.MOUSE_BUTTON_LEFT)
        if not self.started:
            self.started = clicked and self.over(70, 80, 20, 6)
        elif self.lit < len(LAMPS):
            for number, lamp in enumerate(LAMPS):
                if clicked and self.over(*lamp, 5, 5):
                    self.lit = self.lit + 1 if number == self.lit else 0
        else:
            grabbed = clicked and self.over(self.knob, 30, 8, 8)
            self.dragging = grabbed or (self.dragging and pyxel.btn(pyxel.MOUSE_BUTTON_LEFT))
            if self.dragging and not grabbed:
                self.knob = pyxel.mouse_x

    def draw(self):
        pyxel.cls(1)
        if not self.started:
            pyxel.text(70, 80, "START", 7)
            return
        for number, lamp in enumerate(LAMPS):
            pyxel.rect(*lamp, 5, 5, 10 if number < self.lit else 13)
        pyxel.rect(self.knob, 30, 8, 8, 8)
        if self.knob > 120:
            pyxel.text(70, 2, "DONE", 7)


App()
