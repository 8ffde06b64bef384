"""The file format, `pixelwright game test` and the pytest plugin."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pixelwright.errors import InvalidPlaytest
from pixelwright.game.playtests.file import read_playtest
from tests.support import COMMAND, environment

FROZEN = Path(__file__).with_name("frozen")
SAMPLE = FROZEN / "format1.playtest.json"
TEXT = SAMPLE.read_text(encoding="utf-8")
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]


def call(*command):
    done = subprocess.run(command, env=environment(), capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def project(tmp_path):
    """Two playtests that pass, one whose check fails, and one that is cut short."""
    folder = shutil.copytree(FROZEN, tmp_path / "project")
    wrong = json.loads(TEXT) | {"expect": ["x == 99"]}
    (folder / "wrong.playtest.json").write_text(json.dumps(wrong), encoding="utf-8")
    (folder / "cut.playtest.json").write_text(TEXT[:60], encoding="utf-8")
    shutil.copytree(FROZEN, tmp_path / ".venv")
    return folder


@pytest.mark.parametrize("sample", [SAMPLE, FROZEN / "format2.playtest.json"])
def test_a_frozen_sample_is_written_as_it_is_read(sample):
    assert read_playtest(sample).to_text() == sample.read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_may_save_it_in_its_own_way(encoding, tmp_path):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_playtest(tmp_path / "a") == read_playtest(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 1', '"format": 3, "novelty": 0', "in format 3, and this Pixelwright reads"),
        ('"seed": 7', '"files": {"a": null}', '`call` and `files` need "format": 2.'),
        ('"seed": 7', '"files": {"a": {"base64": "?"}}', "`files[a]` should be text, null, or"),
        ('"seed": 7', '"call": [{"frame": 1}]', '`call[0]` should be like {"frame": 0, "statem'),
        ('"format": 1,', "", "is not a playtest"),
        ('"expect"', '"expects"', "`expects` is not a field. Did you mean `expect`?"),
        ('"buttons"', '"button"', "`inputs[0].button` is not a field. Did you mean `buttons`?"),
        ('"frames": 12,', "", "`frames` is missing."),
        ('"frames": 12', '"frames": -1', "`frames`: should be greater than or equal to 0"),
        ('"seed": 7,', "<<<<<<< HEAD", "is not valid JSON"),
        ('"seed": 7,', '"expect": [],', "`expect` twice"),
    ],
)
def test_a_damaged_file_says_what_is_wrong(old, new, words, tmp_path):
    (tmp_path / "a").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InvalidPlaytest) as raised:
        read_playtest(tmp_path / "a")
    assert words in str(raised.value)


def test_the_command_reports_each_file(project):
    status, output = call(*COMMAND, "game", "test")
    assert status == 1
    assert f"PASS project{os.sep}format1.playtest.json (12 frames" in output
    assert "`x == 99` failed on frame 11: x = 24." in output
    assert "cut.playtest.json is not valid JSON" in output
    assert output.endswith("2 passed, 2 failed.\n")
    assert "Traceback" not in output


def test_the_command_renews_pictures(project):
    (project / "format1.playtest.png").unlink()
    status, output = call(
        *COMMAND, "game", "test", str(project / SAMPLE.name), "--update", "--json"
    )
    assert (status, json.loads(output)["playtests"][0]["updated"]) == (0, True)
    assert (project / "format1.playtest.png").exists()


def test_finding_no_playtest_is_a_failure():
    status, output = call(*COMMAND, "game", "test")
    assert (status, "save_as" in output) == (1, True)


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_pytest_collects_them_beside_other_tests(project, options):
    (project / "test_own.py").write_text(
        "import asyncio\ndef test_own(): asyncio.run(asyncio.sleep(0))", encoding="utf-8"
    )
    (project / "format1.playtest.png").unlink()
    status, output = call(*PYTEST, "--playtest-update", "--strict-markers", "-W", "error", *options)
    assert status == 1
    assert "2 failed, 3 passed" in output, output
    assert "`x == 99` failed on frame 11: x = 24." in output
    assert (project / "format1.playtest.png").exists()


def test_a_project_without_playtests_loads_only_the_plugin(tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_own():\n"
        "    ours = {n for n in sys.modules if n.startswith(('pixelwright', 'pydantic'))}\n"
        "    parts = '', '.version', '.testing', '.testing.plugin'\n"
        "    assert ours == {'pixelwright' + part for part in parts}",
        encoding="utf-8",
    )
    status, output = call(*PYTEST)
    assert status == 0, output
