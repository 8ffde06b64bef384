"""Elements to frames: motion, opacity, blending and the fit report, applied around every kind."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import floor
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from pixelwright.models import JsonObject
from pixelwright.pixels.clip import Array, Clip, Pixels
from pixelwright.pixels.colors import BLACK, WHITE, Rgb
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area, Box
from pixelwright.scene.arrange import Placed, arrange
from pixelwright.scene.background import Fill
from pixelwright.scene.canvas import Canvas
from pixelwright.scene.element import Drawing, Element, Surface
from pixelwright.scene.layout import LayoutBox, LayoutEntry
from pixelwright.scene.motion import Motion
from pixelwright.scene.scrolls import scroll_trouble
from pixelwright.scene.tree import TreePath, dotted

# A shape that roams over more LEDs than this is drawn afresh for each place that it shows.
_LARGEST_WINDOW = 512 * 512
_LAYOUT = TypeAdapter(list[LayoutEntry])
_STILL = Motion()


@dataclass
class Findings:
    """What painting learnt of the elements, by their paths."""

    # The characters drawn as `?`.
    missing: dict[TreePath, str] = field(default_factory=dict)
    # Those that no frame shows, because they are hidden or wholly transparent.
    unseen: set[TreePath] = field(default_factory=set)
    # Those that a container cuts on frame 0.
    cut: set[TreePath] = field(default_factory=set)
    # Where each text's letters show on frame 0.
    lettered: dict[TreePath, Area] = field(default_factory=dict)
    # By what the caller should be told: the elements that it is said of.
    remarks: dict[str, list[TreePath]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class Painting:
    clip: Clip
    # Frame 0's, for the elements that are visible there.
    layout: list[LayoutEntry]
    findings: Findings


def paint(
    background: Fill, elements: Sequence[Element], size: Size, frames: int = 1, speed: int = 150
) -> Painting:
    """Arrange and paint elements that need no files."""
    return paint_placed(background, arrange(elements, size), size, frames, speed)


def paint_placed(
    background: Fill,
    placed: Sequence[Placed],
    size: Size,
    frames: int,
    speed: int,
    pictures: Mapping[TreePath, Sequence[Pixels]] | None = None,
    on_step: Callable[[int], None] = lambda done: None,
) -> Painting:
    """Paint in order. `on_step` hears how many at the top level are done, and may raise to stop."""
    canvas = Canvas(background.paint(size), frames)
    painter = _Painter(size, frames, speed, pictures or {}, on_step)
    stage = _Stage([(0, 0, Area(0, 0, *size), True)])
    for node in placed:
        painter.add(node, stage, canvas)
    layout = _LAYOUT.validate_python(painter.layout)
    return Painting(Clip(canvas.finish(), speed), layout, painter.findings)


# On one frame: an element's dx and dy, the part of the panel that it may paint, and if it shows.
_Pose = tuple[float, float, Area, bool]


class _Stage(NamedTuple):
    """What the containers around an element do to it."""

    # One for each frame, or one for all.
    poses: Sequence[_Pose]
    # Whether one of them scrolls.
    scrolls: bool = False
    # Whether one of them is wholly transparent on frame 0.
    faded: bool = False


class _Painter:
    def __init__(
        self,
        size: Size,
        frames: int,
        speed: int,
        pictures: Mapping[TreePath, Sequence[Pixels]],
        on_step: Callable[[int], None],
    ) -> None:
        # The entries' fields. Making all the models in one go is thrice as fast.
        self.layout: list[JsonObject] = []
        self.findings = Findings()
        self._size, self._frames, self._speed = size, frames, speed
        self._pictures, self._on_step = pictures, on_step
        self._painted = 0

    def add(self, node: Placed, stage: _Stage, canvas: Canvas) -> None:
        element = node.element
        self._on_step(node.path[0])
        moves = element.effect or element.animate
        # Among siblings, copies of one twinkling element differ too.
        seed = node.path[0] if len(node.path) == 1 else 100 + self._painted
        motion = element.motion(self._frames, seed) if moves else _STILL
        self._painted += 1
        if node.children:
            self._add_group(node, motion, stage, canvas)
        else:
            self._add_one(node, motion, stage, canvas)

    def _add_one(self, node: Placed, motion: Motion, stage: _Stage, canvas: Canvas) -> None:
        element, poses = node.element, _poses(node.element, motion, stage)
        if len(poses) > 1 or (self._frames > 1 and motion is not _STILL):
            self._add_moving(node, motion, stage, poses, canvas)
            return
        dx, dy, view, visible = poses[0]
        opacity = min(motion.opacity[0], 100) if motion.opacity else element.opacity
        surface = self._surface(
            node, self._window(dx, dy, dx, dy), motion.color[0] if motion.color else None
        )
        drawing = element.draw(surface)
        self._record(node, drawing, poses[0], opacity > 0 and not stage.faded)
        shift = floor(drawing.box.x % 1 + dx), floor(drawing.box.y % 1 + dy)
        if not visible or opacity <= 0:
            self.findings.unseen.add(node.path)
        elif not drawing.film:
            canvas.lay(drawing.stamp, shift, None, opacity / 100, element.blend, None, view)
        else:
            showing = defaultdict(list)
            for frame, stamp in enumerate(drawing.film):
                showing[stamp].append(frame)
            for stamp, frames in showing.items():
                canvas.lay(stamp, shift, frames, opacity / 100, element.blend, None, view)

    def _add_moving(
        self, node: Placed, motion: Motion, stage: _Stage, poses: Sequence[_Pose], canvas: Canvas
    ) -> None:
        element = node.element
        dxs, dys, views, visible = zip(*poses, strict=True)
        window = self._window(min(dxs), min(dys), max(dxs), max(dys))
        if len(poses) == 1:
            dxs, dys, views, visible = (each * self._frames for each in (dxs, dys, views, visible))
        strengths = motion.opacity or [element.opacity] * self._frames
        shown = [i for i, strength in enumerate(strengths) if strength > 0 and visible[i]]
        roams = element.keeps_to_window and window.width * window.height > _LARGEST_WINDOW
        surface = self._surface(
            node, Area(0, 0, 0, 0) if roams else window, BLACK if motion.color else None
        )
        drawing, white = element.draw(surface), _in_white(element, surface)
        self._record(node, drawing, poses[0], strengths[0] > 0 and not stage.faded)
        if not shown:
            self.findings.unseen.add(node.path)
        elif drawing.lettered and len(poses) > 1:
            course = [(dxs[i], dys[i], views[i]) for i in shown]
            steady = stage.scrolls or element.scrolls
            scale = drawing.scale or 1
            if trouble := scroll_trouble(drawing.lettered, course, scale, self._speed, steady):
                self.findings.remarks[trouble].append(node.path)

        x, y = drawing.box.x % 1, drawing.box.y % 1
        plain = element.blend == "normal" and not (motion.opacity or white or drawing.film or roams)
        if plain and shown and element.opacity == 100 and len(stage.poses) == 1:
            moves = np.floor(np.add(np.array([range(len(dxs)), dxs, dys]).T, (0, x, y)))
            if canvas.trail(drawing.stamp, moves[shown].astype(np.int64), views[0]):
                return
        stamps = drawing.film or [drawing.stamp] * self._frames
        places = defaultdict(list)
        for i in shown:
            places[stamps[i], floor(x + dxs[i]), floor(y + dys[i]), views[i]].append(i)
        opacities = _opacities(element, motion)
        colors = np.array([(*color, 0) for color in motion.color or ()], np.float32)
        for (stamp, dx, dy, view), frames in places.items():
            if roams:
                self._on_step(node.path[0])
                surface = surface._replace(window=self._window(dx, dy, dx, dy))
                stamp, white = element.draw(surface).on(frames[0]), _in_white(element, surface)
            opacity = opacities if isinstance(opacities, float) else opacities[frames]
            tints = (white.on(frames[0]), colors[frames]) if white else None
            canvas.lay(stamp, (dx, dy), frames, opacity, element.blend, tints, view)

    def _add_group(self, node: Placed, motion: Motion, stage: _Stage, canvas: Canvas) -> None:
        """Its children move with it by whole LEDs, and fade or blend as one picture."""
        element, slot = node.element, node.slot
        assert slot is not None
        opacities = _opacities(element, motion)
        whole = element.blend == "normal" and isinstance(opacities, float) and opacities == 1
        layer = canvas if whole else canvas.layer(element.blend)
        # Its own fill is painted at full strength, as its children are.
        own = node if whole else node._replace(element=element.model_copy(update=_PLAIN))
        moved = (
            Motion(motion.dx, motion.dy, None, motion.visible) if motion is not _STILL else motion
        )
        self._add_one(own, moved, stage, layer)
        poses = []
        for dx, dy, view, visible in _poses(element, motion, stage):
            dx, dy = floor(dx), floor(dy)
            view = view.cut(slot.x + dx, slot.y + dy, slot.w, slot.h) if node.clips else view
            poses.append((dx, dy, view, visible))
        faded = stage.faded or (motion.opacity[0] if motion.opacity else element.opacity) <= 0
        inside = _Stage(poses, stage.scrolls or element.scrolls, faded)
        for child in node.children:
            self.add(child, inside, layer)
        if not whole:
            canvas.merge(layer, opacities, element.blend)
            if not np.any(opacities):
                self.findings.unseen.add(node.path)

    def _surface(self, node: Placed, window: Area, tint: Rgb | None) -> Surface:
        pictures = self._pictures.get(node.path, ())
        return Surface(self._size, window, tint, pictures, node.slot, self._frames, self._speed)

    def _window(self, least_x: float, least_y: float, most_x: float, most_y: float) -> Area:
        """What these offsets bring into view, and one LED more where two fractions can add up."""
        width, height = self._size
        return Area(
            -floor(most_x) - 1, -floor(most_y) - 1, width - floor(least_x), height - floor(least_y)
        )

    def _record(self, node: Placed, drawing: Drawing, pose: _Pose, lit: bool) -> None:
        """`pose` is frame 0's, and `lit` says whether it has any opacity there."""
        path, findings, (dx, dy, view, visible) = node.path, self.findings, pose
        if drawing.missing:
            findings.missing[path] = drawing.missing
        if drawing.remark:
            findings.remarks[drawing.remark].append(path)
        if not visible:
            return
        if drawing.lettered and lit:
            x, y, w, h = drawing.lettered
            findings.lettered[path] = view.cut(floor(x + dx), floor(y + dy), w, h)
        x, y, w, h = drawing.box
        box = x, y, _, _ = Box(x + dx, y + dy, w, h)
        fits = x >= view.left and y >= view.top and x + w <= view.right and y + h <= view.bottom
        if not fits and box.fits(self._size):
            findings.cut.add(path)
        self.layout.append(
            {
                "element": path[0],
                "path": dotted(path),
                "type": node.element.type,
                "box": LayoutBox.fields_of(box),
                "fits": fits,
                "action": drawing.action,
                "font": drawing.font,
                "scale": drawing.scale,
            }
        )


_PLAIN = {"opacity": 100, "blend": "normal"}


def _poses(element: Element, motion: Motion, stage: _Stage) -> list[_Pose]:
    """The element's own offsets and visibility, added to those of its containers."""
    around, x, y = stage.poses, element.dx, element.dy
    tracks = motion.dx or motion.dy or motion.visible
    if not tracks:
        return [(dx + x, dy + y, view, on and element.visible) for dx, dy, view, on in around]
    frames = len(tracks)
    return [
        (dx + x + more_x, dy + y + more_y, view, on and visible)
        for (dx, dy, view, on), more_x, more_y, visible in zip(
            around if len(around) > 1 else [around[0]] * frames,
            motion.dx or [0] * frames,
            motion.dy or [0] * frames,
            motion.visible or [element.visible] * frames,
            strict=True,
        )
    ]


def _opacities(element: Element, motion: Motion) -> float | Array:
    """From 0 to 1: one for all frames, or one for each."""
    if not motion.opacity:
        return element.opacity / 100
    opacities: Array = np.clip(np.array(motion.opacity, "f4"), 0, 100) / 100
    return opacities


def _in_white(element: Element, surface: Surface) -> Drawing | None:
    """Drawn in black and in white, an element can take any colour without a third drawing."""
    return element.draw(surface._replace(tint=WHITE)) if surface.tint else None
