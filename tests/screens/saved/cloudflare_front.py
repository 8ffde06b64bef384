"""Cloudflare's KV and D1 on loopback: miniflare, behind the REST front in miniflare/front.js."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.support import require

TOKEN = "miniflare-test-token"
_FOLDER = Path(__file__).parent / "miniflare"


class Front:
    def __init__(self, url):
        self._url = url
        self.env = {
            "CLOUDFLARE_BASE_URL": f"{url}/client/v4",
            "CLOUDFLARE_API_TOKEN": TOKEN,
            "CLOUDFLARE_ACCOUNT_ID": "account",
            "CLOUDFLARE_KV_NAMESPACE_ID": "namespace",
            "CLOUDFLARE_D1_DATABASE_ID": "database",
        }

    def reset(self):
        httpx2.post(f"{self._url}/reset", timeout=120).raise_for_status()

    def rules(self, **rules):
        httpx2.post(f"{self._url}/rules", json=rules, timeout=120).raise_for_status()


@contextmanager
def cloudflare_front():
    node = require(shutil.which("node"), "Node.js is not installed")
    require((_FOLDER / "node_modules").is_dir(), f"Run: npm install --prefix {_FOLDER}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([node, "serve.js"], cwd=_FOLDER, text=True, **pipes) as server:
        url = server.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        yield Front(url)
