import socket
import subprocess

import httpx2
import pytest

from pixelwright.errors import InvalidSetting
from pixelwright.server.guard import refuse_exposed_games
from tests.server.crowd import crowd
from tests.server.serving import ACCEPT, connect_http, http_server, ping
from tests.support import COMMAND, environment, fields_of, settings_for

GAMES_OVER_HTTP = {"MCP_TRANSPORT_TYPE": "http", "PIXELWRIGHT_TOOLS": "both"}


@pytest.fixture(scope="module")
def base():
    with http_server(MCP_HTTP_MAX_BODY_BYTES=5000) as address:
        yield address


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_only_panel_tools_are_offered_unless_games_are_named(base, mode):
    async with connect_http(base, mode=mode) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        drawn = await client.call_tool("pixoo_display_text", {"text": "Hi", "push": False})
        refused = await client.call_tool("run", {"script": "game.py", "frames": 1})
    assert all(name.startswith("pixoo_") for name in names)
    assert "pixoo_show_game" not in names
    assert fields_of(drawn)["frames"] == 1
    assert "no tool `run`" in refused.content[0].text


@pytest.mark.parametrize("path", ["/healthz", "/mcp"])
def test_health(base, path):
    assert httpx2.get(base + path).json()["status"] == "ok"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"origin": "http://localhost:5173"}, 200),
        ({"origin": "https://evil.example"}, 403),
        ({"origin": "http://localhost.evil.example"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "evil.example"}, 421),
        ({"host": "127.0.0.1.evil.example"}, 421),
    ],
)
def test_host_and_origin(base, headers, status):
    assert ping(base, **headers).status_code == status


def test_a_large_body_is_refused_with_or_without_a_declared_length(base):
    headers = {**ACCEPT, "content-type": "application/json"}
    for body in (b" " * 5001, iter([b" " * 3000] * 2)):
        assert httpx2.post(f"{base}/mcp", content=body, headers=headers).status_code == 413


async def test_stateful_sessions_with_listed_origins_and_hosts():
    env = {
        "MCP_SESSION_MODE": "stateful",
        "MCP_ALLOWED_ORIGINS": "https://app.example/",
        "MCP_ALLOWED_HOSTS": "Pixels.example",
        "MCP_HTTP_MAX_BODY_BYTES": 0,
    }
    with http_server(**env) as base:
        async with connect_http(base, mode="legacy") as client:
            big = {"text": "Hi", "push": False, "_padding": "x" * 5_000_000}
            assert fields_of(await client.call_tool("pixoo_display_text", big))["frames"] == 1
        sessionless = ping(base, origin="https://app.example", host="pixels.example:80")
        assert sessionless.status_code == 400
        assert sessionless.headers["access-control-allow-origin"] == "https://app.example"
        assert ping(base, origin="http://localhost").status_code == 403


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MCP_HTTP_HOST", "0.0.0.0"),
        ("MCP_PUBLIC_URL", "https://pixels.example"),
        ("MCP_ALLOWED_HOSTS", "*"),
        ("MCP_ALLOWED_ORIGINS", "*"),
    ],
)
def test_games_are_not_exposed_without_sign_in(name, value):
    with pytest.raises(InvalidSetting, match=name):
        refuse_exposed_games(settings_for({**GAMES_OVER_HTTP, name: value}))
    signed_in = {"MCP_AUTH_MODE": "jwt", "MCP_AUTH_SECRET_KEY": "k" * 32}
    refuse_exposed_games(settings_for({**GAMES_OVER_HTTP, name: value, **signed_in}))
    refuse_exposed_games(settings_for({"MCP_TRANSPORT_TYPE": "http", name: value}))


@pytest.mark.parametrize(
    ("env", "words"),
    [({}, "MCP_HTTP_PORT"), ({"MCP_ALLOWED_ORIGINS": "*"}, "The game tools run code")],
)
def test_start_up_stops_and_says_why(env, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        env = {**GAMES_OVER_HTTP, "MCP_HTTP_PORT": taken.getsockname()[1], **env}
        ended = subprocess.run(COMMAND, env=environment(env), capture_output=True, text=True)
    assert ended.returncode == 1
    assert words in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.slow
async def test_twenty_clients_at_once_each_get_their_own_answers(tmp_path):
    with http_server(PIXELWRIGHT_TOOLS="both", PIXOO_IP="virtual") as base:
        await crowd(base, tmp_path, clients=20, calls=10)
