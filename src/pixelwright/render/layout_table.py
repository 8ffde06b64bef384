"""Where each element landed, for clients that read nothing but a reply's text."""

from collections.abc import Sequence

from pixelwright.scene.layout import LayoutEntry


def layout_table(layout: Sequence[LayoutEntry]) -> str:
    rows = [
        f"|{each.path or each.element}|{_kind(each)}|{each.box}|{'yes' if each.fits else 'no'}|"
        for each in layout
    ]
    return "\n".join(["|element|type|box|fits|", "|-|-|-|-|", *rows]) if rows else ""


def _kind(entry: LayoutEntry) -> str:
    if not entry.font:
        return entry.type
    action = "" if entry.action == "none" or entry.path is None else f", {entry.action}"
    return f"{entry.type} {entry.font} ×{entry.scale}{action}"
