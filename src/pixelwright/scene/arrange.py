"""Where every element goes. A child measures itself, and its container then places it."""

from collections.abc import Callable, Iterator, Sequence
from math import floor
from typing import NamedTuple, TypeVar

from pixelwright.pixels.size import Size
from pixelwright.scene.element import Element
from pixelwright.scene.elements.container import Container
from pixelwright.scene.sizing import (
    ACROSS,
    DOWN,
    Claim,
    Justify,
    Measurement,
    Pair,
    Slot,
    lead,
    share_out,
)
from pixelwright.scene.tree import TreePath

T = TypeVar("T")

_AXES = (ACROSS, DOWN)
_ANCHORS: dict[object, Justify] = {
    "left": "start",
    "top": "start",
    "center": "center",
    "right": "end",
    "bottom": "end",
}


class Placed(NamedTuple):
    element: Element
    path: TreePath
    # None for an element at the top level that its own fields place.
    slot: Slot | None = None
    children: Sequence["Placed"] = ()
    # Whether the children are cut to the slot.
    clips: bool = False


def arrange(
    elements: Sequence[Element], size: Size, check: Callable[[], None] = lambda: None
) -> list[Placed]:
    """The panel holds its elements as a box does, except that a container fills it."""
    arranger, panel, placed = _Arranger(check), Slot(0, 0, *size), []
    for index, element in enumerate(element for element in elements if element.when):
        if element.needs_slot:
            whole = isinstance(element, Container)
            slot = arranger.within(element, panel, whole)
            placed.append(arranger.place(element, (index,), slot))
        else:
            placed.append(Placed(element, (index,)))
    return placed


def every(placed: Sequence[Placed]) -> Iterator[Placed]:
    """Each element of the tree, in the order of painting."""
    for node in placed:
        yield node
        if node.children:
            yield from every(node.children)


class _Arranger:
    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check
        self._measured: dict[tuple[int, Pair], Measurement] = {}

    def measure(self, element: Element, room: Pair) -> Measurement:
        """A `w` or `h` of its own is what it takes. Otherwise it takes no more than `room`."""
        w, h = element.fixed
        room = (w or room[0], h or room[1])
        if found := self._measured.get((id(element), room)):
            return found
        self._check()
        size, least, fills, baseline = (
            self._measure_container(element, room)
            if isinstance(element, Container)
            else element.measure(room)
        )
        extent = self._measured[id(element), room] = Measurement(
            (w or size[0], h or size[1]),
            (w or least[0], h or least[1]),
            (fills[0] and not w, fills[1] and not h),
            baseline,
        )
        return extent

    def place(self, element: Element, path: TreePath, slot: Slot) -> Placed:
        if not isinstance(element, Container):
            x, y, w, h, across, down = slot
            wide, tall = element.settle(w, h)
            if (wide, tall) != (w, h):
                slot = Slot(x + lead(across, w - wide), y + lead(down, h - tall), wide, tall)
            return Placed(element, path, slot)
        top, right, bottom, left = element.margins
        w, h = max(0, slot.w - left - right), max(0, slot.h - top - bottom)
        inside = Slot(slot.x + left, slot.y + top, w, h, *element.alignment)
        if element.type == "box":
            slots = [self.within(child, inside, False) for child in element.shown]
        elif element.type == "grid":
            slots = self._in_grid(element, inside)
        else:
            # It may span what its parent would otherwise have aligned it in.
            given = (slot.across, slot.down)[element.axes[0]]
            justify = element.justify or ("start" if given == "between" else given)
            slots = self._in_line(element, inside, justify)
        children = [
            self.place(child, (*path, index), given)
            for index, (child, given) in enumerate(zip(element.shown, slots, strict=True))
        ]
        # Otherwise what does not fit would be painted over the container's neighbours.
        overfull = any(
            x + w > slot.x + slot.w or y + h > slot.y + slot.h
            for x, y, w, h, _, _ in (child.slot or slot for child in children)
        )
        return Placed(element, path, slot, children, element.type == "box" or overfull)

    def within(self, child: Element, area: Slot, whole: bool) -> Slot:
        """A child's slot in a box, a grid's cell or the panel. `whole` gives it all the room."""
        corner = child.corner
        x, y = (floor(at) if isinstance(at, int | float) else None for at in corner)
        room = (max(0, area.w - (x or 0)), max(0, area.h - (y or 0)))
        extent, (w, h) = self.measure(child, room), child.fixed
        whole = whole or bool(child.grow)
        w = w or (room[0] if whole or extent.fills[0] or child.spreads(ACROSS) else extent.size[0])
        h = h or (room[1] if whole or extent.fills[1] or child.spreads(DOWN) else extent.size[1])
        across = _ANCHORS.get(corner[0], area.across if x is None else "start")
        down = _ANCHORS.get(corner[1], area.down if y is None else "start")
        left = lead(across, area.w - w) if x is None else x
        top = lead(down, area.h - h) if y is None else y
        return Slot(area.x + left, area.y + top, w, h, across, down)

    def _measure_container(self, container: Container, room: Pair) -> Measurement:
        top, right, bottom, left = container.margins
        edges = (left + right, top + bottom)
        inner = (max(0, room[0] - edges[0]), max(0, room[1] - edges[1]))
        measure = {"box": self._measure_box, "grid": self._measure_grid}
        size, least, fills, _ = measure.get(container.type, self._measure_line)(container, inner)
        return Measurement(
            (min(size[0] + edges[0], room[0]), min(size[1] + edges[1], room[1])),
            (min(least[0] + edges[0], room[0]), min(least[1] + edges[1], room[1])),
            fills,
        )

    def _measure_box(self, box: Container, room: Pair) -> Measurement:
        size, least, fills = [0, 0], [0, 0], [bool(box.shown)] * 2
        for child in box.shown:
            x, y = (floor(at) if isinstance(at, int | float) else 0 for at in child.corner)
            extent = self.measure(child, (max(0, room[0] - x), max(0, room[1] - y)))
            for axis, start in enumerate((x, y)):
                size[axis] = max(size[axis], start + extent.size[axis])
                least[axis] = max(least[axis], start + extent.least[axis])
                fills[axis] &= extent.fills[axis]
        return Measurement((size[0], size[1]), (least[0], least[1]), (fills[0], fills[1]))

    def _measure_line(self, line: Container, room: Pair) -> Measurement:
        main, cross = line.axes
        wanted = [self.measure(child, room) for child in line.shown]
        _, extents = self._share_line(line, room)
        gaps = line.gap * max(0, len(wanted) - 1)
        ascent, descent = _around_baseline(line, extents)
        grows = any(_weight(c, e, main) for c, e in zip(line.shown, wanted, strict=True))
        # A rule between two texts is as tall as they are, and makes their row no taller.
        spans = [extent.fills[cross] for extent in wanted]
        return Measurement(
            _along(
                main,
                gaps + sum(extent.size[main] for extent in wanted),
                max([ascent + descent, *(extent.size[cross] for extent in extents)]),
            ),
            _along(
                main,
                gaps + sum(extent.least[main] for extent in wanted),
                max((extent.least[cross] for extent in extents), default=0),
            ),
            _along(main, grows, any(spans) if cross == ACROSS else bool(spans) and all(spans)),
        )

    def _share_line(self, line: Container, room: Pair) -> tuple[list[int], list[Measurement]]:
        """Each child's length, and its measure at that length."""
        main, cross = line.axes
        extents = [self.measure(child, room) for child in line.shown]
        claims = [_claim(c, e, main) for c, e in zip(line.shown, extents, strict=True)]
        lengths = share_out(room[main] - line.gap * (len(claims) - 1), claims)
        for k, length in enumerate(lengths):
            if length < extents[k].size[main]:
                extents[k] = self.measure(line.shown[k], _along(main, length, room[cross]))
        return lengths, extents

    def _in_line(self, line: Container, area: Slot, justify: Justify) -> list[Slot]:
        main, cross = line.axes
        origin, room = (area.x, area.y), (area.w, area.h)
        lengths, extents = self._share_line(line, room)
        gaps = len(lengths) - 1
        spare = room[main] - sum(lengths) - line.gap * gaps
        align = line.align
        between = max(spare, 0) if justify == "between" and gaps else 0
        ascent, descent = _around_baseline(line, extents)
        at, slots = origin[main] + lead(justify, spare), []
        for k, (child, extent) in enumerate(zip(line.shown, extents, strict=True)):
            corner = child.corner
            side = _ANCHORS.get(corner[cross], align)
            spans = extent.fills[cross] or child.spans(cross)
            breadth = child.fixed[cross] or (room[cross] if spans else extent.size[cross])
            if (baseline := _shared_baseline(line, child, extent)) is not None:
                aside, side = (
                    lead(align, room[cross] - ascent - descent) + ascent - baseline,
                    "start",
                )
            else:
                aside = lead(side, room[cross] - breadth)
            slots.append(
                Slot(
                    *_along(main, at + between * k // max(gaps, 1), origin[cross] + aside),
                    *_along(main, lengths[k], breadth),
                    *_along(main, _ANCHORS.get(corner[main], justify), side),
                )
            )
            at += lengths[k] + line.gap
        return slots

    def _measure_grid(self, grid: Container, room: Pair) -> Measurement:
        columns, rows = self._tracks(grid, room)
        across, down = (grid.gap * max(0, len(tracks) - 1) for tracks in (columns, rows))
        # The columns are equal, so each needs what the widest does.
        wide = len(columns) * max((column.size[0] for column in columns), default=0)
        return Measurement(
            (across + wide, down + sum(row.size[1] for row in rows)),
            (
                across + sum(column.least[0] for column in columns),
                down + sum(row.least[1] for row in rows),
            ),
            (any(column.fills[0] for column in columns), any(row.fills[1] for row in rows)),
        )

    def _tracks(self, grid: Container, room: Pair) -> tuple[list[Measurement], list[Measurement]]:
        """The measure of each column, and of each row once the columns have their widths."""
        count = grid.columns or 1
        wanted = [self.measure(child, room) for child in grid.shown]
        columns = [_largest(wanted[k::count]) for k in range(count)]
        widths = _even(room[0], grid.gap, columns, ACROSS)
        for k, child in enumerate(grid.shown):
            if widths[k % count] < wanted[k].size[0]:
                wanted[k] = self.measure(child, (widths[k % count], room[1]))
        return columns, [_largest(wanted[k : k + count]) for k in range(0, len(wanted), count)]

    def _in_grid(self, grid: Container, area: Slot) -> list[Slot]:
        columns, rows = self._tracks(grid, (area.w, area.h))
        widths = _even(area.w, grid.gap, columns, ACROSS)
        cells, y = [], area.y
        for h in _even(area.h, grid.gap, rows, DOWN):
            x = area.x
            for w in widths:
                cells.append(Slot(x, y, w, h, area.across, area.down))
                x += w + grid.gap
            y += h + grid.gap
        return [self._in_cell(child, cell) for child, cell in zip(grid.shown, cells, strict=False)]

    def _in_cell(self, child: Element, cell: Slot) -> Slot:
        """As in a box, except that only an anchor moves a child, so it cannot leave its cell."""
        extent, (w, h) = self.measure(child, (cell.w, cell.h)), child.fixed
        whole = bool(child.grow) or isinstance(child, Container)
        w = w or (cell.w if whole or extent.fills[0] or child.spans(ACROSS) else extent.size[0])
        h = h or (cell.h if whole or extent.fills[1] else extent.size[1])
        across = _ANCHORS.get(child.corner[0], cell.across)
        down = _ANCHORS.get(child.corner[1], cell.down)
        x, y = cell.x + lead(across, cell.w - w), cell.y + lead(down, cell.h - h)
        return Slot(x, y, w, h, across, down)


def _along(main: int, length: T, breadth: T) -> tuple[T, T]:
    """The pair whose `main` axis is `length`."""
    return (length, breadth) if main == ACROSS else (breadth, length)


def _weight(child: Element, extent: Measurement, axis: int) -> float:
    return float(extent.fills[axis]) if child.grow is None else child.grow


def _claim(child: Element, extent: Measurement, axis: int) -> Claim:
    fixed, least, weight = child.fixed[axis], extent.least[axis], _weight(child, extent, axis)
    # Cutting every line of a list in half would be worse than losing its last ones.
    gives_way = child.can_be_cut and not fixed and (weight or axis == ACROSS)
    size = (fixed or 0) if weight else extent.size[axis]
    return Claim(size, least, weight, 0 if gives_way else least)


def _shared_baseline(line: Container, child: Element, extent: Measurement) -> int | None:
    """Text in a row stands on one baseline, unless its `y` is an anchor."""
    shares = line.type == "row" and not isinstance(child.corner[DOWN], str)
    return extent.baseline if shares else None


def _around_baseline(line: Container, extents: Sequence[Measurement]) -> Pair:
    """How far the texts of a row reach above and below their baseline."""
    above = below = 0
    for child, extent in zip(line.shown, extents, strict=True):
        if (baseline := _shared_baseline(line, child, extent)) is not None:
            above, below = max(above, baseline), max(below, extent.size[DOWN] - baseline)
    return above, below


def _largest(extents: Sequence[Measurement]) -> Measurement:
    w, h = (max((each.size[axis] for each in extents), default=0) for axis in _AXES)
    least_w, least_h = (max((each.least[axis] for each in extents), default=0) for axis in _AXES)
    fills = [each.fills for each in extents]
    return Measurement(
        (w, h), (least_w, least_h), (any(f[ACROSS] for f in fills), all(f[DOWN] for f in fills))
    )


def _even(room: int, gap: int, tracks: Sequence[Measurement], axis: int) -> list[int]:
    """Equal lengths, except for a column or a row that needs more."""
    claims = [Claim(0, track.least[axis], 1, track.least[axis]) for track in tracks]
    return share_out(room - gap * (len(tracks) - 1), claims)
