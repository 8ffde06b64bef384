"""Pictures as people have them: their timing, their colour and their addresses."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pixelwright.errors import PixelwrightError
from pixelwright.pixels.pace import even_pace
from tests.pixels.making import RED, picture, push, refused, save, save_animation
from tests.scene import drawing
from tests.scene.drawing import DOT, assert_shows, call, draw, pixel
from tests.support import connect, error_of, fields_of, pictures_of, text_of

SECRET = {"PIXOO_SECRET_HOME": "open-sesame-123", "PIXOO_SECRET_BANK": "not-for-pictures"}
HEADERS = {"Authorization": "Bearer ${PIXOO_SECRET_HOME}"}


def arguments_of(name):
    return json.loads((Path(__file__).parent / f"cases/{name}.json").read_bytes())["arguments"]


def image(source, **fields):
    return {"type": "image", "source": source, **fields}


@pytest.fixture
def cover(web):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "white").save(file, "JPEG")
    web.body = file.getvalue()
    return web


def test_uneven_delays_keep_their_timing():
    clip = push(**arguments_of("gif-uneven-delays")).clip
    assert (clip.delay_ms, clip.frames[:, 0, 0, 0].tolist()) == (100, [0] * 19 + [255])


@pytest.mark.parametrize(
    ("delays", "numbers", "delay"),
    [
        ([30, 30, 40], [0, 1, 2], 33),
        ([5000, 5000], [0, 0, 0, 1, 1, 1], 1667),
        ([8000, 20], [0] * 39 + [1], 201),
        ([120_000] * 2, [0, 0, 1, 1], 60_000),
        ([20] * 60 + [1200], [*range(0, 60, 3), *[60] * 20], 60),
    ],
)
def test_pace(delays, numbers, delay):
    assert even_pace(delays, 40, 40) == (numbers, delay)


@given(st.lists(st.integers(2, 900), min_size=2, max_size=50), st.integers(1, 60))
def test_a_loop_keeps_its_length_its_order_and_every_frame_that_fits(hundredths, most):
    numbers, delay = even_pace([10 * each for each in hundredths], most, 40)
    assert len(numbers) <= most
    assert numbers == sorted(numbers)
    assert most < len(hundredths) or set(numbers) == set(range(len(hundredths)))
    assert delay == 60_000 or abs(delay - 10 * sum(hundredths) / len(numbers)) <= 0.5


def test_a_loop_too_long_for_its_frames_says_so():
    source = save_animation("a.gif", [picture("R"), picture("G")], [600_000] * 2)
    assert "Raise `maxFrames`" in push(source, maxFrames=2).notice


def test_a_delay_under_20_ms_plays_as_in_a_browser():
    source = arguments_of("gif-10ms-delay")["source"]
    assert push(source).clip.delay_ms == 100
    frames = draw(image(source, play=True), frames=6, speed=50).clip.frames
    assert frames[:, 0, 0].argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2]


def test_a_still_in_tiles_stays_still():
    source = arguments_of("gif-still-in-tiles")["source"]
    reply = push(source, fit="fill")
    assert len(reply.clip) == 1
    assert_shows(reply, "RRRRRRRRBBBBBBBB " * 16)
    assert_shows(draw(image(source, w=2, h=1)), "RB")


def test_whole_frames_without_delays_still_play():
    source = save(picture("RR"), "a.gif", save_all=True, append_images=[picture("GG")])
    assert len(push(source).clip) == 2


async def test_svg_colours_and_animation():
    def svg(attributes, body='<rect width="1" height="1" fill="currentcolor"/>'):
        return f'data:,<svg viewBox="0 0 1 1" {attributes}>{body}</svg>'

    async with connect({"PIXOO_SIZE": 16}) as client:

        async def both(source, **fields):
            scene = {"background": "black", "elements": [image(source, **fields)]}
            alone = {"source": source, **fields}
            return [
                await client.call_tool(tool, {**arguments, "push": False})
                for tool, arguments in (("pixoo_push_image", alone), ("pixoo_compose_scene", scene))
            ]

        icon = arguments_of("svg-current-color")["source"]
        for source, fields, color in (
            (icon, {}, [255, 255, 255]),
            (icon, {"color": [250, 140, 20]}, [250, 140, 20]),
            (svg('color="currentColor"'), {}, [255, 255, 255]),
            (svg('style="color: red"'), {}, [255, 0, 0]),
            (svg('color="red" style="color:red"'), {"color": "blue"}, [0, 0, 255]),
            (svg("", '<rect width="1" height="1"/>'), {"color": "blue"}, [0, 0, 255]),
        ):
            for result in await both(source, **fields):
                assert "notice" not in fields_of(result)
                assert pictures_of(result)[0].max(axis=(0, 1)).tolist() == color
        spins = svg("", "<style>@keyframes a{to{rotate:1turn}}</style>")
        for source in (arguments_of("svg-animated")["source"], spins):
            for result in await both(source):
                assert "pixoo_render_html" in fields_of(result)["notice"]


def test_a_plain_http_address(cover):
    source = arguments_of("http-cover-art")["source"].replace("http://127.0.0.1:8099", cover.url)
    assert pixel(push(source)) == pixel(draw(image(source))) == (255, 255, 255)


def test_a_source_carries_headers_with_secrets(cover):
    source = {"url": cover.url + "/a?key=${PIXOO_SECRET_HOME}", "headers": HEADERS}
    for show in (lambda: push(source, env=SECRET), lambda: draw(image(source), env=SECRET)):
        assert pixel(show()) == (255, 255, 255)
        assert cover.last_headers["Authorization"] == "Bearer open-sesame-123"
        assert cover.last_path == "/a?key=open-sesame-123"
    assert "PIXOO_SECRET_HOME is not set" in refused(source).message
    cover.status = 401
    error = refused(cover.url + "/${PIXOO_SECRET_HOME}", env=SECRET)
    assert "HTTP 401" in error.message
    assert "sesame" not in json.dumps([error.message, error.data])


def test_fetched_text_chooses_neither_a_secret_nor_its_host(cover, tmp_path):
    def show(source, value):
        (tmp_path / "v.json").write_text(json.dumps(value))
        return draw(image(source), data={"v": str(tmp_path / "v.json")}, env=SECRET)

    own_host = {"url": cover.url + "{{ v }}", "headers": HEADERS}
    assert pixel(show(own_host, "/art?token=1")) == (255, 255, 255)
    assert pixel(show("{{ v }}", cover.url)) == (255, 255, 255)
    for source, value in (
        ("{{ v }}", cover.url + "/${PIXOO_SECRET_BANK}"),
        ("{{ v }}", {"url": cover.url, "headers": HEADERS}),
        ({"url": "{{ v }}", "headers": HEADERS}, cover.url),
        (own_host, "/${PIXOO_SECRET_BANK}"),
        (own_host, f"@127.0.0.1:{cover.server_port}/"),
    ):
        with pytest.raises(PixelwrightError, match=r"elements\.0\.source: a template chose"):
            show(source, value)
    assert cover.requests == 2


async def test_a_saved_screen_holds_no_secret_for_its_picture(cover):
    async with connect({**SECRET, "STORAGE_PROVIDER_TYPE": "mem"}) as client:

        async def keep(headers):
            source = {"url": cover.url, "headers": headers}
            scene = {"background": "black", "elements": [image(source)]}
            arguments = {**scene, "saveAs": "art", "push": False}
            return await client.call_tool("pixoo_compose_scene", arguments)

        error = error_of(await keep({"Authorization": "Bearer 1"}))
        assert error["message"].startswith("elements.0.source: the header `Authorization`")
        assert fields_of(await keep(HEADERS))["savedAs"] == "art"
        show = {"action": "show", "name": "art", "push": False}
        shown = await client.call_tool("pixoo_playlist", show)
    assert pictures_of(shown)[0].all(), text_of(shown)


def test_a_linked_palette_outside_the_roots_is_not_read(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "outside").write_text("ff0000")
    (tmp_path / "inner/a.pyxpal").symlink_to(tmp_path / "outside")
    source, env = save(b"PK\3\4", "inner/a.pyxres"), {"PIXELWRIGHT_ROOTS": tmp_path / "inner"}
    sprite = {"type": "sprite", "path": source, "cols": 1, "rows": 1}
    errors = (
        refused(source, env=env),
        *(drawing.refused(e, env=env) for e in (image(source), sprite)),
    )
    assert {error.reason for error in errors} == {"path_outside_roots"}


def test_a_colour_as_a_list_draws_as_its_hex():
    scene = arguments_of("colour-as-rgb-list")
    listed = call("pixoo_compose_scene", scene).clip.frames
    assert listed.any()
    assert np.array_equal(listed, draw({**scene["elements"][0], "color": "#fa8c14"}).clip.frames)


@pytest.mark.parametrize(
    "red",
    [[255, 0, 0], [254.6, 0, 0], "[255,0,0]", "RGB(255, 0, 0)", "rgb(100% 0 0)", "rgba(255,0,0,1)"],
)
def test_wherever_a_colour_is_taken(red):
    gradient = {"type": "v", "from": red, "to": red}
    for reply in (
        draw(background=red),
        draw(background={"gradient": gradient}),
        draw({**DOT, "color": red}),
        draw({**DOT, "animate": {"color": [[0, red]]}}),
        draw({"type": "bitmap", "x": 0, "y": 0, "rows": ["0"], "palette": [red]}),
        draw({**DOT, "color": "{{ %r }}" % (red,)}, data={}),  # noqa: UP031
        call("pixoo_display_text", {"text": ".", "background": red}),
        push(save(picture("W")), finish={"palette": [red]}),
    ):
        assert pixel(reply) == RED[:3]


@pytest.mark.parametrize(
    "color", [[], [1, 2], [1, 2, 256], [-1, 0, 0], [1, 2, 3, 1], [True, 0, 0], "rgba(1,2,3,.5)"]
)
def test_a_wrong_colour_names_its_field(color):
    error = drawing.refused({**DOT, "color": color})
    assert (error.reason, error.message[:17]) == ("invalid_color", "elements.0.color:")


@pytest.mark.parametrize(
    ("name", "text"), [("countdown-days", "1"), ("date-in-named-zone", "10 May")]
)
def test_dates_on_the_panel(name, text):
    shown = call("pixoo_display_text", arguments_of(name), 64)
    assert shown.clip.looks_like(call("pixoo_display_text", {"text": text}, 64).clip)


@pytest.mark.parametrize("name", ["arabic-text", "tall-text-auto"])
def test_text_that_once_could_not_be_read(name):
    reply = call("pixoo_display_text", arguments_of(name), size=64)
    assert not reply.notices
    assert (len(reply.clip) > 1) == (name == "tall-text-auto")
