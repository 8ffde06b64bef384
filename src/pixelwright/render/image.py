"""A picture or an animation, fitted to the panel."""

from pydantic import Field

from pixelwright.pixels.clip import Clip, spread
from pixelwright.pixels.colors import Color, parse_color
from pixelwright.pixels.finish import FINISH_DESCRIPTION, Finish
from pixelwright.pixels.pace import FASTEST_MS, LONGEST_MS, SLOWEST_MS, Pace, even_pace
from pixelwright.pixels.read.picture import Choices, Fit, Fitting, Kernel, Picture
from pixelwright.pixels.read.sources import Source
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, Work
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices


class ImageRequest(RenderRequest):
    source: Source = Field(
        description="Absolute path, http(s) URL (10 MiB at most), {url, headers} or data: URI."
    )
    fit: Fit = Field("contain", description="contain (default) pads, cover crops, fill stretches.")
    kernel: Kernel = Field(
        "nearest", description="nearest (default) suits pixel art; use lanczos3 for photos."
    )
    max_frames: int = Field(
        40, ge=1, le=800, description="1-800, default 40, spread over the whole animation."
    )
    speed: int | None = Field(
        None,
        ge=FASTEST_MS,
        le=SLOWEST_MS,
        description="ms per frame, 10-2000. Default keeps the animation's timing.",
    )
    finish: Finish | None = Field(None, description=FINISH_DESCRIPTION)
    color: Color | None = Field(None, description="An SVG's currentColor. Default white.")


async def _draw(
    request: ImageRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.render.picture_sources import decode, read_source

    stored = await read_source(request.source, services.settings, "source")
    choices = Choices(color=parse_color(request.color) if request.color else None)
    return await decode(
        stored, services, progress, lambda file, work: _fit(file(choices), request, size, work)
    )


def _fit(picture: Picture, request: ImageRequest, size: Size, work: Work) -> Rendering:
    clip = _clip(picture, request, size, work)
    what = "picture" if len(picture) == 1 else f"animation of {len(picture)} frames"
    notices = list(picture.notices)
    if len(clip) > 1 and not request.speed and sum(picture.delays_ms) > len(clip) * LONGEST_MS:
        notices.append("It plays faster than its file says. Raise `maxFrames` to slow it down.")
    if not clip.frames.any():
        notices.append(
            "Every LED is unlit: the picture is black or transparent throughout. To show a black "
            "logo, put it on a background with pixoo_compose_scene, or give an SVG a `color`."
        )
    return Rendering(
        clip,
        f"Fitted a {picture.width}×{picture.height} {what} to {size} ({request.fit}).",
        {"source_frames": len(picture), "speed": clip.delay_ms if len(clip) > 1 else None},
        notices,
    )


def _clip(picture: Picture, request: ImageRequest, size: Size, work: Work) -> Clip:
    import numpy as np

    from pixelwright.panel.playable import MOST_UPLOADED_FRAMES
    from pixelwright.pixels.fit import flatten

    if request.speed:
        pace = Pace(spread(len(picture), request.max_frames), request.speed)
    else:
        pace = even_pace(picture.delays_ms, request.max_frames, MOST_UPLOADED_FRAMES)
    fitting = Fitting(*size, request.fit, request.kernel)
    wanted = {fitting: set(pace.numbers)}
    taken = picture.take(wanted, lambda done, total: work.report(done, total, "Decoding"))[fitting]
    pixels = np.stack([taken[number] for number in pace.numbers])
    frames = flatten(pixels)
    if request.finish:
        frames = request.finish.apply(frames, pixels[..., 3] > 0, work.check)
    return Clip(frames, pace.delay_ms)


IMAGE = Kind("pixoo_push_image", ImageRequest, _draw)
