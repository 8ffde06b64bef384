"""Three stages: type the password, turn the wheel, and steer with a stick."""

import pyxel


class App:
    def __init__(self):
        pyxel.init(64, 64, quit_key=pyxel.KEY_X)
        self.stage, self.typed, self.turns, self.x, self.y = 0, "", 0, 0.0, 0.0
        pyxel.run(self.update, self.draw)

    def update(self):
        pyxel.btn(pyxel.KEY_X)
        if self.stage == 0:
            self.typed += pyxel.input_text
            if pyxel.btnp(pyxel.KEY_RETURN):
                self.stage, self.typed = int(self.typed == "swordfish"), ""
        elif self.stage == 1:
            self.turns += pyxel.mouse_wheel
            self.stage += self.turns == -5
        elif self.stage == 2:
            self.x += pyxel.btnv(pyxel.GAMEPAD1_AXIS_LEFTX) / 32767
            self.y += pyxel.btnv(pyxel.GAMEPAD1_AXIS_LEFTY) / 32767
            self.stage += self.x > 40 and self.y < -40

    def draw(self):
        pyxel.cls(self.stage)


App()
