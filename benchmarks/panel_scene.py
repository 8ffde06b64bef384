"""pixoo_compose_scene over stdio, in Pillow saves of a preview, and the memory of large inputs."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from benchmarks.harness import Report, calling, medians, pillow_save, serve

EFFECTS = ("float", "drift", "pulse", "twinkle", "blink", "fade-in", "scroll-left")
COLORS = ("#ff5577", "#44ccff", "gold", "#88ff66", "coral", "violet")
# Run in a small process, since a child's peak starts from its parent's.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
unit = 1e6 if sys.platform == "darwin" else 1e3
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit)
"""


def mixed_element(number: int) -> dict[str, Any]:
    x, y, color = number * 13 % 48, number * 7 % 54, COLORS[number % len(COLORS)]
    at, sized = {"x": x, "y": y}, {"x": x, "y": y, "w": 16, "h": 8}
    points = [{"x": x + k, "y": y + k * 3 % 8, "color": color} for k in range(8)]
    kinds: list[dict[str, Any]] = [
        {"type": "rect", **sized, "color": color, "borderColor": "white", "opacity": 70},
        {"type": "circle", "cx": x + 6, "cy": y + 4, "radius": 6, "color": color, "blend": "add"},
        {"type": "text", "text": f"T{number}", **at, "style": {"palette": "ice", "shadow": True}},
        {"type": "icon", "name": ("sun", "heart", "rain")[number % 3], **at, "color": color},
        {"type": "line", "x0": x, "y0": y, "x1": 63 - x, "y1": 63 - y, "color": color},
        {"type": "progress", **sized, "value": number, "max": 50, "palette": "neon", "label": "7%"},
        {"type": "sparkline", **sized, "data": [3, 1, 4, 1, 5, 9, 2, number], "color": color},
        {"type": "bitmap", **at, "rows": [".00.", "0110", "0110"], "palette": [color, "red"]},
        {"type": "pixels", "data": points},
    ]
    return kinds[number % len(kinds)]


def mixed_scene(frames: int) -> dict[str, Any]:
    """50 elements of nine kinds. In an animation, every one of them moves."""
    elements = [mixed_element(number) for number in range(50)]
    for number, element in enumerate(elements if frames > 1 else ()):
        if number % 8 < len(EFFECTS):
            element["effect"] = {"name": EFFECTS[number % 8]}
        else:
            element["animate"] = {"dx": [[0, -20], [frames - 1, 20]], "dy": [[0, 9], [frames, 0]]}
    background = {"gradient": {"type": "r", "from": "#203060", "to": "black"}}
    return {"background": background, "elements": elements, "frames": frames, "push": False}


def dashboard() -> dict[str, Any]:
    """50 elements in containers four deep: a heading, four tiles and four departures."""

    def holding(kind: str, *children: dict[str, Any], **fields: Any) -> dict[str, Any]:
        return {"type": kind, "children": list(children), **fields}

    def text(words: str, **fields: Any) -> dict[str, Any]:
        return {"type": "text", "text": words, "font": "small", **fields}

    charts: list[dict[str, Any]] = [
        {"type": "sparkline", "data": [3, 1, 4, 1, 5, 9, 2, 6], "h": 5},
        {"type": "sparkline", "data": [2, 7, 1, 8, 2, 8], "h": 5, "kind": "bar"},
        {"type": "progress", "value": 6, "max": 10, "palette": "neon"},
        {"type": "heatmap", "data": [[0, 1, 2, 3, 4, 5, 6, 7], [3, 1, 4, 1, 5, 9, 2, 6]], "h": 5},
    ]
    tiles = [
        holding(
            "column",
            holding("row", {"type": "icon", "name": icon, "w": 8}, text(figure), justify="between"),
            chart,
        )
        for icon, figure, chart in zip(
            ("sun", "rain", "heart", "cpu"), ("21°", "4mm", "62", "38%"), charts, strict=True
        )
    ]
    departures = [
        holding(
            "row",
            {"type": "rect", "w": 2, "color": COLORS[number]},
            text(f"S{number}"),
            text(place, grow=1, overflow="ellipsis"),
            text(str(3 + 4 * number), color="gold"),
            gap=2,
        )
        for number, place in enumerate(("Bern", "Interlaken Ost", "Thun", "Basel SBB"))
    ]
    heading = holding(
        "row",
        text("Home"),
        {"type": "rect"},
        {"type": "circle", "radius": 2, "color": "lime"},
        text("12:34", font="standard"),
        gap=1,
    )
    grid = holding("grid", *tiles, columns=2, gap=2)
    rules = [{"type": "rect", "h": 1, "color": "gray"}] * 2
    column = holding("column", heading, rules[0], grid, rules[1], holding("column", *departures))
    return {"background": "black", "elements": [column | {"justify": "between"}], "push": False}


def peak_megabytes(*arguments: str, folder: str) -> float:
    command = [sys.executable, "-c", PEAK, sys.executable, "-m", "pixelwright", "panel", *arguments]
    return float(subprocess.check_output([*command, "--no-push", "--json"], cwd=folder))


async def speed(report: Report, folder: str) -> None:
    async with serve() as client, serve(PIXOO_OUTPUT_DIR=folder) as saving:
        for what, server, scene, target, rounds in (
            ("dashboard of 50 elements in nested containers", client, dashboard(), 1.4, 41),
            ("still scene of 50 mixed elements", client, mixed_scene(1), 1.4, 41),
            ("the same, all moving, 40 frames", client, mixed_scene(40), 8, 15),
            ("the same, 800 frames, with its GIF", saving, mixed_scene(800), 150, 5),
        ):
            job = calling(server, "pixoo_compose_scene", scene)
            ours, unit = await medians(job, pillow_save(), rounds=rounds)
            detail = f"{ours * 1000:.1f} ms; one save {unit * 1000:.1f} ms"
            report.at_most(f"{what}, in saves", ours / unit, target, detail)


def memory(report: Report, folder: str) -> None:
    scene, photo = Path(folder, "scene.json"), Path(folder, "photo.jpg")
    scene.write_text(json.dumps(mixed_scene(800)), encoding="utf-8")
    report.at_most(
        "800-frame scene, peak MB", peak_megabytes("scene", scene.name, folder=folder), 500
    )
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.radial_gradient("L").resize((8660, 5774)).convert("RGB").save(photo, exif=exif)
    peak = peak_megabytes("image", photo.name, "--kernel", "lanczos3", folder=folder)
    report.at_most("50-megapixel JPEG, turned, lanczos3, peak MB", peak, 500)


def main() -> None:
    report = Report()
    with TemporaryDirectory() as folder:
        asyncio.run(speed(report, folder))
        if sys.platform != "win32":
            memory(report, folder)
    report.finish()


if __name__ == "__main__":
    main()
