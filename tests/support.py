"""Real MCP clients for the tests, and small helpers around their results."""

import base64
import io
import os
import socket
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from pixelwright.server.handlers import build_server
from pixelwright.settings import parse_settings
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.offer import with_studio

REPO = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "pixelwright"]
# No test may wait on pacing by accident, or ask the real cloud.
DEFAULTS = {"PIXOO_PUSH_MIN_INTERVAL_MS": "0", "PIXOO_DISCOVERY_URL": "http://127.0.0.1:9/"}


def settings_for(env=None):
    return parse_settings(environment(env))


def environment(env=None):
    """For a child process: this one's variables, which conftest.py has cleaned, plus `env`."""
    return {**os.environ, **DEFAULTS, **{name: str(value) for name, value in (env or {}).items()}}


@asynccontextmanager
async def connect(env=None, **client_options):
    """The official client, talking to a server in this process."""
    async with (
        with_studio(Toolbox(settings_for(env))) as toolbox,
        Client(build_server(toolbox), **client_options) as client,
    ):
        yield client


def connect_stdio(env=None, cwd=None, **client_options):
    """The official client, talking to a server process."""
    server = StdioServerParameters(
        command=COMMAND[0], args=COMMAND[1:], env=environment(env), cwd=cwd
    )
    return Client(server, **client_options)


def require(found, reason):
    """Skip for a user who lacks something; in CI, where everything is installed, fail."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def link(path, target):
    """Make a symbolic link. Windows lets few users make one, and Wine 8 only pretends to."""
    with suppress(*([OSError] if sys.platform == "win32" else [])):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here")


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def pictures_of(result):
    """The result's inline pictures, as RGB arrays."""
    blocks = (block for block in result.content if block.type == "image")
    return [decode(base64.b64decode(block.data)) for block in blocks]


def decode(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def fields_of(result):
    """The fields of a result that must not be an error."""
    assert not result.is_error, text_of(result)
    return result.structured_content


def error_of(result):
    """`{code, message, data}` of a result that must be an error."""
    assert result.is_error, text_of(result)
    return result.structured_content["error"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    """For what sends no event, such as another process's end."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value
