"""A one-frame `play` against pyxel-mcp's one-frame `run`, and a restore against a replay."""

import asyncio

from benchmarks.harness import Report, calling, medians, serve
from pixelwright.game.installation import pyxel_folder

GAME = str(pyxel_folder() / "examples" / "02_jump_game.py")
STATE = {"kind": "state", "frame": "end", "attrs": ["player_x", "score"]}
PICTURE = {"kind": "screen_image", "frame": "end", "inline": True}
START = {"script": GAME, "random_seed": 1, "timeout": 60}


async def main():
    report = Report()
    async with serve() as ours, serve("pyxel-mcp") as peer:
        started = await calling(ours, "play", {**START, "frames": 10_000, "save": "far"})()
        game = {"game": started.structured_content["game"]}
        for what, snapshot in (("state", STATE), ("a picture", PICTURE)):
            step = {"frames": 1, "snapshots": [snapshot]}
            mine, theirs = await medians(
                calling(ours, "play", {**game, **step}), calling(peer, "run", {**START, **step})
            )
            detail = f"{mine * 1000:.1f} ms against {theirs * 1000:.0f} ms"
            report.at_least(
                f"One-frame `play` with {what}: times faster", theirs / mine, 50, detail
            )
        restore, replay = await medians(
            calling(ours, "play", {**game, "restore": "far"}),
            calling(ours, "run", {**START, "frames": 10_000}),
        )
        detail = f"{restore * 1000:.1f} ms against {replay * 1000:.0f} ms"
        report.at_least("Restoring frame 10,000 over replaying to it", replay / restore, 20, detail)
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
