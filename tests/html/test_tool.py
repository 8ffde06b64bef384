"""`pixoo_render_html` and `pixelwright panel html`, as their users see them."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.emulated import connect_to, emulator
from tests.html.browsing import SHELL, TOOL, program
from tests.support import (
    COMMAND,
    REPO,
    connect,
    decode,
    environment,
    error_of,
    fields_of,
    pictures_of,
    text_of,
)

RED = "<body style='background: red'>"


async def test_a_still_is_previewed_and_saved(studio, tmp_path):
    result = await studio.call(RED, output=str(tmp_path / "page.png"))
    assert fields_of(result) == {
        "pushed": False,
        "frames": 1,
        "outputFiles": [str(tmp_path / "page.png")],
        "pageErrors": [],
    }
    (preview,) = pictures_of(result)
    assert preview.shape == (512, 512, 3)
    assert (preview == (255, 0, 0)).all()
    assert np.array_equal(decode((tmp_path / "page.png").read_bytes()), preview)


async def test_an_animation_reaches_the_panel_at_its_size(tmp_path):
    html = """<script>render = (t, i) =>
        document.body.style.background = `rgb(${innerWidth} ${pixoo.size} ${i})`</script>"""
    env = {"PIXOO_BROWSER_PATH": program(SHELL), "PIXOO_OUTPUT_DIR": tmp_path}
    with emulator(size=32) as panel:
        async with connect_to(panel, env) as client:
            result = await client.call_tool(TOOL, {"html": html, "frames": 3, "speed": 80})
        clip = panel.device.clip
    assert fields_of(result)["pushed"]
    assert (clip.width, clip.delay_ms) == (32, 80)
    assert clip.frames[:, 31, 31].tolist() == [[32, 32, i] for i in range(3)]
    assert len(list(tmp_path.glob("html-*.gif"))) == 1


async def test_finish_reduces_the_colours(studio):
    html = "<body style='height: 64px; background: linear-gradient(black, white)'>"
    result = await studio.call(html, finish={"palette": ["navy", "gold"], "dither": "bayer4"})
    colors = np.unique(pictures_of(result)[0].reshape(-1, 3), axis=0)
    assert colors.tolist() == [[0, 0, 128], [255, 215, 0]]


@pytest.mark.parametrize(
    "start",
    [
        "",
        "\ufeff<!DOCTYPE html>\r\n",
        "<!-- note --><HTML lang=en><head><meta charset=shift_jis></head><body>",
        '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2//EN"><body>',
        "<title>a</title><style>p { color: red }</style>",
    ],
)
async def test_documents_and_fragments_get_the_same_page(studio, start):
    script = """say(document.compatMode, innerWidth, innerHeight, document.body.children.length,
        document.scripts.length, getComputedStyle(document.body).margin, "é日")"""
    assert await studio.said(script, before=start) == [["CSS1Compat", 64, 64, 1, 1, "0px", "é日"]]


async def test_a_page_is_black_and_has_no_scrollbars_until_its_css_says_so(either):
    tall = "<div style='width: 500px; height: 500px'></div><script>resizeTo(500, 500)</script>"
    assert not (await either.frames(tall)).any()
    styled = "<style>@layer mine { * { margin: 1px } html { background: lime } }</style>"
    (frame,) = await either.frames(f"{styled}<body style='height: 9px; background: red'>")
    assert frame[3, :3].tolist() == [[0, 255, 0], [0, 255, 0], [255, 0, 0]]


async def test_a_render_keeps_nothing_of_the_one_before(either):
    script = (
        "say(localStorage.length, document.cookie); localStorage.a = 1; document.cookie = 'b=2'"
    )
    assert [await either.said(script) for _ in range(2)] == [[[0, ""]]] * 2


async def test_errors_are_listed_in_order_with_their_lines(either):
    html = """<script>console.log("quiet"); console.error("got %d of", 2, { a: [1] })</script>
        <script>console.assert(true, "fine"); console.assert(0, "*not* fine")</script>
        <script>missing()</script>
        <script>setTimeout(() => { throw "late" }, 100)</script>
        <script>render = (t, i) => { if (i) Promise.reject(new RangeError("last")) }</script>"""
    result = await either.call(html, frames=2)
    assert fields_of(result)["pageErrors"] == [
        'got 2 of {"a":[1]}',
        "Assertion failed: *not* fine",
        "Uncaught ReferenceError: missing is not defined (line 3)",
        "Uncaught late",
        "Uncaught (in promise) RangeError: last (line 5)",
    ]
    assert text_of(result).startswith("Rendered the page with 5 errors.")
    assert r"\*not\*" in text_of(result)


@pytest.mark.parametrize(("count", "cut"), [(20, False), (21, True), (100_000, True)])
async def test_only_twenty_short_errors_are_kept(studio, count, cut):
    script = f"for (let i = 0; i < {count}; i++) console.error(i + '\\ud83d' + '😀'.repeat(900))"
    fields = fields_of(await studio.call(f"<script>{script}</script>"))
    assert [error[: error.index("?")] for error in fields["pageErrors"]] == list(
        map(str, range(20))
    )
    assert {len(error) for error in fields["pageErrors"]} == {500}
    assert ("over 20 errors" in fields.get("notice", "")) == cut


@pytest.mark.parametrize(
    ("html", "frames", "words"),
    [
        ("Hello", 1, "Every LED is black"),
        (RED, 2, "Every frame is the same"),
        ("/home/me/my page.html", 1, "was not opened"),
        ("http://127.0.0.1:9/", 1, "was not opened"),
        ("<script>const render = () => {}</script>", 2, "Assign window.render"),
        (f"{RED}<style>@keyframes a {{}}</style>", 1, "set `frames`"),
    ],
)
async def test_the_summary_points_out_a_likely_mistake(studio, html, frames, words):
    assert words in text_of(await studio.call(html, frames=frames))


async def test_unquoted_text_in_a_script_is_pointed_out(studio):
    assert "needs quotes" in text_of(await studio.call("<script>{{ 'a b' }}</script>", data={}))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"html": "x" * 500_001}, "invalid_arguments"),
        ({"frames": 801}, "invalid_arguments"),
        ({"sampling": "smooth"}, "invalid_arguments"),
        ({"output": "relative.png"}, "invalid_output_path"),
        ({"finish": {"palette": ["reddish"]}}, "invalid_color"),
        ({}, "browser_unavailable"),
    ],
)
async def test_a_request_is_checked_before_a_browser_is_looked_for(arguments, reason):
    async with connect({"PIXOO_BROWSER_PATH": "no-browser"}) as client:
        result = await client.call_tool(TOOL, {"html": RED, "push": False, **arguments})
    assert error_of(result)["data"]["reason"] == reason


async def test_a_setting_unlists_the_tool():
    for value in (True, False):
        async with connect({"PIXOO_HTML_ENABLED": value}) as client:
            assert (TOOL in [tool.name for tool in (await client.list_tools()).tools]) == value


async def test_the_longest_page_renders(studio):
    html = f"{RED}<!--".ljust(500_000, "日")
    assert (pictures_of(await studio.call(html))[0] == (255, 0, 0)).all()


def command(*arguments, **options):
    env = environment({"PIXOO_BROWSER_PATH": program(SHELL)})
    line = [*COMMAND, "panel", "html", *arguments]
    return subprocess.run(line, env=env, capture_output=True, check=False, **options)


@pytest.mark.parametrize(
    ("encoding", "start"), [("utf-16", ""), ("shift_jis", "<meta charset='Shift_JIS'>")]
)
def test_the_command_reads_a_page_as_it_was_saved(tmp_path, encoding, start):
    script = """console.error("日本");
        render = (t, i) => document.body.style.background = ["red", "blue"][i]"""
    (tmp_path / "my page.HTM").write_bytes(f"{start}\r\n<script>{script}</script>".encode(encoding))
    done = command("my page.HTM", "--frames", "2", "--colors", "2", "-o", "out.gif", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["pageErrors"] == ["日本"]
    with Image.open(tmp_path / "out.gif") as gif:
        assert (gif.n_frames, gif.convert("RGB").getpixel((0, 0))) == (2, (255, 0, 0))


@pytest.mark.parametrize(
    ("page", "words"),
    [("nope.html", b"Cannot read"), ("http://127.0.0.1:9/", b"network"), (os.devnull, b"empty")],
)
def test_the_command_explains_what_it_cannot_open(page, words):
    done = command(page)
    assert done.returncode == 1
    assert words in done.stderr
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize(
    "page", sorted((REPO / "examples/pages").glob("*.html")), ids=lambda path: path.stem
)
async def test_the_gallery_pages_move_without_errors(studio, page):
    frames = await studio.frames(page.read_text(encoding="utf-8"), 3, speed=400)
    assert len({frame.tobytes() for frame in frames}) == 3
