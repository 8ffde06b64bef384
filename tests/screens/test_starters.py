"""The screens to start from hold on every panel, and on a bad day's data."""

import json
import re
import subprocess
from datetime import datetime

import pytest

from pixelwright.render.arguments import sources_of
from pixelwright.screens.starters import STARTER_NAMES, starter_screens
from pixelwright.tools.toolbox import Toolbox
from tests.screens.hard_data import empty, long, missing, with_data
from tests.support import COMMAND, connect, environment, fields_of, settings_for, text_of

pytestmark = pytest.mark.slow

SCENE = "pixoo_compose_scene"


@pytest.mark.parametrize("size", ["16", "32", "64", "64x32", "32x8"])
@pytest.mark.parametrize("change", [None, empty, long, missing])
async def test_each_is_lit_and_nothing_is_cut_or_overlaps(size, change):
    async with Toolbox(settings_for({"PIXOO_SIZE": size})) as toolbox:
        for name, screen in starter_screens().items():
            arguments = with_data(screen, change) if change else screen.arguments
            # One frame is enough for the layout, and a long marquee has hundreds.
            short = {"frames": 1} if change is long else {}
            reply = await toolbox.call(SCENE, {**arguments, **short, "push": False})
            layout = reply.to_json()["layout"]
            assert reply.clip.frames[0].any(), name
            assert [e for e in layout if not e["fits"] or e.get("action") == "clipped"] == [], name
            expected = "No value to draw" if change in (empty, missing) else "frames" * bool(short)
            assert [n for n in reply.notices if not (expected and expected in n)] == [], name


@pytest.mark.parametrize("name", STARTER_NAMES)
def test_no_position_is_typed_and_the_real_sources_are_valid(name):
    screen = starter_screens(datetime(2031, 3, 2, 23, 59).astimezone())[name]
    assert not re.search(r'"(x|y|cx|cy|dx|dy)": "?[-\d{]', json.dumps(screen.arguments))
    assert sources_of({"data": screen.sources}).keys() == screen.arguments["data"].keys()


async def test_the_brief_lists_them_and_gives_each_as_a_call_that_runs():
    async with connect() as client:
        listing = text_of(await client.call_tool("pixoo_design_brief", {"topic": "dashboard"}))
        for name, screen in starter_screens().items():
            assert name in listing
            reply = await client.call_tool("pixoo_design_brief", {"topic": "scene", "screen": name})
            (call,) = fields_of(reply)["nextToolSuggestions"]
            assert all(s.get("url", "") in text_of(reply) for s in screen.sources.values())
            assert len(text_of(reply).encode()) < 10_000
            assert not fields_of(await client.call_tool(call["toolName"], call["args"]))["pushed"]


def test_the_command_prints_a_scene_that_draws():
    def panel(*words):
        return subprocess.check_output([*COMMAND, "panel", *words], env=environment())

    real = json.loads(panel("starter", "forecast"))
    assert real["data"]["weather"]["url"].startswith("https://api.open-meteo.com/")
    drawn = panel("scene", panel("starter", "news", "--sample").decode(), "--no-push", "--json")
    assert all(entry["fits"] for entry in json.loads(drawn)["layout"])
