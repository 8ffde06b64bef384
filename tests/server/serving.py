"""Server processes over HTTP, and loopback peers for them to talk to."""

import subprocess
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import COMMAND, REPO, environment, free_port, wait_until

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"accept": "application/json, text/event-stream"}


@contextmanager
def http_server(**env):
    """Yields the server's base address."""
    port = free_port()
    base = f"http://127.0.0.1:{port}"
    env = {"MCP_TRANSPORT_TYPE": "http", "MCP_HTTP_PORT": port, "MCP_LOG_LEVEL": "error", **env}
    with subprocess.Popen(COMMAND, env=environment(env), cwd=REPO / "tests") as process:
        try:
            wait_until(lambda: process.poll() is not None or _answers(base), seconds=60)
            yield base
        finally:
            process.terminate()
        assert process.wait(30) == 0


def _answers(base):
    try:
        return httpx2.get(f"{base}/healthz").is_success
    except httpx2.TransportError:
        return False


def ping(base, path="/mcp", **headers):
    return httpx2.post(base + path, json=PING, headers={**ACCEPT, **headers})


@asynccontextmanager
async def connect_http(base, token=None, **client_options):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        Client(streamable_http_client(f"{base}/mcp", http_client=http), **client_options) as client,
    ):
        yield client


@contextmanager
def loopback_peer(answer=b""):
    """Answers every request alike. Yields its address and the (path, body) pairs that it got."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            received.append((self.path, body))
            self.send_response(200)
            self.send_header("content-length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()
