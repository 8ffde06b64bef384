"""A web page, drawn by the browser."""

import asyncio
import re
from dataclasses import replace
from typing import Literal

from pydantic import Field

from pixelwright.html.job import SUPERSAMPLE_SCALE, Job, RenderedPage
from pixelwright.html.page_errors import MOST_ERRORS
from pixelwright.pixels.finish import FINISH_DESCRIPTION, Finish
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, Step, reporting
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.wording import escape_markdown

_ADDRESS = re.compile(r"(?i)(https?|file)://[^\s<]+|[^<\n]{1,300}\.(html?|svg)")
_ANIMATION = re.compile(r"@keyframes|<animate|requestAnimationFrame")
_HIDDEN_RENDER = re.compile(r"\b(const|let)\s+render\s*=")


class PageRequest(RenderRequest):
    html: str = Field(max_length=500_000, description="A document or fragment.")
    sampling: Literal["native", "supersample"] = Field(
        "native", description="supersample draws at 8x and averages, for smooth edges and motion."
    )
    finish: Finish | None = Field(None, description=FINISH_DESCRIPTION)
    frames: int = Field(1, ge=1, le=800, description="1-800, default 1.")
    speed: int = Field(150, ge=10, le=2000, description="ms per frame, 10-2000, default 150.")


async def _draw(
    request: PageRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    step: Step | None = None

    async def count(done: int) -> None:
        nonlocal step
        step = done, request.frames, f"Rendered frame {done} of {request.frames}"

    scale = SUPERSAMPLE_SCALE if request.sampling == "supersample" else 1
    job = Job(request.html, size, request.frames, request.speed, scale)
    with reporting(progress, lambda: step):
        page = await services.browser.render(job, count)
    clip = page.clip
    if request.finish:
        clip = replace(clip, frames=await asyncio.to_thread(request.finish.apply, clip.frames))
    notice = f"The page had over {MOST_ERRORS} errors; only the first {MOST_ERRORS} are listed."
    listed = "".join(f"\n- {escape_markdown(error)}" for error in page.errors)
    return Rendering(
        clip,
        _summary(page, request),
        fields={"page_errors": page.errors},
        notices=[notice] if page.errors_cut else [],
        details=f"pageErrors:{listed or ' none'}",
    )


def _summary(page: RenderedPage, request: PageRequest) -> str:
    html, frames, count = request.html, page.clip.frames, len(page.errors)
    errors = f" with {count}{'+' * page.errors_cut} error{'s' * (count > 1)}" if count else ""
    sentences = [f"Rendered the page{errors}."]
    if _ADDRESS.fullmatch(html.strip()):
        sentences.append("`html` is the markup itself: this path or address was not opened.")
    elif any(error.startswith("Blocked request") for error in page.errors):
        sentences.append("A page has no network or files: inline them, or use data: URIs.")
    elif request.data is not None and any("SyntaxError" in error for error in page.errors):
        sentences.append('In a script, text from a template needs quotes: "{{ name }}".')
    elif not count and not frames.any():
        hidden = _HIDDEN_RENDER.search(html) and "window.render" not in html
        sentences.append(
            "Every LED is black. Assign window.render: a `const` or `let` is never called."
            if hidden
            else "Every LED is black, as text is unless CSS gives it a color."
        )
    elif len(frames) == 1 and _ANIMATION.search(html):
        sentences.append("This is its first frame only; set `frames` to animate it.")
    elif len(frames) > 1 and all((frame == frames[0]).all() for frame in frames):
        sentences.append("Every frame is the same; to draw each one, assign window.render.")
    return " ".join(sentences)


PAGE = Kind("pixoo_render_html", PageRequest, _draw, lambda settings: settings.html_enabled)
