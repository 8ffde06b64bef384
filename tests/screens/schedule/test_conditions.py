"""The right screen at the right brightness: `when`, `schedule`, ages, `urgent` and animations."""

import asyncio
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from pixelwright.screens.schedule.requests import ScheduleEntry
from pixelwright.screens.schedule.timetable import Timetable
from tests.emulated import emulator
from tests.panel.helpers import FRAME
from tests.render.mosquitto import broker
from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, WHITE, color_of, serve
from tests.support import error_of, fields_of, text_of

SCROLL = {"text": "A line that is too long for the panel", "effect": "scroll"}


def lit(device):
    return color_of(device), device.brightness, device.screen_on


async def test_a_screen_comes_and_goes_at_once_with_its_topic(panel):
    with broker() as mosquitto:
        async with serve(panel) as server:
            await server.save("door", "red", data={"door": f"{mosquitto.url}/door"})
            await server.save("g", "green")
            door = {"name": "door", "when": "door == 'open'"}
            await server.playlist("start", screens=[door, "g"])
            assert "`when` is false" in text_of(await server.call("playlist"))
            # The clock stands still, so no turn ends and no refresh falls due.
            for message, color in (("open", RED), ("shut", GREEN), ("open", RED)):
                mosquitto.publish("door", message)
                await panel.until(lambda device, color=color: color_of(device) == color)


async def test_with_nothing_to_show_the_panels_own_face_returns(panel):
    async with serve(panel) as server:
        # Saving pushes it, so it is also the last push.
        await server.fill("red", saveAs="noon")
        noon = {"name": "noon", "when": "{{ now.strftime('%H:%M') == '12:00' }}"}
        await server.playlist("start", screens=[noon], refreshSeconds=3600)
        seen = [color_of(panel.device)]
        for seconds in (89, 2, 58, 2):
            await server.clock.advance(seconds)
            seen.append(color_of(panel.device))
        assert (seen, panel.device.channel) == ([None, None, RED, RED, None], 0)


async def test_a_screen_is_marked_and_then_skipped_as_its_data_ages(panel, web):
    def corners():
        return color_of(panel.device), tuple(panel.device.clip.frames[0, 0, -1]) != BLUE

    web.body = 1
    async with serve(panel) as server:
        await server.save("b", "blue", data={"d": {"url": web.url, "maxAgeSeconds": 100}})
        await server.playlist("start", name="b", refreshSeconds=30)
        assert corners() == (BLUE, False)
        web.status = 500
        await server.clock.advance(99)
        assert corners() == (BLUE, True)
        await server.clock.advance(2)
        assert color_of(panel.device) is None
        assert (await server.playlist("status"))["playlist"]["screens"][0]["skipped"] == "old"
        web.status = 200
        await server.clock.advance(30)
        assert corners() == (BLUE, False)


async def test_a_screens_brightness_holds_for_its_turn_beneath_the_schedules(panel):
    async with serve(panel) as server:
        await server.save("dim", "blue", brightness=20)
        await server.save("g", "green")
        await server.playlist("start", screens=["dim", "g"])
        assert lit(panel.device) == (BLUE, 20, True)
        await server.clock.advance(16)
        assert lit(panel.device) == (GREEN, 80, True)

        schedule = [{"at": "12:00", "brightness": 5}, {"at": "07:00", "brightness": 60}]
        await server.playlist("start", screens=["dim", "g"], schedule=schedule)
        seen = [lit(panel.device)[:2]]
        for seconds in (16, 75, 15):
            await server.clock.advance(seconds)
            seen.append(lit(panel.device)[:2])
        assert seen == [(BLUE, 20), (GREEN, 60), (BLUE, 5), (GREEN, 5)]
    assert lit(panel.device) == (None, 80, True)


async def test_the_owners_choice_holds_until_the_schedules_next_entry(panel):
    async with serve(panel) as server:
        await server.save("g", "green")
        schedule = [{"at": "07:00", "brightness": 60}, {"at": "12:10", "brightness": 5}]
        await server.playlist("start", name="g", schedule=schedule)
        fields_of(await server.call("control_device", brightness=90))
        await server.clock.advance(600)
        assert panel.device.brightness == 90
        await server.clock.advance(100)
        assert panel.device.brightness == 5


async def test_urgent_wakes_a_dark_screen_and_leaves_nothing_behind(panel):
    async with serve(panel) as server:
        await server.save("g", "green")
        await server.save("bell", "red")
        schedule = [{"at": "12:00", "screen": "off"}, {"at": "07:00", "brightness": 0}]
        await server.playlist("start", name="g", schedule=schedule)
        await server.clock.advance(100)
        assert lit(panel.device) == (GREEN, 0, False)
        await server.playlist("show", name="bell", notify={"seconds": 5, "urgent": True})
        assert lit(panel.device) == (RED, 50, True)
        await server.clock.advance(6)
        assert lit(panel.device) == (GREEN, 0, False)
        assert "No notification" in text_of(await server.call("playlist", action="dismiss"))


@pytest.mark.parametrize("from_another_process", [False, True])
async def test_urgent_goes_ahead_of_a_held_one_which_comes_back(panel, from_another_process):
    async with serve(panel) as server, serve(panel) as other:
        sender = other if from_another_process else server
        await server.fill("green")
        fields_of(await server.call("control_device", screen="off"))
        await server.fill("blue", notify={"hold": True})
        assert (await server.fill("white", notify={"seconds": 5}))["queued"]
        assert (await sender.fill("red", notify={"seconds": 5, "urgent": True}))["pushed"]
        assert lit(panel.device) == (RED, 80, True)
        await sender.playlist("dismiss")
        await panel.until(lambda device: lit(device) == (BLUE, 80, False))
        await server.playlist("dismiss")
        await panel.until(lambda device: color_of(device) == WHITE)
    assert lit(panel.device) == (GREEN, 80, False)


async def test_a_playlists_animation_shows_no_loading_screen(panel):
    async with serve(panel) as server:
        fields_of(await server.call("display_text", **SCROLL, saveAs="news", push=False))
        await server.playlist("start", name="news")
        assert 1 < len(panel.device.clip) <= 40
        assert FRAME not in panel.device.commands


async def test_an_animation_is_uploaded_if_it_must_be_and_its_turn_starts_when_it_shows():
    with emulator(faults=["gif-refused"]) as panel:
        async with serve(panel) as server:
            take = panel.device.take_frame

            def take_slowly(*frame):
                server.clock.elapsed += 0.3
                return take(*frame)

            panel.device.take_frame = take_slowly
            fields_of(await server.call("display_text", **SCROLL, saveAs="news", push=False))
            await server.save("g", "green")
            await server.playlist("start", screens=["news", "g"], refreshSeconds=3600)
            assert server.clock.elapsed > 5
            await server.clock.advance(14.9)
            assert len(panel.device.clip) > 1
            await server.clock.advance(0.2)
            assert color_of(panel.device) == GREEN
            await server.clock.advance(16)
            assert len(panel.device.clip) > 1
            assert panel.device.commands.count("Device/PlayTFGif") == 1


async def test_a_cancelled_upload_does_not_leave_the_loading_screen():
    with emulator(latency=True) as panel:
        async with serve(panel) as server:
            call = asyncio.create_task(server.call("display_text", **SCROLL))
            await panel.until(lambda device: device.loading)
            call.cancel()
            await panel.until(lambda device: not device.loading)
            assert (panel.device.abandoned_uploads, panel.device.pictures) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"screens": [{"name": "g", "when": "dor.open"}]}, "no source `dor`"),
        ({"screens": [{"name": "g", "when": "now.hour >"}]}, "screens.0"),
        ({"schedule": [{"at": "24:00", "brightness": 1}]}, "00:00 to 23:59"),
        ({"schedule": [{"at": "22:00"}]}, "`brightness` or `screen`"),
        ({"schedule": [{"at": "22:00", "screen": "off"}]}, "nothing turns the screen on"),
        ({"schedule": [{"at": "22:00", "brightness": 1, "days": ["s"]}]}, "mon to sun"),
    ],
)
async def test_a_mistaken_condition_or_schedule_starts_nothing(panel, arguments, words):
    async with serve(panel) as server:
        await server.save("g", "green")
        reply = await server.call("playlist", action="start", **{"screens": ["g"], **arguments})
        assert words in error_of(reply)["message"]
    assert panel.device.pictures == 0


@pytest.mark.parametrize(
    ("midnight", "changes"),
    [
        ("2030-03-31T00:00+01:00", ["00:00 70", "03:00 5", "07:00 70"]),
        ("2030-10-27T00:00+02:00", ["00:00 70", "02:30 5", "07:00 70"]),
    ],
    ids=["an hour is skipped", "an hour repeats"],
)
def test_an_entry_falls_due_once_when_the_clocks_change(midnight, changes):
    entries = [ScheduleEntry(at="02:30", brightness=5), ScheduleEntry(at="07:00", brightness=70)]
    timetable, seen, level = Timetable(entries), [], None
    for minutes in range(0, 600, 10):
        now = datetime.fromisoformat(midnight) + timedelta(minutes=minutes)
        now = now.astimezone(timezone(now.astimezone(ZoneInfo("Europe/Berlin")).utcoffset()))
        if level != (level := timetable.light(now).brightness):
            seen.append(f"{now:%H:%M} {level}")
    assert seen == changes
