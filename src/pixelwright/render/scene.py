"""Layered elements, still or moving."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, Work, in_thread
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.render.layout_table import layout_table
from pixelwright.render.scene_report import scene_notices, some, summary
from pixelwright.scene.arrange import Placed, arrange, every
from pixelwright.scene.element import AssetElement, Element
from pixelwright.scene.elements.container import Container
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.marquee import MAX_FRAMES
from pixelwright.scene.request import Scene
from pixelwright.scene.tree import TreePath, field_of

_SOURCES_AT_ONCE = 4


class SceneRequest(RenderRequest, Scene):
    pass


async def _draw(
    scene: SceneRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.scene.painter import paint_placed

    elements: Sequence[Element] = scene.elements
    if _has_font_files(elements):
        from pixelwright.render.font_files import with_fonts

        elements = await with_fonts(elements, services.settings)

    def plan(work: Work) -> tuple[list[Placed], int]:
        placed = arrange(elements, size, work.check)
        return placed, _frames(scene, placed)

    planned = None
    pictures: dict[TreePath, Sequence[Pixels]] = {}
    notices: list[str] = []
    # Pictures are loaded at their sizes. A scene with none is spared a second turn in a thread.
    if _has_pictures(scene.elements):
        planned = await in_thread(progress, plan)
        pictures, notices = await _load_pictures(*planned, scene.speed, size, services, progress)

    def job(work: Work) -> Rendering:
        placed, frames = planned or plan(work)

        def on_step(done: int) -> None:
            work.report(done, len(placed), "Painting elements")

        painting = paint_placed(scene.fill, placed, size, frames, scene.speed, pictures, on_step)
        return Rendering(
            painting.clip,
            summary(placed, painting, size),
            {"layout": painting.layout},
            [*scene_notices(placed, painting), *notices],
            details=layout_table(painting.layout),
        )

    return await in_thread(progress, job)


def _frames(scene: Scene, placed: Sequence[Placed]) -> int:
    if "frames" in scene.model_fields_set:
        return scene.frames
    wanted = (n.element.frames_wanted(n.slot, scene.speed) for n in every(placed) if n.slot)
    return min(max(wanted, default=1), MAX_FRAMES)


def _has_pictures(elements: Sequence[Element]) -> bool:
    return any(
        _has_pictures(each.children) if type(each) is Container else isinstance(each, AssetElement)
        for each in elements
    )


def _has_font_files(elements: Sequence[Element]) -> bool:
    return any(
        _has_font_files(each.children)
        if type(each) is Container
        else type(each) is TextElement and each.font_file
        for each in elements
    )


async def _load_pictures(
    placed: Sequence[Placed],
    frames: int,
    speed: int,
    size: Size,
    services: RenderServices,
    progress: Progress,
) -> tuple[dict[TreePath, Sequence[Pixels]], list[str]]:
    """Each element's pictures, and any notices about them."""
    from pixelwright.render.picture_sources import decode, read_source
    from pixelwright.scene.assets import Assets, Use

    by_source: dict[str | WebAddress, dict[TreePath, Use]] = defaultdict(dict)
    for element, path, slot, *_ in every(placed):
        if isinstance(element, AssetElement):
            by_source[element.origin.source][path] = Use(element, slot)
    assets = Assets(size, frames, speed)
    # Downloads overlap. Decoding does not, so that one photo at most is in memory.
    opening, decoding = asyncio.Semaphore(_SOURCES_AT_ONCE), asyncio.Lock()

    async def load(uses: dict[TreePath, Use]) -> None:
        source, field, *_ = next(iter(uses.values())).element.origin
        async with opening:
            stored = await read_source(source, services.settings, field)
            async with decoding:
                await decode(
                    stored,
                    services,
                    progress,
                    lambda file, work: assets.load(file, uses, work.check),
                )

    loads = [asyncio.create_task(load(uses)) for uses in by_source.values()]
    try:
        await asyncio.gather(*loads)
    finally:
        for task in loads:
            task.cancel()
    return assets.pictures, [
        f"{some([field_of(path) for path in sorted(paths)])}: {notice}"
        for notice, paths in assets.notices.items()
    ]


SCENE = Kind("pixoo_compose_scene", SceneRequest, _draw)
