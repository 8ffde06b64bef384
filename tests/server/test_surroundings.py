"""Other programs' settings, and a machine in a bad state."""

import dataclasses
import errno
import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from pixelwright.errors import InvalidSetting
from pixelwright.server.guard import check_http_settings
from pixelwright.server.handlers import build_server
from pixelwright.server.logs import _LogFile
from pixelwright.settings import load_settings
from pixelwright.tools.toolbox import Toolbox
from tests.support import COMMAND, connect_stdio, environment, error_of, fields_of, settings_for

TEXT = {"text": "Hi", "push": False}
ANOTHER_PROGRAMS = """\
SUPABASE_URL=your-project-url
OTEL_ENABLED=true
OTEL_EXPORTER_OTLP_ENDPOINT=localhost:4317
MCP_LOG_LEVEL=trace
STORAGE_PROVIDER_TYPE=azure
MCP_AUTH_MODE=jwt
MCP_AUTH_SECRET_KEY=short
MCP_HTTP_PORT: 80
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and locales")


@pytest.mark.parametrize(
    ("lines", "as_installed"),
    [
        ("MCP_TRANSPORT_TYPE=sse\nLOGS_DIR=${BASE_DIR}/logs", False),
        ("MCP_TRANSPORT_TYPE=http\nLOGS_DIR=.env/logs", True),
    ],
)
async def test_the_server_answers_beside_another_programs_dotenv(lines, as_installed):
    Path(".env").write_text(ANOTHER_PROGRAMS + lines, encoding="utf-8")
    server = {"command": COMMAND[0], "args": COMMAND[1:]}
    if as_installed:
        printed = subprocess.check_output([*COMMAND, "install", "gemini"])  # noqa: ASYNC221
        server = json.loads(printed)["mcpServers"]["pixelwright"]
        assert server.pop("timeout") > 3_600_000
    async with Client(StdioServerParameters(**server, env=environment())) as client:
        drawn = await client.call_tool("pixoo_display_text", TEXT)
        saved = await client.call_tool("pixoo_display_text", {**TEXT, "saveAs": "a"})
    assert fields_of(drawn)["frames"] == 1
    assert error_of(saved)["message"].startswith("STORAGE_PROVIDER_TYPE: should be")
    assert os.listdir() == [".env"]


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ("MCP_AUTH_MODE=jwt\nMCP_AUTH_SECRET_KEY=short", "32 characters"),
        ("MCP_AUTH_MODE=jwt\nMCP_AUTH_SECRET_KEY=${FIRST_UNSET_HALF}${SECOND_UNSET_HALF}", "32"),
        ("MCP_AUTH_MODE=basic", "MCP_AUTH_MODE"),
        ("MCP_AUTH_MODE: jwt", "MCP_AUTH_MODE=value"),
        ("MCP_AUTH_MODE=${UNSET}", "MCP_AUTH_MODE"),
        ("MCP_AUTH_MODE=oauth", "OAUTH_ISSUER_URL"),
        ("MCP_AUTH_MODE=oauth\nOAUTH_JWKS_URI=keys", "OAUTH_JWKS_URI"),
        ("MCP_AUTH_MODE=jwt\nset MCP_JWT_EXPECTED_ISSUER=me", "MCP_JWT_EXPECTED_ISSUER"),
        ("MCP_HTTP_PORT=70000", "MCP_HTTP_PORT"),
    ],
)
def test_what_is_harmless_on_stdio_stops_http(lines, named):
    Path(".env").write_text(lines, encoding="utf-8")
    settings = load_settings()
    with pytest.raises(InvalidSetting, match=named):
        check_http_settings(settings)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device", "/cache/a"), "/cache/a: No space left"),
        (PermissionError(errno.EACCES, "Permission denied", "/caf\udce9"), "/caf?: Permission"),
        (OSError(errno.EMFILE, "Too many open files"), "Too many open files"),
    ],
)
async def test_the_machines_state_is_named_for_every_tool(error, words):
    async def failing(request, call):
        raise error

    name = "pixoo_display_text"
    async with Toolbox(settings_for()) as toolbox, Client(build_server(toolbox)) as client:
        toolbox.tools[name] = dataclasses.replace(toolbox.tools[name], handler=failing)
        failure = error_of(await client.call_tool(name, TEXT))
    assert failure["data"]["reason"] == "machine_problem"
    assert words in failure["message"]


@linux_only
async def test_under_an_ascii_locale_a_path_names_the_locale_and_no_screen_vanishes():
    Path("screens").mkdir()
    Path("screens/天気.json").touch()
    locale = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    async with connect_stdio({**locale, "STORAGE_FILESYSTEM_PATH": "."}) as client:
        listed = await client.call_tool("pixoo_playlist", {"action": "list"})
        saved = await client.call_tool("pixoo_display_text", {**TEXT, "saveAs": "café"})
    assert fields_of(listed)["screens"] == ["天気"]
    assert "locale" in error_of(saved)["message"]
    assert "PYTHONUTF8=1" in error_of(saved)["data"]["recovery"]["hint"]


@linux_only
def test_a_full_disk_under_the_log_is_told_once_without_a_traceback(caplog, capsys):
    file = _LogFile("/dev/full")
    for _ in range(3):
        file.handle(logging.makeLogRecord({"msg": "call succeeded"}))
    file.close()
    (told,) = caplog.messages
    assert "No space left" in told
    assert capsys.readouterr().err == ""
