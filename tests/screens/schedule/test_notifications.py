import asyncio
import random

import pytest

from tests.emulated import emulator
from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, WHITE, color_of, serve
from tests.support import error_of, fields_of, pictures_of

HOLD = {"hold": True}


@pytest.mark.parametrize("dialect", ["classic", "ii"])
async def test_the_panels_own_clock_face_comes_back(dialect):
    with emulator(dialect=dialect) as panel:
        async with serve(panel) as server:
            fields_of(await server.call("control_device", clockFaceId=182))
            result = await server.fill("red", notify={"seconds": 5, "beep": True})
            assert result["pushed"]
            assert "goes back after 5 s" in result["notice"]
            await server.clock.advance(4.9)
            assert (color_of(panel.device), len(panel.device.beeps)) == (RED, 1)
            await server.clock.advance(0.2)
            assert (color_of(panel.device), panel.device.channel) == (None, 0)
            assert panel.device.clock_id == 182


async def test_the_last_push_and_the_brightness_come_back(panel):
    async with serve(panel) as server:
        await server.fill("green", brightness=30)
        await server.fill("red", notify={"seconds": 5}, brightness=100)
        assert (color_of(panel.device), panel.device.brightness) == (RED, 100)
        await server.clock.advance(5)
        assert (color_of(panel.device), panel.device.brightness) == (GREEN, 30)


async def test_a_channel_chosen_since_the_last_push_comes_back(panel):
    async with serve(panel) as server:
        await server.fill("green")
        await server.call("control_device", channel="visualizer")
        await server.fill("red", notify={"seconds": 5})
        await server.clock.advance(5)
        assert (color_of(panel.device), panel.device.channel) == (None, 2)


async def test_a_channel_chosen_during_a_notification_stays(panel):
    async with serve(panel) as server:
        await server.fill("green")
        await server.fill("red", notify={"seconds": 5})
        await server.call("control_device", channel="cloud")
        await server.clock.advance(5)
        assert (color_of(panel.device), panel.device.channel) == (None, 1)


async def test_a_held_one_stays_and_the_others_wait(panel):
    async with serve(panel) as server:
        await server.fill("red", notify=HOLD)
        for waiting in (
            await server.fill("blue", notify={"seconds": 5}),
            await server.fill("green"),
        ):
            assert (waiting["pushed"], waiting["queued"]) == (False, True)
        await server.clock.advance(86400)
        reply = await server.call("playlist", action="status")
        status = fields_of(reply)
        assert (status["showing"], status["pushWaits"]) == ("notification", True)
        assert [entry.get("seconds") for entry in status["notifications"]] == [None, 5]
        assert tuple(pictures_of(reply)[0][0, 0]) == color_of(panel.device) == RED

        await server.playlist("dismiss")
        assert color_of(panel.device) == BLUE
        await server.clock.advance(5)
        assert (color_of(panel.device), panel.device.pictures) == (GREEN, 3)
        assert (await server.playlist("status"))["showing"] == "push"


async def test_a_call_behind_a_short_one_returns_when_its_picture_shows(panel):
    async with serve(panel) as server:
        await server.fill("red", notify={"seconds": 5})
        second = asyncio.create_task(server.fill("blue", notify={"seconds": 5}))
        while len((await server.playlist("status"))["notifications"]) < 2:
            assert not second.done()
        await server.clock.advance(5)
        assert (await second)["pushed"]
        assert color_of(panel.device) == BLUE
        # Nothing came between the two.
        assert panel.device.commands.count("Channel/SetIndex") == 1


async def test_a_cancelled_call_never_shows(panel):
    async with serve(panel) as server:
        await server.fill("red", notify={"seconds": 5})
        second = asyncio.create_task(server.fill("blue", notify=HOLD))
        for length in (2, 1):
            while len((await server.playlist("status"))["notifications"]) != length:
                assert color_of(panel.device) == RED
            second.cancel()
        await server.clock.advance(5)
        assert (color_of(panel.device), panel.device.pictures) == (None, 1)


async def test_shutdown_restores_the_panel(panel):
    async with serve(panel) as server:
        await server.fill("green")
        await server.fill("red", notify=HOLD)
        await server.fill("blue", notify=HOLD)
    assert (color_of(panel.device), panel.device.pictures) == (GREEN, 3)


async def test_a_panel_that_hangs_meanwhile_is_restored_once_it_returns(panel):
    async with serve(panel) as server:
        await server.fill("red", notify={"seconds": 5})
        with server.hung(panel):
            await server.clock.advance(5)
        await server.clock.advance(300)
        assert (color_of(panel.device), panel.device.channel) == (None, 0)


async def test_a_failed_notification_is_an_error_with_its_picture():
    with emulator() as gone:
        pass
    async with serve(gone) as server:
        result = await server.call("display_text", text="Hi", notify=HOLD)
        assert error_of(result)["data"]["reason"] == "device_unreachable"
        assert len(pictures_of(result)) == 1
        assert (await server.playlist("status"))["notifications"] == []


async def test_servers_that_share_a_panel_respect_each_others_notifications(panel):
    async with serve(panel) as first, serve(panel) as second:
        await first.fill("red", notify=HOLD)
        assert (await second.fill("green"))["queued"]
        assert (await second.fill("white", notify=HOLD))["queued"]
        assert color_of(panel.device) == RED
        await second.playlist("dismiss")
        await panel.until(lambda device: color_of(device) == WHITE)
        await first.playlist("dismiss")
        await panel.until(lambda device: color_of(device) == GREEN)


async def test_a_notification_holds_the_panel_under_each_of_its_names(panel):
    by_name = {"PIXOO_IP": f"localhost:{panel.server.port}"}
    async with serve(panel) as first, serve(panel, by_name) as second:
        await first.fill("red", notify=HOLD)
        assert (await second.fill("green"))["queued"]
        assert color_of(panel.device) == RED
        await second.playlist("dismiss")
        await panel.until(lambda device: color_of(device) == GREEN)


async def test_each_panel_has_its_own_notifications(panel):
    with emulator(size=16) as small:
        async with serve(panel, {"PIXOO_PANELS": f"hall={small.address}@16"}) as server:
            await server.fill("red", notify=HOLD)
            assert (await server.fill("blue", panel="hall", notify=HOLD))["pushed"]
            await server.playlist("dismiss", panel="hall")
            assert (color_of(panel.device), color_of(small.device)) == (RED, None)


@pytest.mark.parametrize("notify", [{}, {"hold": True, "seconds": 1}, {"seconds": 0}, True])
async def test_a_notification_needs_one_length(notify):
    async with serve(None) as server:
        error = error_of(await server.call("display_text", text="Hi", notify=notify))
    assert "notify" in error["message"]


@pytest.mark.parametrize("seed", range(3))
async def test_any_order_of_calls_leaves_the_top_layer_showing(panel, seed):
    """Notifications lie over the playlist, which lies over the last push or the clock face."""
    choose = random.Random(seed).choice
    held, rotating, base = [], False, None
    async with serve(panel) as server:
        await server.save("g", "green")
        for number in range(1, 41):
            action = choose(["push", "hold", "dismiss", "dismiss", "start", "stop"])
            color = (number, 0, 0)
            if action == "push":
                base = color
                await server.fill(f"#{number:02x}0000")
            elif action == "hold":
                held.append(color)
                await server.fill(f"#{number:02x}0000", notify=HOLD)
            elif action == "dismiss":
                held = held[1:]
                await server.playlist("dismiss")
            else:
                rotating = action == "start"
                await server.playlist(action, **({"name": "g"} if rotating else {}))
            # Long enough for a push's turn in a playlist to end.
            await server.clock.advance(16)
            top = held[0] if held else GREEN if rotating else base
            assert color_of(panel.device) == top, (number, action)
    assert color_of(panel.device) == base


async def test_a_long_animation_comes_back_too(panel):
    async with serve(panel) as server:
        text = {"text": "A long line that scrolls slowly by", "effect": "scroll", "maxFrames": 200}
        fields_of(await server.call("display_text", **text))
        before = await panel.until(lambda device: device.clip)
        await server.fill("red", notify={"seconds": 1})
        await server.clock.advance(1)
        assert len(before) > 40
        await panel.until(lambda device: device.clip.looks_like(before))
