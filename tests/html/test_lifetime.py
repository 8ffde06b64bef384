"""No browser, and no profile, outlives its server."""

import asyncio
import json
import signal
import subprocess
import tempfile
from contextlib import suppress

import psutil
import pytest

from pixelwright.html.profile import Profile
from tests.html.browsing import FULL, SHELL, TOOL, open_studio, program, running
from tests.support import COMMAND, environment, wait_until

# The second frame never ends, so the first is reported.
STUCK = "<iframe></iframe><script>render = (t, i) => { if (i) for (;;); }</script>"


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    """A temporary folder of the test's own, short enough to hold Chromium's socket."""
    folder = tmp_path_factory.mktemp("t")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def profiles(folder):
    return list(folder.glob("pixelwright-browser-*"))


def start_a_stuck_render(server):
    def send(method, params, **number):
        server.stdin.write(
            json.dumps({"jsonrpc": "2.0", **number, "method": method, "params": params}) + "\n"
        )
        server.stdin.flush()

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    send("initialize", {**hello, "clientInfo": {"name": "test", "version": "1"}}, id=1)
    server.stdout.readline()
    send("notifications/initialized", {})
    arguments = {"html": STUCK, "frames": 2, "push": False}
    send("tools/call", {"name": TOOL, "arguments": arguments, "_meta": {"progressToken": 1}}, id=2)
    progress = json.loads(server.stdout.readline())["params"]
    assert (progress["progress"], progress["total"]) == (1, 2)


@pytest.mark.parametrize(
    ("browser", "ending"),
    [(SHELL, "end of input"), (FULL, "SIGTERM"), (FULL, "SIGKILL"), (SHELL, "SIGKILL, frozen")],
)
def test_the_browser_ends_with_the_server(temporary, browser, ending):
    env = environment({"PIXOO_BROWSER_PATH": program(browser), "PIXELWRIGHT_TOOLS": "panel"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    family = []
    with subprocess.Popen(COMMAND, env=env, **pipes) as server:
        try:
            start_a_stuck_render(server)
            keeper, *family = psutil.Process(server.pid).children(recursive=True)
            assert len(family) > 3
            assert len(profiles(temporary)) == 1
            if "frozen" in ending:
                for process in family:
                    process.suspend()
            if ending == "end of input":
                server.stdin.close()
            else:
                server.send_signal(signal.SIGTERM if ending == "SIGTERM" else signal.SIGKILL)
            server.wait(30)
            wait_until(lambda: not running([keeper, *family]))
        finally:
            server.kill()
            for process in running(family):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
    if "SIGKILL" in ending:
        Profile({}).remove()
    assert list(temporary.iterdir()) == []


def test_a_living_servers_profile_is_left_alone(temporary):
    first, second = Profile({}), Profile({})
    assert set(profiles(temporary)) == {first.folder, second.folder}
    first.remove()
    second.remove()


async def test_one_browser_starts_on_demand_opens_no_port_and_closes_when_idle(temporary):
    async with open_studio(SHELL) as studio:
        await studio.client.list_tools()
        assert profiles(temporary) == []
        await studio.frames("")
        browser, family = studio.browser, studio.processes()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                assert process.net_connections("inet") == []
        studio.limit(idle_seconds=0.05)
        await studio.frames("", 30)
        assert studio.browser is browser
        await asyncio.to_thread(wait_until, lambda: not running(family) and not profiles(temporary))
