"""`validate`, `diff_frames` and the readers against pyxel-mcp, both over stdio."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import Report, calling, medians, serve
from pixelwright.game.installation import pyxel_folder

EXAMPLES = pyxel_folder() / "examples"
GAME = {"script": str(EXAMPLES / "10_platformer.py")}
PICTURES = {
    f"frame_{side}": str(EXAMPLES / f"assets/audio_bgm{n}.png") for n, side in enumerate("ab", 1)
}


def calls(folder: Path) -> list[tuple[str, str, dict[str, Any], int]]:
    """What is measured: its words, tool, arguments and target."""
    wav = {**GAME, "output_path": str(folder / "audio.wav")}
    return [
        ("the platformer", "validate", GAME, 10),
        ("two 256×240 pictures", "diff_frames", PICTURES, 10),
        ("the platformer", "read_palette", GAME, 5),
        ("a whole bank, inline", "read_image", {**GAME, "image": 0, "inline": True}, 5),
        ("a level, inline", "read_tilemap", {**GAME, "tilemap": 0, "inline": True}, 5),
        ("a sound", "read_audio", {**wav, "target": {"sound": 8}}, 5),
        ("10 s of music", "read_audio", {**wav, "target": {"music": 0}}, 5),
    ]


async def main() -> Report:
    report = Report()
    with TemporaryDirectory() as folder:
        async with serve("pyxel-mcp") as peer, serve() as ours:
            for what, tool, arguments, target in calls(Path(folder)):
                jobs = (calling(client, tool, arguments) for client in (peer, ours))
                theirs, mine = await medians(*jobs, rounds=5)
                detail = f"{mine * 1000:.1f} ms against {theirs * 1000:.0f} ms"
                what = f"`{tool}`, {what}: times faster than pyxel-mcp"
                report.at_least(what, theirs / mine, target, detail)
    return report


if __name__ == "__main__":
    asyncio.run(main()).finish()
