import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright import files
from pixelwright.cli.options import json_argument
from pixelwright.errors import (
    InvalidArguments,
    InvalidOutputPath,
    InvalidPlaytest,
    InvalidScreen,
    PathOutsideRoots,
)
from pixelwright.game.playtests.file import read_playtest
from pixelwright.screens.saved.format import SavedScreen
from tests.support import connect, error_of, link

PNG = b"\x89PNG new"
# A service cut `note` in the middle of a character.
CUT = '{"temp": "21°C", "note": "caf'.encode() + b'\xe2\x80"}'


def test_roots_hold_against_dots_links_and_look_alike_names(tmp_path):
    root = tmp_path / "game"
    root.mkdir()
    assert files.confine(root / "new/a.png", [root], "output") == root / "new/a.png"
    for outside in (root / "../a", tmp_path / "game2/a"):
        with pytest.raises(PathOutsideRoots, match=r"^output: "):
            files.confine(outside, [root], "output")
    link(root / "link", tmp_path)
    with pytest.raises(PathOutsideRoots, match=r"^output: "):
        files.confine(root / "link/a", [root], "output")


def test_a_file_that_someone_is_reading_is_replaced(tmp_path, monkeypatch):
    """Windows refuses until the reader has finished, which here it does in the first pause."""
    path = tmp_path / "screen.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        monkeypatch.setattr(files.time, "sleep", lambda seconds: reader.close())
        files.write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_texts_and_symbols_read_as_they_were_saved(encoding):
    rows = json.dumps([{"room": "living room", "level": n} for n in range(300)])
    for word in ("", "a", "21°C", "€5", "£", "½", "“x”", "ÄÖÜäöüß", "São João", "§¶†‡"):
        for text in (word, f"X={word}\n", f'{{"a": "{word}", "rows": {rows}}}'):
            assert files.decode_text(text.encode(encoding), "a.json") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")))
def test_any_unicode_text_reads_as_it_was_saved(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert files.decode_text(text.encode(encoding), "a.json") == text


@pytest.mark.parametrize("cut", [b"\xc3", b"\xe6\x97", b"\xf0\x9f\x98"])
@pytest.mark.parametrize("padding", ["", " living room sensor" * 500])
def test_a_cut_character_never_garbles_the_others(cut, padding):
    data = "21°C ".encode() + cut + padding.encode()
    assert files.decode_text(data) == f"21°C \ufffd{padding}"
    with pytest.raises(InvalidArguments, match=r"^a.json has a character that is cut short"):
        files.decode_text(data, "a.json")


@pytest.mark.parametrize(
    ("read", "error"),
    [
        (lambda path: json_argument(str(path), "ARGUMENTS"), InvalidArguments),
        (read_playtest, InvalidPlaytest),
        (lambda path: SavedScreen.decode(path.stem, path.read_bytes()), InvalidScreen),
    ],
    ids=["arguments", "playtest", "saved screen"],
)
def test_a_file_with_a_cut_character_is_named(read, error):
    Path("weather.json").write_bytes(CUT)
    with pytest.raises(error, match=r"weather.* has a character that is cut short"):
        read(Path("weather.json"))


async def test_a_data_source_with_a_cut_character_is_named(tmp_path):
    (tmp_path / "weather.json").write_bytes(CUT)
    request = {"text": "{{ w.temp }}", "data": {"w": str(tmp_path / "weather.json")}, "push": False}
    async with connect() as client:
        error = error_of(await client.call_tool("pixoo_display_text", request))
    assert "weather.json has a character that is cut short" in error["message"]
