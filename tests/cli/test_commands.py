"""The commands that belong to neither half, run as a user runs them."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from pixelwright.cli.app import app
from pixelwright.cli.output import say
from pixelwright.cli.terminal import to_ansi
from tests.emulated import emulator
from tests.support import COMMAND, environment, free_port


def run(*words, env=None, **options):
    ran = subprocess.run(
        [*COMMAND, *words], env=environment(env), capture_output=True, text=True, **options
    )
    assert "Traceback" not in ran.stderr
    return ran


def commands(group):
    return [name for name in group if not name.startswith("-")]


def test_the_overview_lists_every_command():
    listed = re.findall(r"^  (\w+(?: \w+)?)  ", run("--help").stdout, re.MULTILINE)
    inner = {name: [f"{name} {sub}" for sub in commands(app[name])] for name in commands(app)}
    assert sorted(listed) == sorted(each for name in inner for each in inner[name] or [name])


def test_the_demo_needs_nothing_and_leaves_a_real_panel_alone():
    with emulator() as panel:
        ran = run("demo", "--json", env=panel.env)
    assert not panel.device.commands
    for saved in json.loads(ran.stdout).values():
        assert saved["pushed"]
        assert Path(saved["file"]).parent == Path("pixelwright-demo").absolute()
        with Image.open(saved["file"]) as picture:
            assert (picture.size, picture.n_frames) == ((512, 512), saved["frames"])


def test_call_takes_json_in_place_from_a_file_or_from_standard_input():
    arguments = '{"text": "Año", "push": false}'
    Path("saved by notepad.json").write_bytes(f"{arguments}\r\n".encode("utf-16"))
    outputs = {
        run("call", "pixoo_display_text", given, "--json", input=arguments).stdout
        for given in (arguments, "saved by notepad.json", "-")
    }
    (output,) = outputs
    assert json.loads(output)["layout"][0]["box"]["w"] == 17


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["pixoo_display_txt"], "Did you mean `pixoo_display_text`?"),
        (["run", "{'script': 1}"], "ARGUMENTS is not valid JSON"),
        (["run", "absent.json"], "Cannot read"),
        (["pixoo_display_text", '{"text": "Hi"}'], "PIXOO_IP"),
    ],
)
def test_a_mistake_fails_with_its_cause(words, said):
    ran = run("call", *words)
    assert ran.returncode == 1
    assert said in ran.stderr


async def test_install_gives_every_client_one_command_that_works():
    hostile = 'PIXOO_OUTPUT_DIR=it\'s "mine" $(x) \\ 絵'
    printed = json.loads(run("install", "--json", "--env", hostile).stdout)
    text = {client: entry["text"] for client, entry in printed.items()}
    server = json.loads(text["cursor"])["mcpServers"]["pixelwright"]
    assert server["env"] == dict([hostile.split("=")])
    waits = {"startup_timeout_sec": 120, "tool_timeout_sec": 3900}
    assert tomllib.loads(text["codex"])["mcp_servers"]["pixelwright"] == server | waits
    assert json.loads(text["vscode"])["servers"]["pixelwright"] == {"type": "stdio", **server}
    assert shlex.split(text["claude-code"])[-5:] == [
        *(hostile, "--", server["command"], "serve", "--stdio")
    ]
    async with Client(StdioServerParameters(**server)) as client:
        assert client.server_info.name == "pixelwright"


def test_doctor_tells_each_panel_apart_and_gives_remedies():
    with emulator() as panel:
        env = {
            "PIXOO_PANELS": f"desk={panel.address},hall=127.0.0.1:{free_port()}",
            "PIXOO_BROWSER_PATH": "no-such-browser",
        }
        ran = run("doctor", "--json", env=env)
    findings = {finding["subject"]: finding for finding in json.loads(ran.stdout)}
    assert ran.returncode == 1
    assert [findings[name]["status"] for name in ("Pyxel", "Panel desk")] == ["ok", "ok"]
    for name in ("Browser", "Panel hall"):
        assert findings[name]["status"] == "failed"
        assert findings[name]["remedy"]


def test_doctor_reports_a_bad_setting():
    assert run("doctor", env={"PIXOO_SIZE": "65"}).stdout.startswith("failed  Settings: PIXOO_SIZE")


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "import pixelwright.cli.app",
            "mcp numpy pydantic PIL pyxel",
        ),
        ("import pixelwright as p; p.AsyncSession()._toolbox.tools", "mcp pyxel jinja2"),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, heavy):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert set(heavy.split()).isdisjoint(loaded)


def test_text_cannot_steer_the_terminal(capsys):
    say("a\x1b[2J\rb\n")
    assert capsys.readouterr().out == "a\\x1b[2J\\x0db\n\n"


def test_the_terminal_shows_two_pixels_in_a_cell():
    picture = np.array([[[1, 2, 3]] * 2, [[4, 5, 6]] * 2], np.uint8)
    assert to_ansi(picture) == "\x1b[38;2;1;2;3;48;2;4;5;6m▀▀\x1b[0m\n"
