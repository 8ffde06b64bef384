"""A picture or an animation, fitted to the panel."""

from pydantic import Field

from pixelwright.pixels.clip import Clip, spread
from pixelwright.pixels.colors import round_half_up
from pixelwright.pixels.finish import FINISH_DESCRIPTION, Finish
from pixelwright.pixels.read.picture import Fit, Fitting, Kernel, Picture
from pixelwright.pixels.read.sources import Source
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, Work, in_thread
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices

_FASTEST_MS, _SLOWEST_MS, _USUAL_MS = 10, 2000, 150


class ImageRequest(RenderRequest):
    source: Source = Field(description="Absolute path, https URL (10 MiB at most) or data: URI.")
    fit: Fit = Field("contain", description="contain (default) pads, cover crops, fill stretches.")
    kernel: Kernel = Field(
        "nearest", description="nearest (default) suits pixel art; use lanczos3 for photos."
    )
    max_frames: int = Field(
        40, ge=1, le=800, description="1-800, default 40, spread over the whole animation."
    )
    speed: int | None = Field(
        None,
        ge=_FASTEST_MS,
        le=_SLOWEST_MS,
        description="ms per frame, 10-2000. Default keeps the animation's length.",
    )
    finish: Finish | None = Field(None, description=FINISH_DESCRIPTION)


async def _draw(
    request: ImageRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.render.picture_sources import open_source

    async with open_source(request.source, services.settings.roots) as file:
        return await in_thread(progress, lambda work: _fit(file.picture(), request, size, work))


def _fit(picture: Picture, request: ImageRequest, size: Size, work: Work) -> Rendering:
    clip = _clip(picture, request, size, work)
    what = "picture" if len(picture) == 1 else f"animation of {len(picture)} frames"
    notices = []
    if not clip.frames.any():
        notices.append(
            "Every LED is unlit: the picture is black or transparent throughout. To show a black "
            "logo, put it on a background with pixoo_compose_scene."
        )
    return Rendering(
        clip,
        f"Fitted a {picture.width}×{picture.height} {what} to {size} ({request.fit}).",
        {"source_frames": len(picture), "speed": clip.delay_ms if len(clip) > 1 else None},
        notices,
    )


def _clip(picture: Picture, request: ImageRequest, size: Size, work: Work) -> Clip:
    import numpy as np

    from pixelwright.pixels.fit import flatten

    fitting = Fitting(*size, request.fit, request.kernel)
    kept = set(spread(len(picture), request.max_frames))
    taken = picture.take({fitting: kept}, lambda done, total: work.report(done, total, "Decoding"))
    pixels = np.stack(list(taken[fitting].values()))
    frames = flatten(pixels)
    if request.finish:
        frames = request.finish.apply(frames, pixels[..., 3] > 0, work.check)
    length_ms = sum(picture.delays_ms)
    natural = round_half_up(length_ms / len(kept)) if length_ms else _USUAL_MS
    return Clip(frames, request.speed or min(max(natural, _FASTEST_MS), _SLOWEST_MS))


IMAGE = Kind("pixoo_push_image", ImageRequest, _draw)
