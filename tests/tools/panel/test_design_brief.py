import json
import re
from typing import get_args

import pytest

from pixelwright.html.find_browser import find_browser
from pixelwright.scene.element import Element
from pixelwright.scene.motion import EffectName
from pixelwright.schema.advertise import branches, full_schema
from pixelwright.tools.panel.design_brief import Topic
from pixelwright.tools.panel.reference import read_guide
from pixelwright.tools.panel.render_tools import COMPOSE_SCENE
from tests.emulated import connect_to, emulator
from tests.support import connect, fields_of, free_port, require, settings_for, text_of

TEXT, SCENE, DISCOVER = "pixoo_display_text", "pixoo_compose_scene", "pixoo_discover_devices"
SUGGESTED = {
    "text": [TEXT, DISCOVER],
    "scene": [SCENE],
    "dashboard": [SCENE],
    "animation": [SCENE],
    "pixel-art": [TEXT],
    "html": [SCENE],
    "troubleshooting": [DISCOVER],
}


async def brief(client, topic, **more):
    return fields_of(await client.call_tool("pixoo_design_brief", {"topic": topic, **more}))


async def read(client, name):
    (content,) = (await client.read_resource(f"pixoo://reference/{name}")).contents
    return content


@pytest.mark.parametrize("topic", get_args(Topic))
async def test_without_a_device_it_advises_previews(topic):
    async with connect({"PIXOO_HTML_ENABLED": "false"}) as client:
        result = await client.call_tool("pixoo_design_brief", {"topic": topic})
    fields, text = fields_of(result), text_of(result)
    assert fields["deviceContext"] == {
        "displaySize": 64,
        "displayWidth": 64,
        "displayHeight": 64,
        "reachable": False,
    }
    assert fields["htmlRenderer"] == "disabled"
    suggestions = fields["nextToolSuggestions"]
    assert [call["toolName"] for call in suggestions] == SUGGESTED[topic]
    assert all(call["args"] == {} or call["args"]["push"] is False for call in suggestions)
    shown = [json.loads(block) for block in re.findall(r"```json\n(.*)\n```", text)]
    assert shown == [call["args"] for call in suggestions]
    assert fields["craftGuidance"] in text
    assert len(text.encode()) < 8000


@pytest.mark.parametrize("size", [16, 32, 64])
async def test_every_suggestion_runs_and_fits(size):
    require(find_browser(settings_for()), "no Chromium is installed")
    with emulator(size=size) as panel:
        async with connect_to(panel) as client:
            for topic in get_args(Topic):
                (call,) = (await brief(client, topic))["nextToolSuggestions"]
                fields = fields_of(await client.call_tool(call["toolName"], call["args"]))
                assert all(entry["fits"] for entry in fields.get("layout", ())), topic
                assert not fields.get("notice"), topic
                assert not fields.get("pageErrors"), topic
                if topic != "troubleshooting":
                    assert fields["pushed"] is (topic != "pixel-art")
                    assert fields["frames"] == (20 if topic in ("animation", "html") else 1)


async def test_without_a_browser_it_also_offers_a_scene(tmp_path):
    async with connect({"PIXOO_BROWSER_PATH": tmp_path / "absent"}) as client:
        fields = await brief(client, "html")
    assert fields["htmlRenderer"] == "no_browser"
    assert [call["toolName"] for call in fields["nextToolSuggestions"]] == [
        "pixoo_render_html",
        SCENE,
    ]


async def test_troubleshooting_mends_one_fault_after_another():
    remedies = []
    with emulator() as panel:
        async with connect_to(panel) as client:
            await client.call_tool("pixoo_control_device", {"brightness": 10, "screen": "off"})
            for _ in range(3):
                (call,) = (await brief(client, "troubleshooting"))["nextToolSuggestions"]
                fields_of(await client.call_tool(call["toolName"], call["args"]))
                remedies.append(call["args"])
    assert remedies == [{"screen": "on"}, {"brightness": 80}, {}]


async def test_a_named_panel_that_is_dead_is_no_failure():
    panels = f"desk=127.0.0.1:{free_port()},hall=127.0.0.1:{free_port()}@16"
    async with connect({"PIXOO_PANELS": panels}) as client:
        fields = await brief(client, "scene", panel="hall")
    assert fields["deviceContext"] == {
        "displaySize": 16,
        "displayWidth": 16,
        "displayHeight": 16,
        "reachable": False,
    }
    assert fields["nextToolSuggestions"][0]["args"]["panel"] == "hall"


def test_the_guide_names_every_field_of_every_element():
    guide = read_guide("elements")
    kinds = branches(full_schema(COMPOSE_SCENE.request)["properties"]["elements"]["items"])
    assert len(kinds) == 14
    for kind in kinds:
        tag = kind["properties"]["type"]
        (row,) = re.findall(rf"^\| `{tag.get('const') or tag['enum'][0]}` .*", guide, re.M)
        for field in kind["properties"].keys() - Element.model_fields.keys():
            assert f"`{field}`{'*' if field in kind['required'] else ''}" in row
    assert all(f"`{name}`" in read_guide("animation") for name in get_args(EffectName))


async def test_the_reference_resources():
    async with connect() as client:
        themes = json.loads((await read(client, "themes")).text)
        icons = json.loads((await read(client, "icons")).text)
        guide = await read(client, "design-guide")
        fields = await brief(client, "animation")

    assert themes["themes"][0] == {
        "name": "midnight",
        "background": {"type": "gradient-v", "from": "#0a0a1e", "to": "#000000"},
        "textPalette": "lavender",
        "accent": "#6644cc",
        "shadow": True,
    }
    assert themes["themes"][-1]["background"] == {"type": "solid", "color": "#000000"}
    assert themes["palettes"][0] == {"name": "ember", "from": "#ffd700", "to": "#cc3300"}
    assert themes["themeNames"] == fields["availableThemes"]
    assert len(themes["themeNames"]) == len(themes["paletteNames"]) == 7

    promised = {
        "weather": "sun cloud rain snow wind lightning",
        "arrows": "arrow-up arrow-down arrow-left arrow-right",
        "status": "check-circle x-circle alert-circle info heart star",
        "media": "play pause stop music",
    }
    assert all(set(names.split()) <= set(icons["byCategory"][k]) for k, names in promised.items())
    assert icons["byCategory"] == fields["iconCategories"]
    assert icons["categories"] == list(icons["byCategory"])
    assert icons["icons"][0] == {"name": "sun", "category": "weather", "viewBox": "0 0 16 16"}

    assert guide.mime_type == "text/markdown"
    assert all(read_guide(topic) in guide.text for topic in get_args(Topic))


@pytest.mark.parametrize("size", ["32x8", "64x32", "128x64"])
async def test_the_drawn_suggestions_fit_an_oblong_panel(size):
    async with connect({"PIXOO_SIZE": size}) as client:
        for topic in ("text", "scene", "dashboard", "animation", "pixel-art"):
            call = (await brief(client, topic))["nextToolSuggestions"][0]
            fields = fields_of(await client.call_tool(call["toolName"], call["args"]))
            assert all(entry["fits"] for entry in fields["layout"]), topic
            assert not fields.get("notice"), topic
