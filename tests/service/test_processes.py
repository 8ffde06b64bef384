"""The service, and those who hand it work, as real processes that really die."""

import asyncio
import json
import os
import signal
import sys

import httpx2
import psutil
import pytest

from pixelwright.cli.doctor_checks import examine
from pixelwright.service.folder import LOG_FILE, SETTINGS_FILE, service_path
from pixelwright.service.presence import service_role
from pixelwright.service.stored_settings import ensure_token
from pixelwright.tools.toolbox import Toolbox
from tests.emulated import emulator
from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, serve
from tests.service.running import (
    command,
    eventually,
    in_background,
    owner_of,
    service,
    shown_on,
    shows,
)
from tests.support import connect_stdio, fields_of, settings_for

pytestmark = pytest.mark.slow

SECRET = "s3cret $HOME 'of\\ mine"


async def diagnoses():
    """What `doctor` says of the service."""
    async with Toolbox(settings_for({"PIXELWRIGHT_TOOLS": "panel"})) as toolbox:
        found = await examine(toolbox)
    return [(it.status, it.detail) for it in found if it.subject == "Service"]


async def test_one_call_leaves_a_dashboard_that_outlives_its_server_and_a_kill(web, tmp_path):
    web.body = "green"
    source = {"url": web.url, "headers": {"Authorization": "Bearer ${PIXOO_SECRET_HOME}"}}
    screen = {"text": [], "background": "{{ c }}", "data": {"c": source}, "push": False}
    start = {"action": "start", "name": "lamp", "refreshSeconds": 0.5, "keep": True}
    role = service_role()
    with emulator(latency=True) as panel:
        env = {**panel.env, "PIXOO_SECRET_HOME": SECRET, "PIXOO_PUSH_MIN_INTERVAL_MS": 1000}
        async with connect_stdio(env) as editor:
            fields_of(await editor.call_tool("pixoo_display_text", screen | {"saveAs": "lamp"}))
            start["schedule"] = [{"at": "00:00", "brightness": 30}]
            assert "started" in fields_of(await editor.call_tool("pixoo_playlist", start))["notice"]
        web.body = "blue"
        await shows(panel, BLUE)
        assert web.last_headers["Authorization"] == f"Bearer {SECRET}"

        first = psutil.Process(role.report().process)
        assert SECRET not in [*first.environ().values(), *first.cmdline()]
        second = command({}, "service", "run")
        assert second.returncode == 1
        assert f"as process {first.pid}" in second.stderr

        first.kill()
        await eventually(lambda: not role.taken())
        assert await diagnoses() == [
            ("failed", "A playlist is kept, but the service is not running.")
        ]
        web.body = "red"
        with in_background({}, "service", "run", "--background") as again:
            await shows(panel, RED)
            web.status, web.body = 401, f"{SECRET} is not the key"
            await eventually(lambda: "HTTP 401" in service_path(LOG_FILE).read_text())
            bearer = {"Authorization": f"Bearer {ensure_token()}"}
            async with httpx2.AsyncClient(headers=bearer, timeout=30) as http:
                status = (await http.get(f"{role.report().url}/api/status")).text
            assert command({}, "service", "stop").stdout == "Stopped the service.\n"
            assert again.wait(30) == 0
        assert (shown_on(panel.device), panel.device.brightness) == (None, 80)

    assert ("HTTP 401" in status, "s3cret" in status) == (True, False)
    for secret in (b"s3cret", ensure_token().encode()):
        files = (file for file in tmp_path.rglob("*") if file.is_file())
        assert [file.name for file in files if secret in file.read_bytes()] == [SETTINGS_FILE]


async def test_an_older_service_is_noticed_and_replaced_by_the_next_keep(panel, monkeypatch):
    assert [status for status, _ in await diagnoses()] == ["absent"]
    monkeypatch.setattr("pixelwright.web.service.lifetime.__version__", "0.0.9")
    async with service(owner_of(panel)), serve(panel) as editor:
        assert (await diagnoses())[1][0] == "failed"
        assert "The service is version 0.0.9, and this is" in (await diagnoses())[1][1]
        await editor.save("g", "green")
        assert (
            "was version 0.0.9" in (await editor.playlist("start", name="g", keep=True))["notice"]
        )
        assert shown_on(panel.device) == GREEN
    ((status, detail),) = await diagnoses()
    assert (status, "1 kept playlist" in detail) == ("ok", True)
    assert service_role().report().process != os.getpid()

    # A shell need not know the panel that an editor has kept.
    assert "no longer kept" in command({}, "panel", "playlist", "stop").stdout
    assert shown_on(panel.device) is None
    shown = command({}, "service", "status", "--json")
    assert (shown.returncode, json.loads(shown.stdout)["kept"]) == (0, [])


HOLD = ("panel", "text", " ", "--background", "red", "--brightness", "5", "--hold")
ROTATE = ("panel", "playlist", "red", "--schedule", "00:00=5")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(
    ("words", "ending", "rescuer"),
    [
        (HOLD, "SIGHUP", None),
        (ROTATE, "SIGHUP", None),
        (HOLD, "SIGKILL", "dismiss"),
        (ROTATE, "SIGKILL", "stop"),
        (HOLD, "SIGKILL", "service"),
        (ROTATE, "SIGKILL", "service"),
    ],
)
async def test_a_panel_is_not_stranded_by_a_death(panel, words, ending, rescuer):
    def is_back(device):
        return (shown_on(device), device.brightness) == (GREEN, 80)

    async def borrow_and_die():
        with in_background(owner_of(panel), *words) as process:
            await panel.until(lambda device: (shown_on(device), device.brightness) == (RED, 5))
            process.send_signal(getattr(signal, ending))
            await asyncio.to_thread(process.wait, 30)

    async with serve(panel) as editor:
        await editor.save("red", "red")
        await editor.fill("green")
        if rescuer == "service":
            async with service(owner_of(panel)):
                await borrow_and_die()
                await panel.until(is_back)
            return
        await borrow_and_die()
        if rescuer:
            assert not is_back(panel.device)
            await editor.playlist(rescuer)
        assert is_back(panel.device)
