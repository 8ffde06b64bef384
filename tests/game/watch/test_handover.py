"""What passes between the person and the agent, and what outlives a page or a server."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pixelwright.game.watch import watched_game
from pixelwright.game.watch.folders import letters_folder, studio_folder
from pixelwright.game.watch.letters import Mailbox
from tests.game.engine_support import PICTURE, Player, state, values_of, write_game
from tests.game.watch.tab import Refused, open_tab
from tests.game.watch.walker import RIGHT, write_walker
from tests.support import COMMAND, connect, environment, pictures_of

FROZEN = Path(__file__).with_name("frozen")


async def start(games, script, frames=5):
    started = await games.play(script=script, frames=frames, inputs=RIGHT, watch=True)
    return started["game"], started["viewer_url"]


async def picture_of(games, game, **arguments):
    result = await games.call("play", game=game, frames=0, snapshots=[PICTURE], **arguments)
    return result.structured_content, pictures_of(result)[0]


async def test_the_agent_waits_its_turn_and_goes_on_from_the_person(games_both_ways, tmp_path):
    games = games_both_ways
    game, url = await start(games, write_walker(tmp_path))
    async with open_tab(url) as tab:
        await tab.go(2)
        noted = await tab.play("KEY_LEFT")
        at_note = tab.picture
        await tab.ask("pin", text=" This feels unfair ")

        refused = await games.play(game=game, frames=10)
        assert not refused["ok"]
        assert "A person has the controls" in refused["summary"]
        assert refused["notes"] == [{"frame": noted, "text": "This feels unfair"}]
        await tab.until(lambda: tab.state["agentIsWaiting"])

        await tab.play("KEY_RIGHT")
        await tab.ask("hand_back")
        last = (await tab.settled(personHasControls=False))["frame"]
        result, picture = await picture_of(games, game)
        assert f"A person played {last - 2} frames" in result["summary"]
        assert "notes" not in result
        assert (picture == tab.picture).all()

        # The person's button is let go, and the page follows what the agent plays next.
        x = state("g.x")
        before = values_of(await games.play(game=game, frames=0, snapshots=[x]))
        assert values_of(await games.play(game=game, frames=3, snapshots=[x])) == before
        assert (await tab.settled(frame=last + 3))["persons"] == [[3, last + 1]]

        assert ((await picture_of(games, game, restore=f"note-{noted}"))[1] == at_note).all()
        own = await games.play(game=game, restore="before-person", frames=0, snapshots=[x])
        assert values_of(own) == [5]


async def test_playing_after_a_rewind_keeps_the_earlier_take(games, tmp_path):
    async with open_tab((await start(games, write_walker(tmp_path)))[1]) as tab:
        await tab.go(4)
        last = await tab.play("KEY_LEFT")
        first, picture = tab.state["take"], tab.picture
        await tab.ask("pin", text="Here")
        await tab.go(5)
        await tab.play("KEY_RIGHT", frames=last)
        titles = [take["title"] for take in tab.state["takes"]]
        assert titles == ["The agent's play", "Your take 1", "Your take 2"]
        assert not tab.state["notes"][0]["isHere"]
        await tab.ask("open_note", number=0)
        await tab.settled(take=first, frame=last)
        assert (tab.picture == picture).all()


async def test_only_one_tab_has_the_controls(games, tmp_path):
    _, url = await start(games, write_walker(tmp_path))
    async with open_tab(url) as one, open_tab(url) as two:
        await one.ask("play")
        await two.ask("press", buttons=["KEY_X"])
        for operation in ("pause", "hand_back"):
            with pytest.raises(Refused, match="Another tab"):
                await two.ask(operation)
        last = await one.play("KEY_LEFT")
        await two.settled(player=one.id, frame=last, ending=None)
        assert await two.play() > last
        await one.settled(player=two.id)
        with pytest.raises(Refused, match="KEY_LEFT"):
            await two.ask("press", buttons=["KEY_LEFFT"])


@pytest.mark.parametrize("patience", ["GONE_SECONDS", "IDLE_SECONDS"])
async def test_a_person_who_has_gone_keeps_no_agent_waiting(games, tmp_path, monkeypatch, patience):
    game, url = await start(games, write_walker(tmp_path))
    async with open_tab(url) as onlooker:
        async with open_tab(url) as tab:
            await tab.play("KEY_LEFT")
            monkeypatch.setattr(watched_game, patience, 0)
            await tab.ask("play")
            if patience == "IDLE_SECONDS":
                await tab.until(lambda: tab.state["handedBack"])
        await onlooker.until(lambda: onlooker.state["handedBack"])
        await onlooker.settled()
        result, picture = await picture_of(games, game)
        assert "A person played" in result["summary"]
        assert (picture == onlooker.picture).all()


async def test_a_crash_that_a_person_found_is_handed_back_and_kept_as_a_test(games, tmp_path):
    game, url = await start(games, write_walker(tmp_path))
    async with open_tab(url) as tab:
        await tab.ask("play")
        await tab.ask("press", buttons=["KEY_X"])
        frame = (await tab.until(lambda: tab.state["ending"]))["frame"]
        assert "fails until" in (await tab.ask("keep", kind="playtest"))["text"]
        await tab.ask("hand_back")
    result = await games.play(game=game, frames=1)
    assert "A person played" in result["summary"]
    assert f"Crashed on frame {frame}" in result["summary"]


async def test_the_persons_save_files_are_untouched(games, tmp_path):
    (save := tmp_path / "save.txt").write_text("1", encoding="utf-8")
    setup = "g.runs = int(open('save.txt').read())"
    script = write_game(tmp_path, "open('save.txt', 'w').write(str(g.runs + 1 + f))", setup=setup)
    async with open_tab((await games.run(script, 1, watch=True))["viewer_url"]) as tab:
        await tab.ask("plot", expressions=["g.runs"])
        await tab.play()
        assert tab.shot["values"] == {"g.runs": 1}
    assert save.read_text(encoding="utf-8") == "2"


async def test_play_and_notes_outlive_a_killed_studio_and_reach_another_process(tmp_path):
    script = write_walker(tmp_path)
    command = [*COMMAND, "studio", script.name, "--no-browser"]
    studio = await asyncio.create_subprocess_exec(*command, stdout=-1, env=environment())
    try:
        url = re.search(r"http\S+", (await studio.stdout.readline()).decode())[0]
        async with open_tab(url) as tab:
            last = await tab.play("KEY_RIGHT")
            await tab.ask("pin", text="Too fast: 速い")
            studio.kill()
            await studio.wait()
    finally:
        if studio.returncode is None:
            studio.kill()

    async with connect() as client:
        agent = Player(client)
        assert "A person left notes" in (await agent.run(script))["summary"]
        told = await agent.play(script=script, frames=1, watch=True)
        assert told["notes"] == [{"frame": last, "text": "Too fast: 速い"}]
        assert not letters_folder().exists()
        handle = re.search(r'`game` "(\S+)"', told["summary"])[1]
        # The page that was left behind finds the next studio at the same address.
        async with open_tab(url) as again:
            await again.settled(frame=last, handle=handle)
            assert (again.picture == tab.picture).all()
        assert ((await picture_of(agent, handle))[1] == tab.picture).all()


async def test_what_was_stored_by_the_first_version_still_opens(tmp_path):
    script = write_walker(tmp_path)
    shutil.copytree(FROZEN / "games", studio_folder() / "games")
    letter = Mailbox()._folder_of(script) / "1.json"
    letter.parent.mkdir(parents=True)
    shutil.copy(FROZEN / "letter.json", letter)
    for path in studio_folder().rglob("*.json*"):
        path.write_bytes(path.read_bytes().replace(b'"GAME"', json.dumps(str(script)).encode()))
    (broken := studio_folder() / "games" / "g-2").mkdir()
    (broken / "index.json").write_bytes(b'{"format": 1, "takes": ["gone"], "notes": []}')

    async with connect() as client:
        agent = Player(client)
        told = await agent.play(script=script, frames=1, watch=True)
        assert told["notes"] == [{"frame": 3, "text": "Too fast"}]
        assert values_of(await agent.play(game="g-1", frames=0, snapshots=[state("g.x")])) == [103]
        async with open_tab(told["viewer_url"]) as tab:
            assert len(tab.joined["games"]) == 2
            await tab.ask("join", handle="g-1")
            await tab.ask("plot", expressions=["g.x"])
            # The take's last line was cut short.
            kept = await tab.go(99)
            assert (kept["frames"], kept["persons"]) == (12, [[5, 12]])
            assert kept["notes"] == [{"frame": 3, "text": "Too fast", "isHere": True}]
            assert tab.shot["values"] == {"g.x": 100}


async def test_a_disk_that_refuses_stops_no_play(games, tmp_path):
    studio_folder().parent.mkdir(parents=True, exist_ok=True)
    studio_folder().touch()
    async with open_tab((await start(games, write_walker(tmp_path)))[1]) as tab:
        await tab.play()
        assert "cannot be kept" in tab.state["problems"][0]


def test_calls_without_watch_load_no_studio_and_open_no_port(tmp_path):
    program = """import sys, psutil, pixelwright, pixelwright.server.lifetime, pixelwright.cli.app
with pixelwright.Session() as session:
    for tool in ("run", "play"):
        assert "viewer_url" not in session.call(tool, script=sys.argv[1], frames=2).fields
    assert not [each for each in psutil.Process().net_connections() if each.status == "LISTEN"]
print(*sorted(name for name in sys.modules if ".studio." in name or "game.watch." in name))"""
    command = [sys.executable, "-c", program, write_walker(tmp_path)]
    ran = subprocess.run(command, capture_output=True, text=True, env=environment())
    doors = ["pixelwright.game.watch.folders", "pixelwright.web.studio.offer"]
    assert ran.stdout.split() == doors, ran.stderr
