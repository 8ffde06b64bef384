"""A killed keeper, a full disk, a closed folder and links that lead outside the roots."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile

import psutil
import pytest

from pixelwright import files
from pixelwright.errors import MachineProblem
from pixelwright.game.process import workers
from tests.game.engine_support import PICTURE, Player, is_gone, needs_fork, state, write_game
from tests.support import COMMAND, connect, environment, link, text_of, wait_until


@needs_fork
async def test_a_killed_keeper_leaves_no_child_and_no_folder(games, tmp_path):
    setup = """
        import os, subprocess, tempfile
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    """
    look = state("[os.getppid(), os.getpid(), child.pid, os.path.dirname(tempfile.gettempdir())]")
    result = await games.play(script=write_game(tmp_path, setup=setup), frames=1, snapshots=[look])
    [[keeper, *family, folder]] = result["snapshots"][0]["values"].values()
    assert "pixelwright-game-" in folder
    psutil.Process(keeper).kill()
    await asyncio.to_thread(
        wait_until, lambda: all(map(is_gone, family)) and not os.path.exists(folder)
    )
    assert (await games.run("reset.py"))["ok"]


async def test_the_cache_serves_when_the_temporary_folder_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    async with connect() as client:
        assert (await Player(client).run("reset.py", keep_files=False))["ok"]


async def test_with_no_folder_at_all_the_cause_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    monkeypatch.setattr(workers, "scratch_folder", lambda: tmp_path / "gone")
    async with connect() as client:
        [error] = (await Player(client).run("reset.py"))["errors"]
    assert "No folder could be made" in error["message"]
    assert "TMPDIR" in error["hint"]


async def test_a_result_survives_a_cache_that_cannot_be_written(games, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(files, "scratch_folder", lambda: tmp_path / "file" / "cache")
    monkeypatch.setattr(files, "_spare_folder", lambda: tmp_path)
    result = await games.run("reset.py", snapshots=[PICTURE])
    assert result["ok"]
    assert result["snapshots"][0]["path"].startswith(str(tmp_path))

    monkeypatch.setattr(files, "_spare_folder", lambda: tmp_path / "file" / "spare")
    with pytest.raises(MachineProblem, match="spare"):
        files.Scratch().write("a", ".png", b"")
    result = await games.run("reset.py", snapshots=[PICTURE, state("frame")])
    assert "Cannot keep the file" in result["summary"]
    assert (result["frame_count"], result["snapshots"][-1]["values"]) == (10, {"frame": 9})


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every path can be encoded")
def test_a_path_that_the_locale_cannot_encode_is_named(tmp_path):
    (folder := tmp_path / "ゲーム").mkdir()
    request = json.dumps({"script": str(write_game(folder)), "frames": 1})
    plain = environment({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    done = subprocess.run([*COMMAND, "call", "run", request], env=plain, capture_output=True)
    assert b"PYTHONUTF8=1" in done.stdout + done.stderr
    assert b"Traceback" not in done.stderr


async def test_links_that_lead_outside_the_roots_are_refused(tmp_path):
    (root := tmp_path / "root").mkdir()
    link(root / "__main__.py", write_game(tmp_path))
    (tmp_path / "secret").write_text("123456")
    (root / "art.pyxres").touch()
    link(root / "art.pyxpal", tmp_path / "secret")
    calls = [
        ("run", {"script": str(root), "frames": 1}),
        ("validate", {"script": str(root)}),
        ("read_palette", {"script": str(root / "art.pyxres")}),
    ]
    async with connect({"PIXELWRIGHT_ROOTS": root}) as client:
        for tool, arguments in calls:
            assert "outside PIXELWRIGHT_ROOTS" in text_of(await client.call_tool(tool, arguments))
