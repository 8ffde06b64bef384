"""SVG, drawn by resvg at the size that it is shown."""

import io
import math
import re
import sys
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.files import decode_text
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import WHITE, Rgb, to_hex
from pixelwright.pixels.fit import Placement, with_margins
from pixelwright.pixels.read.picture import Fitting, Picture

MAX_SVG_BYTES = 16 * 2**20
# resvg recurses, and a thread's stack can be small.
MAX_SVG_DEPTH = 100

_NAMESPACE = "{http://www.w3.org/2000/svg}"
_PIXELS_PER = {"pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8}
_LENGTH = re.compile(r"\s*(\+?[\d.]+(?:e[-+]?\d+)?)\s*(px|pt|pc|in|cm|mm|em|ex|)\s*", re.IGNORECASE)
_UNSIZED = (300.0, 150.0)
_CURRENT_COLOR = re.compile(r"\bcurrentcolor\b", re.IGNORECASE)
_COLOR_RULE = re.compile(r"(?<![\w-])color\s*:[^;]*", re.IGNORECASE)
_KEYFRAMES = re.compile(r"@(-\w+-)?keyframes", re.IGNORECASE)
_ANIMATIONS = ("animate", "animateColor", "animateMotion", "animateTransform", "set")
_ANIMATED = (
    "The SVG's animation is left out, with any part that only it reveals. To play it, give the "
    "markup to pixoo_render_html, with `frames`."
)


def read_svg(data: bytes, color: Rgb | None = None) -> Picture:
    """`color` is its `currentColor`, and fills the shapes that name no fill."""
    if len(data) > MAX_SVG_BYTES:
        raise InvalidImage("an SVG can be 16 MiB at most", hint="Export it as a PNG.")
    root = ElementTree.fromstring(decode_text(data).lstrip())
    if root.tag == "svg":
        for element in root.iter():
            element.tag = element.tag if "}" in element.tag else _NAMESPACE + element.tag
    if root.tag != f"{_NAMESPACE}svg":
        raise InvalidImage("it is XML, but not SVG")
    _seal(root)
    inherited = _take_color(root, color)
    width, height = _size(root)
    root.attrib.update(x="0", y="0", width=str(width), height=str(height))

    def frame(fitting: Fitting) -> Pixels:
        return with_margins(_draw(root, inherited, Placement.of(width, height, fitting)), fitting)

    notices = [_ANIMATED] if any(map(_animates, root.iter())) else []
    return Picture(math.ceil(width), math.ceil(height), lambda: iter([frame]), notices=notices)


def _animates(element: Element) -> bool:
    name = element.tag.removeprefix(_NAMESPACE)
    return name in _ANIMATIONS or (name == "style" and bool(_KEYFRAMES.search(element.text or "")))


def _take_color(root: Element, color: Rgb | None) -> dict[str, str]:
    """Make the drawing inherit its colour. Returns the attributes to inherit it from."""
    for element in root.iter():
        # resvg knows one spelling only, and takes a `color` that refers to itself for black.
        if element.get("color", "").strip().lower() == "currentcolor":
            del element.attrib["color"]
        for name in ("fill", "stroke", "stop-color", "flood-color", "style"):
            if value := element.get(name):
                element.set(name, _CURRENT_COLOR.sub("currentColor", value))
        if element.tag == f"{_NAMESPACE}style" and element.text:
            element.text = _CURRENT_COLOR.sub("currentColor", element.text)
    if color is None:
        return {"color": to_hex(WHITE)}
    root.attrib.pop("color", None)
    rules = _COLOR_RULE.sub("", root.get("style", "")).split(";")
    root.set("style", ";".join(filter(str.strip, rules)))
    return {"color": to_hex(color), "fill": to_hex(color)}


def _seal(element: Element, depth: int = 0) -> None:
    """resvg would read any local file that an image names. Keep only what the SVG holds itself."""
    if depth > MAX_SVG_DEPTH:
        raise InvalidImage(f"it is nested more than {MAX_SVG_DEPTH} deep")
    inside = ("data:",) if element.tag.endswith("}image") else ("data:", "#")
    for name, value in element.items():
        if name.rpartition("}")[2] == "href" and not _is_inside(value.strip(), inside):
            del element.attrib[name]
    for child in element:
        _seal(child, depth + 1)


def _is_inside(link: str, prefixes: tuple[str, ...]) -> bool:
    # What resvg cannot read as a data address or an id, it tries as a path.
    head = link.partition(",")[0]
    return link.startswith(prefixes) and ".." not in head and ("," in link or link[0] == "#")


def _size(root: Element) -> tuple[float, float]:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    view = [_length(number) for number in re.split(r"[\s,]+", root.get("viewBox", "").strip())[2:]]
    if len(view) == 2 and view[0] and view[1]:
        ratio = view[0] / view[1]
        width = width or (height * ratio if height else view[0])
        height = height or width / ratio
    return width or _UNSIZED[0], height or _UNSIZED[1]


def _length(text: str) -> float | None:
    match = _LENGTH.fullmatch(text)
    length = float(match[1]) * _PIXELS_PER.get(match[2].lower(), 1) if match else 0
    return length if 1e-6 < length < 1e9 else None


def _draw(root: Element, inherited: dict[str, str], placement: Placement) -> Pixels:
    import resvg_py

    left, top, right, bottom = placement.part
    page = Element(
        f"{_NAMESPACE}svg",
        inherited,
        width=str(placement.size.width),
        height=str(placement.size.height),
        viewBox=f"{left} {top} {right - left} {bottom - top}",
        preserveAspectRatio="none",
    )
    if background := re.search(r"background(?:-color)?\s*:([^;]+)", root.get("style", "")):
        page.set("style", f"background-color:{background[1]}")
    page.append(root)
    # resvg's defaults, Arial and Times New Roman, are rare on Linux, and it drops text without one.
    linux = sys.platform == "linux"
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(page, encoding="unicode"),
        dpi=96,
        skip_system_fonts=next(root.iter(f"{_NAMESPACE}text"), None) is None,
        font_family="DejaVu Sans" if linux else None,
        sans_serif_family="DejaVu Sans" if linux else None,
        serif_family="DejaVu Serif" if linux else None,
        monospace_family="DejaVu Sans Mono" if linux else None,
    )
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
