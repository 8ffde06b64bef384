"""Work that is too large for the server's own process, and work that is refused."""

import ast
import asyncio
import random
import zipfile

import pytest

from pixelwright.game.check import separate
from pixelwright.game.check.project import thin_tables
from pixelwright.game.contract.results import GameFailure
from pixelwright.game.play.validation import check_expressions
from pixelwright.game.process.launch import unpack_app
from pixelwright.settings import Settings
from tests.support import connect, fields_of

START = "import pyxel\npyxel.init(8, 8)\n"


async def validate(script):
    async with connect({"PIXELWRIGHT_GAME_MEMORY_MB": "200"}) as client:
        return fields_of(await client.call_tool("validate", {"script": str(script)}))


async def test_a_megabyte_of_numbers_is_checked_in_little_memory(tmp_path):
    (tmp_path / "game.py").write_text(f"{START}MAP = [{'0,' * 500_000}]\npyxel.circle")
    (issue,) = (await validate(tmp_path / "game.py"))["issues"]
    assert (issue["line"], issue["category"]) == (4, "api.unknown_name")


@pytest.mark.skipif("sys.platform != 'linux'", reason="Memory is capped on Linux only.")
async def test_source_that_needs_too_much_memory_says_so(tmp_path):
    (tmp_path / "game.py").write_text(f"{START}MAP = [{'a,' * 500_000}]")
    assert "within 40 s and 200 MB" in (await validate(tmp_path / "game.py"))["summary"]


async def test_cancelling_ends_the_process(tmp_path, monkeypatch):
    (tmp_path / "game.py").write_text(START + "pyxel.cls(0)\n" * 100_000)
    started, create = asyncio.Queue(), asyncio.create_subprocess_exec

    async def watched(*command, **options):
        started.put_nowait(process := await create(*command, **options))
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", watched)
    task = asyncio.create_task(separate.review(tmp_path / "game.py", Settings()))
    process = await started.get()
    task.cancel()
    await asyncio.wait([task])
    assert process.returncode not in (None, 0)


def test_thinning_keeps_the_syntax_and_the_places():
    chance = random.Random(0)
    items = ["0", "-12", "0x1F", "1.5", "(1, 2)", "[0, 1,]", "None"]
    for _ in range(40):
        table = "".join(
            chance.choice(items if chance.random() < 0.99 else ["x", "'1, 2,'", "1e3", "f(1)[2]"])
            + chance.choice([",", ", ", ",\r\n  "])
            for _ in range(300)
        )
        whole = f"a = [{table}]; b = 1".encode()
        before, after = (ast.parse(each).body for each in (whole, thin_tables(whole)))
        assert len(after[0].value.elts) < len(before[0].value.elts)
        assert ast.dump(after[1], include_attributes=True) == ast.dump(before[1], True, True)


def test_unpacking_stops_in_the_middle_of_a_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.pyxapp", "w") as archive:
        archive.writestr("zeros", bytes(2**22))
    written = tmp_path / "out" / "zeros"

    def checkpoint():
        if written.exists() and written.stat().st_size:
            raise KeyError

    with pytest.raises(KeyError):
        unpack_app(tmp_path / "a.pyxapp", tmp_path / "out", checkpoint)
    assert written.stat().st_size < 2**21


def test_expressions_are_limited_in_all():
    check_expressions("expect", ["x > 1"] * 100_000)
    with pytest.raises(GameFailure, match="expect: the limit is 5,000"):
        check_expressions("expect", [f"x > {n}" for n in range(5001)])
