"""What the system is given to start the service. Only systemd's form has a checker."""

import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from pixelwright.errors import MachineProblem
from pixelwright.service.folder import SETTINGS_FILE, service_path
from pixelwright.service.installing import install_service
from pixelwright.service.presence import service_role
from pixelwright.service.stored_settings import read_stored
from pixelwright.service.units import launchd_agent, service_command, systemd_unit, windows_task
from tests.service.running import command
from tests.support import require, settings_for

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

# Starts what the unit says with only the variables that it gives, as systemd would.
SYSTEMCTL = """\
#!{python} -S
import json, os, pathlib, shlex, subprocess, sys
with open({calls!r}, "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if "enable" in sys.argv:
    lines = [line.partition("=") for line in pathlib.Path({unit!r}).read_text().splitlines()]
    said = lambda key: [shlex.split(value) for name, _, value in lines if name == key]
    env = dict(words[0].split("=", 1) for words in said("Environment"))
    env |= {{"HOME": os.environ["HOME"]}}
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    subprocess.Popen(*said("ExecStart"), env=env, cwd="/", **quiet)
"""


@pytest.fixture
def systemctl(tmp_path, monkeypatch):
    """Ahead of the real one, which no test may call."""
    (program := tmp_path / "bin" / "systemctl").parent.mkdir()
    places = {"calls": str(tmp_path / "calls"), "unit": str(systemd_unit().path)}
    program.write_text(SYSTEMCTL.format(python=sys.executable, **places))
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return program


@on_linux
def test_systemd_accepts_the_unit_wherever_python_is(tmp_path, monkeypatch):
    analyze = require(shutil.which("systemd-analyze"), "needs systemd-analyze")
    odd = tmp_path / "my 100% Übung" / "python"
    odd.parent.mkdir()
    odd.symlink_to(sys.executable)
    monkeypatch.setenv("XDG_CACHE_HOME", str(odd.parent))

    def complaints(python):
        (file := tmp_path / "pixelwright.service").write_text(systemd_unit(python).text)
        env = {"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path)}
        verify = [analyze, "verify", "--user", "--man=no", file]
        done = subprocess.run(verify, env=env, capture_output=True, text=True)
        return done.returncode, [line for line in done.stderr.splitlines() if file.name in line]

    assert complaints(sys.executable) == complaints(str(odd)) == (0, [])
    assert complaints(str(tmp_path / "missing"))[0] == 1


@on_linux
def test_install_runs_the_units_command_line_with_private_settings(systemctl, panel, tmp_path):
    env = {**panel.env, "PIXOO_SECRET_KEY": "s3cret", "MCP_AUTH_SECRET_KEY": "the server's"}
    unit = systemd_unit()
    assert command(env, "service", "install", "--print").stdout == unit.text
    assert not any(path.exists() for path in (unit.path, service_path(), tmp_path / "calls"))

    installed = command(env, "service", "install")
    assert "loginctl enable-linger" in installed.stdout, installed.stderr
    assert service_role().report().url.endswith(os.environ["PIXELWRIGHT_SERVICE_PORT"])
    assert unit.path.read_text() == unit.text
    assert service_path(SETTINGS_FILE).stat().st_mode & 0o777 == 0o600
    stored = read_stored()
    assert (stored["PIXOO_IP"], stored["PIXOO_SECRET_KEY"]) == (panel.address, "s3cret")
    assert "MCP_AUTH_SECRET_KEY" not in stored

    assert "Stopped the service. Removed" in command({}, "service", "uninstall").stdout
    assert (unit.path.exists(), service_role().taken(), read_stored()) == (False, False, stored)
    calls = [json.loads(line)[1:] for line in (tmp_path / "calls").read_text().splitlines()]
    assert [calls[0], calls[1], calls[-1]] == [
        ["daemon-reload"],
        ["enable", "--now", "pixelwright.service"],
        ["disable", "--now", "pixelwright.service"],
    ]


@on_linux
async def test_an_install_that_the_system_refuses_leaves_no_unit(systemctl):
    systemctl.write_text("#!/bin/sh\necho Failed to connect to bus >&2\nexit 1\n")
    with pytest.raises(MachineProblem, match="Failed to connect to bus"):
        await install_service(systemd_unit(), settings_for())
    assert not systemd_unit().path.exists()


def test_the_launchd_agent_as_a_file():
    python = "/Users/R&D <lab>/bin/python"
    unit = launchd_agent(python)
    agent = plistlib.loads(unit.text.encode(unit.encoding))
    assert unit.path.parts[-3:] == ("Library", "LaunchAgents", f"{agent['Label']}.plist")
    assert agent["ProgramArguments"] == service_command(python)
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})


def test_the_windows_task_as_a_file():
    unit = windows_task(r"C:\R&D lab\Scripts\python.exe")
    task = ElementTree.fromstring(unit.text.encode(unit.encoding))

    def setting(name):
        return task.find(f".//{{*}}{name}").text

    assert setting("Command") == r'"C:\R&D lab\Scripts\pythonw.exe"'
    assert shlex.split(setting("Arguments")) == service_command()[1:]
    assert task.find(".//{*}LogonTrigger/{*}UserId").text
    assert (setting("ExecutionTimeLimit"), setting("StopIfGoingOnBatteries")) == ("PT0S", "false")


@pytest.mark.parametrize("form", [systemd_unit, launchd_agent, windows_task])
def test_no_unit_holds_a_setting(form, monkeypatch):
    for name in ("PIXOO_SECRET_KEY", "PIXELWRIGHT_SERVICE_TOKEN"):
        monkeypatch.setenv(name, "s3cret-s3cret")
    assert "s3cret" not in form().text
