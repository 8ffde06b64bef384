"""Moving about in what the agent played, asking about it, and editing the game under it."""

import io
import math
import random
import wave
from contextlib import aclosing

import pytest
from PIL import Image

from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.watch import timeline
from pixelwright.game.watch.take import Take
from tests.game.engine_support import PICTURE, WITHOUT_FORK, line_of, write_game
from tests.game.watch.tab import Refused, open_tab
from tests.game.watch.walker import RIGHT, edit, write_walker
from tests.support import pictures_of, settings_for


async def watched(games, script, frames=5, **arguments):
    return (await games.run(script, frames, watch=True, **arguments))["viewer_url"]


async def test_every_frame_is_the_one_that_the_agent_saw(games_both_ways, tmp_path):
    chance = random.Random(1)
    frames = [1499, 0, *chance.sample(range(1, 1499), 3)]
    keys = [[], ["KEY_LEFT"], ["KEY_RIGHT"]]
    inputs = [{"frame": frame, "buttons": chance.choice(keys)} for frame in range(0, 1500, 7)]
    inputs.append({"frame": 3, "tap": ["KEY_RIGHT"], "every": 11})
    shots = [{**PICTURE, "frame": frame} for frame in frames]
    arguments = {"frames": 1500, "inputs": inputs, "snapshots": shots, "watch": True}
    result = await games_both_ways.call("run", script=write_walker(tmp_path), **arguments)
    seen = dict(zip(sorted(frames), pictures_of(result), strict=True))
    async with open_tab(result.structured_content["viewer_url"]) as tab:
        assert tab.state["motion"] == "watching"
        for frame in frames:
            assert (await tab.go(frame))["frame"] == tab.shot["frame"] == frame
            assert (tab.picture == seen[frame]).all()


async def test_without_fork_spare_games_wait_along_the_take(tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "_FELT_SECONDS", 0)
    monkeypatch.setattr(timeline, "_MOST_SPARE_SECONDS", math.inf)
    monkeypatch.setattr(timeline, "SECONDS_FOR_A_FRAME", 120)
    take = Take("agent", "", History(Launch(write_walker(tmp_path), seed=1), 1000))
    async with aclosing(Games(settings_for(WITHOUT_FORK))) as pool:
        line = timeline.Timeline(pool, take, print)
        # A slice is measured in real time, and not by the game's clock, which runs far faster.
        for _ in range(2):
            await line.survey(seconds=20)
        assert line.surveyed
        surveyed = line.film.shots[900]
        await line.approach(0)
        while not line._checkpoints.nearest(999):
            assert await line.place_spares()
        assert line._checkpoints.nearest(999) == 500
        while not (shot := await line.approach(900)):
            pass
        assert shot.pixels == surveyed.pixels
        await line.aclose()


async def test_values_are_plotted_along_the_whole_take(games, tmp_path):
    async with open_tab(await watched(games, write_walker(tmp_path), 1200, inputs=RIGHT)) as tab:
        await tab.go(9)
        assert (await tab.ask("numbers"))["g.x"] == 10
        assert await tab.ask("plot", expressions=["g.x", "str(g.x)"]) == []
        state = await tab.settled(plotted=1200, expressions=["g.x", "str(g.x)"])
        assert tab.shot["values"] == {"g.x": 10, "str(g.x)": "10"}
        columns = [[n, 4 * n + 1, 4 * n + 4] for n in range(300)]
        assert state["plots"] == {"g.x": {"step": 4, "columns": columns}}
        assert "g.x" in (await tab.ask("plot", expressions=["g.xx"]))[0]
        for source, words in [("g.x +", "value"), ("pyxel.rndi(0, 9)", "could change the game")]:
            with pytest.raises(Refused, match=words):
                await tab.ask("plot", expressions=[source])


async def test_a_pixel_names_its_line_and_asking_changes_nothing(games, tmp_path):
    script = write_walker(tmp_path)
    async with open_tab(await watched(games, script, inputs=RIGHT)) as tab:
        await tab.go(4)
        last = tab.picture
        for frame, call in [(0, "cls"), (3, "rect")]:
            await tab.go(frame)
            top = (await tab.ask("pixel", x=6, y=11))["calls"][0]
            assert (top["call"], top["line"]) == (call, line_of(script, f"pyxel.{call}"))
            assert top["source"].startswith(f"pyxel.{call}(")
        assert "outside" in (await tab.ask("pixel", x=99, y=0))["warnings"][0]
        await tab.go(4)
        assert (tab.picture == last).all()


async def test_sound_is_sent_to_a_page_that_listens(games, tmp_path):
    inputs = [{"frame": 2, "tap": ["KEY_SPACE"]}]
    async with open_tab(await watched(games, write_walker(tmp_path), 20, inputs=inputs)) as tab:
        await tab.ask("options", sound=True)
        await tab.ask("seek", frame=0, watch=True)
        (channel,) = await tab.until(lambda: tab.shot and tab.shot["sound"])
        ((name, seconds),) = channel["sounds"]
        await tab.ask("sound", name=name)
        with wave.open(io.BytesIO(tab.wavs[name])) as wav:
            assert wav.getnframes() / wav.getframerate() == pytest.approx(0.75, abs=0.01)
            assert any(wav.readframes(1000))
        assert seconds == pytest.approx(0.75)


async def test_an_edit_reloads_at_the_frame_and_a_broken_one_keeps_the_game(
    games_both_ways, tmp_path
):
    script = write_walker(tmp_path)
    inputs = [*RIGHT, {"frame": 8, "tap": ["KEY_X"]}]
    async with open_tab(await watched(games_both_ways, script, 20, inputs=inputs)) as tab:
        ending = (await tab.go(20))["ending"]
        assert (ending["kind"], ending["frame"], ending["locals"]["step"]) == ("crash", 8, 1)
        assert ending["source"] == "share = g.x / (step - step)"
        with pytest.raises(Refused, match="Go back"):
            await tab.ask("play")
        before = tab.picture

        edit(script, "(step - step)", "(step -")
        fault = await tab.until(lambda: (tab.state["edit"] or {}).get("fault"))
        assert "SyntaxError" in fault["message"]
        assert (tab.state["frame"], tab.picture.tolist()) == (8, before.tolist())

        edit(script, "(step -", "step; pyxel.colors[1] = 0x123456")
        await tab.until(lambda: not tab.state["edit"]["fault"])
        await tab.settled(ending=None, frame=8)
        assert tab.picture[20, 20].tolist() == [0x12, 0x34, 0x56]


async def test_a_module_or_data_file_that_changes_reloads_too(games, tmp_path):
    (module := tmp_path / "colors.py").write_text("SKY = 2", encoding="utf-8")
    (data := tmp_path / "level.txt").write_text("3", encoding="utf-8")
    setup = "import colors\nground = int(open('level.txt').read())"
    async with open_tab(await watched(games, write_game(tmp_path, setup=setup))) as tab:
        await tab.ask("plot", expressions=["colors.SKY, ground"])
        await tab.go(4)
        for path, old, new, values in [(module, "2", "10", [10, 3]), (data, "3", "11", [10, 11])]:
            edit(path, old, new)
            await tab.until(lambda v=values: tab.shot["values"]["colors.SKY, ground"] == v)


async def test_a_game_that_never_started_is_shown_once_it_is_mended(games, tmp_path):
    script = write_game(tmp_path, setup="oops")
    async with open_tab(await watched(games, write_game(tmp_path, name="other.py"))) as tab:
        await tab.ask("join", handle=await tab.ask("open", script=f' "{script}" '))
        ending = await tab.until(lambda: tab.state["ending"])
        assert (ending["source"], ending["phase"]) == ("oops", "script_import")
        edit(script, "oops", "")
        await tab.settled(ending=None)
        assert await tab.play() > 0
        with pytest.raises(Refused, match=r"missing\.py"):
            await tab.ask("open", script=str(tmp_path / "missing.py"))


async def test_a_game_whose_process_dies_can_be_rewound(games, tmp_path):
    script = write_game(tmp_path, "if f == 4: import os; os._exit(3)", draw="pyxel.cls(f)")
    async with open_tab(await watched(games, script, 10)) as tab:
        assert (await tab.go(9))["ending"]["frame"] == 4
        await tab.go(3)
        assert (tab.shot["frame"], tab.picture.any()) == (3, True)


async def test_a_gif_has_the_takes_pace(games, tmp_path):
    async with open_tab(await watched(games, write_walker(tmp_path), 60, inputs=RIGHT)) as tab:
        await tab.go(59)
        paths = [(await tab.ask("keep", kind="gif"))["path"] for _ in range(2)]
    assert paths == [str(tmp_path / "game-1.gif"), str(tmp_path / "game-2.gif")]
    with Image.open(paths[0]) as gif:
        durations = [gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)]
        assert (gif.size, len(durations), sum(durations)) == ((512, 384), 60, 2000)
