"""The emulator's page, in a real browser."""

import re

import numpy as np
from playwright.async_api import expect

from pixelwright.panel.pixoo.emulator.api import Api
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.screen import look_at
from pixelwright.pixels.clip import Clip
from tests.emulated import emulator, wled_emulator
from tests.panel.helpers import frames_of
from tests.support import decode
from tests.web.studio.browser import check_view
from tests.web.studio.panel_page import BLUE, MARKUP, expect_led, toolbox_for

SCREENS = ({"width": 320, "height": 568}, {"width": 568, "height": 320})
# Whether the LEDs are whole in the first screenful, and no text is cut off.
FITS = """() => {
  const { left, right, top, bottom, width } = document.querySelector(".case").getBoundingClientRect();
  const cut = [...document.querySelectorAll("html, aside *")].some((each) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth);
  return !cut && width > 200 && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
}"""  # noqa: E501


def send(panel, *commands):
    for command in commands:
        Api(panel.device, print).answer(command)


async def expect_to_fit_phones(page):
    for screen in SCREENS:
        await page.set_viewport_size(screen)
        await page.wait_for_function(FITS, polling=50)


async def test_the_page_follows_the_panel_and_draws_it_as_leds(pages):
    picture = np.zeros((1, 16, 16, 3), np.uint8)
    picture[0, :8, :8, 0] = picture[0, :8, 8:, 1] = picture[0, 8:, :8, 2] = 255
    with emulator(16, faults=["last-id"]) as panel:
        page = await pages.open(panel.url)
        await expect(page.get_by_role("status")).to_have_text("Live")
        send(
            panel, {"Command": MARKUP, MARKUP: MARKUP * 3}, *[{"Command": "Channel/GetIndex"}] * 30
        )
        await expect(page.get_by_role("listitem")).to_have_count(2)
        hint = page.get_by_role("region", name="Nothing is drawn yet")
        await expect(hint).to_contain_text(
            f'PIXOO_IP={panel.address} PIXOO_SIZE=16 pixelwright panel text "Hello"'
        )
        await expect(page.locator("main img")).to_have_count(0)

        await page.get_by_role("list").select_text()
        await expect(page.get_by_text("Held while selected")).to_be_visible()
        send(panel, {"Command": "Channel/SetBrightness", "Brightness": 100})
        send(panel, *frames_of(Clip(picture), 1))
        await expect(hint).to_be_hidden()
        copied = await page.evaluate("String(getSelection())")
        assert re.search(rf"Channel/GetIndex\s+{re.escape(MARKUP)}", copied)
        await page.evaluate("getSelection().removeAllRanges()")
        for words in ("still picture", "custom", "100", "last-id", "PicID=1"):
            await expect(page.get_by_role("complementary")).to_contain_text(words)
        shot = decode(await page.get_by_role("img", name="LEDs").screenshot())
        await check_view(page, "emulator")
        await expect_to_fit_phones(page)
        await page.close()

    bright = [np.argwhere((shot[..., c] > 250) & (shot.min(axis=2) < 120)) for c in range(3)]
    (red_y, red_x), (green_y, green_x), (blue_y, blue_x) = (spots.mean(axis=0) for spots in bright)
    side = green_x - red_x
    assert side > 200
    assert max(abs(green_y - red_y), abs(blue_x - red_x), abs(blue_y - red_y - side)) < 6
    assert shot[int(blue_y), int(green_x)].max() < 30
    through_leds = shot[int(red_y + side / 16), int(red_x - side / 2) : int(red_x + side / 2), 0]
    assert np.count_nonzero(np.diff((through_leds > 240).astype(int)) == 1) == 8


async def test_an_oblong_matrix_keeps_its_shape_and_has_no_channel(pages):
    with wled_emulator((32, 8)) as panel:
        page = await pages.open(panel.url)
        await expect(page.locator("#try")).to_contain_text(f"PIXOO_IP='{panel.address}' pixelw")
        corner = {"type": "rect", "x": 31, "y": 7, "w": 1, "h": 1, "color": "blue"}
        async with toolbox_for(panel.env) as tools:
            await tools.call("pixoo_compose_scene", {"background": "black", "elements": [corner]})
        await expect_led(page.get_by_role("img", name="LEDs"), BLUE, (32, 8), (31, 7))
        facts = await page.get_by_role("region", name="State").inner_text()
        assert "32×8 WLED" in facts
        assert not re.search("Channel|undefined|Faults", facts)
        await expect_to_fit_phones(page)
        await page.close()


async def test_it_is_live_only_while_the_panel_answers(pages):
    pages.expected.append("net::ERR_")
    with emulator(16) as panel:
        page = await pages.open(panel.url)
        lamp, alert = page.get_by_role("status"), page.get_by_role("alert")
        panel.hang()
        await expect(alert).to_contain_text("answers no command")
        panel.recover()
        await expect(lamp).to_have_text("Live")
        # As from a suspended process, whose port still takes connections.
        await page.route("**/state.json*", lambda route: None)
        await expect(alert).to_contain_text("The emulator does not answer")
        await expect(lamp).to_have_text("Not answering")
        await page.unroute_all()
    await expect(alert).to_contain_text("The emulator has stopped")
    await expect(page).to_have_title(re.compile("^Stopped"))
    with emulator(32, port=panel.server.port):
        await expect(page.get_by_role("region", name="State")).to_contain_text("32×32")
        await expect(alert).to_be_hidden()
        await page.close()


def test_a_small_panel_shows_every_digit_of_a_score():
    def lit(size, blue, red):
        device = EmulatedPixoo(size)
        command = {"Command": "Tools/SetScoreBoard", "BlueScore": blue, "RedScore": red}
        Api(device, print).answer(command)
        return look_at(device).pixels.tobytes()

    scores = [(12, 34), (12, 35), (123, 4), (999, 998), (999, 999), (998, 999)]
    for size in (16, 32):
        assert len({lit(size, *score) for score in scores}) == len(scores)
