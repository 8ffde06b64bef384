"""Panels and their playlists on the studio's page, in a real browser."""

import asyncio
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.emulated import emulator, wled_emulator
from tests.service.running import eventually, shows
from tests.web.studio.browser import NO_SERVER, PHONE, check_view
from tests.web.studio.panel_page import (
    BLUE,
    GREEN,
    MARKUP,
    RED,
    button,
    expect_led,
    panels_page,
    panels_studio,
    save_color,
    toolbox_for,
)

pytestmark = pytest.mark.slow


async def running(toolbox):
    status = (await toolbox.call("pixoo_playlist", {})).to_json()
    return status.get("playlist")


async def test_panels_of_every_shape_show_side_by_side_with_their_reasons(pages):
    with (
        emulator(64) as desk,
        emulator(16) as shelf,
        wled_emulator((64, 32)) as hall,
        wled_emulator((32, 8)) as door,
    ):
        named = f"desk={desk.address},shelf={shelf.address}@16,hall={hall.address}"
        async with toolbox_for({"PIXOO_PANELS": f"{named},{MARKUP[:5]}b>={door.address}"}) as tools:
            Path("room.json").write_text('{"color": "lime"}')
            await save_color(tools, "room", "{{ room.color }}", data={"room": "room.json"})
            await tools.call("pixoo_playlist", {"action": "start", "name": "room"})
            corner = {"type": "rect", "x": 63, "y": 31, "w": 1, "h": 1, "color": "blue"}
            scene = {"background": "red", "elements": [corner]}
            await tools.call("pixoo_compose_scene", scene | {"panel": "hall"})
            held = {"text": MARKUP, "background": "blue", "notify": {"hold": True}}
            await tools.call("pixoo_display_text", held | {"panel": "<img b>", "font": "compact"})
            shelf.device.faults.add("offline")

            async with panels_page(pages, tools) as page:
                wall = page.get_by_role("navigation", name="Panels")
                now = page.get_by_role("region", name="Now showing")
                await expect(wall.locator(".what")).to_have_text(
                    ["room", "Not reachable", "A single picture", MARKUP]
                )
                await expect_led(wall.get_by_role("img", name="desk"), GREEN, (64, 64))
                await expect_led(wall.get_by_role("img", name="shelf"), (0, 0, 0), (16, 16))
                await expect_led(wall.get_by_role("img", name="hall"), BLUE, (64, 32), (63, 31))
                await expect_led(wall.get_by_role("img", name="hall"), RED, (64, 32), (61, 31))
                await expect_led(wall.get_by_role("img", name="<img b>"), BLUE, (32, 8))
                await expect(now).to_contain_text(re.compile(r"only screen.*room is \d+ s old"))

                Path("room.json").write_text(MARKUP)
                await expect(now).to_contain_text("no newer can be read")
                await expect(now).to_contain_text(re.compile("Latest errors.*not valid JSON"))
                await expect(wall).to_contain_text("1 error")
                await check_view(page, "panels-full")

                await wall.get_by_role("link", name="<img b>").click()
                await expect(now).to_contain_text("32×8 WLED")
                await expect_led(page.get_by_role("img", name="Preview of room"), GREEN, (32, 8))
                await expect(page.locator("main img")).to_have_count(0)
                await button(now, "Dismiss the message").click()
                await expect(now).to_contain_text("Its own effects")
                await shows(door, None)


async def test_brightness_the_switch_and_a_message_by_keyboard_on_a_phone(pages):
    with emulator(16) as panel:
        async with toolbox_for(panel.env) as tools:
            await save_color(tools, "red", "red")
            async with panels_page(pages, tools, viewport=PHONE) as page:
                now = page.get_by_role("region", name="Now showing")
                await expect(now).to_contain_text("Its own clock face")
                await page.get_by_role("slider", name="Brightness").focus()
                for key in ("End", "PageDown", "ArrowLeft"):
                    await page.keyboard.press(key)
                await panel.until(lambda device: device.brightness == 89)
                await page.keyboard.press("Tab")
                await page.keyboard.press("Space")
                await expect(page.get_by_role("switch", name="Screen")).not_to_be_checked()
                await expect(now).to_contain_text("Screen off")
                assert not panel.device.screen_on

                await page.get_by_label("Show for").select_option("Until dismissed")
                await page.get_by_label("Quick message").fill("{{ 6*7 }}")
                await page.keyboard.press("Enter")
                await expect(now).to_contain_text("{{ 6*7 }}A message, showing until")
                assert panel.device.screen_on, "a message wakes a dark panel"
                await button(page, "Show red now").click()
                await expect(now).to_contain_text("A picture waits")
                await button(now, "Dismiss the message").click()
                await expect(now).to_contain_text("Screen off")
                await page.get_by_role("switch", name="Screen").click()
                await expect_led(now.get_by_role("img"), RED, (16, 16))
                await shows(panel, RED)

                panel.device.faults.add("offline")
                await page.get_by_role("switch", name="Screen").click()
                await expect(page.locator("#toasts")).to_contain_text("failed")
                await expect(now).to_contain_text("Not reachable")


async def test_a_playlist_is_ordered_timed_and_given_conditions_and_a_schedule(pages):
    with emulator(16) as panel:
        async with toolbox_for(panel.env) as tools:
            for name in ("red", "blue", "lime"):
                await save_color(tools, name, name, data={"door": {"value": "shut"}})
            async with panels_page(pages, tools) as page:
                playlist = page.get_by_role("form", name="Playlist")
                await expect(playlist).to_contain_text("Not running")
                for name in ("red", "blue", "lime"):
                    await button(page, f"Add {name} to the playlist").click()
                await button(page, "Move lime up").click()
                await page.keyboard.press("Enter")
                await expect(button(page, "Move lime down")).to_be_focused()
                await button(page, "Remove red from the playlist").click()
                await page.get_by_label("Seconds for blue").fill("600")
                await page.get_by_label("show lime when").fill("dor == 'open'")
                await button(page, "Add a night schedule").click()
                await page.get_by_label("Screen of entry 1").select_option("on")
                await page.get_by_label("Brightness of entry 1").fill("70")
                await page.get_by_label("Time of entry 2").fill("06:45")
                await button(page.get_by_label("Days of entry 2"), "Sunday").click()

                await page.reload()
                await button(page, "Start the playlist").click()
                await expect(page.get_by_label("show lime when")).to_be_focused()
                await expect(playlist.get_by_role("listitem").first).to_contain_text("mean door?")
                await check_view(page, "panels-playlist-mistake")
                assert await running(tools) is None
                await page.get_by_label("show lime when").fill("door == 'open'")
                await page.keyboard.press("Enter")
                await expect(playlist).to_contain_text("its condition is false")
                await shows(panel, BLUE)
                started = await running(tools)
                assert started["screens"] == [
                    {"name": "lime", "seconds": 15, "when": "door == 'open'", "skipped": "when"},
                    {"name": "blue", "seconds": 600},
                ]
                days = ["mon", "tue", "wed", "thu", "fri", "sat"]
                assert started["schedule"] == [
                    {"at": "22:30", "brightness": 70, "screen": "on"},
                    {"at": "06:45", "brightness": 80, "screen": "on", "days": days},
                ]

                # What was stopped can be started again, from another tab too.
                await button(playlist, "Stop").click()
                await expect(button(page, "Start the playlist")).to_be_focused()
                await shows(panel, None)
                other = await page.context.new_page()
                await other.goto(page.url)
                await button(other, "Start the playlist").click()
                await expect(button(playlist, "Stop")).to_be_visible()
                await expect(button(playlist, "Apply changes")).to_be_hidden()
                assert (await running(tools))["schedule"] == started["schedule"]


async def test_an_agents_playlist_shows_and_neither_sides_change_is_lost_unseen(pages):
    with emulator(16) as panel:
        async with toolbox_for(panel.env) as tools, toolbox_for(panel.env) as agent:
            for name in ("red", "blue"):
                await save_color(agent, name, name)
            await agent.call("pixoo_playlist", {"action": "start", "name": "red"})
            async with panels_page(pages, tools) as page:
                playlist = page.get_by_role("form", name="Playlist")
                await page.get_by_label("Seconds for red").fill("44")
                await agent.call("pixoo_playlist", {"action": "start", "name": "blue"})
                await expect(playlist.get_by_text("changed elsewhere")).to_be_visible()
                await button(page, "Apply changes").click()
                await expect(playlist.get_by_role("alert")).to_contain_text("Another process")
                await button(page, "Stop that one and start this").click()
                await shows(panel, RED)
                await expect(button(page, "Apply changes")).to_be_hidden()
                assert (await running(agent))["screens"] == [{"name": "red", "seconds": 44}]


async def test_the_page_outlives_its_server_and_asks_no_panel_once_it_is_closed(pages):
    pages.expected.append(NO_SERVER)
    with emulator(16) as panel:
        async with toolbox_for(panel.env) as tools, panels_studio(tools) as first:
            await save_color(tools, "red", "red")
            assert not panel.device.records
            page = await pages.open(first.url())
            await button(page, "Add red to the playlist").click()
            await page.get_by_label("Seconds for red").fill("33")
        await expect(page.locator("#lost")).to_contain_text("lost its server")
        await button(page, "Start the playlist").click()
        await expect(page.get_by_role("form").get_by_role("alert")).to_contain_text("lost")

        async with toolbox_for(panel.env) as tools, panels_studio(tools, first.port, first.secret):
            await expect(page.locator("#lost")).to_be_hidden()
            await button(page, "Start the playlist").click()
            await expect_led(page.get_by_role("img", name="What the panel shows"), RED, (16, 16))
            assert (await running(tools))["screens"] == [{"name": "red", "seconds": 33}]

            def followers():
                return [task for task in asyncio.all_tasks() if "follow" in repr(task.get_coro())]

            assert followers()
            await page.close()
            await eventually(lambda: not followers())
