"""Having the system start the service: a systemd user unit, a launchd agent or a Windows task.

None holds a setting, since other users may read them.
"""

import getpass
import os
import plistlib
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from pixelwright.errors import MachineProblem
from pixelwright.files import write_atomically
from pixelwright.service.folder import service_path

_Commands = Sequence[Sequence[str]]

_DESCRIPTION = "Pixelwright: keeps LED panels current"
_LABEL = "io.pixelwright.service"
_SECONDS_TO_RESTART = 10
_SECONDS_FOR_A_COMMAND = 30


@dataclass(frozen=True)
class SystemUnit:
    # What the system calls it.
    kind: str
    path: Path
    text: str
    # Each run in turn.
    installing: _Commands
    starting: _Commands
    removing: _Commands
    # What an owner should know once it is installed.
    advice: str
    encoding: str = "utf-8"

    def install(self) -> None:
        """Write it and start it. If the system refuses, nothing is left behind."""
        was_there = self.path.exists()
        write_atomically(self.path, self.text.encode(self.encoding), durable=True)
        if was_there:
            _run(self.removing)
        if problem := _run(self.installing):
            self.path.unlink(missing_ok=True)
            raise MachineProblem(
                f"The {self.kind} was not installed. {problem}",
                hint="Run this as yourself, in a login session. Or have any supervisor run the "
                "command that `pixelwright service install --print` shows.",
            )

    def start(self) -> bool:
        """False unless it is installed as it would be now, and the system agrees."""
        try:
            current = self.path.read_bytes() == self.text.encode(self.encoding)
        except OSError:
            return False
        return current and not _run(self.starting)

    def uninstall(self) -> bool:
        """False if it was not installed."""
        if not self.path.exists():
            return False
        _run(self.removing)
        self.path.unlink(missing_ok=True)
        return True


def service_command(python: str = sys.executable) -> list[str]:
    """UTF-8, since a system's services often have no locale; -P keeps stray modules out."""
    return [python, "-X", "utf8", "-P", "-m", "pixelwright", "service", "run", "--background"]


def this_systems_unit() -> SystemUnit:
    """Whether or not it is installed."""
    by_system = {"darwin": launchd_agent, "win32": windows_task}
    return by_system.get(sys.platform, systemd_unit)()


def systemd_unit(python: str = sys.executable) -> SystemUnit:
    """It does not wait for the network, since the service tries each panel until it answers."""

    def quoted(word: str) -> str:
        for sign, written in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
            word = word.replace(sign, written)
        return f'"{word}"'

    program, *arguments = service_command(python)
    lines = [
        "[Unit]",
        f"Description={_DESCRIPTION}",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"ExecStart={quoted(program)} {' '.join(arguments)}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in _folders().items()),
        "Restart=on-failure",
        f"RestartSec={_SECONDS_TO_RESTART}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    name, control = "pixelwright.service", ["systemctl", "--user"]
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return SystemUnit(
        kind="systemd user unit",
        path=config / "systemd" / "user" / name,
        text="\n".join(lines) + "\n",
        installing=[[*control, "daemon-reload"], [*control, "enable", "--now", name]],
        starting=[[*control, "start", name]],
        removing=[[*control, "disable", "--now", name]],
        advice="It starts when you log in. To start it at boot, run: loginctl enable-linger",
    )


def launchd_agent(python: str = sys.executable) -> SystemUnit:
    """Started again after a failure, but not after `service stop`."""
    agent = {
        "Label": _LABEL,
        "ProgramArguments": service_command(python),
        "EnvironmentVariables": _folders(),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _SECONDS_TO_RESTART,
    }
    path = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    domain = f"gui/{getattr(os, 'getuid', int)()}"
    return SystemUnit(
        kind="launchd agent",
        path=path,
        text=plistlib.dumps(agent).decode(),
        installing=[["launchctl", "bootstrap", domain, str(path)]],
        starting=[["launchctl", "kickstart", f"{domain}/{_LABEL}"]],
        removing=[["launchctl", "bootout", f"{domain}/{_LABEL}"]],
        advice="It starts when you log in. If macOS asks, let Python reach the local network.",
    )


def windows_task(python: str = sys.executable) -> SystemUnit:
    """By default a task would stop after three days, and on batteries."""
    # pythonw opens no console window.
    program, *arguments = service_command(python.replace("python.exe", "pythonw.exe"))
    user = escape("\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()])))
    text = f"""\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{_DESCRIPTION}</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>"{escape(program)}"</Command>
      <Arguments>{" ".join(arguments)}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
    path, named = service_path("task.xml"), ["/TN", "Pixelwright"]
    starting = ["schtasks", "/Run", *named]
    return SystemUnit(
        kind="Windows task",
        path=path,
        text=text,
        installing=[["schtasks", "/Create", *named, "/XML", str(path), "/F"], starting],
        starting=[starting],
        removing=[["schtasks", "/Delete", *named, "/F"]],
        advice="It starts when you log in.",
        encoding="utf-16",
    )


def _folders() -> dict[str, str]:
    """The service must find the same files as the user's other processes."""
    names = ("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def _run(commands: _Commands) -> str | None:
    """What went wrong with the first that fails."""
    for command in commands:
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS_FOR_A_COMMAND,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"`{command[0]}` did not run: {getattr(error, 'strerror', 'it hung')}."
        if done.returncode:
            return f"`{' '.join(command)}` said: {(done.stderr or done.stdout).strip()[:300]}"
    return None
