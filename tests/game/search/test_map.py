"""The map shows the level as the game draws it, however the game scrolls."""

import io
import random
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import History
from pixelwright.game.search import map_picture
from pixelwright.game.search.map import Survey, draw_map, see_level
from pixelwright.game.search.map_level import Level
from tests.game.engine_support import PATIENT

_chance = random.Random(1)
# A colour for each 8-pixel tile of a level that is six screens wide. 0 is sky.
TILES = [[_chance.choice((0, 0, 3, 4, 5)) for _ in range(48)] for _ in range(5)] + [[3] * 48]
COLORS = {0: 0x2B335F, 3: 0x19959C, 4: 0x8B4852, 5: 0x395C98}
GAME = """
import pyxel
{imports}
TILES = {tiles}
class Hero:
    x, y = 20, 16
hero, scroll, clouds = Hero(), 0, 0
pyxel.init(64, 48)
for color in range(16):
    pyxel.images[0].rect(color * 8, 0, 8, 8, color)
for row, colors in enumerate(TILES):
    for column, color in enumerate(colors):
        pyxel.tilemaps[0].pset(column, row, (color, 0))

def tiles(left, offset):
    for row, colors in enumerate(TILES):
        for column in range(max(0, left // 8), min(48, left // 8 + 9)):
            if colors[column]:
                pyxel.rect(column * 8 - offset, row * 8, 8, 8, colors[column])

def edge():
    return max(0, min(hero.x - 32, 320))

def update():
    global scroll, clouds
    hero.x += 2 * pyxel.btn(pyxel.KEY_RIGHT)
    clouds += 1
    {update}

def draw():
    pyxel.cls(1)
    {draw}
    pyxel.text(1, 1, f"TIME {{pyxel.frame_count}}", 7)
    for life in range(3):
        pyxel.rect(36 + life * 8, 1, 4, 4, 8)

pyxel.run(update, draw)
"""
HERO = "pyxel.rect(hero.x, hero.y, 4, 6, 10)"
CLOUDS = "[pyxel.rect(n * 30 - clouds % 30, 3, 9, 2, 7) for n in range(4)]"
# What `update` and `draw` do.
SCROLLING = {
    "camera": (
        "scroll = edge()",
        f"pyxel.camera(scroll, 0); tiles(scroll, 0); {HERO}; pyxel.camera()",
    ),
    "camera_in_draw": ("", f"pyxel.camera(edge(), 0); tiles(edge(), 0); {HERO}; pyxel.camera()"),
    "subtracted": (
        "scroll = edge()",
        f"{CLOUDS}; tiles(scroll, scroll); pyxel.rect(hero.x - scroll, hero.y, 4, 6, 10)",
    ),
    "subtracted_in_draw": (
        "",
        "tiles(edge(), edge()); pyxel.rect(hero.x - edge(), hero.y, 4, 6, 10)",
    ),
    "tilemap_with_parallax": (
        "scroll = edge()",
        "pyxel.circ(40 - scroll // 4, 20, 5, 9); pyxel.bltm(0, 0, 0, scroll, 0, 64, 48, 0); "
        "pyxel.rect(x=hero.x - scroll, y=hero.y, w=4, h=6, col=10)",
    ),
    "screen_by_screen": (
        "",
        "left = min(max(hero.x, 0) // 64, 5) * 64; pyxel.camera(left, 0); tiles(left, 0); "
        f"{HERO}; pyxel.camera()",
    ),
    "camera_in_update": (
        "pyxel.camera(edge(), 0)",
        f"pyxel.screen.bltm(0, 0, 0, 0, 0, 384, 48, 0); {HERO}; pyxel.camera()",
    ),
}


def walk(folder, source, frames, position=("hero.x", "hero.y"), inputs=None, **marks):
    script = folder / "game.py"
    script.write_text(dedent(source), encoding="utf-8")
    events = inputs or (InputEvent(frame=3, buttons=["KEY_RIGHT"]),)
    route = History(Launch(script, keep_files=False), frames, events)
    return Survey(position, marks.pop("reached", ()), route=route, **marks)


async def level_of(pool, survey):
    level, route = await see_level(pool, survey, survey.route, PATIENT)
    return level, list(route.values())


def packed(picture):
    return picture.astype(int) @ [1 << 16, 1 << 8, 1]


def has(png, color):
    return (np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))[50:] == color).all(axis=2)


@pytest.mark.parametrize("frames", [6, 70], ids=["before_it_scrolls", "midway"])
@pytest.mark.parametrize("way", SCROLLING)
async def test_the_whole_level_is_shown_and_nothing_else(pool, tmp_path, way, frames):
    update, draw = SCROLLING[way]
    source = GAME.format(imports="", tiles=TILES, update=update, draw=draw)
    level, route = await level_of(pool, walk(tmp_path, source, frames))
    expected = np.vectorize(COLORS.get)(TILES).repeat(8, axis=0).repeat(8, axis=1)
    assert level.picture.shape[:2] == expected.shape
    assert np.array_equal(packed(level.picture), expected)
    assert (level.scale, level.offset) == ((1, 1), (2, 3))
    assert route[-1] == (20 + 2 * (frames - 3), 16)


GRID = """
from pyxel import *
hero, seen = (1, 2), (1, 2)
def update():
    global hero, seen
    hero = (hero[0] + btnp(KEY_RIGHT), hero[1] + btnp(KEY_DOWN))
    seen = hero
def draw():
    cls(3)
    rect(NAME[0] * 6 + 4, NAME[1] * 6 + 10, 6, 6, 7)
init(64, 64)
"""
STEPS = tuple(
    InputEvent(frame=2 * n + 2, tap=["KEY_DOWN" if n % 2 else "KEY_RIGHT"]) for n in range(8)
)


@pytest.mark.parametrize(
    ("drawn", "loop"),
    [
        ("hero", "run(update, draw)"),
        ("seen", "run(update, draw)"),
        ("hero", "while True:\n    update(); draw(); flip()"),
    ],
    ids=["direct", "through_a_copy", "with_flip"],
)
async def test_cells_are_placed_where_the_game_draws_them(pool, tmp_path, drawn, loop):
    source = GRID.replace("NAME", drawn) + loop
    level, _ = await level_of(pool, walk(tmp_path, source, 20, ("hero[0]", "hero[1]"), STEPS))
    assert (level.picture.shape, level.scale, level.offset) == ((64, 64, 3), (6, 6), (7, 13))


async def test_the_level_is_the_one_where_the_route_ends(pool, tmp_path):
    source = """
    import pyxel
    x, level = 0, 0
    def update():
        global x, level
        level, x = divmod(level * 60 + x + 2 * pyxel.btn(pyxel.KEY_RIGHT), 60)
    pyxel.init(64, 16)
    pyxel.run(update, lambda: (pyxel.cls(3 + level), pyxel.rect(x, 8, 2, 2, 7)))
    """
    # It has just been put at the start of the third.
    level, route = await level_of(pool, walk(tmp_path, source, 63, ("x", "0")))
    assert packed(level.picture)[0, 0] == COLORS[4]
    assert (route[0], route[-1]) == ((0, 0), (58, 0))


@pytest.mark.parametrize("trouble", ["1 / 0", "os._exit(3)", "pyxel.quit()", "while True: pass"])
async def test_a_game_that_cannot_be_drawn_elsewhere_still_has_a_map(pool, tmp_path, trouble):
    draw = f"{HERO}\n    if hero.x % 2 or hero.y != 16:\n        {trouble}"
    source = GAME.format(imports="import os", tiles=TILES, update="", draw=draw)
    survey = walk(tmp_path, source, 12, reached=[(20, 16), (30, 20)])
    png = (await draw_map(pool, survey, 0.3)).png
    assert Image.open(io.BytesIO(png)).format == "PNG"


async def test_there_is_no_map_rather_than_an_error(pool, tmp_path):
    nowhere = [(float("nan"), 1), ("a", None)]
    assert await draw_map(pool, walk(tmp_path, "import nothing", 5, reached=nowhere)) is None
    gone = History(Launch(tmp_path / "gone.pyxapp"), 5)
    assert await draw_map(pool, Survey(("x", "y"), [], route=gone)) is None


@pytest.mark.parametrize(
    "size", [(8, 8), (160, 120), (2048, 128), (12_000, 128), (128, 4000), (2048, 2048)]
)
def test_any_level_fits_one_picture_with_every_mark(size):
    width, height = size
    level = Level(np.full((height, width, 3), 90, np.uint8), (1, 1), (0, 0))
    places = [[(width * n / 5, height * n / 5)] for n in range(1, 5)]
    marks = map_picture.Marks(("x", "y"), *places, won=False)
    picture = map_picture.map_picture(level, marks)
    shown = Image.open(io.BytesIO(png := picture.png))
    assert picture.spots
    for _, x, y in picture.spots:
        assert (
            shown.convert("RGB").getpixel((x * shown.width, y * shown.height))
            == map_picture.ROUTE_END
        )
    assert max(shown.size) <= 1300
    for color in (map_picture.ENDED, map_picture.SOFT_LOCK, map_picture.ROUTE_END):
        assert has(png, color).any()
    if width > 10 * height:
        assert has(png, (90, 90, 90)).sum() > 0.5 * min(width * height, 10**6), "it is in rows"
