"""A kept playlist: handing it over, taking it back, and its file."""

import errno
import json
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from pixelwright.pixels.size import Size
from pixelwright.screens.schedule.scheduler import Scheduler
from pixelwright.service.folder import service_path
from pixelwright.service.kept import kept_folder, read_kept, write_kept
from pixelwright.service.overview import survey
from tests.emulated import QUICK, emulator, wled_emulator
from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, START, WHITE, serve
from tests.service.running import eventually, owner_of, service, shown_on, shows
from tests.support import error_of, fields_of, free_port, pictures_of, text_of

SAMPLE = Path(__file__).parent / "samples" / "format-1.json"
MAC = "a8032a000001"


def listing(*panels):
    """What discovery answers, for panels numbered from 1."""
    devices = [
        {"DeviceId": 300 + n, "DeviceMac": f"a8032a00000{n}", "DevicePrivateIP": address}
        for n, address in enumerate(panels, 1)
    ]
    return {"ReturnCode": 0, "DeviceList": devices[::-1]}


async def test_any_process_can_see_replace_and_stop_it_and_the_service_goes_on(panel):
    async with service(owner_of(panel)) as running:
        async with serve(panel) as editor:
            await editor.save("g", "green")
            await editor.save("b", "blue")
            night = [{"at": "00:00", "brightness": 5}]
            reply = await editor.call(
                "playlist", action="start", name="g", keep=True, schedule=night
            )
            assert "panel playlist stop" in text_of(reply)
            assert (shown_on(panel.device), panel.device.brightness) == (GREEN, 5)
        async with serve(panel) as other:
            status = await other.playlist("status")
            assert (status["showing"], status["playlist"]["kept"]) == ("playlist", True)
            await other.playlist("start", name="b", keep=True)
            assert (shown_on(panel.device), panel.device.brightness) == (BLUE, 80)
            assert (panel.device.pictures, len(read_kept().playlists)) == (2, 1)

            assert "no longer kept" in text_of(await other.call("playlist", action="stop"))
            assert (shown_on(panel.device), read_kept().playlists) == (None, [])
        assert (await running.http.get("/api/status")).json()["showing"] == "own"


async def test_it_steps_aside_for_an_ordinary_playlist_and_resumes(panel, monkeypatch):
    monkeypatch.setattr("pixelwright.service.keeper._SECONDS_ASIDE", 0.5)
    async with service(owner_of(panel)):
        async with serve(panel) as editor:
            await editor.save("g", "green")
            await editor.save("b", "blue")
            await editor.playlist("start", name="g", keep=True)
            assert "resumes" in (await editor.playlist("start", name="b"))["notice"]
            assert shown_on(panel.device) == BLUE
        await shows(panel, GREEN)


async def test_it_resumes_on_a_panel_that_was_down_and_after_the_panel_restarts():
    with emulator(latency=True) as panel:
        async with service(owner_of(panel)), serve(panel) as editor:
            await editor.save("g", "green")
            day = [{"at": "07:00", "brightness": 30}]
            await editor.playlist("start", name="g", keep=True, schedule=day)
        assert (shown_on(panel.device), panel.device.brightness) == (None, 80)

        panel.device.faults.add("offline")
        async with service(owner_of(panel)) as running:
            assert (await running.http.get("/healthz")).status_code == 200
            scheduler = running.services.schedulers.of(running.services.panels.get())
            await eventually(lambda: scheduler.journal.problems)
            panel.device.faults.clear()
            await running.clock.advance(30)
            await shows(panel, GREEN)

            panel.device._power_on()
            panel.device.brightness = 80
            await running.clock.advance(60)
            await shows(panel, GREEN)
            assert panel.device.brightness == 30


@pytest.mark.parametrize("name", ["mac:A8:03:2A:00:00:01", "id:301"])
async def test_it_follows_its_panel_to_another_address(web, name):
    with emulator() as moved, emulator() as neighbour:
        env = {**owner_of(moved), "PIXOO_IP": name, "PIXOO_DISCOVERY_URL": web.url}
        async with service(env) as running:
            with emulator() as first:
                web.body = listing(first.address, neighbour.address)
                async with serve(None, env) as editor:
                    await editor.save("g", "green")
                    await editor.playlist("start", name="g", keep=True)
                await running.clock.advance(600)
                assert (shown_on(first.device), web.requests) == (GREEN, 1)
            await running.clock.advance(120)
            web.body = listing(moved.address, neighbour.address)
            await running.clock.advance(60)
            assert shown_on(moved.device) == GREEN

        web.status = 503
        async with service(env):
            await shows(moved, GREEN)
        assert not neighbour.device.records


async def test_a_panel_that_discovery_lacks_is_an_error_and_discovery_is_not_pestered(web):
    web.body = listing()
    env = {"PIXOO_IP": f"mac:{MAC}", "PIXOO_DISCOVERY_URL": web.url}
    async with serve(None, env, replace(QUICK, rediscovery=3600)) as editor:
        for _ in range(3):
            error = error_of(await editor.call("display_text", text="Hi"))
            assert "Discovery does not list it" in error["message"]
    assert web.requests == 1


async def test_one_service_keeps_a_pixoo_and_a_matrix_and_notifications_give_each_back(panel):
    with wled_emulator() as matrix:
        env = {**owner_of(panel), "PIXOO_PANELS": f"shelf={matrix.address}"}
        async with service(env) as running, serve(None, env) as editor:
            await editor.save("g", "green")
            await editor.save("b", "blue")
            await editor.save("alarm", "red")
            await editor.playlist("start", name="g", keep=True)
            dim = [{"at": "00:00", "brightness": 20}]
            await editor.playlist("start", name="b", keep=True, panel="shelf", schedule=dim)

            def both():
                return shown_on(panel.device), shown_on(matrix.device)

            assert (both(), matrix.device.shown_bri) == ((GREEN, BLUE), 51)
            await running.notify(screen="alarm", seconds=5, panel="shelf", beep=True)
            assert both() == (GREEN, RED)
            await editor.fill("white", notify={"hold": True})
            await running.clock.advance(6)
            assert both() == (WHITE, BLUE)
            await running.http.post("/api/dismiss")
            await shows(panel, GREEN)

            await editor.playlist("stop", panel="shelf")
            assert (both(), matrix.device.bri) == ((GREEN, None), 128)


async def test_a_matrix_is_drawn_for_at_the_size_that_it_turns_out_to_have():
    async def is_right():
        expected = await editor.call("display_text", text="Hi", push=False)
        height, width, _ = matrix.device.streamed.shape
        preview = pictures_of(expected)[0]
        step = preview.shape[1] // width
        return np.array_equal(matrix.device.streamed, preview[::step, ::step]) and (width, height)

    with wled_emulator(faults=["offline"]) as matrix:
        async with service(owner_of(matrix)) as running:
            async with serve(matrix) as editor:
                fields_of(await editor.call("display_text", text="Hi", saveAs="hi", push=False))
                await editor.playlist("start", name="hi", keep=True, refreshSeconds=86400)
                matrix.device.faults.clear()
                await running.clock.advance(30)
                assert await is_right() == (32, 8)

            matrix.device.size = Size(16, 16)
            matrix.device.restart()
            await running.clock.advance(61)
            async with serve(matrix) as editor:
                await editor.playlist("status")
                assert await is_right() == (16, 16)


@pytest.mark.parametrize(
    ("env", "words"),
    [({"PIXOO_IP": "virtual"}, "panel emulate"), ({"STORAGE_PROVIDER_TYPE": "mem"}, "memory")],
)
async def test_what_the_service_could_not_reach_is_not_kept(panel, env, words):
    async with serve(panel, env) as editor:
        await editor.save("g", "green")
        reply = await editor.call("playlist", action="start", name="g", keep=True)
    assert reply.is_error
    assert words in text_of(reply)
    assert not service_path().exists()


async def test_a_second_panel_cannot_take_the_store_from_under_the_first(panel):
    async with service(owner_of(panel)), serve(panel) as editor:
        await editor.save("g", "green")
        await editor.playlist("start", name="g", keep=True)
        with emulator() as second:
            async with serve(second, {"STORAGE_FILESYSTEM_PATH": "elsewhere"}) as other:
                await other.save("b", "blue")
                error = error_of(await other.call("playlist", action="start", name="b", keep=True))
        assert "STORAGE_FILESYSTEM_PATH differs" in error["message"]
        assert shown_on(panel.device) == GREEN


async def test_format_1_plays_and_is_what_is_written(web, tmp_path):
    kept_folder().mkdir(parents=True)
    shutil.copy(SAMPLE, kept_folder())
    (kept,) = read_kept().playlists
    kept.path.unlink()
    assert write_kept(kept.panel, kept.programme, START).path.read_bytes() == SAMPLE.read_bytes()

    door = tmp_path / "door.txt"
    door.write_text("shut")
    with emulator(size=32) as panel:
        web.body = listing(panel.address)
        async with serve(None, {"STORAGE_FILESYSTEM_PATH": "store"}) as editor:
            await editor.save("door", "red", data={"door": str(door)})
            await editor.save("météo", "green")
        env = {"STORAGE_FILESYSTEM_PATH": tmp_path / "store", "PIXOO_DISCOVERY_URL": web.url}
        async with service(env):
            await shows(panel, GREEN)
            await panel.until(lambda device: device.brightness == 70)
            door.write_text("open")
            await shows(panel, RED)


def test_a_kill_in_the_middle_of_a_write_leaves_the_earlier_playlist():
    kept_folder().mkdir(parents=True)
    path = Path(shutil.copy(SAMPLE, kept_folder() / f"mac_{MAC}.json"))
    program = """
import builtins, datetime, os
from pixelwright.service.kept import read_kept, write_kept
kept, real = read_kept().playlists[0], open
def dying(name, mode="r", *more, **named):
    file = real(name, mode, *more, **named)
    if "r" not in mode:
        os.write(file.fileno(), b'{"format": 1, "pa')
        os.kill(os.getpid(), 9)
    return file
builtins.open = dying
write_kept(kept.panel, kept.programme, datetime.datetime.now())
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode in (9, -9)
    assert len(list(kept_folder().iterdir())) == 2
    assert path.read_bytes() == SAMPLE.read_bytes()
    kept = read_kept()
    assert ([each.path for each in kept.playlists], kept.damaged) == ([path], {})


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:90], "not valid JSON"),
        (lambda data: b"", "not valid JSON"),
        (lambda data: bytes(len(data)), "not valid JSON"),
        (lambda data: b"[]", "should start"),
        (lambda data: data.replace(b": 1,", b": 2,"), "newer Pixelwright"),
        (lambda data: data.replace(b"22:30", b"25:30"), "schedule.1.at"),
        (lambda data: data.replace(b"mac:A8", b"mac:ZZ"), "mac:AA"),
        (lambda data: data.replace(b"32x32", b"big"), "size"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(damage, words):
    kept_folder().mkdir(parents=True)
    (path := kept_folder() / "hall.json").write_bytes(damage(SAMPLE.read_bytes()))
    (problem,) = survey().problems
    assert str(path) in problem.message
    assert words in problem.message


async def test_a_damaged_file_stays_on_disk_and_the_other_panel_goes_on(panel):
    with emulator() as hall:
        env = {**owner_of(panel), "PIXOO_PANELS": f"hall={hall.address}"}
        async with serve(None, env) as editor:
            async with service(env):
                await editor.save("g", "green")
                await editor.playlist("start", name="g", keep=True)
                await editor.playlist("start", name="g", keep=True, panel="hall")
            (path,) = (kept.path for kept in read_kept().playlists if kept.panel.name == "hall")
            path.write_text(damaged := path.read_text()[:40])

            async with service(env) as running:
                await shows(panel, GREEN)
                assert str(path) in running.report.problems[0]
                assert str(path) in (await editor.playlist("status", panel="hall"))["notice"]
                assert (shown_on(hall.device), path.read_text()) == (None, damaged)

                await editor.playlist("start", name="g", keep=True, panel="hall")
                assert shown_on(hall.device) == GREEN
                assert [file.read_text() for file in path.parent.glob("*.damaged-*")] == [damaged]
                await eventually(lambda: not running.report.problems)


async def test_an_edit_is_taken_up_and_a_second_file_for_the_panel_is_named(panel):
    async with service(owner_of(panel)) as running, serve(panel) as editor:
        await editor.save("g", "green")
        await editor.save("b", "blue")
        await editor.playlist("start", name="g", keep=True)
        (kept,) = read_kept().playlists
        kept.path.write_text(json.dumps(json.loads(kept.path.read_text()) | {"screens": ["b"]}))
        await shows(panel, BLUE)

        copy = shutil.copy(kept.path, kept.path.with_name("copy.json"))
        (problem,) = await eventually(lambda: running.report.problems)
        assert str(copy) in problem
        await editor.playlist("stop")
        assert (shown_on(panel.device), read_kept().playlists) == (None, [])


async def test_a_full_disk_delays_a_playlist_and_does_not_end_the_service(panel, monkeypatch):
    begin, full = Scheduler.begin, OSError(errno.ENOSPC, "No space left on device")
    async with serve(panel) as editor, service(owner_of(panel)):
        await editor.save("g", "green")
        await editor.playlist("start", name="g", keep=True)
    monkeypatch.setattr(Scheduler, "begin", Mock(side_effect=full))
    async with service(owner_of(panel)) as running:
        assert "No space left" in running.report.problems[0]
        monkeypatch.setattr(Scheduler, "begin", begin)
        await shows(panel, GREEN)


async def test_a_port_that_is_taken_stops_only_the_webhook(panel):
    port = free_port()
    env = {**owner_of(panel), "PIXELWRIGHT_SERVICE_PORT": port}
    with socket.create_server(("127.0.0.1", port)) as other_program:
        async with service(env) as running, serve(None, env) as editor:
            await editor.save("g", "green")
            reply = await editor.playlist("start", name="g", keep=True)
            assert "The webhook is off" in reply["notice"]
            assert shown_on(panel.device) == GREEN
            other_program.close()
            await eventually(lambda: running.report.url and not running.report.problems)
            assert (await running.notify(text="Hi")).status_code == 200
