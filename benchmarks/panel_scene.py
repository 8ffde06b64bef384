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


def peak_megabytes(*arguments: str, folder: str) -> float:
    command = [sys.executable, "-c", PEAK, sys.executable, "-m", "pixelwright", "panel", *arguments]
    return float(subprocess.check_output([*command, "--no-push", "--json"], cwd=folder))


async def speed(report: Report, folder: str) -> None:
    async with serve() as client, serve(PIXOO_OUTPUT_DIR=folder) as saving:
        for what, server, frames, target, rounds in (
            ("still scene of 50 mixed elements", client, 1, 1.6, 41),
            ("the same, all moving, 40 frames", client, 40, 8, 15),
            ("the same, 800 frames, with its GIF", saving, 800, 150, 5),
        ):
            job = calling(server, "pixoo_compose_scene", mixed_scene(frames))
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
