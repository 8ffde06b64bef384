"""`pixelwright install`"""

import os
import shlex
import shutil
import subprocess
import sys
from json import dumps, loads
from pathlib import Path
from typing import Annotated, Literal, get_args

from cyclopts import Parameter

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.output import print_json, say
from pixelwright.errors import InvalidArguments

Client = Literal["claude-code", "claude-desktop", "codex", "cursor", "vscode", "gemini"]

_WHERE: dict[Client, str] = {
    "claude-code": "Claude Code: run this command",
    "claude-desktop": "Claude Desktop: merge into claude_desktop_config.json "
    "(Settings > Developer > Edit Config)",
    "codex": "Codex: add to ~/.codex/config.toml",
    "cursor": "Cursor: merge into ~/.cursor/mcp.json",
    "vscode": "VS Code: merge into .vscode/mcp.json",
    "gemini": "Gemini CLI: merge into ~/.gemini/settings.json",
}
# Enough for the longest search. Only Codex and Gemini CLI both need and take such a setting.
_CALL_SECONDS = 3900
# Enough for `uvx` to install the package.
_START_SECONDS = 120


def install(
    client: Client | None = None,
    /,
    *,
    env: Annotated[tuple[str, ...], Parameter(name=["--env", "-e"], show_default=False)] = (),
    json: JsonFlag = False,
) -> None:
    """Print the configuration that adds this installation to an MCP client. Changes no file.

    Parameters
    ----------
    client
        Which client. Omitted: all of them.
    env
        A setting for the server, such as PIXOO_IP=virtual. May be repeated.
    """
    variables = _variables(env)
    # The open project's .env may ask another MCP server for HTTP.
    command = [*_server_command(), "serve", "--stdio"]
    chosen = {
        name: _configuration(name, command, variables)
        for name in ([client] if client else get_args(Client))
    }
    if json:
        print_json({name: {"where": _WHERE[name], "text": text} for name, text in chosen.items()})
        return
    for name, text in chosen.items():
        # For one client, standard output holds only what is to be pasted.
        say(f"# {_WHERE[name]}", sys.stderr if client else sys.stdout)
        say(text if client else f"{text}\n")


def _variables(settings: tuple[str, ...]) -> dict[str, str]:
    from pixelwright.settings import parse_settings

    for setting in settings:
        if "=" not in setting:
            raise InvalidArguments(
                f"--env {setting}: no value.", hint="Write NAME=VALUE, such as PIXOO_IP=virtual."
            )
    variables = dict(setting.split("=", 1) for setting in settings)
    # These were typed for this server, so none is excused as another program's.
    parse_settings(variables).require(*variables)
    return variables


def _server_command() -> list[str]:
    """With whole paths, since desktop clients start servers without the shell's PATH."""
    source = _source_if_temporary()
    if source and (uvx := shutil.which("uvx")):
        return [uvx, "--from", source, "pixelwright"]
    script = shutil.which("pixelwright", path=Path(sys.executable).parent)
    # -P keeps the client's folder, which may hold a game's own `random.py`, off the import path.
    return [script] if script else [sys.executable, "-P", "-m", "pixelwright"]


def _source_if_temporary() -> str | None:
    """Where this copy came from, if `uvx` put it in a cache that may be cleaned."""
    from importlib.metadata import distribution

    if not any(part.startswith("archive-v") for part in Path(sys.prefix).parts):
        return None
    origin = loads(distribution("pixelwright").read_text("direct_url.json") or "{}")
    return f"git+{origin['url']}" if "vcs_info" in origin else origin.get("url")


def _configuration(client: Client, command: list[str], variables: dict[str, str]) -> str:
    server: dict[str, object] = {
        "command": command[0],
        "args": command[1:],
        **({"env": variables} if variables else {}),
    }
    if client == "claude-code":
        flags = [part for item in variables.items() for part in ("--env", "=".join(item))]
        words = ["claude", "mcp", "add", "pixelwright", "--scope", "user", *flags, "--", *command]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    if client == "codex":
        pairs = ", ".join(f"{_toml(name)} = {_toml(value)}" for name, value in variables.items())
        lines = [f"command = {_toml(command[0])}", f"args = {_toml(command[1:])}"]
        waits = [f"startup_timeout_sec = {_START_SECONDS}", f"tool_timeout_sec = {_CALL_SECONDS}"]
        return "\n".join(["[mcp_servers.pixelwright]", *lines, f"env = {{{pairs}}}", *waits])
    if client == "gemini":
        server["timeout"] = _CALL_SECONDS * 1000
    if client == "vscode":
        return dumps({"servers": {"pixelwright": {"type": "stdio", **server}}}, indent=2)
    return dumps({"mcpServers": {"pixelwright": server}}, indent=2)


def _toml(value: str | list[str]) -> str:
    """JSON's strings and arrays are TOML's too, without surrogate escapes."""
    return dumps(value, ensure_ascii=False)
