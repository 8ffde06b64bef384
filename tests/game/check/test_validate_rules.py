"""Each rule of `validate`, on a few lines that should and should not trip it.

A line that ends in `#! CATEGORY words` must be reported, with those words in the message.
No other line may be.
"""

import re
import textwrap

import pytest

from tests.support import connect, fields_of

STARTED = "import math\nimport pyxel\npyxel.init(64, 64)\n"

AFTER_INIT = {
    "renamed names": """
        pyxel.KEY_ENTER  #! unknown_name KEY_RETURN
        pyxel.KEY_LEFT_SHIFT  #! unknown_name KEY_LSHIFT
        pyxel.KEY_a  #! unknown_name KEY_A
        pyxel.KEY_PAGE_UP  #! unknown_name KEY_PAGEUP
        pyxel.MOUSE_RIGHT_BUTTON  #! unknown_name MOUSE_BUTTON_RIGHT
        pyxel.GAMEPAD_2_UP  #! unknown_name GAMEPAD2_BUTTON_DPAD_UP
        pyxel.GAMEPAD1_BUTTON_UP  #! unknown_name GAMEPAD1_BUTTON_DPAD_UP
        pyxel.pix(0, 0, 1)  #! unknown_name pset
        pyxel.draw_circle(0, 0, 1, 1)  #! unknown_name circ
        pyxel.framecount  #! unknown_name frame_count
        pyxel.fullscren(True)  #! unknown_name fullscreen
        pyxel.RED  #! unknown_name COLOR_RED
        pyxel.pi  #! unknown_name math.pi
        pyxel.cli, pyxel.__version__
    """,
    "deprecated names": """
        pyxel.image(0)  #! deprecated pyxel.images[...]
        pyxel.tilemaps[0].refimg = 1  #! deprecated imgsrc
        pyxel.playm(0, tick=3)  #! deprecated `sec`, which is tick / 120
        pyxel.image[0]  #! unknown_name pyxel.images[...]
    """,
    "methods on banks": """
        pyxel.images[0].get(0, 0)  #! unknown_name Image.pget
        sheet = pyxel.images[1]
        sheet.rect(0, 0, 1, 1)  #! arguments `col`
        pyxel.screen.circle(1, 1, 1, 1)  #! unknown_name Image.circ
        pyxel.Image(8, 8).cls()  #! arguments `col`
        pyxel.Tilemap(8, 8)  #! arguments `img`
        pyxel.tilemaps[0].pset(0, 0, 5)  #! type tuple
        pyxel.channels[0].play(64)  #! range 0 to 63
        pyxel.musics[0].set([0], [1], [], [])
        pyxel.sounds[0].notes.append(3)
        class App:
            def __init__(self):
                self.canvas = None
                self.canvas = pyxel.Image(8, 8)
            def paint(self, onto: pyxel.Image, other):
                self.canvas.clear(0)  #! unknown_name Image.cls
                onto.pixel(0, 0, 1)  #! unknown_name Image.pset
                other.pixel(0, 0, 1)
    """,
    "arguments": """
        pyxel.cls(0, 1)  #! arguments 2 arguments
        pyxel.pal(1)  #! arguments pal() or pal(col1, col2)
        pyxel.clip(0, 0)  #! arguments `w`, `h`
        pyxel.rect(0, 0, 1, 1, color=1)  #! arguments `col`
        pyxel.rect(0, 0, 1, 1, 1, col=1)  #! arguments twice
        pyxel.pal(), pyxel.camera(1, y=2), pyxel.rect(*box, 1), pyxel.rect(**style)
        pyxel.frame_count()  #! type not a function
        pyxel.images(0)  #! type pyxel.images[...]
        pyxel.btn[0]  #! type is a function
    """,
    "types": """
        score, speed = 0, 1
        lives = 3
        lives -= 1
        pyxel.text(0, 0, lives, 7)  #! type str()
        pyxel.text(0, 0, pyxel.frame_count, 7)  #! type str()
        pyxel.text(0, 0, str(lives) + "x", 7), pyxel.text(0, 0, "%d" % lives, 7)
        pyxel.text(0, 0, "*" * lives, 7), pyxel.text(0, 0, f"{lives}", 7, None)
        pyxel.cls(pyxel.frame_count / 4 % 16)  #! type //
        pyxel.cls(pyxel.frame_count // 4 % 16), pyxel.cls(int(1.5)), pyxel.cls(True)
        pyxel.mouse(1)  #! type True or False
        pyxel.btn("a")  #! type KEY_
        pyxel.play(0, (0, 1)), pyxel.play(0, "cde"), pyxel.play(0, pyxel.sounds[0])
        pyxel.blt(0, 0, pyxel.screen, 0, 0, 8, 8, None, rotate=None)
        label = 0
        label = "zero"
        pyxel.text(0, 0, label, 7)
    """,
    "ranges": """
        BANK = 1 + 2
        pyxel.blt(0, 0, BANK, 0, 0, 8, 8, 0)  #! range 0 to 2
        pyxel.blt(0, 0, 2, 0, 0, 8, 8, -1)  #! range None
        pyxel.bltm(0, 0, 8, 0, 0, 64, 64)  #! range 0 to 7
        pyxel.play(3, [0, 64])  #! range 0 to 63
        pyxel.playm(8)  #! range 0 to 7
        pyxel.stop(-1)  #! range 0 to 3
        pyxel.gen_bgm(0, 6, 0, 1)  #! range -5 to 5
        pyxel.sounds[64]  #! range 0 to 63
        pyxel.colors[16] = 0  #! range 0 to 15
        pyxel.cls(0xFF0000)  #! range palette index
        pyxel.cls(16)  #! range outside the palette
        pyxel.images[-1], pyxel.play(3, 63), pyxel.cls(15)
    """,
    "enlarged banks": """
        pyxel.channels.append(pyxel.Channel())
        pyxel.colors[:] = range(32)
        pyxel.play(4, 0), pyxel.cls(20), pyxel.channels[4]
    """,
    "a constant that changes": """
        bank = 3
        def choose():
            global bank
            bank = 0
        pyxel.images[bank]
    """,
    "sounds and rows": """
        pyxel.sounds[0].set("c#4 B-0 R", "TS9", "07", "nsvfhq", 1)
        pyxel.sounds[0].set("c2", "x", "7", "n", 1)  #! data `tones`
        pyxel.sounds[0].set("c2", "t", "7", "n", 0)  #! range `speed`
        pyxel.Sound().set_notes("c2 d")  #! data 'd'
        pyxel.sounds[0].set_volumes("78")  #! data '8'
        pyxel.sounds[0].mml("T120 [cde]2"), pyxel.sounds[0].mml("x0:765 cde"), pyxel.Sound().mml()
        pyxel.sounds[0].mml(" ")  #! data crashes Pyxel's parser
        pyxel.play(0, "V200 cde")  #! data exceeds maximum 127
        pyxel.images[0].set(0, 0, ["0.", "01"])  #! data '.'
        pyxel.images[0].set(0, 0, ["0 1", "01"])
        ROWS = ["01", "012"]
        pyxel.images[0].set(0, 0, ROWS)  #! ragged_image_set 2 to 3
        pyxel.tilemaps[0].set(0, 0, ["010"])  #! data four digits
        pyxel.tilemaps[0].set(0, 0, ["0100 0000"])  #! tilemap_zero_zero
        pyxel.tilemaps[0].set(0, 0, ["0100 0001"])
    """,
    "glyphs": """
        pyxel.text(0, 0, f"café {n}", 7)  #! missing_glyphs é
        pyxel.screen.text(0, 0, "♥" * n, 7)  #! missing_glyphs ♥
        pyxel.text(0, 0, "スコア", 7, font), pyxel.text(0, 0, names["é"], 7)
    """,
    "keys": """
        pyxel.btn(pyxel.KEY_A | pyxel.KEY_B)  #! keys pyxel.btn(A) or
        pyxel.btnp(pyxel.KEY_A or pyxel.KEY_B or pyxel.KEY_C)  #! keys
        pyxel.btn(pyxel.KEY_1 + n), pyxel.btn(custom or pyxel.KEY_A)
        pyxel.btn(pyxel.GAMEPAD1_AXIS_LEFTX)  #! keys btnv
        pyxel.btnv(pyxel.KEY_A)  #! keys a button
        if pyxel.btn(pyxel.KEY_A) or pyxel.KEY_B: pass  #! keys always true
        if key == pyxel.KEY_B: pass
    """,
    "the older way to a bank": """
        sheet = pyxel.image(0)  #! deprecated
        sheet.get(0, 0)  #! unknown_name Image.pget
        for bank in pyxel.images:
            bank.clear(0)  #! unknown_name Image.cls
        pyxel.musics[0].set([0], [1, 64])  #! range 0 to 63
    """,
    "paths put together": """
        import os
        from pathlib import Path
        HERE = Path(__file__).resolve().parent
        pyxel.load(os.path.join(os.path.dirname(__file__), "a.pyxres"))  #! missing 'a.pyxres'
        pyxel.load(f"{HERE}/b.pyxres")  #! missing 'b.pyxres'
        pyxel.load(str(HERE / "game.py")), pyxel.load(f"{level}.pyxres")
        pyxel.load(Path(__file__).parent / "game.py")  #! type str()
    """,
    "values that change unseen": """
        TUNE = -1
        if TUNE >= 0:
            pyxel.playm(TUNE)
        class App:
            def __init__(self, saved):
                self.name = 0
                self.__dict__.update(saved)
                pyxel.text(0, 0, self.name, 7)
    """,
    "a callback with a parameter": """
        class App:
            def __init__(self):
                pyxel.run(self.update, self.draw)  #! arguments `dt`
            def update(self, dt): pass
            def draw(self, debug=False): pass
    """,
    "allowed for": """
        if hasattr(pyxel, "rumble"):
            pyxel.rumble()
        try:
            pyxel.load("saved.pyxres")
        except Exception:
            pass
        pyxel.mine = pyxel.Image.extra = 1
        pyxel.mine, pyxel.images[0].extra
        pyxel.save("made.pyxres")
        pyxel.load("made.pyxres")
        def other(pyxel):
            pyxel.anything()
    """,
    "a try around the whole game": """
        try:
            pyxel.circle(0, 0, 1, 1)  #! unknown_name circ
            pyxel.run(print, print)
        except Exception as error:
            print(error)
    """,
    "callbacks": """
        def update(): pass
        def make_draw(): return update
        pyxel.run(update(), make_draw())  #! type update function itself
    """,
    "colkey": """
        pyxel.blt(4, 4, 0, 0, 0, 8, 8)  #! missing_colkey
        pyxel.blt(4, 4, 0, 0, 0, 8, 8, colkey=None)
        pyxel.blt(0, 0, 0, 0, 0, 64, 64)
        pyxel.blt(1, 1, pyxel.screen, 0, 0, 8, 8)
    """,
    "habits of update and draw": """
        for i in range(16):
            pyxel.colors[i] = 0
        class App:
            def update(self):
                pyxel.images[0].set(0, 0, ["0"])  #! assets_in_update
                if self.new_level:
                    pyxel.images[0].set(0, 0, ["0"])
                for i in range(16):
                    pyxel.colors[i] = self.n  #! palette_animation
                if pyxel.btn(pyxel.KEY_A):  #! btn_one_shot
                    pyxel.play(0, 0)
                if pyxel.btn(pyxel.KEY_A) and self.cool == 0:
                    pyxel.play(0, 0)
            def draw(self):
                self.n += 1  #! update_in_draw self.n
                self.label = str(self.n)
                self.pen = 0
                self.pen += 8
                self.draw_label()
                if self.flash:
                    self.flash = False
                    self.shake -= 1
            def draw_label(self):
                print(self.label, self.pen, self.shake)
        class Other:
            def update(self):
                print(self.label)
    """,
    "lists changed in loops": """
        for item in items:
            items.remove(item)  #! iter_modify list(items)
        for place, item in enumerate(self.items):
            del self.items[place]  #! iter_modify
        for item in items:
            if item:
                items.remove(item)
                break
        for item in items:
            for other in others:
                items.remove(item)  #! iter_modify
                break
        for item in items[:]:
            items.remove(item)
    """,
    "mixed angles": """
        math.sin(a)  #! degree_radian_mix radians
        pyxel.cos(a)  #! degree_radian_mix degrees
    """,
    "converted angles": """
        math.sin(math.radians(a)), pyxel.cos(a), pyxel.sin(math.degrees(math.atan2(1, 2)))
        pyxel.sin(2 * math.pi * t)  #! degree_radian_mix given radians
    """,
    "no clearing": """
        def paint():
            pyxel.circ(1, 1, 1, 1)  #! cls_missing pyxel.circ
        def draw():
            paint()
            pyxel.cls(0)
        pyxel.run(print, draw)
    """,
    "a backdrop clears": """
        def draw():
            pyxel.rect(0, 0, pyxel.width, pyxel.height, 1)
            pyxel.circ(1, 1, 1, 1)
        pyxel.run(print, draw)
    """,
    "a scene may clear": """
        def draw():
            scenes[0].draw()
            pyxel.circ(1, 1, 1, 1)
        pyxel.run(print, draw)
    """,
    "a deprecation is told once": """
        pyxel.image(0)  #! deprecated Used 3 times; also at line 7, line 8.
        pyxel.sound(0)  #! deprecated pyxel.sounds
        pyxel.image(1)
        pyxel.image(2)
    """,
    "imports": """
        import lantern_physics  #! missing `lantern_physics` cannot be found
        from Game import x  #! missing Did you mean `game`?
        from .absent import y  #! missing `.absent`
        import os.path, numpy.linalg, winreg
        try:
            import js
        except ModuleNotFoundError:
            pass
        if TYPE_CHECKING:
            import only_for_types
        def load():
            import late_physics  #! missing
    """,
    "files opened by Python": """
        from pathlib import Path
        open("Game.py")  #! missing Use 'game.py'
        (Path(__file__).parent / "GAME.py").read_text()  #! missing Use 'game.py'
        Path("gAme.py").open("rb")  #! missing Use 'game.py'
        open("levels.json", encoding="utf-8")  #! missing no 'levels.json'
        open("game.py"), open("./game.py"), open("log.txt", "a"), open("log.txt"), open(name)
        try:
            open("save.json")
        except FileNotFoundError:
            pass
    """,
    "a tile is a pair": """
        WALLS = [1, 2]
        def tile_at(x, y):
            return pyxel.tilemaps[0].pget(x, y)
        def is_wall(tile):
            return tile in WALLS  #! old_meaning (n % 32, n // 32)
        found = tile_at(0, 0)
        found >= 32  #! old_meaning pair
        is_wall(found)
        found == (1, 0), found[0] == 1, found in [(1, 0)], pyxel.pget(0, 0) == 1
        pyxel.play_pos(0) == -1  #! old_meaning None
    """,
    "a map is measured in pixels": """
        pyxel.bltm(0, 0, 0, 0, 0, 8, 8)  #! old_meaning 8 by 8 pixels
        pyxel.bltm(-(x % 8), 0, 0, x // 8, 0, 9, 8)  #! old_meaning multiply
        pyxel.bltm(0, 0, 0, 0, 0, pyxel.width // 8, pyxel.height // 8)  #! old_meaning
        pyxel.bltm(x, y, 0, 0, 0, 16, 16), pyxel.bltm(0, 0, 0, 0, 0, 64, 8)
        pyxel.bltm(0, 0, 0, 0, 0, 8 * 8, 8 * 8), pyxel.bltm(0, 0, 0, 0, 0, w, h)
    """,
    "more than a new name": """
        pyxel.tilemaps[0].get(0, 0)  #! unknown_name u + 32 * v
        pyxel.tilemaps[0].set(0, 0, 5)  #! type Tilemap.pset
        pyxel.tilemaps[0].set(0, 0, ["001021"])  #! data UUVV
        pyxel.images[0].data  #! unknown_name Image.pget
        pyxel.image(0, system=True)  #! arguments pyxel.screen
        pyxel.musics[0].set_ch0([1])  #! unknown_name Music.set
        pyxel.load("game.py", image=False)  #! arguments the other way round
        pyxel.bltm(0, 0, 0, 0, 0, w, h)  #! old_meaning
    """,
    "a second init": "pyxel.init(8, 8)  #! init line 3",
}

WHOLE_FILES = {
    "an alias": """
        import pyxel as px
        px.init(8, 8, caption="x")  #! arguments `title`
        pen = px.rect
        pen(1)  #! arguments `y`
    """,
    "imported names": """
        from pyxel import init, circ as disc, KEY_ENTER  #! unknown_name KEY_RETURN
        from pyxel import images, cli
        init(8, 8)
        disc(1, 1, 1)  #! arguments `col`
        images[3]  #! range 0 to 2
    """,
    "a star import": """
        from pyxel import *
        init(8, 8)
        circle(1, 1, 1, 1)  #! unknown_name circ
        play(9, 0)  #! range
        def text(words): print(words, __name__)
        text("mine")
    """,
    "no import": "pyxel.init(8, 8)  #! unknown_name import pyxel",
    "use before init": """
        import pyxel
        pyxel.images[0].cls(pyxel.rndi(0, 3))
        class App:
            def __init__(self):
                self.prepare()
                pyxel.init(8, 8)
            def prepare(self):
                pyxel.mouse(True)  #! init before pyxel.init
        if __name__ == "__main__":
            App()
    """,
    "defined early, called late": """
        import pyxel
        def clear(): pyxel.cls(0)
        if wide:
            pyxel.init(16, 8)
        else:
            pyxel.init(8, 8)
        clear()
    """,
    "set-up after run": """
        import pyxel
        class App:
            def __init__(self):
                pyxel.init(8, 8)
                pyxel.run(print, print)
                self.x = 0  #! unreachable Move it above
                self.y = 0
        def still():
            pyxel.show()
            pyxel.playm(0)  #! unreachable pyxel.show
        def polite():
            pyxel.run(print, print)
            pyxel.quit()
            print("bye")
    """,
    "Pyxel's own variables": """
        import pyxel
        pyxel.init(8, 8)
        pyxel.frame_count = 0  #! read_only own counter
        pyxel.mouse_x += 1  #! read_only set_mouse_pos
        pyxel.score = pyxel.frame_count
    """,
    "no init": "import pyxel\npyxel.run(print, print)  #! init never called",
    "a library may init": "import pydantic, pyxel\npydantic.start()\npyxel.run(print, print)",
    "not compilable": "x = 1\nreturn x  #! syntax outside function",
}

CASES = {name: STARTED + textwrap.dedent(code) for name, code in AFTER_INIT.items()}
CASES |= {name: textwrap.dedent(code) for name, code in WHOLE_FILES.items()}

DRAWS = {
    "pyxel.rect(0, 0, 64, 40, 1); pyxel.rect(0, 40, 64, 24, 3)": True,
    "pyxel.rect(0, 0, 64, 40, 1); pyxel.rect(0, 41, 64, 23, 3)": False,
    "pyxel.rect(camera, 0, pyxel.width, pyxel.height, 1)": True,
    "pyxel.blt(0, 0, 0, 0, 0, -64, 64, None)": True,
    "pyxel.text(0, 0, 'a', 7); pyxel.screen.rect(0, 0, 64, 64, 1)": True,
    "for y in range(pyxel.height): pyxel.line(0, y, 63, y, y // 8)": True,
    "for y in range(8):\n  for x in range(8): pyxel.rect(x * 8, y * 8, 8, 8, 1)": True,
    "for y, r in enumerate(m):\n  for x, c in enumerate(r): pyxel.rect(x*s, y*s, s, s, c)": True,
    "for y in range(3):\n  for x in range(8): pyxel.rect(x * 8, y * 8, 8, 8, 1)": False,
    "for i in range(64): pyxel.pset(i, i, 1)": False,
    "pyxel.rect(x, y, w, h, 1)": False,
}
for draw, covers in DRAWS.items():
    mark = "" if covers else "  #! cls_missing"
    CASES[draw] = f"{STARTED}def draw():\n {draw}{mark}\npyxel.run(print, draw)"


@pytest.mark.parametrize("name", CASES)
async def test_marked_lines_and_no_others_are_reported(name, tmp_path):
    script = tmp_path / "game.py"
    script.write_text(CASES[name], encoding="utf-8")
    async with connect() as client:
        result = fields_of(await client.call_tool("validate", {"script": str(script)}))

    lines = enumerate(CASES[name].splitlines(), 1)
    marks = [(n, *m.groups()) for n, line in lines if (m := re.search(r"#! (\w+) ?(.*)", line))]
    found = [(issue["line"], issue["category"].rpartition(".")[2]) for issue in result["issues"]]
    assert found == [(line, category) for line, category, _ in marks], result["issues"]
    for issue, (_, _, words) in zip(result["issues"], marks, strict=True):
        assert words in issue["message"]
