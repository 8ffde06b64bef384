"""Draw the README's map, of a level with one jump too wide: python -m scripts.gallery.map"""

import shutil

from pixelwright import Session
from scripts.gallery.scenes import REPO

GAME = {"script": REPO / "examples/games/keep.py", "args": ["wide"], "random_seed": 1}
QUESTION = {"goal": "level == 1", "seconds": 10}


def main():
    with Session() as session:
        result = session.call("explore", **GAME, **QUESTION)
    print(result["summary"])
    shutil.copyfile(result["map"], REPO / "docs/images/map.png")


if __name__ == "__main__":
    main()
