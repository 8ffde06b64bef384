"""Layered elements, still or moving."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, Work, in_thread
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.render.layout_table import layout_table
from pixelwright.scene.element import AssetElement
from pixelwright.scene.request import Scene
from pixelwright.scene.text.notices import missing_characters
from pixelwright.wording import counted

if TYPE_CHECKING:
    from pixelwright.scene.painter import Painting

_SOURCES_AT_ONCE = 4
_ELEMENTS_NAMED = 8


class SceneRequest(RenderRequest, Scene):
    pass


async def _draw(
    scene: SceneRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.scene.painter import paint

    pictures, picture_notices = await _load_pictures(scene, size, services, progress)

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

    painting = await in_thread(progress, job)
    notices = (missing_characters(painting.missing), _motionless(scene, painting), *picture_notices)
    return Rendering(
        painting.clip,
        _summary(scene, painting, size),
        {"layout": painting.layout},
        [notice for notice in notices if notice],
        details=layout_table(painting.layout),
    )


async def _load_pictures(
    scene: Scene, size: Size, services: RenderServices, progress: Progress
) -> tuple[Mapping[int, Sequence[Pixels]], list[str]]:
    """Each element's pictures, and any notices about them."""
    by_source: dict[str | WebAddress, dict[int, AssetElement]] = defaultdict(dict)
    for index, element in enumerate(scene.elements):
        if isinstance(element, AssetElement):
            by_source[element.origin.source][index] = element
    if not by_source:
        return {}, []
    from pixelwright.render.picture_sources import decode, read_source
    from pixelwright.scene.assets import Assets

    assets = Assets(size, scene.frames, scene.speed)
    # Downloads overlap. Decoding does not, so that one photo at most is in memory.
    opening, decoding = asyncio.Semaphore(_SOURCES_AT_ONCE), asyncio.Lock()

    async def load(elements: dict[int, AssetElement]) -> None:
        source, field, *_ = next(iter(elements.values())).origin
        async with opening:
            stored = await read_source(source, services.settings, field)
            async with decoding:
                await decode(
                    stored,
                    services,
                    progress,
                    lambda file, work: assets.load(file, elements, work.check),
                )

    loads = [asyncio.create_task(load(elements)) for elements in by_source.values()]
    try:
        await asyncio.gather(*loads)
    finally:
        for task in loads:
            task.cancel()
    return assets.pictures, [
        f"{_some([f'elements.{index}' for index in sorted(indices)])}: {notice}"
        for notice, indices in assets.notices.items()
    ]


def _summary(scene: Scene, painting: "Painting", size: Size) -> str:
    drew = f"Drew {counted(len(scene.elements), 'element')} on {size}"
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


SCENE = Kind("pixoo_compose_scene", SceneRequest, _draw)
