"""`pixoo_compose_scene`: layered elements, still or moving."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pixelwright.progress import Work, in_thread
from pixelwright.scene.element import AssetElement
from pixelwright.scene.layout import LayoutEntry
from pixelwright.scene.request import Scene
from pixelwright.scene.text.notices import missing_characters
from pixelwright.tools.declaration import Call
from pixelwright.tools.panel.render import Drawing, OutputRequest, RenderResult, render_tool
from pixelwright.tools.panel.wording import layout_table

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Pixels
    from pixelwright.scene.painter import Painting

_SOURCES_AT_ONCE = 4
_ELEMENTS_NAMED = 8


class SceneRequest(OutputRequest, Scene):
    pass


class SceneResult(RenderResult):
    layout: list[LayoutEntry]


async def _draw(scene: SceneRequest, size: int, call: Call) -> Drawing:
    from pixelwright.scene.painter import paint

    pictures = await _load_pictures(scene, size, call)

    def job(work: Work) -> "Painting":
        return paint(
            scene.fill,
            scene.elements,
            size,
            scene.frames,
            scene.speed,
            pictures=pictures,
            on_step=lambda done: work.report(done, len(scene.elements), "Painting elements"),
        )

    painting = await in_thread(call.progress, job)
    notices = (missing_characters(painting.missing), _motionless(scene, painting))
    return Drawing(
        painting.clip,
        _summary(scene, painting, size),
        {"layout": painting.layout},
        [notice for notice in notices if notice],
        details=layout_table(painting.layout),
    )


async def _load_pictures(scene: Scene, size: int, call: Call) -> Mapping[int, Sequence["Pixels"]]:
    by_source: dict[str, dict[int, AssetElement]] = defaultdict(dict)
    for index, element in enumerate(scene.elements):
        if isinstance(element, AssetElement):
            by_source[element.origin.source][index] = element
    if not by_source:
        return {}
    from pixelwright.render.picture_sources import open_source
    from pixelwright.scene.assets import Assets

    assets = Assets(size, scene.frames, scene.speed)
    # Downloads overlap. Decoding does not, so that one photo at most is in memory.
    opening, decoding = asyncio.Semaphore(_SOURCES_AT_ONCE), asyncio.Lock()

    async def load(elements: dict[int, AssetElement]) -> None:
        source, field, *_ = next(iter(elements.values())).origin
        async with opening, open_source(source, call.settings.roots, field) as file, decoding:
            await in_thread(call.progress, lambda work: assets.load(file, elements, work.check))

    loads = [asyncio.create_task(load(elements)) for elements in by_source.values()]
    try:
        await asyncio.gather(*loads)
    finally:
        for task in loads:
            task.cancel()
    return assets.pictures


def _summary(scene: Scene, painting: "Painting", size: int) -> str:
    count = len(scene.elements)
    drew = f"Drew {count} element{'' if count == 1 else 's'} on {size}×{size}"
    outside = [f"{entry.element} ({entry.type})" for entry in painting.layout if not entry.fits]
    if not outside:
        return f"{drew}, all inside the panel." if painting.layout else f"{drew}."
    when = " on frame 0" if scene.frames > 1 else ""
    return f"{drew}; past an edge{when}: {_some(outside)}."


def _motionless(scene: Scene, painting: "Painting") -> str | None:
    if scene.frames > 1:
        return None
    stuck = [
        f"element {index}{' (not drawn)' if index in painting.unseen else ''}"
        for index, element in enumerate(scene.elements)
        if element.needs_frames
    ]
    if not stuck:
        return None
    return f"The scene has one frame, so nothing moves: {', '.join(stuck)}. Try `frames: 20`."


def _some(names: Sequence[str]) -> str:
    more = len(names) - _ELEMENTS_NAMED
    return ", ".join(names[:_ELEMENTS_NAMED]) + (f" and {more} more" if more > 0 else "")


COMPOSE_SCENE = render_tool(
    name="pixoo_compose_scene",
    title="Compose a scene",
    description=(
        "Draw layered elements on the Pixoo panel, still or animated; returns a preview and each "
        "element's box. Units are LEDs from the top left. Colours: #RRGGBB or a name. Each type "
        "needs: text(text) icon(name or d) rect(x y w h) circle(cx cy radius) line(x0 y0 x1 y1) "
        "progress(x y w h value max) sparkline(x y w h data) bitmap(x y rows palette; hex digits) "
        "pixels(data) image(source) sprite(path cols rows). With frames>1, move one by effect, or "
        "by animate:{dx|dy|opacity|visible|color:[[frame,value],…]}. Opacity is 0-100. "
        "All fields: pixoo_design_brief."
    ),
    request=SceneRequest,
    result=SceneResult,
    draw=_draw,
    file_prefix="scene",
)
