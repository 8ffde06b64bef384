"""The five tools that draw: text, a scene, an image, a web page and a game."""

from typing import Any

from pixelwright.render.game.request import GameLoopRequest
from pixelwright.render.image import IMAGE, ImageRequest
from pixelwright.render.kinds import GAME
from pixelwright.render.page import PAGE, PageRequest
from pixelwright.render.scene import SCENE, SceneRequest
from pixelwright.render.text import TEXT, TextRequest
from pixelwright.scene.layout import LayoutEntry
from pixelwright.tools.declaration import Tool
from pixelwright.tools.panel.render import OutputRequest, PushRequest, RenderResult, render_tool

_SCENE_DESCRIPTION = """\
Draw elements back to front, in LEDs; returns a preview and their boxes. \
row, column, grid(columns) and box place their children, which need no x y w h; grow shares spare \
room. each repeats an element over a list; when drops it. A board: \
{"type":"column","gap":2,"children":[{"type":"row","gap":2,"each":[{"to":"Bern","min":4}],\
"children":[{"type":"text","text":"{{item.to}}","font":"small","grow":1,"overflow":"ellipsis"},\
{"type":"text","text":"{{item.min}}","font":"small","color":"gold"}]}]}. \
each may be "{{trains[:4]}}" from data. Templates know item, index, panel.width/height. \
A letter takes 6x7, or 4x5 in small. Types need: text(text) icon(name or d) rect(x y w h) \
circle(cx cy radius) line(x0 y0 x1 y1) progress(x y w h value max) sparkline(x y w h data) \
gauge(value) heatmap(data: rows) bitmap(x y rows palette; hex digits) pixels(data:[{x,y,color}]) \
image(source) sprite(path cols rows). With frames>1, move one by effect or \
animate:{dx|dy|opacity|visible|color:[[frame,value]]}. Opacity: 0-100. \
More: pixoo_design_brief."""

_HTML_DESCRIPTION = """\
Render a web page (CSS, SVG, canvas, WebGL) in Chromium, 1 CSS px per LED, on black; preview and \
push it. No network: inline everything or use data: URIs. Time is virtual: frame i shows timers, \
requestAnimationFrame and CSS/SVG animations at i*speed ms, then awaits \
window.render(i/frames, i) if defined. Browser fonts blur at this size; for crisp text use \
ctx=pixoo.context() (a canvas on top; clear it yourself), \
pixoo.text(ctx,text,x,y,{font,color,palette,scale,shadow,outline}) and \
pixoo.icon(ctx,name,x,y,{w,h,color,palette}), as in pixoo_compose_scene. The panel is \
pixoo.width by pixoo.height. Script errors come back in pageErrors."""


class DisplayTextRequest(TextRequest, PushRequest): ...


class ComposeSceneRequest(OutputRequest, SceneRequest): ...


class PushImageRequest(ImageRequest, PushRequest): ...


class RenderHtmlRequest(PageRequest, OutputRequest): ...


class ShowGameRequest(GameLoopRequest, PushRequest): ...


class LayoutResult(RenderResult):
    layout: list[LayoutEntry]


class ImageResult(RenderResult):
    source_frames: int
    speed: int | None = None


class HtmlResult(RenderResult):
    page_errors: list[str]


class ShowGameResult(RenderResult):
    # Milliseconds a picture.
    speed: int
    start_frame: int
    # Game frames played, and how many of them each picture stands for.
    frame_count: int
    frame_step: int
    seed: int
    until_met: bool | None = None


DISPLAY_TEXT = render_tool(
    TEXT,
    DisplayTextRequest,
    LayoutResult,
    title="Display text",
    description=(
        "Show text on the LED panel. Returns a preview and each line's box. A 64-LED line holds "
        "10 characters in standard, 16 in compact. Draws most scripts, right to left too, "
        "and common emoji. For shapes or mixed styles use pixoo_compose_scene."
    ),
    file_prefix="display-text",
)

COMPOSE_SCENE = render_tool(
    SCENE,
    ComposeSceneRequest,
    LayoutResult,
    title="Compose a scene",
    description=_SCENE_DESCRIPTION,
    file_prefix="scene",
)

PUSH_IMAGE = render_tool(
    IMAGE,
    PushImageRequest,
    ImageResult,
    title="Show an image",
    description=(
        "Fit an image to the Pixoo panel, push it and return a preview. Reads PNG, JPEG, GIF, "
        "WebP, AVIF, TIFF, BMP, ICO and SVG; GIF, WebP and PNG animations play. Transparent "
        "pixels stay unlit. To add text, use an image element in pixoo_compose_scene."
    ),
    file_prefix="push-image",
)

RENDER_HTML = render_tool(
    PAGE,
    RenderHtmlRequest,
    HtmlResult,
    title="Render a web page",
    description=_HTML_DESCRIPTION,
    file_prefix="html",
)

SHOW_GAME = render_tool(
    GAME,
    ShowGameRequest,
    ShowGameResult,
    title="Show a game",
    description=(
        "Play a Pyxel game with scripted input and loop the gameplay on the LED panel, at its true "
        "speed. Returns a preview. To play live, the user runs `pixelwright game cast GAME`."
    ),
    file_prefix="game",
)

_ALL: tuple[Tool[Any, RenderResult], ...] = (
    DISPLAY_TEXT,
    COMPOSE_SCENE,
    PUSH_IMAGE,
    RENDER_HTML,
    SHOW_GAME,
)
RENDER_TOOLS = {tool.name: tool for tool in _ALL}
