"""`draws` and `visible` against real Pyxel, run here without any of the worker's code."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import pyxel

W, H = 48, 32
SETTINGS = ("camera", "clip", "pal", "dither")
SETUP = """
art, layer = pyxel.Image(32, 32), pyxel.Image(40, 24)
for n in range(1024):
    art.pset(n % 32, n // 32, (n * n // 7 + n // 32) % 5)
tiles = pyxel.Tilemap(4, 4, art)
for n in range(16):
    tiles.pset(n % 4, n // 4, (n % 3, n // 5))
"""


def random_calls(rng):
    def numbers(count, low=-12, high=52):
        return [rng.randint(low, high) + rng.choice([0, 0, 0.5, -0.3]) for _ in range(count)]

    target = rng.choice(["pyxel"] * 5 + ["pyxel.screen", "layer", "layer"])
    col, size = rng.randrange(6), numbers(2, -3, 30)
    turned = rng.choice([[], [], [rng.randrange(360), rng.choice([0.5, 1, 1.7])]])
    part = [*numbers(2, -2, 12), *numbers(2, -20, 30), rng.choice([None, 0, 1]), *turned]
    source = "art" if target == "layer" else rng.choice(["art", "layer", "layer"])
    name, arguments = rng.choice(
        [
            ("camera", rng.choice([[], numbers(2, -9, 9)])),
            ("clip", rng.choice([[], [*numbers(2, -4, 20), *numbers(2, 10, 40)]])),
            ("pal", rng.choice([[], [rng.randrange(6), col], [rng.randrange(6), col]])),
            ("dither", [rng.choice([1, 1, 1, 0.5, 0.2, 0])]),
            (rng.choice(["cls", "pset", "pset", "fill"]), [*numbers(2, 0, 30), col]),
            (rng.choice(["rect", "rectb", "elli", "ellib"]), [*numbers(2), *size, col]),
            (rng.choice(["circ", "circb"]), [*numbers(2), *numbers(1, -1, 14), col]),
            (rng.choice(["tri", "trib"]), [*numbers(6), col]),
            ("line", [*numbers(4), col]),
            ("text", [*numbers(2, -5, 30), repr(rng.choice(["Hi", "SCORE 8", "a\nbc"])), col]),
            ("text", [*numbers(2, 0, 20), repr(f"N{rng.randrange(999)}"), col]),
            ("blt", [*numbers(2, -8, 30), source, *part]),
            ("bltm", [*numbers(2, -8, 30), "tiles", *part]),
        ]
    )
    given = ", ".join(map(str, arguments[-1:] if name == "cls" else arguments))
    # Pyxel's `fill` never ends while it dithers.
    return [(target, "dither", "1")] * (name == "fill") + [(target, name, given)]


def pixels(image):
    return np.frombuffer(image.data_ptr(), np.uint8).reshape(image.height, image.width)


class Oracle:
    """A call wrote the pixels that come out the same on two different backgrounds."""

    def __init__(self):
        self.names = {"pyxel": pyxel}
        exec(SETUP, self.names)
        self.screen, self.layer = pyxel.Image(W, H), self.names["layer"]

    def begin_frame(self):
        # For each pixel: the line that wrote it, and the line behind that on the layer.
        self.owner, self.origin = np.zeros((H, W), int), np.zeros((H, W), int)
        self.layer_owner, self.calls = np.zeros((24, 40), int), {}

    def on(self, image, background, name, arguments):
        before = pixels(image).copy()
        pixels(image)[:] = background
        getattr(image, name)(*arguments)
        after, pixels(image)[:] = pixels(image).copy(), before
        return after

    def play(self, line, target, name, source):
        image = self.layer if target == "layer" else self.screen
        arguments = eval(f"[{source}]", self.names)
        before = pixels(image).copy()
        getattr(image, name)(*arguments)
        if name in SETTINGS:
            return
        changed = written = before != pixels(image)
        if name != "fill":
            written = self.on(image, 100, name, arguments) == self.on(image, 101, name, arguments)
        if image is self.layer:
            self.layer_owner[written] = line
            return
        self.owner[written], self.origin[written] = line, 0
        if name == "blt" and arguments[2] is self.layer:
            self.trace(written, arguments)
        self.calls[line] = SimpleNamespace(name=name, written=written, changed=changed)
        self.calls[line].text = arguments[2] if name == "text" else None

    def trace(self, written, arguments):
        marked = pyxel.Image(40, 24)
        for line in set(self.layer_owner.flat) - {0}:
            pixels(marked)[:] = 102 + (self.layer_owner == line)
            copy = [*arguments[:2], marked, *arguments[3:7], None, *arguments[8:]]
            self.origin[written & (self.on(self.screen, 100, "blt", copy) == 103)] = line


def box_of(marked):
    rows, columns = np.nonzero(marked)
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def ink_of(text):
    image = pyxel.Image(64, 32)
    image.text(0, 0, text, 1)
    return pixels(image).sum()


def check_frame(oracle, snapshots, bbox):
    grid, text, *listings = snapshots
    assert grid["grid"] == pixels(oracle.screen).tolist()
    for listing, (x, y, w, h) in zip(listings, ([0, 0, W, H], bbox), strict=True):
        region = np.zeros((H, W), bool)
        region[y : y + h, x : x + w] = True
        assert [(c["line"], c["call"], c["box"], c["visible"]) for c in listing["calls"]] == [
            (line, call.name, box_of(call.written), (region & (oracle.owner == line)).sum())
            for line, call in oracle.calls.items()
            if (call.written & region).any()
        ]
        for call in listing["calls"]:
            left = oracle.origin[region & (oracle.owner == call["line"])]
            behind = {c["line"]: c["visible"] for c in call.get("source_calls", ()) if c["visible"]}
            assert behind == {line: (left == line).sum() for line in set(left) - {0}}
    texts = {line: call for line, call in oracle.calls.items() if call.text}
    for item, (line, call) in zip(text["items"], texts.items(), strict=True):
        remaining, ink = oracle.owner == line, ink_of(call.text)
        # Pixels on their own colour count only in a string that has an outline or a bold twin.
        least, most = (remaining & call.changed).sum() / ink, remaining.sum() / ink
        twinned = sum(other.text == call.text for other in texts.values()) > 1
        may_count = twinned or not call.changed.any()
        assert least - 1e-3 <= item["visible"] <= (most if may_count else least) + 1e-3


@pytest.mark.parametrize("seed", range(3))
async def test_draws_and_visible_are_what_pyxel_leaves_on_the_screen(games, tmp_path, seed):
    rng = random.Random(seed)
    lines = ["import pyxel", f"pyxel.init({W}, {H})", *SETUP.splitlines(), "def draw():"]
    frames = []
    for frame in range(80):
        lines.append(f"    if pyxel.frame_count == {frame}:")
        calls = [call for _ in range(25) for call in random_calls(rng)]
        frames.append([(line, *call) for line, call in enumerate(calls, len(lines) + 1)])
        lines += [f"        {target}.{name}({given})" for _, target, name, given in frames[-1]]
    script = tmp_path / "game.py"
    script.write_text("\n".join([*lines, "pyxel.run(lambda: None, draw)"]), encoding="utf-8")
    # The frames between these are not recorded, but what they set stays.
    chosen = sorted(rng.sample(range(1, 80), 30))
    bbox = [rng.randrange(30), rng.randrange(20), rng.randint(1, 30), rng.randint(1, 20)]
    kinds = [{"kind": kind} for kind in ("screen_grid", "text", "draws")]
    asked = [{**each, "frames": chosen} for each in (*kinds, {"kind": "draws", "bbox": bbox})]
    result = await games.run(script, 80, snapshots=asked)
    assert result["ok"], result["errors"]
    assert len(result["snapshots"]) == 4 * len(chosen)
    oracle = Oracle()
    for frame, calls in enumerate(frames):
        oracle.begin_frame()
        for call in calls:
            oracle.play(*call)
        if frame in chosen:
            check_frame(oracle, [s for s in result["snapshots"] if s["frame"] == frame], bbox)
