"""The Games page, in Chromium, with a real agent's calls behind it."""

import re
from contextlib import AsyncExitStack

import numpy as np
import pytest
from PIL import Image
from playwright.async_api import expect

from tests.game.engine_support import PICTURE, Player, line_of, write_game
from tests.game.watch.walker import RIGHT, edit, write_walker
from tests.support import connect, fields_of, pictures_of
from tests.web.studio.browser import NO_SERVER, PHONE, check_view

pytestmark = pytest.mark.slow

READ_SCREEN = """canvas => {
  const {width, height} = canvas;
  return [height, width, [...canvas.getContext("2d").getImageData(0, 0, width, height).data]];
}"""
# Notes each sound that is started: its length, and whether there is anything to hear.
LISTEN = """window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...given) {
  heard.push([this.buffer.duration, this.buffer.getChannelData(0).some(Boolean)]);
  start.apply(this, given);
};"""
PLUG_IN_A_GAMEPAD = """() => {
  window.pad = {axes: [0.02, 0, 0, 0], buttons: Array.from({length: 17}, () => ({value: 0}))};
  navigator.getGamepads = () => [null, pad];
  dispatchEvent(new Event("gamepadconnected"));
}"""
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Studio:
    """The page, by the names that a person reads."""

    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.screen = page.get_by_role("application", name="The game's screen")
        self.turn = page.locator(".turn")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, name):
        return self.page.get_by_role("region", name=name)

    def value(self, source):
        return self.page.get_by_role("status", name=source, exact=True)

    async def enter(self, label, text):
        await self.page.get_by_label(label, exact=True).fill(text)
        await self.keys.press("Enter")

    async def plot(self, source):
        await self.enter("A value to plot", source)
        await expect(self.value(source)).not_to_have_text("–")

    async def shows(self, frame):
        await expect(self.screen).to_have_attribute("data-frame", str(frame))

    async def play(self, button="Play from here"):
        await self.button(button).click()
        await expect(self.turn).to_contain_text("Esc pauses")

    async def hold(self, key, name):
        """Until the game has seen it go down and come up."""
        for act, pressed in ((self.keys.down, "true"), (self.keys.up, "false")):
            await act(key)
            await expect(self.button(name)).to_have_attribute("aria-pressed", pressed)

    async def pause(self):
        await self.keys.press("Escape")
        return await self.paused()

    async def paused(self):
        """The frame, once its picture is there."""
        await expect(self.button("Watch")).to_be_visible()
        frame = int(await self.page.get_by_label("Frame", exact=True).input_value())
        await self.shows(frame)
        return frame

    async def picture(self):
        height, width, data = await self.screen.evaluate(READ_SCREEN)
        return np.reshape(data, (height, width, 4))[..., :3]


async def watching(pages, agent, script, tool="run", frames=10, inputs=RIGHT, **options):
    """At the end of what the agent played."""
    arguments = {"script": script, "frames": frames, "inputs": inputs, "watch": True}
    result = fields_of(await agent.call(tool, **arguments))
    studio = Studio(await pages.open(result["viewer_url"], **options))
    await studio.shows(frames - 1)
    await studio.paused()
    return studio, result


async def test_play_with_rewinds_replays_as_a_playtest_to_the_same_frame(pages, games, tmp_path):
    studio, _ = await watching(pages, games, write_walker(tmp_path))
    await expect(studio.button("Right")).to_have_attribute("aria-pressed", "true")
    await studio.page.evaluate(f"() => {{ {LISTEN} }}")
    await studio.play()
    await studio.hold("ArrowLeft", "Left")
    first = await studio.pause()
    for key, frame in [("ArrowLeft", first - 1), ("Home", 0), ("ArrowRight", 1), ("End", first)]:
        await studio.keys.press(key)
        await studio.shows(frame)
    await studio.page.get_by_role("slider", name="Timeline").fill("10")
    await studio.shows(10)
    await studio.keys.press("Enter")
    await expect(studio.turn).to_contain_text("Esc pauses")
    await studio.hold("Space", "Space")
    await studio.hold("ArrowRight", "Right")
    await expect(studio.page.get_by_role("log")).to_contain_text("<img src=x onerror=alert(1)>")
    last = await studio.pause()
    assert await studio.page.evaluate("heard[0]") == [pytest.approx(0.75, abs=0.01), True]
    await expect(studio.card("Takes").get_by_role("button")).to_have_count(3)

    await studio.button("Save as playtest").click()
    await expect(studio.card("Keep this take")).to_contain_text("It passes.")
    playtest = tmp_path / "playtests" / "game-1.playtest.json"
    replayed = await games.call("run", script=playtest, snapshots=[PICTURE])
    assert fields_of(replayed)["frame_count"] == last + 1
    assert (pictures_of(replayed)[0] == await studio.picture()).all()
    await studio.button("Save as GIF").click()
    await expect(studio.card("Keep this take")).to_contain_text(f" to {last} as game-1.gif")
    with Image.open(tmp_path / "game-1.gif") as gif:
        assert gif.n_frames == min(last + 1, 900)
    await check_view(studio.page, "games-played")


async def test_turns_with_the_agent_two_tabs_and_a_reloaded_page(pages, games, tmp_path):
    studio, started = await watching(pages, games, write_walker(tmp_path), "play")
    game = started["game"]
    await expect(studio.turn).to_contain_text("The agent has the controls.")
    await games.play(game=game, frames=3)
    await studio.shows(12)

    await studio.play()
    await studio.hold("ArrowLeft", "Left")
    # Typing is not playing.
    await studio.page.get_by_label("A note on this frame").focus()
    noted = await studio.paused()
    await studio.keys.type("x <b>unfair</b>\n")
    await expect(studio.card("Notes for the agent")).to_contain_text("x <b>unfair</b>")
    refused = await games.play(game=game, frames=3)
    assert refused["notes"] == [{"frame": noted, "text": "x <b>unfair</b>"}]
    await expect(studio.turn).to_contain_text("The agent is waiting")
    await check_view(studio.page, "games-waiting")

    await studio.play()
    await studio.hold("ArrowRight", "Right")
    await studio.page.reload()
    await expect(studio.turn).to_contain_text("You have the controls.")
    reached = await studio.paused()
    assert reached > noted

    other = Studio(await studio.page.context.new_page())
    await other.page.goto(studio.page.url)
    await other.shows(reached)
    await expect(other.turn).to_contain_text("Another tab has the controls.")
    await expect(other.button("First frame")).to_be_disabled()
    await other.play("Play in this tab")
    await expect(studio.turn).to_contain_text("Another tab has the controls.")
    await other.button("Hand back").click()
    await expect(studio.turn).to_contain_text("The agent goes on from frame")
    await studio.paused()
    result = await games.call("play", game=game, frames=0, snapshots=[PICTURE])
    assert "A person played" in fields_of(result)["summary"]
    assert (pictures_of(result)[0] == await studio.picture()).all()


async def test_a_pixel_a_plot_a_crash_and_its_mending(pages, games, tmp_path):
    script = write_walker(tmp_path)
    studio, _ = await watching(pages, games, script)
    await studio.button("Plot g.x").click()
    await expect(studio.value("g.x")).to_have_text("10")
    await expect(studio.card("Timeline")).to_contain_text("1 to 10")
    await studio.page.get_by_role("img", name="Plot of g.x").click(position={"x": 1, "y": 9})
    await expect(studio.value("g.x")).to_have_text("1")
    await studio.enter("A value to plot", "g.x +")
    await expect(studio.card("Timeline").get_by_role("alert")).to_contain_text("g.x +")

    box = await studio.screen.bounding_box()
    scale = box["width"] / 32
    assert scale == int(scale)
    await studio.screen.click(position={"x": 4.9 * scale, "y": 13.9 * scale})
    drew = studio.card("What drew this?")
    await expect(drew).to_contain_text(f"game.py:{line_of(script, 'pyxel.rect')}")
    await expect(drew).to_contain_text("colour 8")
    await check_view(studio.page, "games-pixel")

    await studio.play()
    await studio.keys.press("x")
    crash = studio.card("Crashed on frame")
    for words in ("ZeroDivisionError", "share = g.x / (step - step)", "step0"):
        await expect(crash).to_contain_text(words)
    frame = await studio.paused()
    await check_view(studio.page, "games-crash")
    await studio.button("The frame before").click()
    await studio.shows(frame - 1)
    await expect(crash).to_be_hidden()
    await studio.button("One frame on").click()

    edit(script, "(step - step)", "(step -")
    await expect(studio.card("The edit does not run")).to_contain_text("SyntaxError")
    await check_view(studio.page, "games-broken-edit")
    edit(script, "(step -", "9; pyxel.colors[1] = 0x123456")
    await expect(studio.page.get_by_text("Reloaded game.py.")).to_be_visible()
    await expect(crash).to_be_hidden()
    await studio.play()
    assert await studio.pause() >= frame
    assert (await studio.picture())[20, 20].tolist() == [0x12, 0x34, 0x56]


async def test_mouse_text_gamepad_and_fingers(pages, games, tmp_path):
    update = """
    if pyxel.btnp(pyxel.MOUSE_BUTTON_LEFT):
        g.clicks.append((pyxel.mouse_x, pyxel.mouse_y))
    g.text += pyxel.input_text
    g.wheel += pyxel.mouse_wheel
    g.pad = pyxel.btn(pyxel.GAMEPAD1_BUTTON_A), pyxel.btnv(pyxel.GAMEPAD1_AXIS_LEFTX) // 1000
    g.keys = [pyxel.btn(getattr(pyxel, f"KEY_{k}")) for k in "LEFT UP RIGHT DOWN Z".split()]
    """
    script = write_game(tmp_path, update, setup="g.clicks, g.text, g.wheel = [], '', 0")
    studio, _ = await watching(pages, games, script, frames=2, viewport=PHONE, has_touch=True)
    page = studio.page
    for source in ("g.clicks", "g.text, g.wheel", "g.pad"):
        await studio.plot(source)
    await page.evaluate(PLUG_IN_A_GAMEPAD)
    for pressed in ("true", "false"):
        await page.evaluate(f"pad.buttons[9].pressed = {pressed}; {TWO_FRAMES}")
    await expect(studio.turn).to_contain_text("You have the controls.")
    await page.evaluate("pad.buttons[0].pressed = true; pad.axes[0] = 0.5")
    await expect(studio.value("g.pad")).to_have_text("[True, 16]")

    scale = (await studio.screen.bounding_box())["width"] / 32
    await studio.screen.click(position={"x": 3.5 * scale, "y": 20.5 * scale})
    await expect(studio.value("g.clicks")).to_have_text("[[3, 20]]")
    await page.mouse.wheel(0, -200)
    await studio.keys.type("Hi!")
    await page.get_by_label("Type into the game").fill("é")
    await expect(studio.value("g.text, g.wheel")).to_have_text('["Hi!é", 2]')
    for x in (30.5, 8.5):
        await studio.screen.tap(position={"x": x * scale, "y": 1.5 * scale})
    await expect(studio.value("g.clicks")).to_have_text("[[3, 20], [30, 1], [8, 1]]")

    async def touch(kind, *names):
        boxes = [await studio.button(name).bounding_box() for name in names]
        points = [{"x": box["x"] + 9, "y": box["y"] + 9, "id": n} for n, box in enumerate(boxes)]
        await fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        held = page.get_by_role("group").get_by_role("button", pressed=True)
        await expect(held).to_have_count(len(names))
        for name in names:
            await expect(studio.button(name)).to_have_attribute("aria-pressed", "true")

    fingers = await page.context.new_cdp_session(page)
    await touch("touchStart", "Left", "Z")
    await touch("touchMove", "Right", "Z")
    await touch("touchEnd")
    await check_view(page, "games-touch")


async def test_a_search_lists_its_route_finding_and_map(pages, games, tmp_path):
    update = """
    g.x = max(0, min(28, g.x + pyxel.btn(pyxel.KEY_RIGHT) - pyxel.btn(pyxel.KEY_LEFT)))
    g.y = max(0, min(20, g.y + pyxel.btn(pyxel.KEY_DOWN) - pyxel.btn(pyxel.KEY_UP)))
    assert (g.x, g.y) != (0, 20), "<i>a hole</i>"
    """
    draw = "pyxel.cls(1); pyxel.rect(g.x, g.y, 4, 4, 8)"
    script = write_game(tmp_path, update, draw=draw, setup="g.x, g.y = 2, 18")
    asked = {"script": str(script), "goal": "g.x == 28 and g.y == 0", "seconds": 60, "watch": True}
    result = fields_of(await games.client.call_tool("explore", asked))
    studio = Studio(await pages.open(result["viewer_url"]))
    await studio.page.get_by_role("button", name="<i>a hole</i>").click()
    await expect(studio.card("Crashed on frame")).to_be_visible()
    await studio.shows(result["findings"][0]["frame"])
    await check_view(studio.page, "games-search")

    await studio.button("Open the search's map").click()
    await check_view(studio.page, "games-map")
    picture = studio.page.get_by_role("dialog").get_by_role("img")
    with Image.open(result["map"]) as drawn:
        y, x = np.argwhere((np.asarray(drawn.convert("RGB"))[50:] == (255, 220, 0)).all(2)).mean(0)
    await picture.click(position={"x": x, "y": y + 50})
    await studio.shows(result["frames"] - 1)
    await expect(studio.card("Crashed on frame")).to_be_hidden()


async def test_choosing_a_game_and_finding_the_server_again(pages, tmp_path):
    script = write_walker(tmp_path).rename(tmp_path / "a&amp;b 'c'.py")
    pages.expected.append(NO_SERVER)
    async with AsyncExitStack() as server:
        agent = Player(await server.enter_async_context(connect()))
        studio, _ = await watching(pages, agent, script, frames=1)
        page = studio.page
        await page.get_by_role("link", name="All games").click()
        await studio.button(f"Remove {script.name} from this list").click()
        await expect(page.get_by_role("heading", name="No game here yet")).to_be_visible()
        await check_view(page, "games-empty")
        await page.go_back()
        await expect(page.get_by_text("That game is no longer here.")).to_be_visible()
        await studio.enter("The game's file", "nowhere.py")
        await expect(studio.card("Open a game")).to_contain_text("nowhere.py")
        await studio.enter("The game's file", str(script))
        await expect(page.get_by_role("heading", name=script.name)).to_be_visible()
        await studio.shows(0)
        await check_view(page, "games-start")
        await studio.plot("g.x")
        await studio.play("Play")
        await studio.hold("ArrowRight", "Right")
        x = await studio.value("g.x").text_content()
    await expect(page.get_by_text("The studio has lost its server.")).to_be_visible()
    seen = int(await studio.screen.get_attribute("data-frame"))

    async with connect() as client:
        await Player(client).run(script, watch=True)
        await expect(studio.turn).to_contain_text("Nobody has the controls.")
        await expect(page.get_by_text("The studio has lost its server.")).to_be_hidden()
        assert await studio.paused() >= seen
        await expect(studio.value("g.x")).to_have_text(re.compile(r"^[1-9]"))
        assert int(await studio.value("g.x").text_content()) >= int(x)
        await page.get_by_role("link", name="All games").click()
        await expect(studio.card("Games")).to_contain_text("from last time")
        await check_view(page, "games-list")
        await page.close()
