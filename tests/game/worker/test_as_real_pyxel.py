"""Our input, sound and pixels, held against real Pyxel's and pyxel-mcp's."""

import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from tests.game.engine_support import EXAMPLES, PICTURE, Player, state, write_game
from tests.support import environment, pictures_of, require

pytestmark = pytest.mark.slow

BUTTONS = ["KEY_A", "KEY_SPACE", "KEY_F1", "MOUSE_BUTTON_LEFT", "GAMEPAD1_BUTTON_A"]
AXES = ["GAMEPAD1_AXIS_LEFTX", "GAMEPAD2_AXIS_TRIGGERLEFT"]
FRAMES = 16

READ_INPUT = f"""
pyxel.mouse(True)
pyxel.camera(3, -2)
pyxel.clip(0, 0, 9, 9)
def read():
    keys = [getattr(pyxel, name) for name in {BUTTONS}]
    timings = [(), (3, 2), (0, 1), (2, 0), (0, 3)]
    return [
        [[pyxel.btn(k), pyxel.btnr(k), *(pyxel.btnp(k, *t) for t in timings)] for k in keys],
        [pyxel.btnv(getattr(pyxel, name)) for name in {AXES} + ["MOUSE_POS_X", "MOUSE_WHEEL_Y"]],
        [pyxel.mouse_x, pyxel.mouse_y, pyxel.mouse_wheel, pyxel.input_text, pyxel.dropped_files],
        sorted(pyxel.input_keys),
        # With the cursors that earlier frames left on it.
        __import__("zlib").crc32(pyxel.screen.data_ptr()),
    ]
"""
# Plays each line of events through set_btn and the real flip, in a fork of its own.
REAL_INPUT = f"""
import json, os, sys, pyxel
pyxel.init(32, 24, fps=1000, headless=True)
{READ_INPUT}
for line in sys.stdin:
    if os.fork():
        os.wait()
        continue
    events, held, down, seen = {{e["frame"]: e for e in json.loads(line)}}, set(), set(), []
    for frame in range({FRAMES}):
        event = events.get(frame, {{}})
        held = set(event.get("buttons", held))
        taps = set(event.get("tap", ()))
        again = taps & set(events.get(frame - 1, {{}}).get("tap", ())) - held
        for name in down - (held | taps) | again: pyxel.set_btn(getattr(pyxel, name), False)
        for name in (held | taps) - down | again: pyxel.set_btn(getattr(pyxel, name), True)
        down = held | taps
        for name in {AXES} * ("axes" in event):
            pyxel.set_btnv(getattr(pyxel, name), round(event["axes"].get(name, 0) * 32767))
        if "mouse_pos" in event: pyxel.set_mouse_pos(*event["mouse_pos"])
        if "wheel" in event: pyxel.set_btnv(pyxel.MOUSE_WHEEL_Y, event["wheel"])
        if "text" in event: pyxel.set_input_text(event["text"])
        if "drop" in event: pyxel.set_dropped_files(event["drop"])
        seen.append(read())
        pyxel.flip()
    print(json.dumps(seen), file=sys.stderr, flush=True)
    os._exit(0)
"""

names = st.lists(st.sampled_from(BUTTONS), max_size=3)
events = st.fixed_dictionaries(
    {"frame": st.integers(0, FRAMES - 1)},
    optional={
        "buttons": names,
        "tap": names,
        "axes": st.dictionaries(st.sampled_from(AXES), st.floats(-1, 1)),
        "mouse_pos": st.lists(st.integers(-9, 40), min_size=2, max_size=2),
        "wheel": st.integers(-3, 3),
        "text": st.text("あ!é", max_size=3),
        "drop": st.just([str(EXAMPLES)]),
    },
)


@pytest.fixture(scope="module")
def real_input(tmp_path_factory):
    require(hasattr(os, "fork"), "the reference needs fork")
    (script := tmp_path_factory.mktemp("real") / "real.py").write_text(REAL_INPUT, encoding="utf-8")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    silent = environment({"SDL_AUDIODRIVER": "none"})
    with subprocess.Popen([sys.executable, script], env=silent, text=True, **pipes) as process:

        def play(inputs):
            print(json.dumps(inputs), file=process.stdin, flush=True)
            return json.loads(process.stderr.readline())

        yield play


@pytest.fixture(scope="module")
def input_game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ours")
    return write_game(folder, "seen.append(read())", draw="pass", setup=READ_INPUT + "seen = []")


@settings(max_examples=60)
@given(st.lists(events, min_size=2, max_size=12, unique_by=lambda event: event["frame"]))
async def test_input_equals_real_pyxels(games, real_input, input_game, inputs):
    assert await games.values(input_game, "seen", frames=FRAMES, inputs=inputs) == [
        real_input(inputs)
    ]


async def test_events_merge_repeat_and_hold_modifiers(games, tmp_path):
    update = """
        for name in ("A", "B", "CTRL"):
            if pyxel.btn(getattr(pyxel, "KEY_" + name)): seen.setdefault(name, []).append(f)
    """
    inputs = [
        {"frame": 1, "tap": ["KEY_A"], "every": 3, "times": 2},
        {"frame": 2, "buttons": ["KEY_B"]},
        {"frame": 2, "buttons": ["KEY_LCTRL"]},
        {"frame": 3, "buttons": ["KEY_RCTRL"]},
        {"frame": 5, "buttons": [], "tap": ["KEY_B"], "every": 2},
    ]
    script = write_game(tmp_path, update, setup="seen = {}")
    [seen] = await games.values(script, "seen", inputs=inputs)
    assert seen == {"A": [1, 4], "B": [2, 5, 7, 9], "CTRL": [2, 3, 4]}


SOUNDS = """
for number, notes in enumerate(["c3", "c3e3", "c3e3g3", "c3e3g3c4e4"]):
    pyxel.sounds[number].set(notes, "p", "5", "n", 18)
pyxel.sounds[4].mml("T200 L8 C[DE]")
pyxel.sounds[5].set("c3" * 100, "p", "5", "n", 120)
pyxel.musics[0].set([0, 2], [3])
pyxel.channels.extend([pyxel.Channel() for _ in range(CHANNELS - 3)])
def positions(): return [pyxel.channels[n].play_pos() for n in range(CHANNELS)]
"""
# The last channel plays one long sound, as a clock: a busy machine delays all channels alike.
REAL_SOUND = """
def clock(): return pyxel.play_pos(CHANNELS)[1]
while True:
    pyxel.stop(); pyxel.play(CHANNELS, 5); start()
    if clock() == 0: break
seen = {}
while (now := clock()) < 1.2 or len(seen) < 10:
    found = positions()
    if clock() == now: seen[round(now * 30)] = found
    time.sleep(0.005)
print(json.dumps(seen))
"""


def _random_plays(channels):
    """One or two calls for each channel; the music has the first two."""
    chance = random.Random(1)
    lines = ["pyxel.playm(0, loop=True)"]
    for channel in range(2, channels):
        for resume in [False, True][: chance.randint(1, 2)]:
            sounds = chance.choice([chance.randrange(5), chance.sample(range(4), 2), "T240 CDE"])
            options = (
                f"loop={chance.random() < 0.4}, resume={resume}, sec={chance.choice([0, 0, 0.1])}"
            )
            call = chance.choice([f"pyxel.play({channel}, ", f"pyxel.channels[{channel}].play("])
            lines.append(f"{call}{sounds!r}, {options})")
    return lines


async def test_sound_positions_agree_with_real_playback(games, tmp_path):
    plays = _random_plays(24)
    setup = f"CHANNELS = 24\n{SOUNDS}\ndef start():\n    " + "\n    ".join(plays) + "\n"
    prelude = "import json, time, pyxel\npyxel.init(8, 8, headless=True)\n"
    (real := tmp_path / "real.py").write_text(prelude + setup + REAL_SOUND, encoding="utf-8")
    sounding = environment({"SDL_AUDIODRIVER": "dummy"})
    output = await asyncio.to_thread(subprocess.check_output, [sys.executable, real], env=sounding)
    heard = {int(frame): found for frame, found in json.loads(output).items()}

    script = write_game(tmp_path, setup=setup + "start()")
    result = await games.run(script, max(heard) + 3, snapshots=[state("positions()", frames="all")])
    ours = [snapshot["values"]["positions()"] for snapshot in result["snapshots"]]

    def agree(one, other):
        if one is None or other is None:
            return one is other
        return one[0] == other[0] and abs(one[1] - other[1]) < 1 / 30

    for frame, found in heard.items():
        for channel, position in enumerate(found):
            near = [each[channel] for each in ours[max(0, frame - 1) : frame + 2]]
            assert any(agree(position, each) for each in near), (frame, channel, plays)


@pytest.fixture(scope="module")
async def peer(anyio_backend):
    found = shutil.which("pyxel-mcp", path=Path(sys.executable).parent)
    server = StdioServerParameters(command=require(found, "pyxel-mcp is not installed"))
    async with Client(server) as client:
        yield Player(client)


WITH_A_CURSOR = ("03_draw_api", "06_click_game", "14_synthesizer")


# Left out: 12, whose noise the peer does not seed, and those that it cannot run: 05, 13, 17, 99.
@pytest.mark.parametrize(
    "name",
    [
        *("01_hello_pyxel", "02_jump_game", "07_snake", "08_triangle_api", "09_shooter"),
        *("10_platformer", "11_offscreen", "15_tiled_map_file", "16_transform", "19_perspective"),
        *("04_sound_api", "18_audio_playback", *WITH_A_CURSOR),
    ],
)
async def test_pixels_equal_pyxel_mcps(games, peer, name):
    inputs = [
        {"frame": 2, "buttons": ["KEY_RETURN"]},
        {"frame": 5, "buttons": ["KEY_RIGHT"]},
        {"frame": 15, "buttons": ["KEY_RIGHT", "KEY_SPACE"]},
        {"frame": 40, "buttons": ["KEY_DOWN"]},
    ]
    request = {"script": EXAMPLES / f"{name}.py", "frames": 90, "inputs": inputs, "random_seed": 3}
    request["snapshots"] = [{**PICTURE, "frame": frame} for frame in (0, 30, "end")]

    async def ask_peer():
        # It hangs now and then on a game that plays sound.
        reply = await peer.call("run", **request, timeout=20)
        return reply if reply.structured_content["ok"] else await peer.call("run", **request)

    replies = await asyncio.gather(games.call("run", **request), ask_peer())
    ours, theirs = (np.array(pictures_of(reply)) for reply in replies)
    if name in WITH_A_CURSOR:
        # The peer leaves it out.
        theirs[:, :8, :8] = ours[:, :8, :8]
    assert len(ours) == 3
    assert np.array_equal(ours, theirs)
