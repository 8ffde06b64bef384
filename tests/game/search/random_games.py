"""Small random games, as rules for `brute_force` and as Pyxel source for `explore`."""

import random
from dataclasses import dataclass

KEYS = ("KEY_LEFT", "KEY_RIGHT", "KEY_SPACE")
VALUES = 4
HOLD, REPEAT = 2, 2
DICE_SEED = 7

# Where a variable `V` can be kept: how it is made, read, and given the value `NEW`.
HOMES = {
    "global": ("V = 0", "V", "V = NEW"),
    "capitals": ("V_MAX = [0]", "V_MAX[0]", "V_MAX[0] = NEW"),
    "closure": (
        "def make_V():\n    n = 0\n    def put(new):\n        nonlocal n\n        n = new\n"
        "    return (lambda: n), put\nget_V, put_V = make_V()",
        "get_V()",
        "put_V(NEW)",
    ),
    "class": ("class Of_V:\n    n = 0", "Of_V().n", "Of_V.n = NEW"),
    "slots": (
        "class Of_V:\n    __slots__ = ('n',)\nV = Of_V()\nV.n = 0",
        "V.n",
        "V.n = NEW",
    ),
    "default": ("def V(box=[0]):\n    return box", "V()[0]", "V()[0] = NEW"),
    "keyword": ("def V(*, box={'n': 0}):\n    return box", "V()['n']", "V()['n'] = NEW"),
    "function": ("def V():\n    pass\nV.n = 0", "V.n", "V.n = NEW"),
    "partial": ("V = functools.partial(lambda box: box, [0])", "V()[0]", "V()[0] = NEW"),
    "tilemap": (
        "",
        "pyxel.tilemaps[1].pget(200, ROW)[0]",
        "pyxel.tilemaps[1].pset(200, ROW, (NEW, 0))",
    ),
    "image": ("", "pyxel.images[2].pget(9, ROW)", "pyxel.images[2].pset(9, ROW, NEW)"),
    "own_image": ("V = pyxel.Image(4, 4)", "V.pget(1, 1)", "V.pset(1, 1, NEW)"),
    "palette": ("pyxel.colors[ROW] = 0", "pyxel.colors[ROW]", "pyxel.colors[ROW] = NEW"),
    "sound": (
        "pyxel.sounds[ROW].speed = 1",
        "(pyxel.sounds[ROW].speed - 1)",
        "pyxel.sounds[ROW].speed = NEW + 1",
    ),
    "set": ("V = set()", "len(V)", "n = NEW; V.clear(); V.update(range(n))"),
    "order": (
        "V = dict.fromkeys(range(4))",
        "next(iter(V))",
        "n = NEW; V.clear(); V.update(dict.fromkeys([n, *range(4)]))",
    ),
    "deque": ("V = collections.deque(range(4))", "V[0]", "V.rotate(V[0] - (NEW))"),
    "bytes": ("V = bytearray(2)", "V[1]", "V[1] = NEW"),
    "fraction": ("V = 0.0", "round(V * 1e9)", "V = (NEW) / 1e9"),
    "alias": (
        "V = [[], [], [], []]\nV.append(V[0])",
        "[e is V[4] for e in V].index(True)",
        "V[4] = V[NEW]",
    ),
    "getattr": ("bag.V = 0", "getattr(bag, 'v' + 'NUMBER')", "bag.V = NEW"),
    "globals": ("V = 0", "globals()['v' + 'NUMBER']", "V = NEW"),
    "on_pyxel": ("pyxel.V = 0", "pyxel.V", "pyxel.V = NEW"),
}
# What makes a game more than presses and variables. A game with none waits for its player.
EXTRAS = ("held", "released", "repeat", "timer", "period", "late", "clock", "dice", "draw")


@dataclass(frozen=True)
class Rule:
    """Conditions and the effect are tuples that begin with their kind."""

    conditions: tuple
    effect: tuple
    in_draw: bool = False


@dataclass(frozen=True)
class RandomGame:
    keys: int
    homes: tuple
    extras: frozenset
    rules: tuple


def random_game(seed):
    chance = random.Random(seed)
    keys = chance.choice((2, 2, 3))
    extras = frozenset(chance.sample(EXTRAS, chance.choice((0, 0, 1, 1, 2))))
    homes = tuple(chance.choice(list(HOMES)) for _ in range(3))

    def comparison():
        return (
            chance.choice(("==", "==", "!=", ">=")),
            chance.randrange(3),
            chance.randrange(VALUES),
        )

    def change():
        kind = chance.choice(("add", "add", "raise", "raise", "put"))
        return kind, chance.randrange(3), chance.randrange(VALUES)

    def presses():
        return [("press", key) for key in chance.sample(range(keys), chance.choice((1, 1, 1, 2)))]

    def guards():
        return [comparison() for _ in range(chance.choice((0, 1, 1)))]

    rules = [Rule((*presses(), *guards()), change()) for _ in range(chance.randint(3, 6))]
    for extra in sorted(extras):
        key, delay = chance.randrange(keys), chance.randint(2, 9)
        maybe_presses = presses() * chance.randrange(2)
        conditions = {
            "held": [("held", key), chance.choice((("press", key - 1), ("unpressed", key)))],
            "released": [("released", key)],
            "repeat": [("repeat", key), ("unpressed", key)],
            "timer": [("timer", delay), *maybe_presses],
            "period": [("period", chance.randint(2, 3)), *presses()],
            "late": [("late", delay), *maybe_presses],
            "clock": [("clock", delay), *maybe_presses],
            "dice": presses(),
            "draw": [comparison(), *maybe_presses],
        }[extra]
        conditions = [(k, n % keys) if k == "press" else (k, n, *r) for k, n, *r in conditions]
        effect = ("roll", chance.randrange(3)) if extra == "dice" else change()
        rule = Rule((*conditions, *guards()), effect, extra == "draw")
        rules.insert(chance.randint(0, len(rules)), rule)
        if extra == "timer":
            rules.append(Rule(tuple(presses()), ("rewind",)))
    wanted = [("==", n, chance.randrange(1, VALUES)) for n in chance.sample(range(3), 2)]
    rules.append(Rule(tuple(wanted), ("win",)))
    return RandomGame(keys, homes, extras, tuple(rules))


def source_of(game):
    def spelt(number, part):
        text = HOMES[game.homes[number]][part].replace("NUMBER", str(number))
        return text.replace("ROW", str(number + 5)).replace("V", f"v{number}")

    def condition(kind, first, second=None):
        if second is not None:
            return f"{spelt(first, 1)} {kind} {second}"
        key = f"pyxel.{KEYS[first % len(KEYS)]}"
        return {
            "press": f"pyxel.btnp({key})",
            "unpressed": f"not pyxel.btnp({key})",
            "held": f"pyxel.btn({key})",
            "released": f"pyxel.btnr({key})",
            "repeat": f"pyxel.btnp({key}, {HOLD}, {REPEAT})",
            "timer": f"ticks == {first}",
            "period": f"pyxel.frame_count % {first} == 0",
            "late": f"pyxel.frame_count >= {first}",
            "clock": f"time.time() - began > {first - 0.5} / 30",
        }[kind]

    def effect(kind, number=0, value=0):
        if kind in ("win", "rewind"):
            return "won = True" if kind == "win" else "ticks = 0"
        new = {
            "add": f"({spelt(number, 1)} + 1) % {VALUES}",
            "raise": f"min({spelt(number, 1)} + 1, {VALUES - 1})",
            "put": str(value),
            "roll": f"random.randrange({VALUES})",
        }[kind]
        return spelt(number, 2).replace("NEW", new) + "; changes += 1"

    def function(name, first_line):
        lines = [
            f"def {name}():",
            "    global v0, v1, v2, won, ticks, changes",
            f"    {first_line}",
        ]
        for rule in game.rules:
            if rule.in_draw == (name == "draw"):
                lines.append(f"    if {' and '.join(condition(*c) for c in rule.conditions)}:")
                lines.append(f"        {effect(*rule.effect)}")
        return "\n".join(lines)

    parts = [
        "import collections, functools, random, time, types\nimport pyxel",
        f"pyxel.init(32, 16)\nrandom.seed({DICE_SEED})",
        "bag, began = types.SimpleNamespace(), time.time()\nwon, ticks, changes = False, 0, 0",
        *(spelt(number, 0) for number in range(3)),
        function("update", "ticks += 1"),
        function("draw", "pyxel.cls(0); pyxel.text(0, 0, f'{ticks} {changes}', 1)"),
        "pyxel.run(update, draw)\n",
    ]
    return "\n".join(filter(None, parts))
