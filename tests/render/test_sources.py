"""Posting, `now` in an address, ages, conditions, and values that cannot be drawn."""

import asyncio
import json
import os
import shutil
import time
from urllib.parse import parse_qs

import numpy as np
import pytest

from pixelwright.errors import DataTooOld, DataUnavailable, InvalidTemplate, RequestError
from pixelwright.render.arguments import sources_of
from pixelwright.render.conditions import check_condition, holds
from pixelwright.render.drawing import MARK_COLOR
from pixelwright.render.sources import file_changes
from pixelwright.render.templates.blanks import Blanks
from tests.render.reading import reading
from tests.render.test_live_data import picture
from tests.render.test_templates import NOW, SCHEMA, TEMPLATES
from tests.render.web import json_server
from tests.screens.schedule.manual_clock import serve
from tests.support import REPO, error_of, fields_of, pictures_of

SECRET = 'a"b&c=d-secret'
NAME = "${PIXOO_SECRET_A}"


async def test_a_post_carries_its_secret_to_one_server_only(web):
    async with reading({"PIXOO_SECRET_A": SECRET}) as services:
        web.body = {"echo": SECRET}
        posted = {"url": web.url, "body": {"key": NAME}}
        assert await services.value(posted) == {"echo": "PIXOO_SECRET_A"}
        assert json.loads(web.last_body) == {"key": SECRET}
        assert web.last_headers["Content-Type"] == "application/json"
        await services.value({"url": web.url, "body": f"a=1&key={NAME}"})
        assert parse_qs(web.last_body.decode()) == {"a": ["1"], "key": [SECRET]}
        await services.value({"url": web.url, "method": "post"})
        assert (web.last_method, web.last_body) == ("POST", b"")

        with json_server(7) as other:
            web.status, web.headers = 307, {"Location": other.url}
            with pytest.raises(DataUnavailable, match="POST to another server"):
                await services.value(posted | {"url": f"{web.url}/a"})
            web.status = 303
            assert await services.value(posted | {"url": f"{web.url}/a"}) == 7
            assert (other.requests, other.last_method, other.last_body) == (1, "GET", b"")


async def test_an_address_reads_now_and_keeps_its_last_value_over_midnight(web):
    path = "/{{ now.strftime('%Y/%m-%d') }}?from={{ now.isoformat() }}"
    source = {"url": web.url + path, "cacheSeconds": 86400}
    async with reading() as services:
        web.body = 1
        await services.value(source)
        assert web.last_path == "/2030/06-01?from=2030-06-01T11:58:30%2B00:00"
        services.clock.elapsed = 60
        await services.value(source)
        assert web.requests == 1
        services.clock.elapsed, web.status = 13 * 3600, 404
        assert await services.value(source) == 1
        assert web.last_path.startswith("/2030/06-02")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("http://127.0.0.1:9/{{ other.id }}", "data.d.url: the template failed: 'other' is undef"),
        ("http://127.0.0.1:{{ 9 }}/", "not in the host"),
        ("http://127.0.0.1:9/{{ 'pixoo_secret_a'|upper }}", "cannot choose a secret"),
        ({"url": "http://127.0.0.1:9", "method": "GET", "body": "a"}, "needs the method POST"),
        ({"url": "http://127.0.0.1:9", "body": {"token": "abc"}}, "field `token` looks like a sec"),
        ({"url": "http://127.0.0.1:9", "method": "PUT"}, "data.d.method: should be"),
        ({"path": "a", "maxAge": 1}, "Did you mean `maxAgeSeconds`"),
        ({"path": "a", "format": "rss"}, "data.d.format: should be 'json', "),
        ({"path": "a", "value": 1}, "one of `url`, `path` or `value`"),
        ([1, 2], '{"value": …} gives data'),
        ({"value": [1], "format": "csv"}, "should be text"),
        ("mqtt://127.0.0.1:9", "mqtt://HOST/TOPIC"),
    ],
)
async def test_a_mistake_in_a_source_is_named(source, words):
    data = {"d": source, "other": {"value": {"id": 1}}}
    async with serve(None, {"PIXOO_SECRET_A": SECRET}) as server:
        result = await server.call("display_text", text="x", data=data, saveAs="s", push=False)
    assert words in error_of(result)["message"]


async def test_old_data_is_marked_and_then_refused(web):
    async def corner(**limit):
        arguments = {"text": "{{ d }}", "data": {"d": {"url": web.url, **limit}}}
        return tuple((await picture(server, "display_text", **arguments))[0, -1])

    async with serve(None) as server:
        web.body, limit = 1, {"maxAgeSeconds": 900}
        assert await corner() == await corner(**limit) == (0, 0, 0)
        web.status = 503
        await server.clock.advance(10)
        assert (await corner(), await corner(**limit)) == ((0, 0, 0), MARK_COLOR)
        await server.clock.advance(891)
        assert await corner() == MARK_COLOR
        data = {"d": {"url": web.url, **limit}}
        error = error_of(await server.call("display_text", text="x", data=data, push=False))
        assert error["data"]["reason"] == "data_too_old"
        assert error["message"].startswith("data.d is 15 min old, past its maxAgeSeconds of 900.")
        web.status = 200
        assert await corner() == await corner(**limit) == (0, 0, 0)


async def test_a_file_is_as_old_as_its_last_write_and_wakes_its_follower(tmp_path, monkeypatch):
    monkeypatch.setattr(file_changes, "POLL_SECONDS", 0.01)
    file, woken = tmp_path / "a.json", asyncio.Event()
    file.write_text("1")
    os.utime(file, (0, time.time() - 3000))
    source = {"path": "a.json", "maxAgeSeconds": 3600}
    sources = sources_of({"data": {"d": source}})
    async with reading() as services:
        assert await services.value(source) == 1
        assert 400 < services.live_data.seconds_until_too_old(sources) <= 600
        services.clock.elapsed = 601
        with pytest.raises(DataTooOld):
            await services.value(source)
        with services.live_data.follow(sources, woken.set):
            file.write_text("22")
            await asyncio.wait_for(woken.wait(), 30)
        assert (await services.value(source), services.state(source).problem) == (22, None)


async def test_an_address_is_spared_while_reusing_even_if_it_fails(web):
    async with reading() as services:
        with services.live_data.reusing(30):
            for services.clock.elapsed, web.status, count in ((0, 500, 1), (29, 200, 1)):
                with pytest.raises(DataUnavailable, match="HTTP 500"):
                    await services.value(web.url)
                assert web.requests == count
            assert "HTTP 500" in services.state(web.url).problem
            for services.clock.elapsed in (30, 59):
                await services.value(web.url)
        assert web.requests == 2


async def test_conditions():
    values = {"t": "unavailable", "n": 3, "off": "off", "none": None}
    screen = {"data": {"d": {"value": values}, "unread": "missing.json"}}
    true = ["d.n > 2", "{{ d.t == 'unavailable' }}", "now.hour == 11", "{% if d.n %}on{% endif %}"]
    false = ["d.t > 2", "d.t|float < 2", "d.none < 1", "d.t", "d.off", "d.gone.x", "{{ d.n < 1 }} "]
    async with reading() as services:
        assert [when for when in true + false if await holds(when, screen, services)] == true
        for when in ("d.n >", "dd.n", "d.n|nope", "d.off == off"):
            with pytest.raises(InvalidTemplate, match=r"^when"):
                check_condition(when, screen, services)


@pytest.mark.parametrize(
    ("key", "template", "expected"),
    [
        ("text", "{{ d.s }}° {{ d.n }}°", "--° 21°"),
        (
            "text",
            "{{ d.s|float }} {{ d.s|int }} {{ d.s|round(1) }} {{ d.null|round }}",
            "-- " * 3 + "--",
        ),
        ("text", "{{ d.s * 2 }} {{ d.null + 1 }} {{ (d.s|float / 2)|abs|round }}", "-- -- --"),
        ("text", "{{ '%.1f'|format(d.s) }} {{ '{:.1f}'.format(d.s|float) }}", "-- --"),
        ("text", "{{ (d.s|as_datetime).strftime('%H') }} {{ [1, d.null]|max }}", "-- --"),
        ("text", "{{ d.gone.title[:5].upper() }} {{ ([]|first).a }} {{ d.null.a }}", "-- -- --"),
        ("text", "{{ d.null[:5] }}", "--"),
        ("text", "{{ [0, d.s|float]|max }} {{ [d.gone, 0]|min }} {{ '--' > 3 }}", "-- -- false"),
        (
            "text",
            "{{ d.s|float(0) }} {{ d.s|float|default('?') }} {{ d.gone is defined }}",
            "0 ? false",
        ),
        ("text", "{{ 'unknown' }} {{ '-' * 2 ~ 'a' }}{{ d.null }}", "unknown --a"),
        ("text", "{{ d.n|as_list|length }}{{ d.gone|as_list|length }}", "10"),
        ("number", "{{ d.s|float * 2 }}", None),
        ("other", "http://127.0.0.1{{ d.gone }}", None),
        (
            "elements",
            '[{"text": "{{ d.s }}", "x": {{ d.gone }}}]',
            '[{"text": "\\u002d\\u002d", "x": null}]',
        ),
        ("html", "<script>f({{ d.s|float }}, '{{ d.s }}')", "<script>f(NaN, 'unavailable')"),
    ],
)
def test_what_is_worked_out_from_no_value_is_none(key, template, expected):
    data = {"d": {"s": "unavailable", "n": 21, "null": None}}
    filled = TEMPLATES.expand({key: template}, SCHEMA, data, NOW, None, Blanks(for_missing=True))
    assert filled[key] == expected


def test_a_null_does_not_excuse_a_misspelt_name():
    with pytest.raises(RequestError, match="no `tmep`"):
        TEMPLATES.expand({"text": "{{ d.null + d.tmep }}"}, SCHEMA, {"d": {"null": None}}, NOW)


async def test_one_lost_sensor_or_field_leaves_the_others_current(web, tmp_path):
    def scene(title, power, inside, bar, chart, icon):
        return [
            {"type": "text", "text": title, "y": 0},
            {"type": "text", "text": power, "y": 10},
            {"type": "text", "text": inside, "y": 20},
            {"type": "progress", "x": 0, "y": 30, "w": 64, "h": 9, **bar},
            {"type": "sparkline", "x": 0, "y": 42, "w": 40, "h": 9, "data": chart},
            *[{"type": "icon", "name": icon, "x": 48, "y": 48}] * bool(icon),
        ]

    def call(elements, **more):
        return server.call(
            "compose_scene", background="black", elements=elements, push=False, **more
        )

    bar = {"value": "{{ d.power }}", "max": 9}
    texts = ("{{ d.title }}", "{{ d.power|round }} W", "{{ d.inside }}")
    templated = scene(*texts, bar, "{{ d.chart }}", "{{ d.icon }}")
    web.body = {"title": "Song", "power": "5", "inside": 20, "chart": [1, 2], "icon": "sun"}
    async with serve(None) as server:
        assert "notice" not in fields_of(await call(templated, data={"d": web.url}, saveAs="s"))
        web.body = {"power": "unavailable", "inside": 22, "chart": [3, None, 1]}
        again = await call(templated, data={"d": web.url})
        assert fields_of(again)["notice"].startswith("No value to draw for elements.0.text (there")
        empty = {"value": 0, "max": 9, "label": "--"}
        [expected] = pictures_of(await call(scene("--", "-- W", "22", empty, [3, 1], None)))
        assert np.array_equal(pictures_of(again)[0], expected)
        misspelt = [{"type": "text", "text": "{{ d.insdie }}"}]
        assert "no `insdie`" in error_of(await call(misspelt, data={"d": web.url}))["message"]
    # With no memory of the player's title.
    async with serve(None) as server:
        assert np.array_equal(await picture(server, "playlist", action="show", name="s"), expected)


async def test_the_frozen_sample_with_formats_still_draws(tmp_path):
    (tmp_path / "store" / "screens").mkdir(parents=True)
    shutil.copy(
        REPO / "tests/screens/samples/format-1-sources.json", tmp_path / "store" / "screens"
    )
    async with serve(None) as server:
        drawn = await picture(server, "playlist", action="show", name="format-1-sources")
        assert np.array_equal(drawn, await picture(server, "display_text", text=["Hall", "1234"]))
