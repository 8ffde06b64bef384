"""One upload at a time, pushes kept apart, and panels kept independent: across processes too."""

import asyncio
import errno
import itertools
import subprocess
import sys
from dataclasses import replace

import pytest
from platformdirs import user_state_path

from pixelwright.errors import DeviceUnreachable
from pixelwright.panel.locks import SharedLock
from pixelwright.panel.record import DeviceRecord, device_key
from tests.emulated import QUICK, connect_to, emulator
from tests.panel.helpers import FRAME, RESET, noise, panel_for, panels_for
from tests.support import connect_stdio, error_of, fields_of

SLOW_PACE = {"PIXOO_PUSH_MIN_INTERVAL_MS": 600_000}


async def open_record(key):
    async def find_key():
        return key

    record = DeviceRecord(find_key, 0, 30)
    await record.open()
    return record


def gaps_between_uploads(device):
    sent = [record for record in device.records if record.command in (FRAME, RESET)]
    return [b.at - a.at for a, b in itertools.pairwise(sent) if b.command == RESET]


async def test_pushes_run_in_order_one_at_a_time_and_apart():
    with emulator(16) as emulated:
        async with panel_for(emulated, {"PIXOO_PUSH_MIN_INTERVAL_MS": 100}) as panel:
            pushes = [panel.push(noise(3, 16, delay_ms=100 + n)) for n in range(4)]
            await asyncio.gather(*pushes, panel.read_state(), panel.beep())
    speeds = [r.fields["PicSpeed"] for r in emulated.device.records if r.command == FRAME]
    assert speeds == [100 + n for n in range(4) for _ in range(3)]
    assert emulated.server.most_in_flight == 1
    assert min(gaps_between_uploads(emulated.device)) >= 0.1


async def test_two_server_processes_never_interleave_and_keep_the_pace():
    def scene(color):
        return {"background": color, "elements": [], "frames": 3}

    with emulator(16) as emulated:
        env = {**emulated.env, "PIXOO_PUSH_MIN_INTERVAL_MS": 100, "PIXELWRIGHT_TOOLS": "panel"}
        by_name = {**env, "PIXOO_IP": f"localhost:{emulated.server.port}"}
        async with connect_stdio(env) as one, connect_stdio(by_name) as other:
            calls = [
                client.call_tool("pixoo_compose_scene", scene(color))
                for color in ("red", "blue")
                for client in (one, other)
            ]
            assert all(fields_of(result)["pushed"] for result in await asyncio.gather(*calls))
    sent = [command for command in emulated.device.commands if command in (FRAME, RESET)]
    assert sent == [RESET, FRAME, FRAME, FRAME] * 4
    assert emulated.device.pictures == 4
    assert min(gaps_between_uploads(emulated.device)) >= 0.1


async def test_a_hung_panel_and_a_paced_one_do_not_delay_a_third():
    with emulator(faults=["hang"]) as hung, emulator(32) as paced, emulator(16) as free:
        names = f"hung={hung.address},paced={paced.address}@32,free={free.address}@16"
        async with connect_to(None, {"PIXOO_PANELS": names, **SLOW_PACE}) as client:

            def push(panel):
                return client.call_tool("pixoo_display_text", {"text": "A", "panel": panel})

            await push("paced")
            stuck = [asyncio.create_task(push(name)) for name in ("hung", "paced")]
            await hung.until(lambda device: device.commands)
            assert fields_of(await push(" FREE"))["pushed"]
            assert not any(task.done() for task in stuck)
            assert "Did you mean `free`?" in error_of(await push("fre"))["message"]
            for task in stuck:
                task.cancel()
    assert [(p.device.pictures, p.device.clip.width) for p in (paced, free)] == [(1, 32), (1, 16)]


async def test_a_push_that_waits_out_the_interval_holds_up_no_other_command():
    with emulator() as emulated:
        async with panel_for(emulated, SLOW_PACE) as panel:
            await panel.push(noise())
            waiting = asyncio.create_task(panel.push(noise(seed=1)))
            await panel.set_brightness(5)
            assert (await panel.read_state()).brightness == 5
            waiting.cancel()
    assert emulated.device.pictures == 1


async def test_a_cancelled_push_starts_the_interval_only_if_it_had_begun():
    with emulator() as emulated:
        record = await open_record(device_key("127.0.0.1", emulated.server.port))
        async with panel_for(emulated, SLOW_PACE, replace(QUICK, between_frames=600)) as panel:
            begun = asyncio.create_task(panel.push(noise(2)))
            await emulated.until(lambda device: FRAME in device.commands)
            begun.cancel()
            await asyncio.gather(begun, return_exceptions=True)
            started_at = record.read().sent_at
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(panel.push(noise()), 0.2)
    assert record.read().sent_at == started_at > 0
    assert emulated.device.commands.count(FRAME) == 1


async def test_a_lock_waits_for_a_living_holder_and_not_for_a_dead_one(tmp_path):
    program = (
        "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); "
        "print(flush=True); input()"
    )
    holder = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", program, str(tmp_path / "panel.lock")),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    try:
        await holder.stdout.readline()
        with pytest.raises(DeviceUnreachable, match="Another Pixelwright process"):
            async with SharedLock(tmp_path / "panel", 0.1).held():
                pass
    finally:
        holder.kill()
        await holder.wait()
    async with SharedLock(tmp_path / "panel", 30).held():
        pass


async def test_a_busy_process_cannot_starve_another(tmp_path):
    busy, patient = (SharedLock(tmp_path / "panel", 30) for _ in range(2))
    order = []

    async def take(lock, name):
        async with lock.held():
            order.append(name)
            await asyncio.sleep(0)

    await asyncio.gather(*(take(busy, "busy") for _ in range(5)), take(patient, "patient"))
    assert order.index("patient") == 1


async def test_pushes_work_where_no_state_can_be_kept(tmp_path):
    (tmp_path / "state").write_text("a file, not a folder", encoding="utf-8")
    with emulator() as emulated:
        async with panel_for(emulated) as panel:
            await panel.push(noise())
            assert panel.record.clip().looks_like(noise())


async def test_a_full_disk_leaves_a_process_its_own_record(monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    with emulator() as emulated:
        async with panel_for(emulated) as panel:
            await panel.push(noise())
            monkeypatch.setattr("pixelwright.panel.record.write_atomically", full)
            await panel.push(noise(seed=1))
            assert (await panel.remember()).clip.looks_like(noise(seed=1))


async def test_version_1_of_the_record_is_read():
    record = await open_record("p")
    folder = user_state_path("pixelwright", appauthor=False) / "panels"
    (folder / "p.json").write_bytes(
        b'{"version":1,"sentAt":1798173575.5,"writer":"00ff00ff00ff00ff","looping":true,'
        b'"frames":2,"size":16,"delayMs":90}'
    )
    (folder / "p.rgb").write_bytes(noise(2, 16).frames.tobytes())
    assert (record.read().sent_at, record.read().looping) == (1798173575.5, True)
    assert record.clip().looks_like(noise(2, 16, delay_ms=90))


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b"\xff",
        b'{"version":2,"frames":1,"size":1}',
        b'{"frames":9,"size":16}',
        b'{"frames":1,"size":1,"digest":"another picture"}',
    ],
)
async def test_a_damaged_record_means_that_nothing_is_known(damaged):
    record = await open_record("p")
    record.path(".json").write_bytes(damaged)
    record.path(".rgb").write_bytes(b"RGB")
    assert record.clip() is None


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("127.0.0.1", "127.0.0.1"),
        ("LocalHost:80", "127.0.0.1"),
        ("127.0.0.1:9000", "127.0.0.1"),
        ("[::1]:8064", "__1_8064"),
    ],
)
async def test_a_panel_has_one_key_by_any_name_with_and_without_its_usual_port(address, key):
    async with panels_for({"PIXOO_IP": address}) as panels:
        await panels.get().record.open()
        assert panels.get().record.path("").name == key
