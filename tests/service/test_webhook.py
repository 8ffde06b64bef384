"""The webhook: what it shows, and whom it refuses."""

import asyncio
import json
import re
from collections import Counter
from types import SimpleNamespace

import jinja2
import numpy as np
import pytest

from pixelwright.web.service import webhook
from tests.emulated import emulator
from tests.screens.schedule.manual_clock import GREEN, RED, serve
from tests.service.running import owner_of, service, shown_on, shows
from tests.support import REPO

ROUTES = [("POST", "/api/notify"), ("POST", "/api/dismiss"), ("GET", "/api/status")]
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
async def hook(panel, monkeypatch):
    monkeypatch.setattr(webhook, "REQUESTS_AT_ONCE", 100)
    async with service(owner_of(panel)) as running:
        yield running


async def showing(hook):
    """The notification that shows, which is then dismissed."""
    (notification,) = (await hook.http.get("/api/status")).json()["notifications"]
    assert (await hook.http.post("/api/dismiss")).json()["showing"] == "own"
    return notification["summary"], notification.get("seconds")


async def test_a_doorbell_rings_and_gives_the_panel_back(hook, panel):
    reply = await hook.notify(text="Door", icon="bell", color="red", beep=True, seconds=5)
    assert (reply.status_code, reply.json()) == (200, {"pushed": True, "queued": False})
    frame = panel.device.clip.frames[0]
    assert (frame == RED).all(axis=2)[:32].any()
    assert (frame == RED).all(axis=2)[40:].any()
    assert len(panel.device.beeps) == 1

    behind = await hook.notify(text="Post", theme="midnight")
    assert (behind.status_code, behind.json()["queued"]) == (202, True)
    await hook.clock.advance(14)
    assert not np.array_equal(panel.device.clip.frames[0], frame)
    await hook.clock.advance(2)
    assert (panel.device.clip, panel.device.channel) == (None, 0)


async def test_it_takes_what_callers_send(hook):
    home_assistant = '{"text": "Tür", "icon": null, "color": "", "seconds": "5", "urgent": false}'
    for request, expected in [
        ({"content": "Tea is ready\n"}, ("Tea is ready", 10)),
        ({"content": "100% done & a=b+c", "headers": FORM}, ("100% done & a=b+c", 10)),
        ({"content": '{"text": "As curl labels it"}', "headers": FORM}, ("As curl labels it", 10)),
        ({"data": {"text": "21 °C & dry", "icon": "sun", "hold": "1"}}, ("21 °C & dry", None)),
        ({"content": "text=Hi", "headers": {"Content-Type": "text/plain"}}, ("text=Hi", 10)),
        ({"content": "Grüße".encode("cp1252"), "params": {"seconds": "3"}}, ("Grüße", 3)),
        ({"params": {"text": "In the query", "hold": ""}}, ("In the query", None)),
        ({"content": home_assistant.encode()}, ("Tür", 5)),
        ({"json": {"text": 21.5}}, ("21.5", 10)),
    ]:
        reply = await hook.http.post("/api/notify", **request)
        assert reply.status_code == 200, reply.text
        assert await showing(hook) == expected


async def test_the_manuals_curl_line_and_rest_command_work(hook, panel):
    page = (REPO / "docs" / "service.md").read_text(encoding="utf-8")
    body, payload = re.search(r"-d '(\{.*)'", page)[1], re.search(r"payload: >-\s+(.*)", page)[1]
    filled = jinja2.Template(payload).render(text='Say "hi"')
    for content, summary in ((body, "Someone is at the door"), (filled, 'Say "hi"')):
        assert (await hook.http.post("/api/notify", content=content, headers=FORM)).is_success
        assert await showing(hook) == (summary, 10)
    assert len(panel.device.beeps) == 1


async def test_a_long_text_scrolls_to_its_end_with_no_loading_screen(hook, panel):
    await hook.notify(text="The washing machine has finished its programme. " * 4)
    clip = panel.device.clip
    assert panel.device.downloaded
    assert (await showing(hook))[1] == len(clip) * clip.delay_ms / 1000 > 10


async def test_text_is_never_a_template(hook, panel):
    pictures = []
    for text in ("{{ 7*7 }}", "49", "{% if %}", "${PIXOO_SECRET_X}"):
        assert (await hook.notify(text=text)).status_code == 200
        pictures.append(panel.device.clip.frames.tobytes())
        await showing(hook)
    assert len(set(pictures)) == 4


async def test_urgent_wakes_a_dark_screen_and_others_say_that_it_is_dark(hook, panel):
    panel.device.screen_on = False
    assert "screen is off" in (await hook.notify(text="Post", hold=True)).json()["notice"]
    assert "notice" not in (await hook.notify(text="Door", urgent=True)).json()
    assert panel.device.screen_on
    await hook.clock.advance(11)
    await panel.until(lambda device: not device.screen_on)
    assert await showing(hook) == ("Post", None)


async def test_a_caller_cannot_run_code_read_a_file_or_have_an_address_fetched(
    hook, panel, web, tmp_path
):
    (tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    screens = tmp_path / "store" / "screens"
    screens.mkdir(parents=True, exist_ok=True)
    game = {"tool": "pixoo_show_game", "arguments": {"script": str(tmp_path / "game.py")}}
    (screens / "game.json").write_text(json.dumps({"format": 1, **game}))
    text = {"tool": "pixoo_display_text", "arguments": {"text": "Private"}}
    (screens.parent / "outside.json").write_text(json.dumps({"format": 1, **text}))
    for fields, status, words in [
        ({"screen": "game"}, 400, "runs no code"),
        ({"screen": "../outside"}, 400, "cannot name a screen"),
        ({"screen": "none"}, 404, "No screen is saved"),
        ({"text": "{{ d }}", "data": {"d": web.url}}, 400, "data: unknown key"),
        ({"text": "Hi", "output": str(tmp_path / "ran")}, 400, "output: unknown key"),
        ({"text": "Hi", "icon": web.url}, 400, "is not an icon"),
        ({"text": "Hi", "panel": web.url}, 400, "none is named"),
        ({"text": "Hi", "seconds": 5, "hold": True}, 400, "either `seconds` or `hold"),
        ({"text": "x" * 501}, 400, "500"),
        ({}, 400, "`text` or `screen`"),
    ]:
        reply = await hook.notify(**fields)
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text
    assert (web.requests, (tmp_path / "ran").exists(), panel.device.commands) == (0, False, [])


async def test_a_mistaken_icon_gets_advice_that_the_webhook_can_take(hook):
    answer = (await hook.notify(text="Hi", icon="bel")).json()
    assert "`bell`" in answer["error"]
    assert "SVG" not in answer["hint"]


async def test_strangers_and_bad_bodies_are_refused_and_the_panel_is_unharmed(hook, panel):
    async def pieces():
        for _ in range(17):
            yield b"x" * 1024

    token = hook.http.headers["Authorization"].removeprefix("Bearer ")
    for method, path in ROUTES:
        for headers, status in [
            ({"Authorization": ""}, 401),
            ({"Authorization": "Bearer"}, 401),
            ({"Authorization": f"Bearer {token[:-1]}"}, 401),
            ({"Authorization": f"Basic {token}"}, 401),
            ({"Authorization": "Bearer é".encode()}, 401),
            ({"Host": "rebound.example"}, 421),
            ({"Origin": "https://other.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            reply = await hook.http.request(method, path, content="Hi", headers=headers)
            assert (reply.status_code, "error" in reply.json()) == (status, True), headers
    for body, status in [
        (b"x" * 17_000, 413),
        (pieces(), 413),
        (b'{"text": "Hi"', 400),
        (b'{"text": "\\ud83d"}', 400),
        (b'{"text": "Hi", "seconds": NaN}', 400),
        (b'{"text": ' + b"[" * 10_000, 400),
    ]:
        reply = await hook.http.post("/api/notify", content=body)
        assert (reply.status_code, "error" in reply.json()) == (status, True)
    assert (await hook.http.get("/api/notify")).status_code == 405
    assert (await hook.http.get("/healthz", headers={"Authorization": ""})).status_code == 200
    assert panel.device.commands == []


async def test_a_flood_gets_429_and_cannot_silence_the_doorbell(panel, monkeypatch):
    now = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(webhook, "time", now)

    async def flood(**headers):
        calls = (hook.http.post("/api/notify", content="Hi", headers=headers) for _ in range(30))
        return Counter(reply.status_code for reply in await asyncio.gather(*calls))

    async with service(owner_of(panel)) as hook, serve(panel) as editor:
        await editor.fill("green")
        await editor.save("bell", "red")
        assert await flood(Authorization="Bearer wrong") == {401: 20, 429: 10}
        assert await flood() == {200: 1, 202: 19, 429: 10}
        now.monotonic = lambda: 100
        assert await flood() == {202: 13, 429: 17}
        now.monotonic = lambda: 200
        assert (await hook.notify(screen="bell", urgent=True)).status_code == 200
        assert (shown_on(panel.device), panel.device.pictures) == (RED, 3)
        assert panel.server.most_in_flight == 1
    await shows(panel, GREEN)


async def test_a_panel_that_is_away_is_a_bad_gateway():
    with emulator(faults=["offline"]) as panel:
        async with service(owner_of(panel)) as hook:
            reply = await hook.notify(text="Hi")
            assert (reply.status_code, reply.json()["reason"]) == (502, "device_unreachable")


async def test_with_no_panel_it_says_so():
    async with service({}) as hook:
        assert (await hook.notify(text="Hi")).status_code == 503
