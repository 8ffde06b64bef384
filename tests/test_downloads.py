"""Downloads, from loopback servers of the tests' own."""

import asyncio
import contextlib
import datetime
import gzip
import ipaddress
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pixelwright import downloads
from pixelwright.downloads import download, is_link_local
from pixelwright.errors import AssetNotFound
from tests.pixels.making import picture, push, refused, save
from tests.scene import drawing
from tests.support import free_port

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 2"><circle r="2" fill="red"/></svg>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        status, headers, chunks = self.server.routes.get(self.path.partition("?")[0], (404, {}, []))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            for chunk in chunks:
                self.wfile.write(chunk)
        except OSError:
            self.server.dropped.set()

    def log_message(self, *ignored):
        pass


@contextlib.contextmanager
def serving(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.routes, server.requests, server.dropped = {}, [], threading.Event()
        server.url = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def plain():
    with serving() as server:
        yield server


@pytest.fixture
def secure(tmp_path, monkeypatch):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    with serving(path) as server:
        yield server


def endless(chunk, started=None):
    while True:
        yield chunk
        if started:
            started.set()


@pytest.mark.parametrize("svg", [False, True])
def test_a_download_matches_its_local_copy(secure, svg):
    local = save(SVG if svg else picture("RG .B"))
    secure.routes = {
        "/old": (302, {"Location": "/a"}, []),
        "/a": (200, {}, [Path(local).read_bytes()]),
    }
    assert push(f"{secure.url.upper()}/old").clip.looks_like(push(local).clip)


def test_a_scene_downloads_each_source_once(secure):
    secure.routes = {"/a": (200, {}, [SVG])}
    drawing.draw(*({"type": "image", "source": f"{secure.url}/a", "w": w} for w in (4, 8)))
    assert len(secure.requests) == 1


def test_output_and_colours_are_checked_before_any_download(secure):
    image = {"type": "image", "source": f"{secure.url}/a"}
    assert drawing.refused(image, output="/tmp/../a.png").reason == "invalid_output_path"
    assert drawing.refused(image, {**drawing.DOT, "color": "nope"}).reason == "invalid_color"
    assert refused(image["source"], finish={"palette": ["nope"]}).reason == "invalid_color"
    assert not secure.requests


def test_failures_are_told_apart(secure, plain):
    secure.routes = {
        "/loop": (302, {"Location": "/loop"}, []),
        "/down": (302, {"Location": "ftp://127.0.0.1/"}, []),
        "/text": (200, {}, [b"no picture"]),
        "/short": (200, {"Content-Length": "999"}, [b"GIF8"]),
    }
    for url, problem in {
        f"{secure.url}/none?a=1": "HTTP 404",
        f"{secure.url}/loop": "redirects more than 10 times",
        f"{secure.url}/down": "starts with ftp:",
        f"{secure.url}/short": "Cannot download",
        plain.url.upper(): "HTTP 404",
        f"https://127.0.0.1:{free_port()}/": "Cannot download",
        "https://": "malformed",
        "https://127.0.0.1:99999/": "malformed",
    }.items():
        error = refused(url)
        assert (error.reason, error.data["url"]) == ("asset_not_found", url)
        assert problem in error.message
    assert refused(f"{secure.url}/text").reason == "invalid_image"


def test_an_untrusted_certificate_is_refused(secure, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate" in refused(f"{secure.url}/a").message


@pytest.mark.parametrize(
    ("headers", "chunks"),
    [
        ({}, endless(bytes(2**16))),
        ({"Content-Length": str(2**40)}, []),
        ({"Content-Encoding": "gzip"}, [gzip.compress(bytes(11 * 2**20))]),
    ],
)
def test_bytes_are_counted_as_they_come(secure, headers, chunks):
    secure.routes = {"/a": (200, headers, chunks)}
    assert "over 10 MiB" in refused(f"{secure.url}/a").message


async def test_a_trickle_ends_at_the_deadline(plain):
    plain.routes = {"/a": (200, {}, endless(b"."))}
    with pytest.raises(AssetNotFound, match=r"more than 0\.2 s"):
        await download(f"{plain.url}/a", seconds=0.2)


async def test_cancelling_closes_the_connection(plain):
    started = threading.Event()
    plain.routes = {"/a": (200, {}, endless(b".", started))}
    task = asyncio.create_task(download(f"{plain.url}/a", seconds=120))
    assert await asyncio.to_thread(started.wait, 30)
    task.cancel()
    assert await asyncio.to_thread(plain.dropped.wait, 30)


async def test_secrets_go_to_the_first_origin_alone_and_into_no_message(plain):
    with serving() as other:
        plain.routes = {
            "/a": (302, {"Location": "/b"}, []),
            "/b": (302, {"Location": other.url}, []),
        }
        url = plain.url.replace("//", "//me:hush@") + "/a?key=hush"
        with pytest.raises(AssetNotFound) as caught:
            await download(url, headers={"X-Key": "hush"})
    assert [request["X-Key"] for request in plain.requests + other.requests] == [
        "hush",
        "hush",
        None,
    ]
    assert other.requests[0]["Authorization"] is None
    assert "hush" not in f"{caught.value} {caught.value.data}"
    with pytest.raises(AssetNotFound, match=r"a header is malformed\.$"):
        await download(plain.url, headers={"X-Key": "hush\n"})


def test_which_addresses_are_link_local():
    refusing = ["169.254.0.1", "fe80::1", "fe80::1%eth0", "::ffff:169.254.0.1", "64:ff9b::a9fe:1"]
    allowing = ["127.0.0.1", "::1", "192.168.1.50", "169.255.0.1", "::ffff:127.0.0.1"]
    assert [address for address in refusing + allowing if is_link_local(address)] == refusing


@pytest.mark.parametrize("passed", range(4))
async def test_each_hop_is_checked_before_and_after_connecting(plain, monkeypatch, passed):
    """The check is made to turn against loopback, so no link-local address is ever named."""
    verdicts = iter([False] * passed + [True])
    monkeypatch.setattr(downloads, "is_link_local", lambda address: next(verdicts))
    plain.routes = {"/a": (302, {"Location": "/b"}, []), "/b": (200, {}, [b"hi"])}
    with pytest.raises(AssetNotFound, match="link-local"):
        await download(f"{plain.url}/a")
    assert len(plain.requests) == passed // 2
