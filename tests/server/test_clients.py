"""What real clients can read, as rules that hold for every tool."""

import dataclasses
import json
import os
import pty
import signal
import subprocess

import jsonschema
import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError
from mcp_types import Implementation

from pixelwright.errors import InvalidArguments
from pixelwright.server.handlers import build_server
from pixelwright.tools.toolbox import Toolbox
from pixelwright.wording import compact_json
from tests.server.serving import PING
from tests.support import COMMAND, connect, environment, error_of, pictures_of, settings_for

TEXT = ("pixoo_display_text", {"text": "Hi", "push": False})
UNREADABLE = {"$ref", "$defs", "oneOf", "allOf", "prefixItems", "const", "nullable"}


async def listed(env=None, **options):
    async with connect(env, **options) as client:
        return {tool.name: tool for tool in (await client.list_tools()).tools}


def size(value):
    return len(compact_json(value).encode())


def subschemas(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for child in (*children, schema.get("items"), schema.get("additionalProperties")):
        if isinstance(child, dict):
            yield from subschemas(child)


async def test_every_schema_keeps_to_the_subset():
    for name, tool in (await listed()).items():
        for root in (tool.input_schema, tool.output_schema):
            jsonschema.Draft202012Validator.check_schema(root)
            assert root["type"] == "object", name
            assert "anyOf" not in root, name
            for schema in subschemas(root):
                assert not UNREADABLE & schema.keys(), name
                assert schema.get("type", "") != "null", name
                assert isinstance(schema.get("type", ""), str), name
                assert all(isinstance(value, str) for value in schema.get("enum", ())), name
                assert ("items" in schema) == (schema.get("type") == "array"), name


async def test_everything_advertised_fits_its_budget():
    tools = await listed()
    for name, tool in tools.items():
        assert size(tool.input_schema) < 5000, name
        assert len(tool.description) < 2048, name
    assert sum(size(t.description) + size(t.input_schema) for t in tools.values()) < 40_000
    async with connect() as client:
        assert 0 < len(client.instructions) < 2048


async def test_every_tool_refuses_an_unknown_key_in_a_form_that_its_schema_admits():
    async with connect() as client:
        for tool in (await client.list_tools()).tools:
            result = await client.call_tool(tool.name, {"zzz": 1})
            error = error_of(result)
            jsonschema.validate(result.structured_content, tool.output_schema)
            assert (error["code"], error["data"]["reason"]) == (-32602, "invalid_arguments")
            assert result.content[0].text == (
                f"Error: {error['message']}\n\nRecovery: {error['data']['recovery']['hint']}\n\n"
                f"(reason invalid_arguments · request {error['data']['requestId']})"
            )
            assert "zzz: unknown key" in error["message"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("client_name", "setting", "structured"),
    [
        ("codex-mcp-client", "auto", False),
        ("codex-mcp-client", "on", True),
        ("other", "auto", True),
        ("other", "off", False),
    ],
)
async def test_codex_gets_pictures_instead_of_structure(mode, client_name, setting, structured):
    options = {"client_info": Implementation(name=client_name, version="1"), "mode": mode}
    async with connect({"PIXELWRIGHT_STRUCTURED": setting}, **options) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        result = await client.call_tool(*TEXT)
    assert len(pictures_of(result)) == 1
    assert (result.structured_content is not None) == structured
    assert (tools[TEXT[0]].output_schema is not None) == structured
    assert (tools["validate"].output_schema is not None) == (setting != "off")


async def test_tool_sets():
    game, panel = [set(await listed({"PIXELWRIGHT_TOOLS": name})) for name in ("game", "panel")]
    assert {"run", "play", "explore"} <= game
    assert {name.startswith("pixoo_") for name in game} == {False}
    assert set(await listed()) - game - panel == {"pixoo_show_game"}


async def test_a_fault_of_ours_is_a_tool_error_that_leaks_nothing(caplog):
    async def broken(request, call):
        raise KeyError("private detail")

    async with Toolbox(settings_for()) as toolbox, Client(build_server(toolbox)) as client:
        toolbox.tools[TEXT[0]] = dataclasses.replace(toolbox.tools[TEXT[0]], handler=broken)
        result = await client.call_tool(*TEXT)
    assert error_of(result)["data"]["reason"] == "internal_error"
    assert "private detail" not in result.content[0].text
    assert "private detail" in caplog.text


async def test_hints_say_which_tools_can_destroy_and_which_reach_out():
    hints = {name: tool.annotations for name, tool in (await listed()).items()}
    read_only = {name for name, hint in hints.items() if hint.read_only_hint}
    tame = read_only | {"pixoo_control_device", "pixoo_overlay_text"}
    assert {name for name, hint in hints.items() if not hint.destructive_hint} == tame
    closed = {name for name, hint in hints.items() if not hint.open_world_hint}
    assert closed == tame - {"pixoo_discover_devices"}
    assert not tame & {"run", "play", "explore", "read_palette", "pixoo_playlist"}


@pytest.mark.parametrize(("mode", "code"), [("auto", -32602), ("legacy", -32002)])
async def test_every_resource_reads_and_an_unknown_one_names_them(mode, code):
    async with connect(mode=mode) as client:
        resources = (await client.list_resources()).resources
        assert len(resources) == 7
        for resource in resources:
            (body,) = (await client.read_resource(resource.uri)).contents
            assert json.loads(body.text) if body.mime_type == "application/json" else body.text
        with pytest.raises(MCPError, match="pixoo://reference/icons") as caught:
            await client.read_resource("pixoo://reference/icon")
        assert caught.value.code == code


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_on_a_terminal_it_says_what_it_waits_for_and_a_signal_ends_it(stop):
    keyboard, terminal = pty.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(COMMAND, env=environment(), text=True, **pipes) as server:
        os.write(keyboard, json.dumps(PING).encode() + b"\n")
        assert json.loads(server.stdout.readline())["id"] == PING["id"]
        server.send_signal(stop)
        assert server.wait(30) == 0
        assert "--help" in server.stderr.read()
    os.close(keyboard)
    os.close(terminal)


async def test_progress_only_rises_through_a_calls_stages():
    async def staged(request, call):
        for done, total in [(1, 2), (2, 2), (0, 3), (3, 3)]:
            await call.progress(done, total, "")
        raise InvalidArguments("Enough.")

    async def note(done, total, message):
        seen.append((done, total))

    seen = []
    async with Toolbox(settings_for()) as toolbox, Client(build_server(toolbox)) as client:
        toolbox.tools[TEXT[0]] = dataclasses.replace(toolbox.tools[TEXT[0]], handler=staged)
        await client.call_tool(*TEXT, progress_callback=note)
    assert seen == [(1, 2), (2, 2), (5, 5)]
