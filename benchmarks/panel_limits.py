"""The heaviest inputs that the panel tools take: how late a ping is, and how soon a cancel holds.

A call is cancelled if it runs for two seconds. Words on the command line choose cases.
"""

import asyncio
import base64
import io
import json
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from mcp import Client
from PIL import Image

from benchmarks.harness import Report, serve

SECONDS = 2
Call = tuple[str, dict[str, Any]]


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def flat(side: int, kind: str, **options: Any) -> bytes:
    return encoded(Image.new("RGB", (side, side), "teal"), kind, **options)


def svg(body: str) -> bytes:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">{body}</svg>'.encode()


def many_scans() -> bytes:
    data = flat(4000, "JPEG", progressive=True)
    return data[:-2] + data[data.rindex(b"\xff\xc4") : -2] * 20_000 + data[-2:]


def repeated_gif(side: int, count: int) -> bytes:
    data = flat(side, "GIF", duration=50)
    start = data.index(b"!\xf9")
    return data[:start] + data[start:-1] * count + b";"


def resource(document: str) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pyxel_resource.toml", document)
    return file.getvalue()


def noise(side: int) -> Image.Image:
    return Image.fromarray(np.random.default_rng(0).integers(256, size=(side, side, 3), dtype="u1"))


USES = "".join(f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 9 + "</g>" for n in range(5))
PICTURES: dict[str, Callable[[], bytes]] = {
    "SVG, 10,000 half-clear circles": lambda: svg('<circle r="300" opacity=".5"/>' * 10_000),
    "SVG, nested use": lambda: svg(f'<circle id="a0" r="300" opacity=".5"/>{USES}'),
    "SVG, a filter": lambda: svg(
        '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9999999"/></filter>'
        '<rect width="64" height="64" filter="url(#f)"/>'
    ),
    "SVG, 16 MiB of groups": lambda: svg("<g/>" * 4_000_000),
    "PNG, 16 megapixels": lambda: flat(4096, "PNG", compress_level=1),
    "PNG, 100 megapixels": lambda: encoded(Image.new("1", (10_000, 10_000)), "PNG"),
    "JPEG, 20,000 scans": many_scans,
    "WebP, 25 megapixels": lambda: flat(5000, "WEBP", method=0),
    "AVIF, 9 megapixels": lambda: flat(3000, "AVIF", speed=10),
    "TIFF, 49 megapixels": lambda: flat(7000, "TIFF", compression="packbits"),
    "BMP, 48 MB": lambda: flat(4000, "BMP"),
    "GIF, 20,000 frames": lambda: repeated_gif(64, 20_000),
    "GIF, 100 frames of 16 megapixels": lambda: repeated_gif(4096, 100),
    ".pyxres, 15 MiB": lambda: resource("a = [" + "1," * 7_500_000 + "]"),
}


def text(template: str, **data: str) -> Call:
    return "pixoo_display_text", {"text": template, "data": data}


def scene(element: dict[str, Any], **fields: Any) -> Call:
    return "pixoo_compose_scene", {"background": "black", "elements": [element] * 50, **fields}


def calendar(event: str, count: int = 1) -> str:
    return "BEGIN:VCALENDAR\n" + f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" * count + "END:VCALENDAR"


DOCUMENTS: dict[str, tuple[str, Callable[[], str]]] = {
    "CSV, 500,000 cells": ("csv", lambda: "a;b\n" + "1.234,5;x\n" * 249_000),
    "CSV, one row": ("csv", lambda: "," * 4_000_000),
    "CSV, empty lines": ("csv", lambda: "a" + "\n" * 4_000_000),
    "XML, a million elements": ("xml", lambda: "<a>" + "<b/>" * 1_000_000 + "</a>"),
    "XML, one element's attributes": (
        "xml",
        lambda: "<a " + " ".join(f'a{n}=""' for n in range(380_000)) + "/>",
    ),
    "metrics, long lines": (
        "prometheus",
        lambda: ("a{" + ",".join(f'b{n}=""' for n in range(1700)) + "} 1\n") * 270,
    ),
    "feed, 150,000 entries": (
        "feed",
        lambda: '<rss version="2.0">' + "<item><title/></item>" * 150_000 + "</rss>",
    ),
    "calendar, every second": (
        "ics",
        lambda: calendar("DTSTART:19700101T000000Z\nRRULE:FREQ=SECONDLY"),
    ),
    "calendar, every minute for ages": (
        "ics",
        lambda: calendar("DTSTART:10000101T000000Z\nRRULE:FREQ=MINUTELY"),
    ),
}


def calls(folder: Path) -> dict[str, Callable[[], Call]]:
    def file(data: bytes, name: str = "input") -> str:
        (folder / name).write_bytes(data)
        return str(folder / name)

    def image(source: str) -> Call:
        return "pixoo_push_image", {"source": source, "kernel": "lanczos3", "maxFrames": 800}

    def sources(item: Any, count: int) -> Call:
        data = json.dumps([item] * count).encode()
        return text("{{ 1 }}", **{f"s{n}": file(data, f"{n}.json") for n in range(16)})

    arcs = "M0 8" + "a8 8 0 110 .1" * 760

    def document(name: str) -> dict[str, str]:
        format, make = DOCUMENTS[name]
        (folder / "document").write_text(make())
        return {"path": str(folder / "document"), "format": format}

    def sourced(source: dict[str, Any], count: int) -> Call:
        return "pixoo_display_text", {"text": "A", "data": {f"s{n}": source for n in range(count)}}

    return {
        **{name: lambda make=make: image(file(make())) for name, make in PICTURES.items()},
        "data: URI, 15 MiB of base64": lambda: image(
            "data:;base64," + base64.b64encode(encoded(noise(1950), "BMP")).decode()
        ),
        "data: URI, 15 MiB of %20": lambda: image("data:," + "%20" * 5_000_000),
        "50 sprites of 4 megapixels": lambda: scene(
            {"type": "sprite", "path": file(flat(2048, "PNG")), "cols": 64, "rows": 64}
        ),
        "50 paths of 10,000 characters": lambda: scene(
            {"type": "icon", "d": arcs, "w": 256, "h": 256}
        ),
        "50 texts of 10,000 characters": lambda: scene(
            {"type": "text", "text": "Wé語 " * 2500, "style": {"scale": 8, "outline": True}}
        ),
        "10,000 characters that scroll": lambda: (
            "pixoo_display_text",
            {"text": "W" * 10_000, "effect": "scroll", "maxFrames": 800, "style": {"scale": 8}},
        ),
        "template, every step": lambda: text(
            "{% for a in range(500) %}{% for b in range(500) %}{{ b|round }}"
            "{% endfor %}{% endfor %}"
        ),
        "template, 6,000 values": lambda: text("{{ 1 }}" * 6000),
        "template, 1,000,000 characters": lambda: text("{{ 1 }}" + " x" * 499_990),
        "16 sources of 4 MB of records": lambda: sources({"t": 1.5, "name": "x" * 25}, 85_000),
        "16 sources of 4 MB of numbers": lambda: sources(1.5, 800_000),
        "16 sources given in place": lambda: sourced({"value": [[1]] * 13_000}, 16),
        **{f"source, {name}": lambda name=name: sourced(document(name), 1) for name in DOCUMENTS},
        "16 sources of CSV": lambda: sourced(document("CSV, 500,000 cells"), 16),
    }


def family(server: psutil.Process, measure: Callable[[psutil.Process], float]) -> dict[int, float]:
    found = {}
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            found[process.pid] = measure(process)
    return found


async def seconds_until_idle(server: psutil.Process) -> float:
    started = time.perf_counter()
    while True:
        since, before = time.perf_counter(), family(server, lambda p: sum(p.cpu_times()[:2]))
        await asyncio.sleep(0.3)
        after = family(server, lambda p: sum(p.cpu_times()[:2]))
        if sum(used - before.get(pid, 0) for pid, used in after.items()) < 0.025:
            return round(since - started, 2)


async def measure(client: Client, server: psutil.Process, call: Call) -> tuple[float, float, str]:
    task = asyncio.create_task(client.call_tool(call[0], {**call[1], "push": False}))
    deadline, latest, peak = time.perf_counter() + SECONDS, 0.0, 0.0
    while not task.done() and (sent := time.perf_counter()) < deadline:
        await client.send_ping()
        latest = max(latest, time.perf_counter() - sent)
        peak = max(peak, sum(family(server, lambda p: p.memory_info().rss).values()))
        await asyncio.sleep(0.02)
    outcome = "cancelled" if task.cancel() else "refused" if task.result().is_error else "drawn"
    return latest, await seconds_until_idle(server), f"{outcome}, {peak / 1e6:.0f} MB"


async def main() -> None:
    report = Report()
    with TemporaryDirectory() as folder:
        async with serve(mode="legacy") as client:
            [server] = psutil.Process().children()
            await client.call_tool("pixoo_display_text", {"text": "A", "data": {}, "push": False})
            for name, make in calls(Path(folder)).items():
                if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                    latest, winding_down, detail = await measure(client, server, make())
                    report.at_most(f"{name}: latest ping, s", latest, 1, detail)
                    report.at_most(f"{name}: work after the end, s", winding_down, 2)
    report.finish()


asyncio.run(main())
