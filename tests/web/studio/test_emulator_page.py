"""The emulator's page, in a real browser."""

import numpy as np
from playwright.async_api import expect

from pixelwright.panel.pixoo.emulator.api import Api
from pixelwright.pixels.clip import Clip
from tests.emulated import emulator
from tests.panel.helpers import frames_of
from tests.support import decode

MARKUP = "<img src=x onerror=alert(1)>"


async def test_the_page_follows_the_panel_and_draws_it_as_leds(pages):
    picture = np.zeros((1, 16, 16, 3), np.uint8)
    picture[0, :8, :8, 0] = picture[0, :8, 8:, 1] = picture[0, 8:, :8, 2] = 255
    with emulator(16, faults=["last-id"]) as panel:
        page = await pages.open(panel.url)
        await expect(page.get_by_role("status")).to_have_text("live")
        for command in ({"Command": MARKUP, MARKUP: MARKUP}, *frames_of(Clip(picture), 1)):
            Api(panel.device, print).answer(command)
        for words in ("still picture", "custom", "last-id", "PicID=1", MARKUP):
            await expect(page.locator("aside")).to_contain_text(words)
        await expect(page.locator("img")).to_have_count(0)
        shot = decode(await page.screenshot())
        await page.close()

    bright = [np.argwhere((shot[..., c] > 200) & (shot.min(axis=2) < 80)) for c in range(3)]
    (red_y, red_x), (green_y, green_x), (blue_y, blue_x) = (spots.mean(axis=0) for spots in bright)
    side = green_x - red_x
    assert side > 200
    assert max(abs(green_y - red_y), abs(blue_x - red_x), abs(blue_y - red_y - side)) < 6
    assert shot[int(blue_y), int(green_x)].max() < 30
