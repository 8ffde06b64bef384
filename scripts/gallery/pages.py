"""Draw the web pages of docs/gallery.md: python -m scripts.gallery.pages"""

from pixelwright import Session
from pixelwright.files import read_text
from scripts.gallery.scenes import REPO, save

LOOP = {"frames": 40, "speed": 80, "sampling": "supersample", "push": False}


def main():
    with Session({"PIXOO_IP": "virtual", "PIXOO_SIZE": 64}) as session:
        for path in sorted(REPO.glob("examples/pages/*.html")):
            # A GIF holds 256 colours, and one palette for all frames keeps it from flickering.
            finish = {"colors": 255}
            clip = session.call(
                "pixoo_render_html", html=read_text(path), finish=finish, **LOOP
            ).clip
            save(clip, REPO / f"docs/images/page-{path.stem}.gif")


if __name__ == "__main__":
    main()
