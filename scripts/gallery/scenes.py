"""Draw the scenes of docs/gallery.md: python -m scripts.gallery.scenes"""

from pathlib import Path

from PIL import Image

from pixelwright import Session
from pixelwright.files import read_json
from pixelwright.pixels.clip import enlarge

REPO = Path(__file__).parents[2]
SCENES = {
    "weather": REPO / "src/pixelwright/cli/demo_dashboard.json",
    **{path.stem: path for path in sorted(REPO.glob("examples/scenes/*.json"))},
}
SCALE = 5


def save(clip, path):
    """Pillow stores only what changes between frames, which suits a browser and not a panel."""
    first, *rest = (Image.fromarray(enlarge(frame, SCALE)) for frame in clip.frames)
    first.save(path, append_images=rest, duration=clip.delay_ms, loop=0, optimize=True)


def main():
    with Session({"PIXOO_IP": "virtual", "PIXOO_SIZE": 64}) as session:
        for name, path in SCENES.items():
            clip = session.call("pixoo_compose_scene", **read_json(path), push=False).clip
            save(clip, REPO / f"docs/images/scene-{name}.{'png' if len(clip) == 1 else 'gif'}")


if __name__ == "__main__":
    main()
