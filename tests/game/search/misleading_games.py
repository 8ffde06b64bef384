"""Games that tempt a search into a false proof, each with input that makes `g.won` true."""

from typing import NamedTuple

A, B, C = "pyxel.btnp(pyxel.KEY_A)", "pyxel.btnp(pyxel.KEY_B)", "pyxel.btnp(pyxel.KEY_C)"
CLICK = "pyxel.btnp(pyxel.MOUSE_BUTTON_LEFT)"


class Case(NamedTuple):
    """The parts are those of `write_game`. `g.n` starts at 0."""

    update: str
    inputs: list
    setup: str = ""
    draw: str = "pyxel.cls(0)"
    frames: int = 1000


def taps(letters, first=1):
    return [{"frame": first + 2 * n, "tap": [f"KEY_{key}"]} for n, key in enumerate(letters)]


def hold(letters, frame=1):
    return [{"frame": frame, "buttons": [f"KEY_{key}" for key in letters]}]


OFTEN = [{"frame": 1, "tap": ["KEY_A"], "every": 2}]


def counted(count, setup="", draw="pyxel.cls(0)"):
    """Won by the fifth press of A. `count` notes a press, and gives how many there have been."""
    return Case(f"if {A}:\n    g.won = {count} >= 5", OFTEN, setup, draw)


def read_by(reading, setup="", draw="pyxel.cls(0)"):
    """`g.steps` seems only to count, but `reading` looks at it."""
    update = f"if {A}:\n    g.steps += 1\nif {B} and {reading}:\n    g.won = True"
    return Case(update, taps("AAAAAAAB"), f"g.steps = 0\n{setup}", draw)


WINNABLE = {
    # State that is hard to see.
    "generator": counted("next(numbers)", "numbers = (n for n in range(1, 10**6))"),
    "counter_object": counted("next(numbers)", "import itertools\nnumbers = itertools.count(1)"),
    "iterator": counted("next(numbers, 9)", "numbers = iter([1, 2, 3, 4, 5])"),
    "cache": counted(
        "(known(0), known.cache_info().hits)[1]",
        "import functools\nknown = functools.cache(lambda n: n)",
    ),
    "bound_method": counted(
        "(add(0), size())[1]", "add, size = (lambda a: (a.append, a.__len__))([])"
    ),
    "string_file": counted("(log.write('x'), log.tell())[1]", "import io\nlog = io.StringIO()"),
    "saved_file": counted(
        "note()",
        "def note():\n    with open('presses', 'a') as file:\n"
        "        file.write('x')\n        return file.tell()",
    ),
    "environment": counted(
        "note()",
        "import os\ndef note():\n    os.environ['N'] = os.environ.get('N', '') + 'x'\n"
        "    return len(os.environ['N'])",
    ),
    "other_module": counted(
        "note()",
        "def note():\n    import string\n    string.n = getattr(string, 'n', 0) + 1\n"
        "    return string.n",
    ),
    "enum_member": counted(
        "(Kind.ONE.seen.append(0), len(Kind.ONE.seen))[1]",
        "import enum\nKind = enum.Enum('Kind', 'ONE')\nKind.ONE.seen = []",
    ),
    "changed_class": counted(
        "note()",
        "kinds = [type('Kind', (), {'n': n}) for n in range(9)]\nthing = kinds[0]()\n"
        "def note():\n    thing.__class__ = kinds[min(8, thing.n + 1)]\n    return thing.n",
    ),
    "list_with_fields": counted(
        "note()",
        "class Bag(list):\n    n = 0\nbag = Bag()\ndef note():\n    bag.n += 1\n    return bag.n",
    ),
    "raw_pixels": counted(
        "note()",
        "def note():\n    pixels = pyxel.images[1].data_ptr()\n    pixels[9] += 1\n"
        "    return pixels[9]",
    ),
    "equal_values": Case(
        f"if {A}:\n    g.n = False if g.n is not False else 0.0\n"
        f"if {B}:\n    g.won = repr(g.n) == '0.0'",
        taps("AAB"),
    ),
    "same_hash": Case(f"if {A}:\n    g.n = max(g.n - 1, -3)\ng.won = g.n == -3", OFTEN),
    "screen": Case(
        f"if {A}:\n    pyxel.pset(0, 0, pyxel.pget(0, 0) + 1)\ng.won = pyxel.pget(0, 0) == 5",
        OFTEN,
        draw="pass",
    ),
    "drawn_pixel": Case(
        f"if {A}:\n    g.n += 1\ng.won = pyxel.pget(7, 0) == 9",
        OFTEN,
        draw="pyxel.cls(0)\npyxel.pset(g.n, 0, 9)",
    ),
    "dice": Case(f"if {A}:\n    g.won = random.random() < 0.02", OFTEN, "import random"),
    "own_dice": Case(
        f"if {A}:\n    g.won = dice.random() < 0.02",
        OFTEN,
        "import random\ndice = random.Random(1)",
    ),
    "pyxel_dice": Case(f"if {A}:\n    g.won = pyxel.rndi(0, 50) == 7", OFTEN),
    "dice_in_draw": Case(
        f"if {A} and not g.n:\n    g.n = 1\n    g.won = random.random() == lucky",
        taps("A", 40),
        "import random\nrandom.seed(3)\nlucky = [random.random() for _ in range(41)][40]\n"
        "random.seed(3)",
        "random.random()",
    ),
    # Counters that are read after all.
    "by_vars": read_by("7 in vars(g).values()"),
    "by_format": read_by("'=7' in repr(g)"),
    "by_attrgetter": read_by(
        "get(g) == 7", "import operator\nget = operator.attrgetter('ste' 'ps')"
    ),
    "by_eval": read_by("eval('g.st' + 'eps') == 7"),
    "by_equality": read_by("g == types.SimpleNamespace(won=False, n=0, steps=7)"),
    "by_pattern": read_by(
        "seven()",
        "def seven():\n    match g:\n        case types.SimpleNamespace(steps=7):\n"
        "            return True",
    ),
    "by_draw": read_by("g.n", draw="if g.steps == 7:\n    g.n = 1"),
    "by_shared_helper": read_by(
        "label() == '7'", "label = lambda: str(g.steps)", "pyxel.text(0, 0, label(), 7)"
    ),
    "by_setter": Case(
        f"if {A}:\n    hero.steps += 1",
        OFTEN,
        "class Hero:\n    def __setattr__(self, name, value):\n        g.won = value == 7\n"
        "        super().__setattr__(name, value)\nhero = Hero()\nhero.steps = 0",
    ),
    # Time.
    "late_frame": Case(f"g.won = f == 900 and {A}", taps("A", 900)),
    "late_in_draw": Case(f"g.n = {A}", [], draw="if f == 900:\n    g.won = True"),
    "frame_by_name": Case(f"g.won = {A} and vars(pyxel)['frame' + '_count'] > 800", OFTEN),
    "clock": Case(
        "g.won = now() - began > 25", [], "from time import monotonic as now\nbegan = now()"
    ),
    "date": Case(
        f"g.won = {A} and datetime.now().second == 25", OFTEN, "from datetime import datetime"
    ),
    "tune_ends": Case(
        f"if {A} and not g.n:\n    g.n = 1\n    pyxel.play(0, 0)\n"
        "g.won = g.n and pyxel.play_pos(0) is None",
        taps("A"),
        "pyxel.sounds[0].set('c2' * 20, 't', '7', 'n', 120)",
    ),
    # Input.
    "five_keys": Case("g.won = all(pyxel.btn(pyxel.KEY_A + n) for n in range(5))", hold("ABCDE")),
    "long_hold": Case(f"g.won = pyxel.btnp(pyxel.KEY_A, 700, 1) and not {A}", hold("A")),
    "hold_and_press": Case(
        f"g.won = {B} and pyxel.btn(pyxel.KEY_A) and not {A}", hold("A") + taps("B", 3)
    ),
    "release_and_press": Case(f"g.won = pyxel.btnr(pyxel.KEY_A) and {B}", taps("A") + taps("B", 2)),
    "held_from_before": Case(
        f"if g.n == 0:\n    g.n += {A}\nelif g.n == 1:\n    g.n = 2\n"
        f"    g.won = pyxel.btn(pyxel.KEY_B) and not {B}",
        hold("B") + taps("A", 3),
    ),
    "next_frame": Case(f"g.won = g.n and {B}\ng.n = {A}", taps("A") + taps("B", 2)),
    "first_frame": Case(f"g.won = not g.n and {A}\ng.n = 1", taps("A", 0)),
    "either_shift": Case(
        "g.won = pyxel.btn(pyxel.KEY_SHIFT) and not pyxel.btn(pyxel.KEY_LSHIFT)", hold(["RSHIFT"])
    ),
    "read_in_draw": Case(f"g.n = {A}", taps("B"), draw=f"if {B}:\n    g.won = True"),
    "one_pixel": Case(
        f"g.won = {CLICK} and pyxel.mouse_x * 31 + pyxel.mouse_y ** 3 == 17 * 31 + 13 ** 3",
        [{"frame": 1, "mouse_pos": [17, 13], "tap": ["MOUSE_BUTTON_LEFT"]}],
    ),
    "typed": Case("g.won = pyxel.input_text[::-1] == 'emases'", [{"frame": 1, "text": "sesame"}]),
    "listed_keys": Case("g.won = sum(pyxel.input_keys) == 97 + 98 + 99", hold("ABC")),
    "stick": Case(
        "g.won = pyxel.btnv(pyxel.GAMEPAD1_AXIS_LEFTX) // 100 == 121",
        [{"frame": 1, "axes": {"GAMEPAD1_AXIS_LEFTX": 0.37}}],
    ),
    "wheel": Case("g.won = pyxel.mouse_wheel ** 2 == 49", [{"frame": 1, "wheel": 7}]),
    "after_reset": Case(
        f"if {A}:\n    open('again', 'w').close()\n    pyxel.reset()\ng.won = again",
        taps("A"),
        "import os\nagain = os.path.exists('again')",
    ),
}


def short_cut(update, inputs, setup=""):
    """Six presses of C win, and so does `update`, in three moves at most."""
    return Case(f"g.n += {C}\ng.won = g.n >= 6\n{update}", inputs, setup)


LONG_WAY_ROUND = {
    "chord": short_cut(f"g.won |= {A} and {B}", hold("AB")),
    "hidden_state": short_cut(
        f"if {A}:\n    g.won |= next(numbers, 0) == 2", taps("AA"), "numbers = iter([1, 2])"
    ),
    "counter": short_cut(
        f"g.steps += {A}\ng.won |= {B} and getattr(g, 'st' + 'eps') == 2",
        taps("AAB"),
        "g.steps = 0",
    ),
    "click": short_cut(
        f"g.won |= {CLICK} and pyxel.mouse_x * 31 + pyxel.mouse_y ** 3 == 17 * 31 + 13 ** 3",
        [{"frame": 1, "mouse_pos": [17, 13], "tap": ["MOUSE_BUTTON_LEFT"]}],
    ),
}


def cell(way_out, inputs, setup=""):
    """C wins, unless B has shut the player in. Then `way_out` must hold first."""
    update = f"if g.n == 0:\n    g.won, g.n = {C}, int({B})\nelif {way_out}:\n    g.won = True"
    return Case(update, taps("B") + inputs, setup)


NOT_LOCKED = {
    "patience": cell("f > 900", []),
    "chord": cell(f"{A} and {B} and {C}", hold("ABC", 5)),
    "hidden_state": cell(f"{A} and next(numbers, 9) == 9", OFTEN, "numbers = iter(range(9))"),
    "luck": cell(f"{A} and pyxel.rndi(0, 50) == 7", OFTEN),
    "long_hold": cell(f"pyxel.btnp(pyxel.KEY_A, 700, 1) and not {A}", hold("A", 5)),
    "password": cell("pyxel.input_text[::-1] == 'emases'", [{"frame": 5, "text": "sesame"}]),
}
