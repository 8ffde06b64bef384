import json
import logging
import shutil

import numpy as np
import pytest

from tests.screens.schedule.manual_clock import GREEN, color_of, serve
from tests.support import REPO, error_of, fields_of, pictures_of, text_of

SAMPLE = REPO / "tests/screens/samples/format-1.json"
SECRET = "hunter2-very-secret"


async def picture(server, tool, **arguments):
    result = await server.call(tool, push=False, **arguments)
    fields_of(result)
    return pictures_of(result)[0]


async def test_without_data_braces_are_text():
    async with serve(None) as server:
        plain = await picture(server, "display_text", text="{{1}}")
        assert np.array_equal(
            plain, await picture(server, "display_text", text="{{'{{1}}'}}", data={})
        )
        assert not np.array_equal(plain, await picture(server, "display_text", text="1"))


async def test_saving_a_template_without_data_is_pointed_out():
    async with serve(None) as server:
        for more, noticed in (({}, True), ({"data": {}}, False)):
            saved = await server.call(
                "display_text", text="{{ 1 }}", saveAs="a", push=False, **more
            )
            assert ("turns templates on" in fields_of(saved).get("notice", "")) == noticed


async def test_a_computed_length_is_rounded_to_leds():
    bar = {"type": "rect", "x": "{{ 5 / 2 }}", "y": 0, "w": "{{ 0.645 * 60 }}", "h": 4}
    async with serve(None) as server:
        result = await server.call(
            "compose_scene", background="black", elements=[bar], data={}, push=False
        )
    assert fields_of(result)["layout"][0]["box"] == {"x": 3, "y": 0, "w": 39, "h": 4}


async def test_a_null_from_a_template_is_told_with_its_cure():
    async def chart(values):
        element = {"type": "sparkline", "x": 0, "y": 0, "w": 9, "h": 9, "data": values}
        return await server.call(
            "compose_scene", background="black", elements=[element], data={}, push=False
        )

    async with serve(None) as server:
        assert "select('number')" in text_of(await chart("{{ [1, none, 2] }}"))
        assert "select('number')" not in text_of(await chart([1, None, 2]))
        assert fields_of(await chart("{{ [1, none, 2]|select('number') }}"))["frames"] == 1


async def test_templates_stand_for_numbers_lists_and_colours_in_a_scene(web):
    def scene(value, values, color, words):
        return [
            {"type": "progress", "x": 0, "y": value, "w": 64, "h": 4, "value": value, "max": 50},
            {"type": "sparkline", "x": 0, "y": 0, "w": 64, "h": 9, "data": values, "color": color},
            {"type": "text", "text": words, "x": value, "y": 40},
            {"type": "text", "text": value if isinstance(value, str) else str(value), "y": 50},
        ]

    web.body = {"n": 20, "all": [1, 5.5, 2], "color": "gold", "words": '{{7*7}}"'}
    templated = scene("{{ d.n }}", "{{ d.all }}", "{{ d.color }}", "{{ d.words }}")
    async with serve(None) as server:
        expected = await picture(
            server, "compose_scene", background="black", elements=scene(*web.body.values())
        )
        # Some clients send lists and objects as JSON text.
        for send in (lambda value: value, json.dumps):
            drawn = await picture(
                server,
                "compose_scene",
                background="black",
                elements=send(templated),
                data=send({"d": web.url}),
            )
            assert np.array_equal(drawn, expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_saved_screen_is_drawn_afresh_by_a_later_server(
    panel, tmp_path, monkeypatch, encoding
):
    file = tmp_path / "my data.json"
    file.write_text('{"färg": "red"}', encoding=encoding)
    async with serve(panel) as server:
        result = await server.fill("{{ d.färg }}", data={"d": file.name}, saveAs="Lamp")
        assert result["savedAs"] == "lamp"
    file.write_text('{\r\n"färg": "green"\r\n}', encoding=encoding)
    monkeypatch.chdir(tmp_path / "store")
    async with serve(panel, {"STORAGE_FILESYSTEM_PATH": tmp_path / "store"}) as server:
        shown = await server.playlist("show", name="LAMP")
    assert color_of(panel.device) == GREEN
    assert shown["arguments"] == {
        "text": [],
        "background": "{{ d.färg }}",
        "data": {"d": str(file)},
    }


async def test_the_frozen_sample_still_draws(tmp_path):
    (tmp_path / "store" / "screens").mkdir(parents=True)
    shutil.copy(SAMPLE, tmp_path / "store" / "screens")
    async with serve(None) as server:
        drawn = await picture(server, "playlist", action="show", name="format-1")
        expected = await picture(
            server, "display_text", text=["Tromsø", "42°"], style={"color": "gold"}
        )
    assert np.array_equal(drawn, expected)


async def test_only_what_rendered_is_saved_and_a_failed_push_loses_nothing():
    async with serve(None) as server:
        error_of(await server.call("display_text", text="{{ nope }}", data={}, saveAs="a"))
        error = error_of(await server.call("display_text", text="Hi", saveAs="b"))
        assert "kept as `b`" in error["message"]
        assert (await server.playlist("list"))["screens"] == ["b"]


async def test_a_secret_is_sent_but_never_stored_shown_or_logged(web, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "pixelwright")
    web.body = {"color": "red"}
    source = {
        "url": web.url + "/${PIXOO_SECRET_HOME}?appid=${PIXOO_SECRET_HOME}",
        "headers": {"Authorization": "Bearer ${PIXOO_SECRET_HOME}", "X-Key": "PIXOO_SECRET_HOME"},
    }
    env = {"PIXOO_SECRET_HOME": SECRET, "PIXOO_IP": "virtual", "LOG_TOOL_FAILURE_PAYLOADS": "1"}
    async with serve(None, env) as server:
        await server.save("s", "{{ d.color }}", data={"d": source})
        assert web.last_headers["Authorization"] == f"Bearer {SECRET}"
        assert web.last_headers["X-Key"] == SECRET
        assert web.last_path == f"/{SECRET}?appid={SECRET}"
        web.status = 401
        replies = [
            await server.call("playlist", action="start", name="s"),
            await server.call("playlist", action="show", name="s"),
            await server.call("display_text", text="x", data={"d": source | {"cacheSeconds": 1}}),
        ]
    assert all("401" in text_of(reply) for reply in replies)
    assert "401" in caplog.text
    stored = (tmp_path / "store" / "screens" / "s.json").read_text()
    assert SECRET not in stored + caplog.text + "".join(map(str, replies))


@pytest.mark.parametrize(
    "source",
    [
        {"url": "http://127.0.0.1:{port}/", "headers": {"authorization": f"Bearer {SECRET}"}},
        {"url": "http://127.0.0.1:{port}/", "headers": {"X-API-Key": SECRET}},
        {"url": f"http://127.0.0.1:{{port}}/?q=Oslo&appid={SECRET}"},
        {"url": f"http://me:{SECRET}@127.0.0.1:{{port}}/"},
    ],
)
async def test_a_secret_written_out_is_not_saved(web, source):
    data = {"d": source | {"url": source["url"].format(port=web.server_port)}}
    async with serve(None) as server:
        result = await server.call("display_text", text="x", data=data, saveAs="s", push=False)
        assert "looks like a secret" in error_of(result)["message"]
        assert SECRET not in str(result)
        assert (await server.playlist("list"))["screens"] == []


async def test_half_an_emoji_does_not_cost_the_whole_value(web):
    web.body = b'"Hi \\ud83d"'
    async with serve(None) as server:
        drawn = await picture(server, "display_text", text="{{ d }}", data={"d": web.url})
        assert np.array_equal(drawn, await picture(server, "display_text", text="Hi ?"))


async def test_other_variables_cannot_be_sent(web):
    source = {"url": web.url, "headers": {"X-Note": "${PRIVATE} $PRIVATE"}}
    async with serve(None, {"PRIVATE": SECRET}) as server:
        await picture(server, "display_text", text="x", data={"d": source})
    assert web.last_headers["X-Note"] == "${PRIVATE} $PRIVATE"


async def test_cache_seconds_spares_the_source(web):
    data = {"d": {"url": web.url, "cacheSeconds": 600}}
    async with serve(None) as server:
        counts = []
        for seconds in (0, 599, 2):
            await server.clock.advance(seconds)
            await picture(server, "display_text", text="x", data=data)
            counts.append(web.requests)
    assert counts == [1, 1, 2]


@pytest.mark.parametrize(
    ("data", "reason", "words"),
    [
        ({"d": "inside/missing.json"}, "data_unavailable", "There is no file"),
        ({"d": "inside"}, "data_unavailable", "There is no file"),
        ({"d": "inside/broken.json"}, "data_unavailable", "line 1, column 6"),
        ({"d": "outside.json"}, "path_outside_roots", "data.d"),
        ({"d": "http://127.0.0.1:9/${PIXOO_SECRET_X}"}, "data_unavailable", "X is not set"),
        ({"d": {"url": "file:///outside.json"}}, "invalid_arguments", "http://"),
        ({"d": {"uri": "x"}}, "invalid_arguments", "data.d: unknown key `uri`"),
        ({"my-data": "a.json"}, "invalid_arguments", "cannot name a source"),
        ({"now": "a.json"}, "invalid_arguments", "cannot name a source"),
    ],
)
async def test_a_bad_source_is_named(tmp_path, data, reason, words):
    (tmp_path / "inside").mkdir()
    (tmp_path / "inside" / "broken.json").write_text('{"a":')
    (tmp_path / "outside.json").write_text("{}")
    async with serve(None, {"PIXELWRIGHT_ROOTS": tmp_path / "inside"}) as server:
        error = error_of(await server.call("display_text", text="x", data=data, push=False))
    assert error["data"]["reason"] == reason
    assert words in error["message"]


async def test_a_stored_file_can_call_only_render_tools(tmp_path):
    (tmp_path / "store" / "screens").mkdir(parents=True)
    screen = {"format": 1, "tool": "pixoo_playlist", "arguments": {"action": "list"}}
    (tmp_path / "store" / "screens" / "x.json").write_text(json.dumps(screen))
    async with serve(None) as server:
        error = error_of(await server.call("playlist", action="show", name="x", push=False))
    assert error["data"]["reason"] == "invalid_screen"
