"""Photograph the studio, for the README: python -m scripts.gallery.studio"""

import asyncio
import os
from contextlib import aclosing
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.async_api import expect

from pixelwright import AsyncSession
from scripts.gallery.scenes import REPO
from tests.web.studio.browser import Pages, launch_chromium

PICTURE = REPO / "docs/images/studio.png"
GAME = {"script": REPO / "examples/games/keep.py", "random_seed": 1}
WINDOW = {"width": 1280, "height": 900}


async def main():
    async with (
        AsyncSession() as session,
        launch_chromium() as browser,
        aclosing(Pages(browser)) as pages,
    ):
        route = await session.call("explore", **GAME, goal="level == 1", seconds=120, watch=True)
        replay = {"inputs": route["inputs"], "frames": route["frames"]}
        climb = await session.call("run", **GAME, **replay, until="has_key")
        page = await pages.open(route["viewer_url"], WINDOW)

        async def enter(label, text):
            await page.get_by_label(label, exact=True).fill(str(text))
            await page.keyboard.press("Enter")

        for source in ("player.x", "player.y"):
            await enter("A value to plot", source)
            await expect(page.get_by_role("img", name=f"Plot of {source}")).to_be_visible()
        frame = climb["frame_count"] - 9
        await enter("Frame", frame)
        screen = page.get_by_role("application")
        await expect(screen).to_have_attribute("data-frame", str(frame))
        await enter("A note on this frame", "This jump feels unfair")

        attrs = ["player.x - scroll + 4", "player.y + 4"]
        hero = {"kind": "state", "frame": frame, "attrs": attrs}
        seen = await session.call("run", **GAME, **replay, snapshots=[hero])
        x, y = seen["snapshots"][0]["values"].values()
        scale = (await screen.bounding_box())["width"] / 160
        await screen.click(position={"x": (x + 0.5) * scale, "y": (y + 0.5) * scale})
        await expect(page.get_by_text("keep.py:")).not_to_have_count(0)
        await page.mouse.move(0, 0)
        await asyncio.sleep(1)
        await page.screenshot(path=PICTURE)
    with Image.open(PICTURE) as picture:
        picture.convert("RGB").save(PICTURE, optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        # So that its note reaches no agent of yours.
        os.environ.update(XDG_STATE_HOME=folder, WIN_PD_OVERRIDE_LOCAL_APPDATA=folder)
        asyncio.run(main())
