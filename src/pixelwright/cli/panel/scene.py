"""`pixelwright panel scene`"""

import os
from typing import Any

from pixelwright.cli.options import Dashable, absolute, json_argument, without_unset
from pixelwright.cli.panel.image import locate
from pixelwright.cli.panel.render_flags import RenderFlags, render
from pixelwright.errors import InvalidArguments


def scene(
    scene: Dashable,
    /,
    *,
    frames: int | None = None,
    speed: int | None = None,
    flags: RenderFlags | None = None,
) -> None:
    """Draw a scene of text, icons, shapes, charts and images.

    Parameters
    ----------
    scene
        The arguments of pixoo_compose_scene: a JSON file, JSON typed in place, or - for standard
        input. Pictures, fonts and data that a file names are looked for beside it.
    frames
        How many frames to draw, up to 800, instead of the scene's own number.
    speed
        Milliseconds a frame, instead of the scene's own.
    """
    arguments = json_argument(scene, "The scene")
    if not isinstance(arguments, dict):
        raise InvalidArguments(
            "A scene is a JSON object.", hint='Start from {"background": "black", "elements": []}.'
        )
    in_a_file = scene != "-" and not scene.lstrip().startswith("{")
    folder = os.path.dirname(absolute(scene)) if in_a_file else ""
    _locate_pictures(arguments.get("elements"), folder)
    if isinstance(sources := arguments.get("data"), dict):
        for name, source in sources.items():
            sources[name] = locate(source, folder) if isinstance(source, str) else source
    overrides = without_unset({"frames": frames, "speed": speed})
    render("pixoo_compose_scene", {**arguments, **overrides}, flags)


def _locate_pictures(elements: Any, folder: str) -> None:
    for element in elements if isinstance(elements, list) else ():
        for key in ("source", "path", "fontFile"):
            if isinstance(element, dict) and isinstance(element.get(key), str):
                element[key] = locate(element[key], folder)
        if isinstance(element, dict):
            _locate_pictures(element.get("children"), folder)
