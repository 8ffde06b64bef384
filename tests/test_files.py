import os

import pytest

from pixelwright import files
from pixelwright.errors import InvalidArguments, InvalidOutputPath, PathOutsideRoots

PNG = b"\x89PNG new"


def test_roots_hold_against_dots_links_and_look_alike_names(tmp_path):
    root = tmp_path / "game"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    assert files.confine(root / "new/a.png", [root], "output") == root / "new/a.png"
    for outside in (root / "../a", root / "link/a", tmp_path / "game2/a"):
        with pytest.raises(PathOutsideRoots, match=r"^output: "):
            files.confine(outside, [root], "output")


def test_an_output_replaces_only_its_own_kind(tmp_path):
    (tmp_path / "old.png").write_bytes(b"\x89PNG old")
    (tmp_path / "notes.png").write_bytes(b"my notes")
    files.write_output(tmp_path / "old.png", PNG, "png")
    with pytest.raises(InvalidOutputPath, match="left alone"):
        files.write_output(tmp_path / "notes.png", PNG, "png")
    with pytest.raises(InvalidOutputPath, match="Cannot write"):
        files.write_output(tmp_path / "notes.png/inside.png", PNG, "png")
    kept = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert kept == {"old.png": PNG, "notes.png": b"my notes"}


def test_bad_json_is_located():
    with pytest.raises(InvalidArguments, match=r"scene.json is not valid JSON.*line 2, column 6"):
        files.parse_json('{\n"a": oops}', "scene.json")


def test_scratch_keeps_only_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "scratch_folder", lambda: tmp_path)
    monkeypatch.setattr(files, "SCRATCH_FILES_KEPT", 2)
    for age in range(1, 6):
        (tmp_path / f"{age}.png").touch()
        stamp = (tmp_path / f"{age}.png").stat().st_mtime - age * 60
        os.utime(tmp_path / f"{age}.png", (stamp, stamp))
    newest = files.Scratch().write("frame", ".png", PNG)
    assert {path.name for path in tmp_path.iterdir()} == {"1.png", "2.png", newest.name}
