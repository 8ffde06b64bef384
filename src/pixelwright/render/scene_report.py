"""What a caller is told of a painted scene, beside its picture and its layout."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area
from pixelwright.scene.arrange import Placed, every
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.text.notices import missing_characters
from pixelwright.scene.tree import TreePath, dotted
from pixelwright.wording import counted

if TYPE_CHECKING:
    from pixelwright.scene.painter import Painting

_ELEMENTS_NAMED = 8
_OVERLAPS_NAMED = 4
_REMARKS_TOLD = 4


def summary(placed: Sequence[Placed], painting: "Painting", size: Size) -> str:
    drew = f"Drew {counted(sum(1 for _ in every(placed)), 'element')} on {size}"
    cut = set(map(dotted, painting.findings.cut))
    lost = {entry.path or "": entry.type for entry in painting.layout if not entry.fits}
    if not lost:
        return f"{drew}, all inside the panel." if painting.layout else f"{drew}."
    # What a container loses, its children lose too.
    names = {p: f"{p} ({kind})" for p, kind in lost.items() if p.rpartition(".")[0] not in lost}
    when = " on frame 0" if len(painting.clip) > 1 else ""
    parts = {
        "past an edge": [name for path, name in names.items() if path not in cut],
        "cut by a container": [name for path, name in names.items() if path in cut],
    }
    told = (f"{what}{when}: {some(named)}" for what, named in parts.items() if named)
    return f"{drew}; {'; '.join(told)}."


def scene_notices(placed: Sequence[Placed], painting: "Painting") -> list[str]:
    findings, nodes = painting.findings, {node.path: node for node in every(placed)}
    notices = [
        missing_characters({dotted(path): lost for path, lost in findings.missing.items()}),
        _motionless(nodes, findings.unseen) if len(painting.clip) == 1 else None,
        _overlapping(nodes, findings.lettered),
        _misplaced(nodes),
        *(
            f"Element{'s' * (len(paths) > 1)} {some([dotted(path) for path in paths])}: {remark}"
            for remark, paths in islice(findings.remarks.items(), _REMARKS_TOLD)
        ),
    ]
    if (more := len(findings.remarks) - _REMARKS_TOLD) > 0:
        notices.append(f"And {more} more of this kind.")
    return [notice for notice in notices if notice]


def some(names: Sequence[str]) -> str:
    more = len(names) - _ELEMENTS_NAMED
    return ", ".join(names[:_ELEMENTS_NAMED]) + (f" and {more} more" if more > 0 else "")


def _motionless(nodes: Mapping[TreePath, Placed], unseen: set[TreePath]) -> str | None:
    stuck = [
        f"element {dotted(path)}{' (not drawn)' if path in unseen else ''}"
        for path, node in nodes.items()
        if node.element.needs_frames
    ]
    if not stuck:
        return None
    return f"The scene has one frame, so nothing moves: {some(stuck)}. Try `frames: 20`."


def _overlapping(nodes: Mapping[TreePath, Placed], lettered: Mapping[TreePath, Area]) -> str | None:
    def words(path: TreePath) -> str:
        element = nodes[path].element
        return element.text if isinstance(element, TextElement) else ""

    def is_shadow(one: TreePath, other: TreePath) -> bool:
        """The same text an LED or two away is a shadow or a glow, and is meant."""
        apart = max(abs(a - b) for a, b in zip(lettered[one], lettered[other], strict=True))
        return apart <= 2 and words(one) == words(other)

    found = (
        f"{dotted(one)} and {dotted(other)}"
        for one, other in _crossing(lettered)
        if words(one).strip() and words(other).strip() and not is_shadow(one, other)
    )
    if not (pairs := list(islice(found, _OVERLAPS_NAMED + 1))):
        return None
    pairs[_OVERLAPS_NAMED:] = ["more"] * (len(pairs) > _OVERLAPS_NAMED)
    return f"Text overlaps text: elements {'; '.join(pairs)}. A row or a column keeps them apart."


def _crossing(areas: Mapping[TreePath, Area]) -> Iterator[tuple[TreePath, TreePath]]:
    shown = [(path, area) for path, area in areas.items() if area.width and area.height]
    for k, (path, (left, top, right, bottom)) in enumerate(shown):
        for other, area in shown[k + 1 :]:
            if top < area.bottom and area.top < bottom and left < area.right and area.left < right:
                yield path, other


def _misplaced(nodes: Mapping[TreePath, Placed]) -> str | None:
    placed = [
        dotted(child.path)
        for node in nodes.values()
        if node.children and node.element.type != "box"
        for child in node.children
        if any(at and not isinstance(at, str) for at in map(child.element.__dict__.get, ("x", "y")))
    ]
    if not placed:
        return None
    return (
        f"A row, column or grid places its children, so `x` and `y` were not used: {some(placed)}. "
        "`dx` and `dy` nudge one."
    )
