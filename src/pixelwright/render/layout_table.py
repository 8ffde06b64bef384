"""Where each element landed, for clients that read nothing but a reply's text."""

from collections.abc import Sequence

from pixelwright.scene.layout import LayoutEntry


def layout_table(layout: Sequence[LayoutEntry]) -> str:
    rows = [
        f"|{entry.element}|{entry.type}{f' {entry.font} ×{entry.scale}' if entry.font else ''}"
        f"|{entry.box}|{'yes' if entry.fits else 'no'}|"
        for entry in layout
    ]
    return "\n".join(["|element|type|box|fits|", "|-|-|-|-|", *rows]) if rows else ""
