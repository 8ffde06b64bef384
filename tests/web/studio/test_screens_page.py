"""Saved screens on the studio's page: starting, editing, deleting."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.async_api import expect

from pixelwright.screens.starters import starter_screens
from pixelwright.web.studio.panels.screen_text import read_text, write_text
from tests.emulated import emulator
from tests.service.running import shows
from tests.web.studio.browser import check_view
from tests.web.studio.panel_page import (
    BLUE,
    GREEN,
    MARKUP,
    RED,
    button,
    expect_led,
    panels_page,
    save_color,
    toolbox_for,
)

pytestmark = pytest.mark.slow

SMALL = {"PIXOO_SIZE": "16"}
SCENE = """{
  "data": {"color": {"value": "red"}},
  "background": "black",
  "elements": [
    {"type": "rect", "x": 0, "y": 0, "w": 16, "h": 16, "color": "blue"},
    {"type": "text", "text": "😀 [\\"color\\": {", "x": 99,
     "color": "gold"}
  ]
}"""
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\é\n'),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text("a{"), inner, max_size=4),
    max_leaves=20,
)


def stored(name):
    return json.loads(Path(f"store/screens/{name}.json").read_bytes())["arguments"]


async def selected(field):
    return await field.evaluate("f => f.value.slice(f.selectionStart, f.selectionEnd)")


@settings(max_examples=30)
@given(st.dictionaries(st.text("ab"), JSON, max_size=4))
def test_a_screens_text_reads_back_as_it_was(arguments):
    assert read_text("a", "tool", write_text(arguments)).arguments == arguments


async def test_with_nothing_set_up_it_says_what_to_do_and_offers_screens(pages):
    async with toolbox_for(SMALL) as tools, panels_page(pages, tools) as page:
        await expect(page.get_by_role("main")).to_contain_text(
            "PIXOO_IP=virtual pixelwright studio"
        )
        offered = page.get_by_role("region", name="Screens to start from").get_by_role("listitem")
        await expect(offered).to_have_count(len(starter_screens()))
        await check_view(page, "panels-empty")
        await button(page, "Add Forecast").click()
        saved = page.get_by_role("region", name="Saved screens")
        await saved.scroll_into_view_if_needed()
        await expect(saved).to_contain_text("Sample data")
        await button(page, "Add Forecast").click()
        await page.get_by_role("link", name="Edit forecast 2").click()

        await button(page, "Use real sources").click()
        await expect(button(page, "Fetch and draw")).to_be_visible()
        field = page.get_by_label("The screen's JSON")
        real = stored("forecast") | {"data": starter_screens()["forecast"].sources}
        assert json.loads(await field.input_value()) == real
        await page.keyboard.press("ControlOrMeta+z")
        assert json.loads(await field.input_value()) == stored("forecast 2")

        await page.get_by_role("link", name="Back").click()
        await page.get_by_role("link", name="Add a screen").click()
        await expect(page.get_by_role("heading", name="Add a screen")).to_be_focused()
        await check_view(page, "panels-add")


async def test_each_mistake_is_shown_at_its_field(pages):
    async with toolbox_for(SMALL) as tools, panels_page(pages, tools, "default/new") as page:
        field, issues = page.get_by_label("The screen's JSON"), page.locator("#issues")
        preview = page.get_by_role("img", name="Preview")
        await field.fill(SCENE)
        await expect_led(preview, BLUE, (16, 16))
        for right, wrong, words, line, marked in [
            ('"gold"', '"golt"', "elements.1.color", 7, '"color": "golt"'),
            ('"w": 16', '"w": true', "elements.0.w", 5, '"w": true'),
            ('"blue"', '"{{ colour }}"', "colour", 5, '"color": "{{ colour }}"'),
            ('"type": "text", ', "", "type", 6, "{"),
            ("99,", "99 99,", "not JSON", 6, "99"),
            ('"x": 99', f'"{MARKUP}": 1', MARKUP, 6, f'"{MARKUP}": 1'),
        ]:
            await field.fill(SCENE.replace(right, wrong))
            await expect(issues).to_contain_text(words)
            await button(issues, f"Line {line}").click()
            assert await selected(field) == marked
            assert " ".join(await page.locator(".wrong mark").all_text_contents()) == marked
            copy = await page.locator(".json .line").all_text_contents()
            assert "\n".join(copy) == await field.input_value()
        await expect(page.locator("main img")).to_have_count(0)
        await check_view(page, "panels-editor-mistake")

        await field.fill(SCENE.replace('"blue"', '"{{ color }}"'))
        await expect_led(preview, RED, (16, 16))
        await expect(issues).to_be_empty()
        await page.get_by_label("Name").fill(MARKUP)
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text("cannot name a screen")
        await page.get_by_label("Name").fill("Grüße 1")
        await page.keyboard.press("ControlOrMeta+s")
        await expect(page.get_by_role("heading", name="Edit grüße 1")).to_be_visible()
        assert stored("grüße 1")["elements"][0]["color"] == "{{ color }}"


async def test_an_edit_outlasts_a_reload_replaces_nothing_unseen_and_reaches_the_panel(pages):
    with emulator(16) as panel:
        async with toolbox_for(panel.env) as tools:
            await save_color(tools, "wall", "red")
            start = {"action": "start", "name": "wall", "refreshSeconds": 86400}
            await tools.call("pixoo_playlist", start)
            async with panels_page(pages, tools, "default/edit/wall") as page:
                field = page.get_by_label("The screen's JSON")
                await expect_led(page.get_by_role("img", name="Preview"), RED, (16, 16))
                await field.fill((await field.input_value()).replace("red", "blue"))
                await save_color(tools, "wall", "lime")
                await page.reload()
                await expect_led(page.get_by_role("img", name="Preview"), BLUE, (16, 16))
                await button(page, "Save").click()
                await expect(page.get_by_role("alert")).to_contain_text("changed while you edited")
                assert stored("wall")["background"] == "lime"
                await button(page, "Replace it").click()
                await shows(panel, BLUE)
                await expect(page.get_by_text("Not saved")).to_be_hidden()


async def test_an_address_is_fetched_only_when_asked_and_a_bare_secret_is_not_saved(pages, web):
    web.body = {"color": "lime", "note": MARKUP}
    scene = {"data": {"api": f"{web.url}/?token=abc"}, "background": "{{ api.color }}"}
    async with toolbox_for(SMALL) as tools, panels_page(pages, tools, "default/new") as page:
        field, issues = page.get_by_label("The screen's JSON"), page.locator("#issues")
        await field.fill(json.dumps(scene | {"elements": []}))
        await expect(button(page, "Fetch and draw")).to_be_visible()
        assert web.requests == 0
        await button(page, "Fetch and draw").click()
        await expect_led(page.get_by_role("img", name="Preview"), GREEN, (16, 16))
        await page.get_by_label("Name").fill("api")
        await button(page, "Save").click()
        await expect(issues).to_contain_text("looks like a secret")
        await field.fill(json.dumps(scene | {"background": "{{ api.note }}", "elements": []}))
        await expect(issues).to_contain_text(MARKUP)
        await expect(page.locator("main img")).to_have_count(0)
        assert (web.requests, await tools.services.store.names()) == (1, [])
        await page.get_by_label("Kind").select_option("Game")
        await expect(button(page, "Run and draw")).to_be_visible()


async def test_deleting_can_be_undone_even_for_a_damaged_screen(pages):
    async with toolbox_for(SMALL) as tools:
        await save_color(tools, "wall", "red")
        damaged = Path("store/screens/torn.json")
        whole = Path("store/screens/wall.json").read_text()
        damaged.write_text(torn := whole.replace('"red"', "red"))
        async with panels_page(pages, tools) as page:
            await expect(page.get_by_role("listitem").filter(has_text="torn")).to_contain_text(
                "not valid JSON"
            )
            await button(page, "Delete torn").click()
            await expect(button(page, "Undo deleting torn")).to_be_focused()
            assert not damaged.exists()
            await page.keyboard.press("Enter")
            await expect(page.get_by_role("link", name="Edit torn")).to_be_focused()
            assert damaged.read_text() == torn

            await button(page, "Delete wall").click()
            await expect(button(page, "Undo deleting wall")).to_be_visible()
            await save_color(tools, "wall", "blue")
            await page.reload()
            await check_view(page, "panels-deleted")
            await button(page, "Undo deleting wall").click()
            await expect_led(page.get_by_role("img", name="Preview of wall 2"), RED, (16, 16))
            assert stored("wall")["background"] == "blue"

            await page.get_by_role("link", name="Edit torn").click()
            await expect(page.locator("#issues")).to_contain_text("not JSON")
            await page.get_by_label("The screen's JSON").fill(whole)
            await button(page, "Save").click()
            await expect(page.locator("#toasts")).to_contain_text("Saved torn")
            assert damaged.read_text() == whole
