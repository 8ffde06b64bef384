"""Draw the screens to start from, for docs/gallery.md: python -m scripts.gallery.starters"""

from pathlib import Path

from PIL import Image

from pixelwright import Session
from pixelwright.screens.starters import starter_screens

IMAGES = Path(__file__).parents[2] / "docs/images"
# Where each size stands in a screen's picture.
CORNERS = {"64": (0, 0), "32": (67, 0), "16": (102, 0), "64x32": (121, 0), "32x8": (121, 35)}
GREY = (40, 42, 52)


def first_frames(size):
    with Session({"PIXOO_IP": "virtual", "PIXOO_SIZE": size}) as session:
        for screen in starter_screens().values():
            clip = session.call("pixoo_compose_scene", **screen.arguments, push=False).clip
            yield Image.fromarray(clip.frames[0])


def save(picture, name, scale):
    size = (picture.width * scale, picture.height * scale)
    picture.resize(size, Image.Resampling.NEAREST).save(IMAGES / name, optimize=True)


def main():
    frames = {size: list(first_frames(size)) for size in CORNERS}
    wall = Image.new("RGB", (5 * 67 + 3, 2 * 67 + 3), GREY)
    for number, frame in enumerate(frames["64"]):
        wall.paste(frame, (3 + number % 5 * 67, 3 + number // 5 * 67))
    save(wall, "starter-screens.png", 3)

    sizes = Image.new("RGB", (2 * 194 - 3, 5 * 70), GREY)
    for size, (x, y) in CORNERS.items():
        for number, frame in enumerate(frames[size]):
            sizes.paste(frame, (3 + number % 2 * 194 + x, 3 + number // 2 * 70 + y))
    save(sizes, "starter-sizes.png", 3)


if __name__ == "__main__":
    main()
