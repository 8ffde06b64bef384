"""`pixelwright demo`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixelwright.cli.options import JsonFlag, absolute
from pixelwright.cli.output import print_json, say
from pixelwright.cli.panel.render_flags import save_clip
from pixelwright.files import read_json

if TYPE_CHECKING:
    from pixelwright.tools.declaration import Reply
    from pixelwright.tools.toolbox import Toolbox

_CAPTIONS = {
    "game": "Pyxel's platformer, played without a window: right held, three jumps.",
    "dashboard": "A weather dashboard, drawn from a scene of text, icons and a chart.",
}
_RUN_AND_JUMP = [
    {"frame": 0, "buttons": ["KEY_RIGHT"]},
    {"frame": 18, "tap": ["KEY_SPACE"], "every": 22, "times": 3},
]


def demo(*, folder: str = "pixelwright-demo", json: JsonFlag = False) -> None:
    """Play a Pyxel game and draw a dashboard, on an emulated panel and in this terminal.

    Parameters
    ----------
    folder
        Where to save the two pictures.
    """
    from pixelwright.cli.invoke import with_toolbox
    from pixelwright.cli.terminal import show_clip
    from pixelwright.settings import parse_settings

    # None of the user's settings, so that the demo never takes over a real panel.
    settings = parse_settings({"PIXOO_IP": "virtual", "PIXOO_PUSH_MIN_INTERVAL_MS": "0"})
    saved = {}
    for name, reply in with_toolbox(settings, _perform).items():
        assert reply.clip is not None
        path = Path(absolute(folder), f"{name}.{'png' if len(reply.clip) == 1 else 'gif'}")
        save_clip(reply.clip, path)
        saved[name] = {"file": str(path), "pushed": reply.result.pushed, "frames": len(reply.clip)}
        if not json:
            if sys.stdout.isatty():
                show_clip(reply.clip)
            say(f"{_CAPTIONS[name]}\nPushed to the emulated panel, and saved as {path}\n")
    if json:
        print_json(saved)
    else:
        say("Play and rewind that game yourself, in a browser: `pixelwright studio`.")
        say("Next: `pixelwright install` connects your agent; `pixelwright --help` has the rest.")


async def _perform(toolbox: "Toolbox") -> dict[str, "Reply[Any]"]:
    from pixelwright.game.installation import pyxel_folder

    game = {
        "script": pyxel_folder() / "examples/10_platformer.py",
        "frames": 80,
        "inputs": _RUN_AND_JUMP,
        "random_seed": 1,
        "fit": "follow",
        "followX": "player.x - scroll_x + 4",
        "followY": "player.y",
    }
    dashboard = read_json(Path(__file__).with_name("demo_dashboard.json"))
    return {
        "game": await toolbox.call("pixoo_show_game", game),
        "dashboard": await toolbox.call("pixoo_compose_scene", dashboard),
    }
