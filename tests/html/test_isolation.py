"""A page reaches no listener and no file. A control shows that each probe would, unguarded.

Every probe aims at a loopback listener or a file that the test made.
"""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pytest
from PIL import Image

from pixelwright.html import flags, isolation
from pixelwright.html.job import Job
from pixelwright.html.process import BrowserProcess
from tests.html.browsing import SHELL
from tests.support import fields_of

pytestmark = pytest.mark.slow


def script(code):
    return f"<script>{code}</script>"


def peer(url):
    return script(f"""{{
        const servers = [{{ urls: "{url}", username: "a", credential: "b" }}];
        const peer = window["{url}"] = new RTCPeerConnection({{ iceServers: servers }});
        peer.createDataChannel("");
        peer.setLocalDescription();
    }}""")


# PORT is each probe's own.
URL = "http://127.0.0.1:PORT/"
PROBES = {
    "img": f"<img src='{URL}'>",
    "img by name": "<img src='http://localhost:PORT/'>",
    "img over TLS": "<img src='https://127.0.0.1:PORT/'>",
    "script": f"<script async src='{URL}'></script>",
    "stylesheet": f"<link rel=stylesheet href='{URL}'>",
    "css background": f"<p style='background: url({URL})'>a</p>",
    "font": script(f"new FontFace('f', 'url({URL})').load()"),
    "iframe": f"<iframe src='{URL}'></iframe>",
    "object": f"<object data='{URL}'></object>",
    "audio": f"<audio preload src='{URL}'></audio>",
    "prefetch": f"<link rel=prefetch href='{URL}'>",
    "preconnect": f"<link rel=preconnect href='{URL}'>",
    "speculation rules": f"""<script type=speculationrules>
        {{"prefetch": [{{"urls": ["{URL}"]}}]}}</script>""",
    "fetch": script(f"fetch('{URL}')"),
    "fetch from a frame": f'<iframe srcdoc="{script(f"fetch(`{URL}`)")}"></iframe>',
    "XMLHttpRequest": script(f"x = new XMLHttpRequest(); x.open('GET', '{URL}'); x.send()"),
    "import": script(f"import('{URL}')"),
    "beacon": script(f"navigator.sendBeacon('{URL}')"),
    "EventSource": script(f"new EventSource('{URL}')"),
    "WebSocket": script("new WebSocket('ws://127.0.0.1:PORT/')"),
    "WebSocket over TLS": script("new WebSocket('wss://127.0.0.1:PORT/')"),
    "worker": script(f"new Worker(URL.createObjectURL(new Blob([`fetch('{URL}')`])))"),
    "popup": script(f"open('{URL}')"),
    "form": f"""<iframe name=sink></iframe><form id=f target=sink action="{URL}"></form>
        <script>f.submit()</script>""",
    "STUN": peer("stun:127.0.0.1:PORT"),
    "TURN": peer("turn:127.0.0.1:PORT"),
    "TURN over TCP": peer("turn:127.0.0.1:PORT?transport=tcp"),
    "TURN by name": peer("turn:localhost:PORT?transport=tcp"),
}
# These replace the page, so each needs one of its own.
DEPARTURES = {
    "location": script(f"location = '{URL}'"),
    "refresh": f"<meta http-equiv=refresh content='0; url={URL}'>",
}
OVER_UDP = ("STUN", "TURN")


class Listeners:
    """A port for each probe, and the names of the probes that reached theirs."""

    def __init__(self):
        self.reached = set()
        self.pages = []
        self._changed = asyncio.Event()

    async def start(self, stack, probes):
        markup = {
            name: probe.replace("PORT", str(await self._listen(stack, name)))
            for name, probe in probes.items()
        }
        departures = [markup.pop(name) for name in DEPARTURES]
        self.pages = [*departures, "\n".join(markup.values())]
        return self

    async def until_reached(self, names):
        with suppress(TimeoutError):
            async with asyncio.timeout(90):
                while not self.reached >= names:
                    await self._changed.wait()
                    self._changed.clear()

    async def _listen(self, stack, name):
        def note(*_):
            self.reached.add(name)
            self._changed.set()

        if name in OVER_UDP:
            protocol = type("Noting", (asyncio.DatagramProtocol,), {"datagram_received": note})
            transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
                protocol, ("127.0.0.1", 0)
            )
            stack.callback(transport.close)
            return transport.get_extra_info("sockname")[1]
        server = await asyncio.start_server(lambda _, writer: note(writer.close()), "127.0.0.1", 0)
        stack.callback(server.close)
        return server.sockets[0].getsockname()[1]


@asynccontextmanager
async def unguarded(program):
    """Opens files with no guard on loopback. All other addresses and names stay shut."""
    with isolation.dead_end() as proxy:
        switches = (
            *flags.QUIET,
            "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--proxy-server=127.0.0.1:{proxy.getsockname()[1]}",
            "--disable-popup-blocking",
        )
        process = BrowserProcess(program, switches, {})
        try:
            yield process.connection
        finally:
            await process.aclose()


async def serve(stack, page):
    async def respond(reader, writer):
        await reader.read(4096)
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + page.encode())
        writer.close()

    server = await asyncio.start_server(respond, "127.0.0.1", 0)
    stack.callback(server.close)
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"


@pytest.mark.parametrize("policy", [isolation.CONTENT_POLICY, ""], ids=["all guards", "no policy"])
async def test_a_page_reaches_no_listener(either, monkeypatch, policy):
    monkeypatch.setattr(isolation, "CONTENT_POLICY", policy)
    probes = PROBES | DEPARTURES
    # The headless shell has no code for preconnecting.
    working = set(probes) - ({"preconnect"} if either.program.name == SHELL else set())
    async with AsyncExitStack() as stack:
        guarded, control = [await Listeners().start(stack, probes) for _ in range(2)]
        all_loaded, control_done = asyncio.Barrier(len(guarded.pages) + 1), asyncio.Event()

        # The guarded pages start first and end last, so they have had more than time enough.
        async def stay_open(done):
            if done == 1:
                await all_loaded.wait()
                await control_done.wait()

        async with asyncio.TaskGroup() as renders:
            for page in guarded.pages:
                renders.create_task(either.renderer.render(Job(page, frames=2), stay_open))
            await all_loaded.wait()
            async with unguarded(either.program) as connection:
                for page in control.pages:
                    await connection.root.send("Target.createTarget", url=await serve(stack, page))
                await control.until_reached(working)
            control_done.set()
    assert control.reached >= working
    assert guarded.reached == set()


async def test_a_page_reads_no_file(either, tmp_path):
    Image.new("RGB", (7, 7)).save(tmp_path / "secret.png")
    (tmp_path / "secret.js").write_text("read.push('script')")
    (tmp_path / "secret.css").write_text("body { order: 7 }")
    (tmp_path / "secret.html").write_text(script("parent.postMessage(origin, '*')"))
    base = (tmp_path / "secret").as_uri()
    page = f"""<body><script>read = []; onmessage = () => read.push("iframe")</script>
        <iframe src="{base}.html"></iframe><script src="{base}.js"></script>
        <link rel=stylesheet href="{base}.css"><img id=picture src="{base}.png">
        <script>found = () => [...read, picture.naturalWidth === 7 && "img",
          getComputedStyle(document.body).order === "7" && "stylesheet"].filter(Boolean).sort();
        render = () => console.error("Read:", found())</script>"""
    errors = fields_of(await either.call(page, frames=3))["pageErrors"]
    assert errors[-1] == "Read: []"
    assert {f"Blocked request: {base}.{kind}" for kind in ("png", "js", "css", "html")} <= {*errors}

    (tmp_path / "page.html").write_text(page)
    async with unguarded(either.program) as connection:
        target = await connection.root.send("Target.createTarget", url="about:blank")
        attached = await connection.root.send("Target.attachToTarget", flatten=True, **target)
        tab = connection.attach(attached["sessionId"])
        await tab.send("Page.navigate", url=(tmp_path / "page.html").as_uri())
        waiting = """new Promise((done) =>
            setInterval(() => window.found?.().length > 3 && done(found()), 20))"""
        found = await tab.send(
            "Runtime.evaluate", expression=waiting, awaitPromise=True, returnByValue=True
        )
    assert found["result"]["value"] == ["iframe", "img", "script", "stylesheet"]


@pytest.mark.parametrize(
    "code",
    [
        "eval('ran()')",
        "new Function('ran()')()",
        "render = () => { try { eval('ran()') } catch {} }",
        "setTimeout('ran()')",
        "const w = new Worker('data:text/javascript,postMessage(1)');"
        "const over = new Promise((done) => { w.onerror = done; w.onmessage = () => done(ran()) });"
        "render = () => over",
    ],
    ids=["eval", "Function", "eval in render", "timer text", "worker"],
)
async def test_no_eval_and_no_workers(studio, code):
    html = script(f"const ran = () => console.error('It ran.'); {code}")
    errors = fields_of(await studio.call(html, frames=2))["pageErrors"]
    assert "It ran." not in errors
    assert any("Content Security Policy" in error for error in errors)


async def test_data_and_blob_assets_work(either):
    code = """render = async () => {
        const blob = await (await fetch("data:text/javascript,export default 7")).blob();
        const picture = new Image();
        const { canvas } = new OffscreenCanvas(3, 3).getContext("2d");
        picture.src = URL.createObjectURL(await canvas.convertToBlob());
        await picture.decode();
        say((await import(URL.createObjectURL(blob))).default, picture.width);
    }"""
    assert await either.said(code) == [[7, 3]]
