import gc
import json
import os
import sys

import pytest

from tests.emulated import emulator
from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, color_of, same_picture, serve
from tests.support import error_of, fields_of, pictures_of, text_of


def turns(**seconds):
    return [{"name": name, "seconds": length} for name, length in seconds.items()]


async def shows(server, panel, *lines):
    expected = await server.call("display_text", text=list(lines), push=False)
    return same_picture(panel.device, pictures_of(expected)[0])


async def start_weather(server, web):
    web.body = {"temp": 21.4}
    lines = ["{{ now.strftime('%H:%M') }}", "{{ weather.temp|round|int }}°"]
    data = {"weather": {"url": web.url}}
    fields_of(await server.call("display_text", text=lines, data=data, saveAs="w", push=False))
    return await server.playlist("start", screens=["w"], refreshSeconds=10)


async def test_a_clock_and_weather_screen_keeps_itself_current(panel, web):
    async with serve(panel) as server:
        assert (await start_weather(server, web))["showing"] == "playlist"
        await server.clock.advance(29)
        assert await shows(server, panel, "11:58", "21°")
        await server.clock.advance(1.1)
        assert await shows(server, panel, "11:59", "21°")
        web.body = {"temp": -3}
        await server.clock.advance(10)
        assert await shows(server, panel, "11:59", "-3°")
        assert panel.device.pictures == 3

        await server.playlist("stop")
        assert (color_of(panel.device), panel.device.channel) == (None, 0)


async def test_notifications_interrupt_the_rotation_and_it_resumes(panel):
    async with serve(panel) as server:
        await server.save("g", "green")
        await server.save("b", "blue")
        await server.playlist("start", screens=turns(g=10, b=20))
        await server.fill("red", notify={"seconds": 3})
        seen = []
        for seconds in (2, 2, 7, 18, 2):
            await server.clock.advance(seconds)
            seen.append(color_of(panel.device))
        assert seen == [RED, GREEN, BLUE, BLUE, GREEN]

        await server.fill("red", notify={"hold": True})
        await server.clock.advance(610)
        assert color_of(panel.device) == RED
        await server.playlist("dismiss")
        assert color_of(panel.device) == BLUE
    assert (color_of(panel.device), panel.device.channel) == (None, 0)


async def test_an_ordinary_push_gets_one_turn_and_is_what_stop_goes_back_to(panel):
    async with serve(panel) as server:
        await server.save("g", "green")
        await server.playlist("start", screens=turns(g=10))
        assert "playlist runs" in (await server.fill("red"))["notice"]
        await server.clock.advance(9)
        assert color_of(panel.device) == RED
        await server.clock.advance(2)
        assert color_of(panel.device) == GREEN
        await server.playlist("stop")
        assert color_of(panel.device) == RED


async def test_a_second_start_replaces_the_first_and_a_new_save_shows(panel):
    async with serve(panel) as server:
        await server.save("g", "green")
        await server.save("x", "blue")
        await server.playlist("start", screens=turns(g=1))
        await server.playlist("start", name="x")
        assert color_of(panel.device) == BLUE
        await server.save("x", "red")
        await server.clock.advance(100)
        assert (color_of(panel.device), panel.device.pictures) == (RED, 3)


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (503, {}, "503"),
        (200, b"<html>Sign in to the Wi-Fi</html>", "not valid JSON"),
        (200, b"[" * 100_000, "nested too deeply"),
        (200, {"error": "slow down"}, "does not suit the screen"),
    ],
    ids=["failure", "html", "depth", "shape"],
)
async def test_the_last_good_value_stays_and_the_clock_goes_on(panel, web, status, body, words):
    async with serve(panel) as server:
        await start_weather(server, web)
        await server.clock.advance(1)
        web.status, web.body = status, body
        await server.clock.advance(179)
        assert await shows(server, panel, "12:01", "21°")
        reply = await server.call("playlist")
        report = fields_of(reply)
        assert (report["stale"][0]["source"], report["stale"][0]["ageSeconds"]) == ("weather", 180)
        assert words in report["errors"][0]["message"]
        assert "data.weather from 3 min ago" in text_of(reply)

        web.status, web.body = 200, {"temp": 5}
        await server.clock.advance(10)
        assert await shows(server, panel, "12:01", "5°")
        assert (await server.playlist("status"))["stale"] == []


async def test_a_bad_template_or_a_deleted_screen_is_skipped(panel, tmp_path):
    async with serve(panel) as server:
        for name in ("bad", "gone", "good"):
            await server.save(name, "green")
        file = tmp_path / "store" / "screens" / "bad.json"
        screen = json.loads(file.read_text())
        screen["arguments"] |= {"text": "{{ 1 / }}", "data": {}}
        file.write_text(json.dumps(screen))
        await server.playlist("start", screens=turns(bad=5, good=5, gone=5))
        await server.playlist("delete", name="gone")
        await server.clock.advance(12)
        errors = (await server.playlist("status"))["errors"]
        assert {error["subject"]: error["times"] for error in errors} == {
            "screen bad": 3,
            "screen gone": 2,
        }
        assert any("{{ 1 / }}" in error["message"] for error in errors)
        assert color_of(panel.device) == GREEN


async def test_it_rides_out_a_panel_that_hangs_and_returns(panel, web):
    async with serve(panel) as server:
        await start_weather(server, web)
        await server.clock.advance(29)
        with server.hung(panel):
            await server.clock.advance(1.1)
        assert (await server.playlist("status"))["errors"][0]["subject"] == "panel"
        await server.clock.advance(45)
        assert await shows(server, panel, "11:59", "21°")


async def test_a_start_that_can_draw_nothing_says_so(panel, tmp_path):
    source = tmp_path / "source.json"
    source.write_text("{}")
    async with serve(panel) as server:
        await server.call("display_text", text="a", data={"d": str(source)}, saveAs="a", push=False)
    source.unlink()
    async with serve(panel) as server:
        started = await server.call("playlist", action="start", name="a")
    assert "No screen shows yet" in text_of(started)


async def test_it_starts_before_its_panel_does():
    with emulator() as panel:
        port = panel.server.port
    async with serve(panel) as server:
        await server.save("g", "green")
        started = await server.playlist("start", name="g")
        assert (started["showing"], started["errors"][0]["subject"]) == ("unknown", "panel")
        with emulator(port=port) as returned:
            await server.clock.advance(31)
            assert color_of(returned.device) == GREEN
        # A restart loses the picture, with no error to tell of it.
        with emulator(port=port) as restarted:
            await server.clock.advance(61)
            assert color_of(restarted.device) == GREEN


async def test_one_server_owns_the_playlist_and_others_can_see_interrupt_and_stop_it(panel):
    async with serve(panel) as owner, serve(panel) as other:
        await owner.save("g", "green")
        await owner.playlist("start", name="g")
        refusal = error_of(await other.call("playlist", action="start", name="g"))
        assert f"pid {os.getpid()}" in refusal["message"]
        assert (await other.playlist("status"))["playlist"]["current"] == "g"

        await other.fill("red", notify={"hold": True})
        await owner.save("g", "blue")
        await owner.clock.advance(100)
        assert color_of(panel.device) == RED
        await other.playlist("dismiss")
        await panel.until(lambda device: color_of(device) == BLUE)

        await other.playlist("stop")
        assert (await other.playlist("start", name="g"))["showing"] == "playlist"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"action": "start", "screens": ["clok"]}, "Did you mean `clock`"),
        ({"action": "start"}, "needs `screens`"),
        ({"action": "show"}, "needs `name`"),
        ({"action": "start", "screens": [{"name": "clock", "seconds": 0}]}, "screens.0.seconds"),
        ({"action": "start", "screens": ["clock"], "push": False}, "only `show`"),
        ({"action": "delete", "name": "../clock"}, "cannot name a screen"),
    ],
)
async def test_a_mistake_changes_nothing(panel, arguments, words):
    async with serve(panel) as server:
        await server.save("clock", "green")
        assert words in error_of(await server.call("playlist", **arguments))["message"]
        assert (await server.playlist("list"))["screens"] == ["clock"]
    assert panel.device.pictures == 0


@pytest.mark.slow
async def test_a_simulated_day_has_flat_memory_and_pushes_only_changes(tmp_path, monkeypatch):
    # Asking the emulator every minute whether it has restarted would double this test's time.
    monkeypatch.setattr("pixelwright.screens.schedule.scheduler.CHECK_SECONDS", 3600)
    data = tmp_path / "data.json"
    data.write_text('{"unit": "h"}')
    with emulator(size=16) as panel:
        async with serve(panel) as server:

            async def blocks_after(hours):
                await server.clock.advance(hours * 3600)
                panel.device.records.clear()
                gc.collect()
                return sys.getallocatedblocks()

            saved = await server.call(
                "display_text",
                text=["{{ now.hour }}{{ d.unit }}", "{{ now.minute // 10 }}"],
                data={"d": str(data)},
                saveAs="clock",
                push=False,
            )
            fields_of(saved)
            await server.playlist("start", name="clock", refreshSeconds=120)
            data.write_text("rubbish")
            early, late = await blocks_after(6), await blocks_after(18)
            report = await server.playlist("status")
        assert panel.device.pictures == 24 * 6 + 1
    # The file's change is noticed in real time, and may bring one redraw more.
    assert [error["times"] for error in report["errors"]] in ([24 * 30], [24 * 30 + 1])
    # Timers come and go by the hundred. A picture kept from each of 540 redraws would be 3,000.
    assert late - early < 1000
