"""What a render leaves behind, in memory and on the disk."""

import errno
import gc
import json
import tempfile
import tracemalloc
from pathlib import Path

import pytest

from pixelwright import files
from pixelwright.render.sources import live_data
from tests.support import connect, error_of, fields_of, pictures_of

TEXT = "pixoo_display_text"


async def test_last_good_values_are_kept_by_size(tmp_path, monkeypatch):
    monkeypatch.setattr(live_data, "KEPT_BYTES", 2**20)
    async with connect() as client:

        async def preview(number):
            path = tmp_path / f"{number}.json"
            arguments = {"text": "{{ v[0] }}", "data": {"v": str(path)}, "push": False}
            return await client.call_tool(TEXT, arguments)

        for number in range(17):
            (tmp_path / f"{number}.json").write_text(json.dumps([number, "x" * 250_000]))
        fields_of(await preview(0))
        tracemalloc.start()
        try:
            for number in range(1, 17):
                fields_of(await preview(number))
            gc.collect()
            assert tracemalloc.get_traced_memory()[0] < 2**21
        finally:
            tracemalloc.stop()
        for number in (0, 16):
            (tmp_path / f"{number}.json").unlink()
        assert "old" in fields_of(await preview(16))["notice"]
        assert error_of(await preview(0))["data"]["reason"] == "data_unavailable"


async def test_lists_and_objects_are_counted_over_all_sources(tmp_path):
    (tmp_path / "a.json").write_text("[" + "[]," * 800_000 + "0]")
    data = dict.fromkeys("ab", str(tmp_path / "a.json"))
    async with connect() as client:
        error = error_of(await client.call_tool(TEXT, {"text": "A", "data": data, "push": False}))
    assert error["message"].startswith("data.b: the sources hold over 1,500,000 lists")


async def test_a_failed_push_leaves_nothing_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    async with connect() as client:
        [saved] = error_of(await client.call_tool(TEXT, {"text": "A"}))["data"]["outputFiles"]
    assert Path(saved).is_file()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("cache_is_full", [False, True])
async def test_a_full_disk_does_not_lose_the_render(tmp_path, monkeypatch, cache_is_full):
    write = files.write_atomically

    def write_if_room(path, data):
        if cache_is_full or path.parent == tmp_path:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    monkeypatch.setattr(files, "write_atomically", write_if_room)
    scene = {"background": "red", "elements": [], "output": str(tmp_path / "a.png")}
    async with connect() as client:
        result = await client.call_tool("pixoo_compose_scene", scene)
    error = error_of(result)
    assert "No space left on device" in error["message"]
    assert ("outputFiles" in error["data"]) is not cache_is_full
    assert (pictures_of(result)[0] == (255, 0, 0)).all()
