"""The official TypeScript client and the conformance suite. `npm install` here provides them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from pixelwright.html.find_browser import find_browser
from tests.server.serving import http_server, loopback_peer
from tests.support import COMMAND, REPO, environment, require, settings_for

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
# The suite's other scenarios call fixture tools that no product has.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
GAME = """\
import pyxel
pyxel.init(32, 32)
pyxel.sounds[0].set("c2e2", "p", "6", "n", 10)
x = 0
def update():
    global x
    x += pyxel.btn(pyxel.KEY_RIGHT)
pyxel.run(update, lambda: pyxel.cls(x % 16))
"""


@pytest.fixture(scope="module")
def node():
    require((HERE / "node_modules").is_dir(), f"run `npm install` in {HERE}")
    return require(shutil.which("node"), "Node.js is not installed")


@pytest.fixture(scope="module")
def env():
    with loopback_peer(b'{"ReturnCode": 0, "DeviceList": []}') as (cloud, _):
        yield {
            "PIXOO_IP": "virtual",
            "PIXOO_DISCOVERY_URL": cloud,
            "PIXELWRIGHT_TOOLS": "both",
            "MCP_LOG_LEVEL": "error",
        }


@pytest.fixture(scope="module")
def url(env):
    with http_server(**env, MCP_SESSION_MODE="stateful") as base:
        yield f"{base}/mcp"


@pytest.fixture
def calls(tmp_path):
    (tmp_path / "game.py").write_text(GAME, encoding="utf-8")
    Image.new("RGB", (8, 8), "teal").save(tmp_path / "a.png")
    game, picture = {"script": str(tmp_path / "game.py")}, str(tmp_path / "a.png")
    shot = [{"kind": "screen_image", "frame": "end", "inline": True}]
    return {
        "validate": game,
        "run": {**game, "frames": 2, "snapshots": shot},
        "play": {**game, "frames": 2, "close": True},
        "explore": {**game, "goal": "x > 2"},
        "playtest": {"path": str(REPO / "tests/playtests/frozen/format1.playtest.json")},
        "pyxel_info": {},
        "read_palette": game,
        "read_image": {**game, "image": 0, "w": 4, "h": 4},
        "read_tilemap": {**game, "tilemap": 0},
        "read_audio": {**game, "target": {"sound": 0}, "output_path": str(tmp_path / "a.wav")},
        "diff_frames": {"frame_a": picture, "frame_b": picture},
        "pixoo_display_text": {"text": ["Hi", "there"]},
        "pixoo_compose_scene": {
            "background": "navy",
            "elements": [{"type": "icon", "name": "sun"}],
        },
        "pixoo_push_image": {"source": picture},
        "pixoo_render_html": {"html": "<b>Hi</b>"},
        "pixoo_show_game": {**game, "frames": 4},
        "pixoo_overlay_text": {"mode": "clear", "id": 1},
        "pixoo_control_device": {"brightness": 50},
        "pixoo_discover_devices": {},
        "pixoo_design_brief": {"topic": "text"},
        "pixoo_playlist": {"action": "status"},
    }


@pytest.mark.parametrize("sdk", ["sdk-oldest", "sdk-newest"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_typescript_client_calls_every_tool(node, env, url, calls, sdk, transport):
    require(find_browser(settings_for()), "no Chromium is installed")
    server = {"url": url} if transport == "http" else {"command": COMMAND}
    ran = subprocess.run(
        [node, HERE / "call_each.js"],
        input=json.dumps({"sdk": sdk, "calls": calls, **server}),
        env=environment(env),
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == {name: ["ok", "invalid_arguments"] for name in calls}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_conformance(node, url, scenario):
    suite = HERE / "node_modules/.bin/conformance"
    command = [node, suite, "server", "--url", url, "--scenario", scenario]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Passed: 0/" not in ran.stdout
    assert ", 0 failed" in ran.stdout
