"""A data source on loopback, whose answer a test can change."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web = self.server
        web.requests += 1
        web.last_path, web.last_headers = self.path, self.headers
        web.last_method = self.command
        web.last_body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = web.body if isinstance(web.body, bytes) else json.dumps(web.body).encode()
        self.send_response(web.status)
        self.send_header("Content-Length", str(len(body)))
        for name, value in web.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def json_server(body=None):
    """Has `url`; set `body` (data or bytes), `status`, `headers`; read `requests` and `last_*`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as web:
        web.url = f"http://127.0.0.1:{web.server_port}"
        web.body, web.status, web.headers, web.requests = body, 200, {}, 0
        thread = threading.Thread(target=web.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield web
        finally:
            web.shutdown()
            thread.join()
