"""`pixoo_control_device`, `pixoo_overlay_text` and the status resource, through MCP."""

import json

import pytest

from pixelwright.panel.pixoo.emulator.screen import look_at
from tests.emulated import IMPATIENT, connect_to, emulator
from tests.panel.helpers import DROP, on, scripted
from tests.support import connect, error_of, fields_of, free_port, text_of

CONTROL, OVERLAY = "pixoo_control_device", "pixoo_overlay_text"


async def status(client):
    return json.loads((await client.read_resource("pixoo://device/status")).contents[0].text)


@pytest.mark.parametrize("dialect", ["classic", "ii"])
async def test_settings_apply_in_order_and_are_read_back(dialect):
    arguments = {"clock_face_id": 12, "channel": "cloud", "screen": "off", "brightness": 0}
    with emulator(dialect=dialect) as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool(CONTROL, arguments)
    assert fields_of(result) == {
        "reachable": True,
        "channel": "faces",
        "brightness": 0,
        "screenOn": False,
        "clockId": 12,
        "applied": ["brightness:0", "screen:off", "channel:cloud", "clockFace:12"],
    }
    for fact in ("clockFace:12", "channel faces", "brightness 0", "screen off"):
        assert fact in text_of(result)


@pytest.mark.parametrize(
    ("arguments", "applied", "sent"),
    [
        ({"timer": 125}, "timer:125", {"Minute": 2, "Second": 5, "Status": 1}),
        ({"timer": 0}, "timer:0", {"Minute": 0, "Second": 0, "Status": 0}),
        ({"stopwatch": "reset"}, "stopwatch:reset", {"Status": 2}),
        ({"scoreboard": {"blue": 3, "red": 0}}, "scoreboard:3-0", {"BlueScore": 3, "RedScore": 0}),
        ({"beep": True}, "beep:500", {"PlayTotalTime": 500}),
        ({"beep": "60"}, "beep:60", {"ActiveTimeInCycle": 60, "PlayTotalTime": 60}),
    ],
)
async def test_gadgets(arguments, applied, sent):
    with emulator() as panel:
        async with connect_to(panel) as client:
            assert fields_of(await client.call_tool(CONTROL, arguments))["applied"] == [applied]
    assert sent.items() <= panel.device.records[0].fields.items()


@pytest.mark.parametrize(
    "arguments",
    [
        {"beep": 10_001},
        {"beep": 0},
        {"timer": 6000},
        {"brightness": True},
        {"scoreboard": {"red": 1}},
    ],
)
async def test_a_value_out_of_range_is_refused_by_name(arguments):
    async with connect({"PIXOO_IP": "virtual"}) as client:
        error = error_of(await client.call_tool(CONTROL, arguments))
    assert error["data"]["reason"] == "invalid_arguments"
    assert next(iter(arguments)) in error["message"]


@pytest.mark.parametrize("reply", [{"error_code": 1}, DROP])
async def test_a_failed_setting_is_a_notice_and_the_others_apply(reply):
    async with scripted(on("Channel/SetBrightness", reply)) as script, connect_to(script) as client:
        fields = fields_of(await client.call_tool(CONTROL, {"brightness": 5, "screen": "on"}))
    assert fields["applied"] == ["screen:on"]
    assert fields["notice"].startswith("brightness:5 failed")


async def test_a_hung_panel_is_not_sent_every_setting():
    with emulator(faults=["hang"]) as panel:
        async with connect_to(panel, timing=IMPATIENT) as client:
            arguments = {"brightness": 5, "screen": "on", "beep": True}
            fields = fields_of(await client.call_tool(CONTROL, arguments))
    assert (fields["reachable"], fields["applied"]) == (False, [])
    assert "Not sent: screen:on, beep:500." in fields["notice"]


async def test_a_dead_panel_is_told_of_once():
    async with connect({"PIXOO_IP": f"127.0.0.1:{free_port()}"}) as client:
        notice = fields_of(await client.call_tool(CONTROL, {"brightness": 5}))["notice"]
    assert (notice.count("Cannot reach"), notice.count("pixoo_discover_devices")) == (1, 1)


@pytest.mark.parametrize(
    ("index", "settings", "expected"),
    [
        (4, {"SelectIndex": 0}, {"channel": "unknown"}),
        (-1, {"Brightness": "40", "LightSwitch": None}, {"channel": "unknown", "brightness": 40}),
        (None, {"Brightness": True, "LightSwitch": 1}, {"screenOn": True}),
        (2, {"error_code": 1, "Brightness": 9}, {"channel": "visualizer"}),
    ],
)
async def test_the_channel_has_its_own_command_and_any_field_may_be_missing(
    index, settings, expected
):
    def answer(message):
        asks_channel = message["Command"] == "Channel/GetIndex"
        return {"error_code": 0, **({"SelectIndex": index} if asks_channel else settings)}

    async with scripted(answer) as script, connect_to(script) as client:
        fields = fields_of(await client.call_tool(CONTROL, {}))
    assert fields == {"reachable": True, "applied": [], **expected}


async def test_without_a_panel_reading_works_and_changing_fails():
    async with connect({"PIXOO_SIZE": 32}) as client:
        assert fields_of(await client.call_tool(CONTROL, {}))["reachable"] is False
        assert await status(client) == {
            "reachable": False,
            "displaySize": 32,
            "displayWidth": 32,
            "displayHeight": 32,
            "configuredIp": None,
        }
        for tool, arguments in [(CONTROL, {"screen": "on"}), (OVERLAY, {"mode": "clear", "id": 0})]:
            error = error_of(await client.call_tool(tool, arguments))
            assert error["data"]["reason"] == "no_device_configured"


async def test_status_of_a_live_a_dead_and_a_virtual_panel():
    with emulator(16) as panel:
        async with connect_to(panel) as client:
            assert await status(client) == {
                "reachable": True,
                "channel": "faces",
                "brightness": 80,
                "screenOn": True,
                "clockId": 182,
                "displaySize": 16,
                "displayWidth": 16,
                "displayHeight": 16,
                "configuredIp": panel.address,
            }
        async with connect({"PIXOO_IP": f"virtual:{panel.server.port}"}) as client:
            assert (await status(client))["reachable"] is False
    async with connect_to(None, {"PIXOO_IP": f"127.0.0.1:{free_port()}"}) as client:
        assert (await status(client))["reachable"] is False
        assert "refused" in fields_of(await client.call_tool(CONTROL, {}))["notice"]
    async with connect({"PIXOO_PANELS": "a=virtual@32,b=virtual"}) as client:
        fields = await status(client)
        other = fields_of(await client.call_tool(CONTROL, {"panel": "b"}))
    assert [panel["displaySize"] for panel in fields["panels"]] == [32, 64]
    assert fields["viewerUrl"] != other["viewerUrl"]


@pytest.mark.parametrize("dialect", ["classic", "ii"])
async def test_an_overlay_shows_over_a_picture_until_it_is_cleared(dialect):
    overlay = {"mode": "set", "id": 3, "text": "Hi", "color": "ORANGE", "align": "right", "y": 2}
    with emulator(32, dialect) as panel:
        async with connect_to(panel) as client:
            await client.call_tool("pixoo_display_text", {"text": []})
            panel.device.records.clear()
            result = await client.call_tool(OVERLAY, overlay)
            assert fields_of(result) == {"acknowledged": True, "mode": "set", "id": 3}
            [record] = panel.device.records
            lit = look_at(panel.device).pixels
            await client.call_tool(OVERLAY, {"mode": "clear", "id": 3})
    assert record.fields == {
        "TextId": 3,
        "x": 0,
        "y": 2,
        "dir": 0,
        "font": 0,
        "TextWidth": 32,
        "TextString": "Hi",
        "speed": 50,
        "color": "#ffa500",
        "align": 3,
    }
    assert not lit[:, :16].any()
    assert lit.max(axis=(0, 1)).tolist() == [255, 165, 0]
    assert not look_at(panel.device).pixels.any()


async def test_an_overlay_without_a_picture_beneath_says_so():
    async with connect({"PIXOO_IP": "virtual"}) as client:
        result = await client.call_tool(OVERLAY, {"mode": "set", "id": 0, "text": "Hi"})
    assert "only over a pushed picture" in fields_of(result)["notice"]


@pytest.mark.parametrize(
    ("arguments", "code", "reason"),
    [
        ({"text": ""}, -32007, None),
        ({"text": None}, -32007, None),
        ({"x": 32}, -32007, None),
        ({"y": 32}, -32007, None),
        ({"width": 33}, -32007, None),
        ({"x": 65}, -32602, "invalid_arguments"),
        ({"text": "é" * 256}, -32602, "invalid_arguments"),
        ({"color": "0x10"}, -32602, "invalid_color"),
    ],
)
async def test_overlay_bounds_follow_the_panels_size(arguments, code, reason):
    with emulator(32) as panel:
        async with connect_to(panel) as client:
            given = {"mode": "set", "id": 0, "text": "Hi", **arguments}
            error = error_of(await client.call_tool(OVERLAY, given))
    assert (error["code"], error["data"].get("reason")) == (code, reason)
    assert next(iter(arguments)) in error["message"]
    assert panel.device.commands == []
