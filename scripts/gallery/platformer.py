"""Film the route that `explore` finds through Pyxel's platformer, for the README:
python -m scripts.gallery.platformer"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from pixelwright import Session
from pixelwright.game.installation import pyxel_folder
from scripts.gallery.scenes import REPO

GAME = {"script": pyxel_folder() / "examples" / "10_platformer.py", "random_seed": 1}
QUESTION = {"goal": "player.x >= 2000", "maximize": "player.x", "seconds": 60}
# Every fourth frame, at about twice the game's speed, keeps the file small.
STEP, DELAY_MS, LAST_DELAY_MS = 4, 60, 2000


def main():
    with Session() as session, TemporaryDirectory() as folder:
        route = session.call("explore", **GAME, **QUESTION)
        print(route["summary"])
        frames = route["frames"]
        pictures = {
            "kind": "screen_image",
            "frames": list(range((frames - 1) % STEP, frames, STEP)),
            "output_pattern": f"{folder}/{{frame}}.png",
        }
        session.call("run", **GAME, inputs=route["inputs"], frames=frames, snapshots=[pictures])
        first, *rest = (Image.open(path).copy() for path in sorted(Path(folder).glob("*.png")))
    delays = [DELAY_MS] * len(rest) + [LAST_DELAY_MS]
    first.save(REPO / "docs/images/platformer.gif", append_images=rest, duration=delays, loop=0)


if __name__ == "__main__":
    main()
