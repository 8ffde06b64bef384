"""The studio in Chromium: its frame rate, key to picture, seeking, and an hour's memory.

The arguments `play`, `seek` and `hour` choose among them.
"""

import asyncio
import os
import random
import statistics
import sys
import time
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import Report, calling, serve
from pixelwright.game.contract.requests import InputEvent
from pixelwright.settings import parse_settings
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.hosting import LocalStudio
from tests.game.watch.tab import open_tab
from tests.web.studio.browser import Pages, launch_chromium

KEEP = Path(__file__).parent.parent / "examples" / "games" / "keep.py"
# A scrolling map, 60 sprites and music. The top left pixel is lit while Space is held.
GAME = """
import pyxel
pyxel.init(256, 256, fps=60)
for y in range(8):
    for x in range(64):
        pyxel.images[0].pset(x, y, pyxel.rndi(0, 15))
for y in range(32):
    for x in range(256):
        pyxel.tilemaps[0].pset(x, y, (pyxel.rndi(0, 7) * (y > 20), y <= 20))
pyxel.sounds[0].set("c2e2g2c3" * 8, "s", "5", "n", 20)
pyxel.play(0, 0, loop=True)
sprites = [[pyxel.rndf(0, 256), pyxel.rndf(0, 256), pyxel.rndf(-2, 2)] for _ in range(60)]

def update():
    for sprite in sprites:
        sprite[0] = (sprite[0] + sprite[2]) % 256

def draw():
    pyxel.bltm(0, 0, 0, pyxel.frame_count % 1792, 0, 256, 256)
    for x, y, _ in sprites:
        pyxel.blt(x, y, 0, 8, 0, 8, 8, 0)
    pyxel.pset(0, 0, 7 * pyxel.btn(pyxel.KEY_SPACE))

pyxel.run(update, draw)
"""
FPS, LONG, HOUR = 60, 10_000, 30 * 3600
SCREEN = ".picture canvas"
# A picture counts from the animation frame that puts it on the display.
OBSERVE = """canvas => {
  Object.assign(window, {painted: 0, delays: []});
  const context = canvas.getContext("2d"), put = context.putImageData.bind(context);
  let asked = null;
  for (const type of ["keydown", "keyup"]) {
    addEventListener(type, (event) => (asked = [event.timeStamp, type === "keydown"]), true);
  }
  context.putImageData = (image, x, y) => {
    put(image, x, y);
    painted++;
    if (asked?.[1] !== image.data[0] > 0) return;
    const [since] = asked;
    asked = null;
    requestAnimationFrame(() => delays.push(performance.now() - since));
  };
}"""
SEEK = """(canvas, frame) => new Promise((done) => {
  const slider = document.querySelector("[type=range]"), began = performance.now();
  new MutationObserver((_, observer) => {
    if (canvas.dataset.frame != frame) return;
    observer.disconnect();
    requestAnimationFrame(() => done(performance.now() - began));
  }).observe(canvas, {attributes: true});
  slider.value = frame;
  slider.dispatchEvent(new Event("input"));
})"""


async def viewer_url(client, script, frames):
    arguments = {"script": script, "frames": frames, "watch": True, "timeout": 120}
    return (await calling(client, "run", arguments)()).structured_content["viewer_url"]


async def playing(report, pages, client, script):
    page = await pages.open(await viewer_url(client, script, 1))
    await page.get_by_label("A value to plot").fill("sprites[0][0]")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Play from here").click()
    await asyncio.sleep(1)
    await page.locator(SCREEN).evaluate(OBSERVE)
    count, chance = "[performance.now(), painted]", random.Random(1)
    began, before = await page.evaluate(count)
    for act in [page.keyboard.down, page.keyboard.up] * 40:
        await act("Space")
        await asyncio.sleep(chance.uniform(0.1, 0.15))
    ended, after = await page.evaluate(count)
    rate, delays = 1000 * (after - before) / (ended - began), await page.evaluate("delays")
    report.at_least("Pictures shown over the game's 60 a second", rate / FPS, 0.98, f"{rate:.1f}")
    median, high = statistics.median(delays), statistics.quantiles(delays, n=10)[-1]
    detail = f"median {median:.0f} ms, nine in ten under {high:.0f} ms, of {len(delays)}"
    report.at_most("Key to picture, over 50 ms", median / 50, 1, detail)
    await page.close()


async def seeking(report, pages, client, script, fork):
    way, limit_ms = ("with fork", 250) if fork else ("without fork", 1000)
    url = await viewer_url(client, script, LONG)
    async with open_tab(url) as tab:
        began = time.perf_counter()
        await tab.go(0)
        await tab.settled(plotted=LONG)
        first_pass = time.perf_counter() - began
        page, pictures, arrivals = await pages.open(url), [], []
        screen = page.locator(f"{SCREEN}[data-frame]")
        for frame in [LONG - 1, *random.Random(1).sample(range(1, LONG - 1), 19)]:
            await screen.wait_for()
            began = time.perf_counter()
            pictures.append(await screen.evaluate(SEEK, frame))
            await tab.settled(frame=frame)
            arrivals.append(1000 * (time.perf_counter() - began))
            # A person looks at the picture for a moment.
            await asyncio.sleep(0.2 if fork else 1)
        await page.close()
    detail = f"worst {max(pictures):.0f} ms, median {statistics.median(pictures):.0f} ms, of 20"
    what = f"Seeking in {LONG:,} frames {way}"
    report.at_most(f"{what}, over {limit_ms} ms", max(pictures) / limit_ms, 1, detail)
    detail = f"worst {max(arrivals):.0f} ms, median {statistics.median(arrivals):.0f} ms"
    detail += f"; the first pass took {first_pass:.1f} s"
    report.note(f"{what}, until play can go on", max(arrivals) / limit_ms, detail)


async def megabytes(page, others):
    """Of the server, of its game processes, and of the page's scripts."""
    session = await page.context.new_cdp_session(page)
    await session.send("HeapProfiler.collectGarbage")
    heap = (await session.send("Runtime.getHeapUsage"))["usedSize"]
    server = psutil.Process()
    games = [each.memory_full_info() for each in server.children(True) if each not in others]
    used = server.memory_info().rss, sum(getattr(each, "pss", each.uss) for each in games), heap
    return [each / 2**20 for each in used]


async def an_hour(report, pages):
    """As fast as it will go, with a change of keys every ten frames."""
    async with (
        Toolbox(parse_settings({"PIXELWRIGHT_TOOLS": "game"})) as toolbox,
        aclosing(LocalStudio(toolbox, lambda letter: None)) as studio,
    ):
        page = await pages.open(studio.url())
        others = psutil.Process().children(True)
        game, chance, used = studio.watched.open(str(KEEP)), random.Random(1), []
        await page.goto(studio.url(game.handle))
        transport = game.transport
        transport.expressions = ("player.x",)
        for stop in (HOUR // 4, HOUR):
            await page.get_by_role("button", name="Play from here").click()
            transport.speed, due = 10_000, 0
            while transport.frame < stop:
                if transport.frame >= due:
                    held = chance.sample(
                        ["KEY_RIGHT", "KEY_LEFT", "KEY_SPACE"], chance.randint(0, 2)
                    )
                    game.press(game.player, InputEvent(frame=0, buttons=held))
                    due = transport.frame + 10
                await asyncio.sleep(0.001)
            transport.pause()
            used.append(await megabytes(page, others))
        events = len(transport.take.inputs(0, HOUR))
        await page.close()
    parts = zip(("server", "game processes", "page"), *used, strict=True)
    detail = ", ".join(f"{name} {early:.0f} to {late:.0f} MB" for name, early, late in parts)
    ratio = sum(used[1]) / sum(used[0])
    report.at_most(
        "Memory after an hour over a quarter", ratio, 1.1, f"{detail}; {events:,} inputs"
    )


async def main(parts):
    report = Report()
    with TemporaryDirectory() as folder:
        # So that none of this is listed in your own studio.
        private = dict.fromkeys(("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), folder)
        os.environ.update(private)
        (script := Path(folder, "busy.py")).write_text(GAME, encoding="utf-8")
        async with launch_chromium() as browser, aclosing(Pages(browser)) as pages:
            if "play" in parts:
                async with serve(**private) as client:
                    await playing(report, pages, client, str(script))
            for fork in ("true", "false") if "seek" in parts else ():
                async with serve(**private, PIXELWRIGHT_GAME_FORK=fork) as client:
                    await seeking(report, pages, client, str(script), fork == "true")
            if "hour" in parts:
                await an_hour(report, pages)
    report.finish()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["play", "seek", "hour"]))
