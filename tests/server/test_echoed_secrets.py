"""A source that sends a secret back must not get it into an error, a reply, a status or a log."""

import base64
import json
from urllib.parse import quote

import pytest

from pixelwright.render.sources.requests import WebSource
from pixelwright.render.sources.secrets import SecretFilter
from tests.support import connect, error_of, fields_of, text_of

SECRET = 'zq7Xk/9+w"' + "m4v8" * 20
ENV = {"PIXOO_SECRET_A": SECRET, "LOG_TOOL_FAILURE_PAYLOADS": "true", "PIXOO_IP": "virtual"}


def source(url):
    return {"s": {"url": url, "headers": {"X-Key": "${PIXOO_SECRET_A}"}}}


def said(result):
    return text_of(result) + json.dumps(result.structured_content)


@pytest.mark.parametrize(
    "more",
    [
        {"style": {"color": "{{ s.echo }}"}},
        {"style": {"color": "{{ s.echo | upper | truncate(20, true) }}"}},
        {"text": "{{ s.by_key.missing.x }}"},
        {"text": "{{ s.echo | as_datetime }}"},
    ],
)
async def test_an_error_and_the_failure_log_are_without_it(web, caplog, more):
    web.body = {"echo": SECRET, "by_key": {SECRET: 1}}
    async with connect(ENV) as client:
        call = {"text": "x", "push": False, "data": source(web.url), **more}
        result = await client.call_tool("pixoo_display_text", call)
    assert error_of(result)
    logged = [record.result for record in caplog.records if record.message == "call failed"]
    assert "zq7xk" not in (said(result) + logged[0]).lower()


async def test_a_reply_and_a_playlists_status_are_without_it(web):
    web.body = {"echo": SECRET, "color": "red"}
    call = {"text": "{{ s.echo }}", "style": {"color": "{{ s.color }}"}, "data": source(web.url)}
    async with connect({**ENV, "STORAGE_PROVIDER_TYPE": "mem"}) as client:
        results = [await client.call_tool("pixoo_display_text", {**call, "saveAs": "a"})]
        web.body = {"echo": "x", "color": SECRET}
        for action in ({"action": "show", "name": "a"}, {"action": "start", "name": "a"}, {}):
            results.append(await client.call_tool("pixoo_playlist", action))
    assert all(map(fields_of, results))
    assert "does not suit" in said(results[-1])
    assert "zq7xk" not in "".join(map(said, results)).lower()


@pytest.mark.parametrize(
    ("secret", "echo", "left"),
    [
        ("a/b c+d=e", f"?k={quote('a/b c+d=e', safe='')}&", "?k=PIXOO_SECRET_A&"),
        ("a/b c+d=e", "A/B C+D=E", "PIXOO_SECRET_A"),
        ("Bearer 0123abcdef", "bad token 0123abcdef", "bad token PIXOO_SECRET_A"),
        ("hunter2", "Basic " + base64.b64encode(b"me:hunter2x").decode(), "Basic PIXOO_SECRET_A="),
        ("hunter2", "no\nhunter2!", "no\nPIXOO_SECRET_A!"),
        ("482913", 482913, "PIXOO_SECRET_A"),
        ("482913", 14829130, 14829130),
        ("home", "homeward", "homeward"),
        ("1", "1", "1"),
    ],
)
def test_each_spelling_goes_and_other_data_stays(secret, echo, left):
    address = WebSource(url="http://me:${PIXOO_SECRET_A}x@127.0.0.1/")
    secrets = SecretFilter(address, {"PIXOO_SECRET_A": secret, "PIXOO_SECRET_B": "Oslo"})
    assert secrets.value({"a": [echo, 1.5, "Oslo"]}) == {"a": [left, 1.5, "Oslo"]}
