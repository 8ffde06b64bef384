"""Warnings of what a player would not see or hear. A line that should raise one names its kind."""

import re
import textwrap

import pytest

from pixelwright.game.installation import bundled_apps
from tests.game.engine_support import CASES, EXAMPLES, PICTURE, line_of

KINDS = "text_hidden|text_overlap|sprite_invisible|music_cut|music_drift"
START = f"""
import pyxel
pyxel.init(96, 64, fps=30)
pyxel.images[0].circ(3, 3, 3, 1)
pyxel.images[0].circ(11, 3, 3, 8)
FONT = pyxel.Font({str(EXAMPLES / "assets" / "umplus_j10r.bdf")!r})
tunes = ["c2e2g2c3" * 2, "c1e1g1c2" * 2, "c1e1g1c2e1g1c2", "c1r", "c3e3g3c4" * 4]
for n, notes in enumerate(tunes):
    pyxel.sounds[n].set(notes, "p", "5", "n", 15)
pyxel.sounds[9].set("c4", "s", "5", "n", 3)
for n, channels in enumerate([[[0], [1]], [[0], [2]], [[0, 0], [1], [3]]]):
    pyxel.musics[n].set(*channels)
def draw():
    f = pyxel.frame_count
    pyxel.cls(1)
"""

FAULTS = {
    "covers": """
        pyxel.text(0, 0, "UNDER A CARD", 7)  # text_hidden
        pyxel.rect(0, 0, 26, 20, 6)
        pyxel.text(2, 8, "K", 8)
        pyxel.text(61, 31, "BOTH", 0)
        pyxel.text(60, 30, "BOTH", 7)  # text_hidden
        pyxel.blt(56, 26, 0, 100, 100, 24, 16)
        pyxel.text(0, 44, "Big", 7, FONT)  # text_hidden
        pyxel.circ(8, 50, 12, 3)
    """,
    "cleared too late": """
        pyxel.text(0, 0, f"SCORE {f}", 7)  # text_hidden
        pyxel.blt(f % 50, 20, 0, 8, 0, 8, 8, 0)  # sprite_invisible
        pyxel.cls(2)
    """,
    "by camera, clip and palette": """
        pyxel.camera(500, 500)
        pyxel.text(500, 500, "FAR", 7)  # text_hidden
        pyxel.camera()
        pyxel.rect(0, 0, 20, 8, 3)
        pyxel.clip(0, 0, 96, 20)
        pyxel.text(0, 40, "CLIPPED", 7)  # text_hidden
        pyxel.clip()
        pyxel.pal(8, 1)
        pyxel.blt(40, 20, 0, 8, 0, 8, 8, 0)  # sprite_invisible
        pyxel.pal()
    """,
    "later on": """
        if f >= 70:
            pyxel.text(x=0, y=0, s="LEVEL 2", col=1)  # text_hidden
            pyxel.screen.text(0, 20, "TIME 100", 7)
            pyxel.screen.text(14, 21, "HEARTS", 8)  # text_overlap
        if f >= 97:
            pyxel.blt(40, 40, 0, 64, 64, 8, 8, 0)  # sprite_invisible
    """,
    "under the ground": """
        pyxel.blt(40, 50, 0, 8, 0, 8, 8, 0)  # sprite_invisible
        pyxel.rect(0, 40, 96, 24, 3)
    """,
    "an effect on a part that loops": """
        if f == 0:
            pyxel.play(2, [0, 1], loop=True)
        if f == 50:
            pyxel.channels[2].play("t120 c16")  # music_cut
    """,
    "music that comes back too late": """
        if f % 250 == 0:
            pyxel.playm(0, loop=True)
        if f == 5:
            pyxel.play(1, 9)  # music_cut
    """,
    "a note short": """
        if f == 0:
            pyxel.playm(1, loop=True)  # music_drift
        if f == 50:
            pyxel.play(0, "t120 l4 cdef", loop=True)
            pyxel.play(1, "t120 l4 cde", loop=True)  # music_drift
    """,
}

NO_FAULTS = {
    "shadow, outline, bold and highlight": """
        for dx, dy in ((-1, 0), (1, 0), (0, -1), (0, 1), (1, 1), (-1, -1), (1, -1), (-1, 1)):
            pyxel.text(2 + dx, 2 + dy, "OUTLINE", 0)
        pyxel.text(2, 2, "OUTLINE", 7)
        pyxel.text(3, 13, "SHADOW", 1)
        pyxel.text(2, 12, "SHADOW", 7)
        pyxel.text(2, 22, "BOLD", 7)
        pyxel.text(3, 22, "BOLD", 7)
        pyxel.text(2, 32, "NEW GAME", 7)
        pyxel.text(2, 32, "NEW", 8)
    """,
    "blinking": """
        pyxel.text(0, 0, "PRESS START", 1 if f % 30 < 15 else 7)
        pyxel.text(0, 10, "RAINBOW", (f + 1) % 16)
        pyxel.blt(40, 20, 0, 64 if f // 4 % 2 == 0 else 8, 0, 8, 8, 0)
        pyxel.text(0, 30, "CURSOR", 7)
        if f % 20 < 10:
            pyxel.rect(0, 30, 30, 6, 7)
    """,
    "fades and wipes": """
        pyxel.dither(f / 200)
        pyxel.text(0, 0, "FADING IN", 7)
        pyxel.blt(40, 20, 0, 8, 0, 8, 8, 0)
        pyxel.dither(1)
        pyxel.text(0, 50, "WIPED IN", 7)
        pyxel.rect(0, 64 - max(0, 30 - f // 8) - f % 2, 96, 64, 0)
    """,
    "a dialog": """
        pyxel.text(20, 24, "SCORE 10", 7)
        pyxel.blt(30, 32, 0, 8, 0, 8, 8, 0)
        pyxel.rect(10, 20, 76, 24, 0)
        pyxel.text(24, 25, "PAUSED", 7)
    """,
    "cards in a pile, and things that pass": """
        for n in range(4):
            pyxel.rect(4, 4 + 2 * n, 20, 20, 7)
            pyxel.text(6, 6 + 2 * n, f"{n + 7}H", 8)
        pyxel.text(40, 50, "SIGN", 7)
        pyxel.text(f % 80, 50, "+100", 10)
        pyxel.blt(200, 20, 0, 64, 64, 8, 8, 0)
    """,
    "music that resumes, stops or comes back": """
        if f == 0:
            pyxel.playm(2, loop=True)
        if f == 1:
            pyxel.play(0, 9, resume=True)
            pyxel.play(3, 9)
        if f == 20:
            pyxel.play(0, 4)
        if f == 80:
            pyxel.playm(0, loop=True)
        if f == 85:
            pyxel.play(0, 9)
            pyxel.stop()
            pyxel.play(3, 3, loop=True)
        if f == 90:
            pyxel.play(3, 9)
            pyxel.playm(1)
    """,
}


def write(folder, body):
    script = folder / "game.py"
    draw = textwrap.indent(textwrap.dedent(body), "    ")
    script.write_text(f"{START}{draw}pyxel.run(lambda: None, draw)\n", encoding="utf-8")
    return script


def marked(script):
    lines = enumerate(script.read_text(encoding="utf-8").splitlines(), 1)
    return [(n, found[1]) for n, line in lines if (found := re.search(f"# ({KINDS})", line))]


def raised(result):
    assert result["ok"], result
    return sorted((w["line"], w["kind"]) for w in result["warnings"] if re.match(KINDS, w["kind"]))


@pytest.mark.parametrize("frames", [6, 3000])
async def test_five_faults_are_named_at_their_lines(games, frames):
    result = await games.run("unseen.py", frames)
    assert raised(result) == marked(CASES / "unseen.py")
    assert len(result["warnings"]) == 5


@pytest.mark.parametrize("name", FAULTS)
async def test_other_forms_of_each_fault(games, tmp_path, name):
    script = write(tmp_path, FAULTS[name])
    assert raised(await games.run(script, 300 if "too late" in name else 100)) == marked(script)


@pytest.mark.parametrize("name", NO_FAULTS)
async def test_what_is_meant_raises_nothing(games, tmp_path, name):
    script = write(tmp_path, NO_FAULTS[name])
    for frames in (12, 43, 101):
        assert raised(await games.run(script, frames, snapshots=[PICTURE])) == []


async def test_a_live_game_warns_once_however_it_is_stepped(games):
    first = await games.play(script="unseen.py")
    steps = [await games.play(game=first["game"], frames=n) for n in (1, 1, 5, 60)]
    assert sorted(each for step in steps for each in raised(step)) == marked(CASES / "unseen.py")
    await games.play(game=first["game"], close=True)


async def test_the_frame_that_until_stops_on_is_judged(games, tmp_path):
    body = """
        if f == 77:
            pyxel.text(0, 0, "GAME OVER", 8)  # text_hidden
            pyxel.rect(0, 0, 96, 10, 0)
    """
    script = write(tmp_path, body)
    result = await games.run(script, 500, until="frame == 77", snapshots=[PICTURE])
    assert raised(result) == marked(script)


@pytest.mark.parametrize("field", ["expect", "invariants", "until"])
async def test_a_check_that_passes_on_covered_text_warns(games, tmp_path, field):
    body = """
        pyxel.text(0, 0, "YOU WIN", 7)
        pyxel.text(0, 20, "SCORE", 7)
        pyxel.rect(0, 0, 30 * (f > 3), 10, 7)
    """
    script = write(tmp_path, body)
    for words, lines in (("YOU WIN", [line_of(script, "YOU WIN")]), ("SCORE", [])):
        check = f"'{words}' in screen_text" + " and frame > 8" * (field == "until")
        result = await games.run(script, 20, **{field: check if field == "until" else [check]})
        assert [w["line"] for w in result["warnings"] if "visible_text" in w["message"]] == lines
        assert len(result["warnings"]) == len(lines)


async def test_the_bundled_games_raise_none(games):
    keys = ["KEY_RETURN", "KEY_SPACE", "KEY_Z", "KEY_X"]
    inputs = [{"frame": 20, "buttons": ["KEY_RIGHT"], "tap": keys, "every": 23}]
    examples = [*EXAMPLES.glob("0*.py"), *EXAMPLES.glob("1[0135]*.py")]
    for script in (*examples, *bundled_apps()):
        result = await games.run(script, 300, inputs=inputs, random_seed=1, keep_files=False)
        assert raised(result) == [], script
