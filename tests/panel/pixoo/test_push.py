"""Pushes and streams, against each way in which panels are reported to behave."""

import asyncio
from dataclasses import replace

import pytest

from pixelwright.errors import DeviceError, DeviceRejected, DeviceUnreachable, InvalidArguments
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.pixoo.emulator.screen import look_at
from pixelwright.panel.timing import Timing
from tests.emulated import IMPATIENT, QUICK, emulator
from tests.panel.helpers import DROP, FRAME, RESET, http, noise, on, panel_for, scripted

# Under these the panel takes nothing, takes it late by design, or wants real pauses.
TESTED_APART = {"hang", "offline", "gif-blocked", "gif-refused", "burst-reset", "held-stills"}
LIVEABLE = sorted(set(DeviceFault) - TESTED_APART)


@pytest.mark.parametrize("dialect", ["classic", "ii"])
@pytest.mark.parametrize("faults", [[], LIVEABLE], ids=["plain", "every fault"])
async def test_the_panel_shows_each_push_in_turn(dialect, faults):
    faults = [fault for fault in faults if fault != "idle-hang"]
    with emulator(32, dialect, faults) as emulated:
        async with panel_for(emulated) as panel:
            for seed, count in enumerate([1, 40, 1, 41, 1, 1, 2]):
                clip = noise(count, 32, seed, levels=4, delay_ms=120)
                pushed = await panel.push(clip)
                assert emulated.device.clip.looks_like(clip), count
                assert pushed.state.channel == "custom"
    assert (emulated.device.restarts, emulated.device.abandoned_uploads) == (0, 0)


@pytest.mark.parametrize("fault", LIVEABLE)
async def test_the_client_works_under_each_fault_alone(fault):
    with emulator(16, faults=[fault]) as emulated:
        async with panel_for(emulated) as panel:
            for count in (3, 1):
                await panel.push(noise(count, 16))
                assert emulated.device.clip.looks_like(noise(count, 16))


async def test_a_push_reads_switches_resets_sends_and_reads_back():
    with emulator() as emulated:
        async with panel_for(emulated) as panel:
            await panel.push(noise(delay_ms=700))
            await panel.push(noise(2, delay_ms=70))
    read_back = ["Channel/GetIndex", "Channel/GetAllConf"]
    assert emulated.device.commands == [
        *["Channel/GetIndex", "Channel/SetIndex", RESET, FRAME, *read_back],
        *["Channel/GetIndex", RESET, FRAME, FRAME, *read_back],
    ]
    assert [r.fields for r in emulated.device.records if r.command == FRAME] == [
        {"PicNum": 1, "PicWidth": 64, "PicOffset": 0, "PicID": 1, "PicSpeed": 100},
        {"PicNum": 2, "PicWidth": 64, "PicOffset": 0, "PicID": 2, "PicSpeed": 70},
        {"PicNum": 2, "PicWidth": 64, "PicOffset": 1, "PicID": 2, "PicSpeed": 70},
    ]


async def test_a_first_push_shows_although_another_program_left_the_counter_high():
    with emulator() as emulated:
        emulated.device.last_id = 5000
        async with panel_for(emulated) as panel:
            await panel.push(noise(4))
    assert look_at(emulated.device).label == "4 frames at 100 ms"


async def test_an_upload_is_not_cut_near_frame_20():
    with emulator(16, faults=["burst-reset"]) as emulated:
        paced = replace(QUICK, between_frames=Timing().between_frames)
        async with panel_for(emulated, timing=paced) as panel:
            await panel.push(noise(22, 16))
    assert emulated.device.clip.looks_like(noise(22, 16))
    assert emulated.device.commands.count(FRAME) == 22


async def test_a_cut_upload_starts_again_from_the_reset():
    async with scripted(on(FRAME, None, DROP, None)) as script, panel_for(script) as panel:
        await panel.push(noise(3))
    sent = [m.get("PicOffset", "reset") for m in script.messages if m["Command"] in (FRAME, RESET)]
    assert sent == ["reset", 0, 1, "reset", 0, 1, 2]


@pytest.mark.parametrize(("reply", "attempts"), [(DROP, 2), ({"error_code": 1}, 1)])
async def test_a_failed_frame_fails_the_push_and_resets_again(reply, attempts):
    async with scripted(on(FRAME, reply)) as script, panel_for(script) as panel:
        with pytest.raises(DeviceError):
            await panel.push(noise(3))
        assert panel.record.clip() is None
    assert script.commands[1:] == [RESET, FRAME] * attempts + [RESET]


async def test_a_failed_reset_fails_the_push_before_any_frame():
    async with scripted(on(RESET, {"error_code": 1})) as script, panel_for(script) as panel:
        with pytest.raises(DeviceRejected):
            await panel.push(noise())
    assert FRAME not in script.commands


@pytest.mark.parametrize("reply", [DROP, {"error_code": 1}, http(b"?"), http(b"", 404)])
async def test_only_a_failed_send_fails_the_push(reply):
    def answer(message):
        return reply if message["Command"].startswith("Channel/") else None

    async with scripted(answer) as script, panel_for(script) as panel:
        pushed = await panel.push(noise(), brightness=50)
    assert script.commands.count(FRAME) == 1
    assert pushed.state.to_json() == {"reachable": False}
    assert pushed.notices[0].startswith("Brightness was not set to 50")


async def test_a_hung_panel_is_reported_after_two_waits_and_the_next_push_works():
    with emulator(faults=["hang"]) as emulated:
        async with panel_for(emulated, timing=IMPATIENT) as panel:
            with pytest.raises(DeviceUnreachable, match="did not answer"):
                await panel.push(noise(5))
        assert await emulated.until(lambda device: device.commands == ["Channel/GetIndex", RESET])
        emulated.recover()
        async with panel_for(emulated) as panel:
            await panel.push(noise())
    assert emulated.device.clip.looks_like(noise())


async def test_a_cancelled_push_ends_its_upload_and_frees_the_queue():
    with emulator() as emulated:
        async with panel_for(emulated, timing=replace(QUICK, between_frames=600)) as panel:
            pushing = asyncio.create_task(panel.push(noise(10)))
            await emulated.until(lambda device: FRAME in device.commands)
            pushing.cancel()
            with pytest.raises(asyncio.CancelledError):
                await pushing
            assert (emulated.device.commands[-2:], emulated.device.upload) == ([FRAME, RESET], None)
            await panel.push(noise(seed=1))
    assert emulated.device.clip.looks_like(noise(seed=1))


@pytest.mark.parametrize("count", [1, 41])
async def test_a_picture_of_another_size_never_reaches_the_panel(count):
    with emulator(32) as emulated:
        async with panel_for(emulated) as panel:
            with pytest.raises(InvalidArguments, match="33x33"):
                await panel.push(noise(count, 33, levels=2))
    assert emulated.device.commands == []


async def test_a_stream_outlasts_the_freeze_with_few_resets_and_no_reads():
    timing = replace(QUICK, stream_interval=0)
    with emulator(16, faults=["freeze", "reset-blanks", "needs-channel"]) as emulated:
        env = {"PIXOO_PUSH_MIN_INTERVAL_MS": 600_000}
        async with panel_for(emulated, env, timing) as panel, panel.stream() as stream:
            for seed in range(310):
                assert await stream.show(noise(1, 16, seed).frames[0])
                assert emulated.device.clip.looks_like(noise(1, 16, seed))
            assert not await stream.show(noise(1, 16, 309).frames[0])
    assert emulated.device.commands.count(RESET) == 10
    assert len(emulated.device.commands) == 310 + 10 + 2


async def test_a_stream_keeps_to_its_rate_and_never_queues_on_the_panel():
    timing = replace(QUICK, stream_interval=Timing().stream_interval)
    clock = asyncio.get_running_loop().time
    with emulator(16, faults=["held-stills"]) as emulated:
        async with panel_for(emulated, timing=timing) as panel, panel.stream() as stream:
            began = clock()
            for seed in range(3):
                await stream.show(noise(1, 16, seed).frames[0])
            assert clock() - began >= 0.5
    assert {r.fields["PicSpeed"] for r in emulated.device.records if r.command == FRAME} == {200}


async def test_a_stream_goes_on_after_another_writer():
    with emulator(16, faults=["stuck-loop"]) as emulated:
        async with (
            panel_for(emulated) as panel,
            panel_for(emulated) as other,
            panel.stream() as stream,
        ):
            await stream.show(noise(1, 16).frames[0])
            for _ in range(3):
                await other.push(noise(2, 16))
            assert await stream.show(noise(1, 16).frames[0])
    assert emulated.device.clip.looks_like(noise(1, 16))


@pytest.mark.parametrize(("channel", "clock_id"), [(0, 57), (1, 182), (3, 182), (4, 182)])
async def test_restoring_gives_the_panel_its_own_screen_back(channel, clock_id):
    with emulator() as emulated:
        device = emulated.device
        device.channel, device.clock_id = channel, clock_id
        async with panel_for(emulated) as panel:
            before = replace(await panel.remember(), clip=None)
            await panel.push(noise())
            device.clock_id = 182
            await panel.restore(before)
            assert panel.record.clip() is None
    assert (device.channel, device.clock_id, device.clip) == (channel, clock_id, None)


async def test_restoring_brings_back_the_picture_of_another_process():
    with emulator() as emulated:
        async with panel_for(emulated) as first, panel_for(emulated) as second:
            await first.push(noise(3, delay_ms=90))
            before = await second.remember()
            await second.push(noise(seed=1))
            assert first.record.clip().looks_like(noise(seed=1))
            await second.restore(before)
            assert emulated.device.clip.looks_like(noise(3, delay_ms=90))
            emulated.device.select_channel(0)
            assert (await second.remember()).clip is None


async def test_a_beep_is_bounded_and_never_sent_twice():
    async with scripted(on("Device/PlayBuzzer", None, None, DROP)) as script:
        async with panel_for(script) as panel:
            await panel.beep(10**9)
            await panel.beep(0)
            with pytest.raises(DeviceUnreachable):
                await panel.beep()
        assert [message["PlayTotalTime"] for message in script.messages] == [10_000, 50, 500]
