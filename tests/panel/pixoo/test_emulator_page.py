"""The emulator's page, in a real browser."""

import os
import shutil
import subprocess

import numpy as np

from pixelwright.panel.emulator import viewer
from pixelwright.panel.pixoo.emulator.api import Api
from pixelwright.pixels.clip import Clip
from tests.emulated import emulator
from tests.panel.helpers import frames_of
from tests.support import decode, require

BROWSERS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome")
MARKUP = "<img src=x onerror=alert(1)>"


def open_page(url, folder):
    """The page's document and picture, once it has run for a while."""
    browser = require(next(filter(None, map(shutil.which, BROWSERS)), None), "needs Chromium")
    flags = [
        "--headless",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={folder / 'profile'}",
        "--window-size=1200,720",
        "--virtual-time-budget=600",
        f"--screenshot={folder / 'page.png'}",
        "--dump-dom",
        *(["--no-sandbox"] if os.name == "posix" else []),
    ]
    run = subprocess.run([browser, *flags, url], capture_output=True, timeout=120, check=True)
    return run.stdout.decode("utf-8"), decode((folder / "page.png").read_bytes())


def test_the_page_follows_the_panel_and_draws_it_as_leds(tmp_path, monkeypatch):
    picture = np.zeros((1, 16, 16, 3), np.uint8)
    picture[0, :8, :8, 0] = picture[0, :8, 8:, 1] = picture[0, 8:, :8, 2] = 255
    # One for each of the page's first looks, so all of them come while it is open.
    later = [
        {"Command": MARKUP, MARKUP: MARKUP},
        *frames_of(Clip(picture), 1),
        {"Command": "Channel/SetBrightness", "Brightness": 100},
    ]
    state = viewer._state

    def state_then_command(device, have):
        answer = state(device, have)
        if later:
            Api(device.device, print).answer(later.pop(0))
        return answer

    monkeypatch.setattr(viewer, "_state", state_then_command)
    with emulator(16, faults=["last-id"]) as panel:
        document, shot = open_page(panel.url, tmp_path)

    for words in (">live<", ">still picture<", ">custom<", ">100<", ">last-id<", "PicID=1"):
        assert words in document
    assert ">&lt;img src=x" in document
    assert '"name"><img' not in document

    bright = [np.argwhere((shot[..., c] > 250) & (shot.min(axis=2) < 120)) for c in range(3)]
    (red_y, red_x), (green_y, green_x), (blue_y, blue_x) = (spots.mean(axis=0) for spots in bright)
    side = green_x - red_x
    assert side > 200
    assert max(abs(green_y - red_y), abs(blue_x - red_x), abs(blue_y - red_y - side)) < 6
    assert shot[int(blue_y), int(green_x)].max() < 30
    through_leds = shot[int(red_y + side / 16), int(red_x - side / 2) : int(red_x + side / 2), 0]
    assert np.count_nonzero(np.diff((through_leds > 240).astype(int)) == 1) == 8
