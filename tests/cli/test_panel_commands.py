"""`pixelwright panel control`, `discover` and `emulate`, and the render commands' shared flags."""

import asyncio
import json
import subprocess

import pytest
from PIL import Image

from pixelwright.cli.app import app
from pixelwright.errors import PixelwrightError
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from tests.emulated import emulator
from tests.panel.helpers import scripted
from tests.support import COMMAND, DEFAULTS, REPO, environment, free_port


@pytest.fixture
def run(capsys, monkeypatch):
    def run(*words, env=None):
        for name, value in {**DEFAULTS, **(env or {})}.items():
            monkeypatch.setenv(name, value)
        try:
            app(["panel", *words], result_action="return_value")
        except SystemExit as ending:
            return ending.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def test_with_no_panel_a_render_command_draws_here_and_says_so(run):
    status, out, err = run("text", "Hi")
    assert status == 0
    assert "No panel is configured" in err
    with Image.open(out.rpartition("Preview: ")[2].strip()) as preview:
        assert preview.size == (512, 512)


def test_render_flags_choose_the_panel_and_the_file(run, tmp_path):
    with emulator(16) as panel:
        env = {"PIXOO_PANELS": f"a=virtual,b={panel.address}@16"}
        words = ("text", "Hi", "--panel", "b", "--json")
        _, out, _ = run(*words, "--no-push", "--effect", "float", "-o", "a/../Hi.GIF", env=env)
        assert json.loads(out)["outputFiles"] == [str(tmp_path / "Hi.GIF")]
        assert panel.device.commands == []
        assert json.loads(run(*words, env=env)[1])["pushed"]
    with Image.open("Hi.GIF") as saved:
        assert (saved.size, saved.n_frames) == ((128, 128), 20)


def test_a_failed_push_exits_with_1(run):
    status, out, _ = run("text", "Hi", "--json", env={"PIXOO_IP": f"127.0.0.1:{free_port()}"})
    assert (status, json.loads(out)["error"]["data"]["reason"]) == (1, "device_unreachable")


def test_control_changes_the_panel_and_fails_once_it_is_gone(run):
    with emulator() as panel:
        status, out, _ = run(
            "control", "--brightness", "0", "--scoreboard", "2", "1", env=panel.env
        )
    assert (status, panel.device.brightness, panel.device.gadget.text) == (0, 0, "2-1")
    assert "Applied brightness:0, scoreboard:2-1" in out
    assert run("control")[0] == 1


async def test_discover_lists_the_devices():
    listed = {"DeviceList": [{"DeviceName": "Desk", "DeviceId": 7, "DevicePrivateIP": "127.0.0.9"}]}
    async with scripted(lambda message: listed) as cloud:
        env = environment({"PIXOO_DISCOVERY_URL": f"http://127.0.0.1:{cloud.port}/"})
        done = await asyncio.to_thread(
            subprocess.run, [*COMMAND, "panel", "discover", "--json"], env=env, capture_output=True
        )
    assert json.loads(done.stdout)["devices"] == [{"name": "Desk", "id": 7, "ip": "127.0.0.9"}]


def test_emulate_serves_until_it_is_stopped(run):
    flags = [
        "--port",
        "0",
        "--size",
        "32",
        "--dialect",
        "ii",
        "--fault",
        "Last_Id,freeze",
        "--json",
    ]
    with subprocess.Popen(
        [*COMMAND, "panel", "emulate", *flags],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            address = json.loads(process.stdout.readline())["address"]
            assert run("text", "Hi", env={"PIXOO_IP": address, "PIXOO_SIZE": "32"})[0] == 0
            with pytest.raises(PixelwrightError, match="Cannot listen"):
                run("emulate", "--port", address.partition(":")[2])
        finally:
            process.terminate()
        assert process.communicate(timeout=30)[1] == b""


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--fault", "hangs"], "Did you mean `hang`"), (["--host", "0.0.0.0"], "not a loopback")],
)
def test_emulate_refuses_bad_flags(run, flags, message):
    with pytest.raises(PixelwrightError, match=message):
        run("emulate", *flags)


def test_the_manual_and_the_command_describe_every_fault(run):
    manual = (REPO / "docs" / "panels.md").read_text(encoding="utf-8")
    assert list(json.loads(run("emulate", "--list-faults", "--json")[1])) == list(DeviceFault)
    assert [fault for fault in DeviceFault if f"`{fault}`" not in manual] == []
