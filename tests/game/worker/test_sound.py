"""Random sequences of sound calls, held against real Pyxel's playback."""

import asyncio
import json
import os
import random
import subprocess
import sys

import pytest

from tests.game.engine_support import write_game
from tests.support import environment

CHANNELS, STEPS = 60, 10
SOUNDS = f"""
import json, time
for number, notes in enumerate(["c3", "c3e3", "c3e3g3", "c3e3g3c4e4c3e3g3c4", ""]):
    pyxel.sounds[number].set(notes, "p", "5", "n", 11)
pyxel.sounds[5].mml("T200 L8 C[DE]")
pyxel.sounds[6].set("c3" * 100, "p", "5", "n", 120)
pyxel.musics[0].set([0, 2], [], [3])
pyxel.channels.extend([pyxel.Channel() for _ in range({CHANNELS} - 3)])
"""
# The last channel plays one long sound, as a clock. A call during which it moved has no known time.
REAL = f"""
pyxel.play({CHANNELS}, 6)
def clock(): return pyxel.play_pos({CHANNELS})[1]
log = []
for step in json.load(open("calls.json")):
    due = clock() + 0.09
    for channel, call in step:
        before = clock()
        log.append([channel, call, before, eval(call), clock() == before])
    while clock() < due: time.sleep(0.002)
print(json.dumps(log))
"""
OURS = """
began, seen = time.monotonic(), []
for call, when in json.load(open("log.json")):
    time.sleep(max(0, began + when - time.monotonic()))
    seen.append(eval(call))
"""


def _random_call(chance, channel):
    if chance.random() < 0.25:
        return chance.choice([f"pyxel.stop({channel})", f"pyxel.channels[{channel}].stop()"])
    if channel < 3 and chance.random() < 0.3:
        return f"pyxel.playm(0, loop={chance.random() < 0.5})"
    several = chance.sample(range(5), chance.randrange(4))
    sounds = chance.choice([chance.randrange(6), chance.randrange(6), several, "T233 L16 CDE"])
    start = chance.choice([f"pyxel.play({channel}, ", f"pyxel.channels[{channel}].play("])
    options = f"loop={chance.random() < 0.3}, resume={chance.random() < 0.6}"
    return f"{start}{sounds!r}, sec={chance.choice([0, 0, 0, 0.05, 0.4])}, {options})"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PIXELWRIGHT_TEST_SEEDS", "1"))))
async def test_random_calls_agree_with_real_playback(games, tmp_path, seed):
    chance, steps = random.Random(seed), []
    for _ in range(STEPS):
        steps.append([(n, f"pyxel.play_pos({n})") for n in range(CHANNELS)])
        steps[-1] += [
            (n, _random_call(chance, n)) for n in range(CHANNELS) if chance.random() < 0.5
        ]
    (tmp_path / "calls.json").write_text(json.dumps(steps))
    (tmp_path / "real.py").write_text(
        "import pyxel\npyxel.init(8, 8, headless=True)" + SOUNDS + REAL
    )
    command, sounding = (
        [sys.executable, tmp_path / "real.py"],
        environment({"SDL_AUDIODRIVER": "dummy"}),
    )
    log = json.loads(await asyncio.to_thread(subprocess.check_output, command, env=sounding))
    (tmp_path / "log.json").write_text(json.dumps([entry[1:3] for entry in log]))
    [seen] = await games.values(write_game(tmp_path, setup=SOUNDS + OURS), "seen")

    unsure, compared = set(), 0
    for (channel, call, _, real, timed), ours in zip(log, seen, strict=True):
        # The music's channels stand or fall together.
        if not timed:
            unsure.add(max(channel, 2))
        if "play_pos" in call and max(channel, 2) not in unsure:
            compared += 1
            history = [entry[1:4] for entry in log if entry[0] == channel]
            assert ours == (real and pytest.approx(real, abs=0.002)), history
    assert compared > CHANNELS * STEPS / 2


async def test_resuming_after_a_stop_and_after_an_empty_sound(games):
    positions = "[pyxel.play_pos(0), pyxel.play_pos(1) is not None]"
    assert await games.values("resumed_sound.py", positions, frames=41) == [[None, True]]
