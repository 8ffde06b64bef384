"""Text and sprites that a player never gets to see.

One frame cannot tell a fault from a blink, a fade or something passing by. So a frame only raises
a suspicion, which ends for good once the thing is seen, and becomes a warning if it lasts.
"""

import linecache
import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations

from ..pyxel.screen import ScreenCopy
from ..pyxel.text import wording_of
from .calls import SCREEN, DrawnFrame, Entry, Pen, Place, in_order
from .legibility import READABLE, Legibility, ink_of
from .masks import Mask, meet
from .redraw import DrawCall

_MOST_REMEMBERED = 20_000
_MOST_JUDGED = 150
# A fade swaps most colours, and a recoloured sprite a few.
_SWAPS_OF_A_FADE = 5
# Longer than the dark half of a blink.
_LASTING_SECONDS = 0.9
_FIXED_COLOR = re.compile(
    r"\.text\(.*,\s*(col=)?(\d+|[\w.]*\b[A-Z][A-Z_\d]+)\s*(,\s*\w*font\w*)?\)"
)


@dataclass
class Suspicion:
    kind: str
    message: str
    place: Place | None
    # What must be the same on two frames, so that movement is not taken for a fault.
    pose: object = None
    # Whether it might be a blink, and so must last.
    may_blink: bool = False
    # Whether one frame is proof enough, if the run ends on it.
    plain: bool = False
    # It ends if this is ever seen.
    unless_seen: Hashable = None
    first: int = 0
    last: int = 0
    lasted: bool = False


class Unseen:
    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._suspicions: dict[Hashable, Suspicion] = {}
        self._apart: set[Hashable] = set()
        self._told: set[Hashable] = set()
        # The last two frames that were judged.
        self._previous = self._latest = -1

    def judge(self, drawn: DrawnFrame, fps: int) -> int | None:
        """Gives the frame on which the newest suspicion that this frame bears out began."""
        self._previous, self._latest = self._latest, drawn.frame
        if len(self._seen) + len(self._apart) + len(self._suspicions) > _MOST_REMEMBERED:
            self._seen, self._apart, self._suspicions = set(), set(), {}
        sprites: dict[int, Hashable] = {}
        layout, new_text = [], False
        for index, entry in enumerate(drawn.entries):
            if entry[0] != SCREEN or not entry[5]:
                continue
            if entry[1] == "blt":
                key = _sprite_key(entry)
                if key not in self._seen and _is_whole(entry, drawn.screen):
                    sprites[index] = key
            elif entry[1] == "text":
                x, y, text, _, _ = in_order("text", entry[2], entry[3])
                new_text = new_text or (entry[5], wording_of(text)) not in self._seen
                layout.append((x - entry[4].camera[0], y - entry[4].camera[1], len(text)))
        new_layout = len(layout) > 1 and hash(tuple(layout)) not in self._apart
        if not (sprites or new_text or new_layout):
            return None
        sprites = dict(list(sprites.items())[-_MOST_JUDGED:])
        frame = _Frame(Legibility(drawn, sprites), self._seen)
        if frame.redraw.unexplained:
            return None
        overlaps = list(frame.overlaps()) if new_layout else []
        if not overlaps:
            self._apart.add(hash(tuple(layout)))
        found = dict([*frame.hidden_texts(), *overlaps, *frame.invisible_sprites(sprites)])
        began = [self._note(key, each, fps) for key, each in found.items()]
        return max((first for first in began if first is not None), default=None)

    def _note(self, key: Hashable, suspicion: Suspicion, fps: int) -> int | None:
        if key in self._seen or suspicion.unless_seen in self._seen or key in self._told:
            return None
        known, frame = self._suspicions.get(key), self._latest
        if known and known.lasted and known.unless_seen not in self._seen:
            return None
        paused = known and suspicion.may_blink and known.last != self._previous
        same = known and known.pose == suspicion.pose and not paused
        suspicion.first = known.first if known and same else frame
        suspicion.lasted = frame - suspicion.first >= _LASTING_SECONDS * fps
        suspicion.plain &= not known
        suspicion.last, self._suspicions[key] = frame, suspicion
        return suspicion.first

    def verdicts(self) -> Iterator[Suspicion]:
        """The suspicions that have lasted, or that stand on the last frame. Each is given once."""
        last_frame = self._latest
        for key, each in list(self._suspicions.items()):
            stands = each.last == last_frame and (
                each.first < each.last or each.plain or not last_frame
            )
            if key in self._seen or each.unless_seen in self._seen:
                del self._suspicions[key]
            elif each.lasted or (stands and not each.may_blink):
                self._told.add(key)
                yield self._suspicions.pop(key)


def _sprite_key(entry: Entry) -> Hashable:
    image, *part = (entry[2] if not entry[3] else in_order("blt", entry[2], entry[3]))[2:7]
    return (image if isinstance(image, int) else entry[5], *part)


def _is_whole(entry: Entry, screen: ScreenCopy) -> bool:
    """Whether all of a sprite is within the screen and the clip."""
    x, y, _, _, _, w, h, _, _, scale = in_order("blt", entry[2], entry[3])
    (camera_x, camera_y), clip = entry[4][:2]
    left, top, across, down = clip or (0, 0, screen.width, screen.height)
    fits_across = max(left, 0) <= x - camera_x <= min(left + across, screen.width) - abs(w)
    fits_down = max(top, 0) <= y - camera_y <= min(top + down, screen.height) - abs(h)
    return bool(fits_across and fits_down and w and h and (scale is None or abs(scale) >= 1))


class _Frame:
    """The suspicions that one frame raises. What it shows is added to `seen`."""

    def __init__(self, legibility: Legibility, seen: set[Hashable]) -> None:
        self._legibility, self.redraw, self._seen = legibility, legibility.redraw, seen
        self._width, self._height = self.redraw.screen[:2]
        texts = (call for call in legibility.texts if call.target == SCREEN and call.place)
        self._texts = [call for call in texts if call.bounds[2]][-_MOST_JUDGED:]

    def hidden_texts(self) -> Iterator[tuple[Hashable, Suspicion]]:
        for call in reversed(self._texts):
            key = (call.place, wording_of(call["s"]))
            if key in self._seen:
                continue
            copies = sorted([call, *self._legibility.twins(call)], key=lambda each: -each.index)
            if not call["s"].strip() or any(self._legibility.share(c) >= READABLE for c in copies):
                self._seen.update((key, call.place))
            elif call is copies[0] and (suspicion := self._why_hidden(call)):
                yield key, suspicion

    def _why_hidden(self, call: DrawCall) -> Suspicion | None:
        def hidden(why: str, pose: object = None) -> Suspicion:
            message = f"The text {call['s'][:40]!r} {why}."
            return Suspicion("text_hidden", message, call.place, pose)

        ink, drawn = ink_of(call["s"], call["font"]), call.mask.size
        if self._fades(call) or not ink:
            return None
        if not drawn and call.pen.clip and call.mask_with(Pen(call.pen.camera)).size == ink:
            suspicion = hidden("is outside the `clip` area", call.bounds)
            suspicion.unless_seen = call.place
            return suspicion
        if drawn < READABLE * ink:
            return None
        if self._legibility.standing_out(call).size < (1 - READABLE) * drawn:
            suspicion = hidden(f"is in the colour of its background, {call['col']}")
            line = linecache.getline(*call.place) if call.place else ""
            suspicion.may_blink, suspicion.plain = not _FIXED_COLOR.search(line), True
            return suspicion
        cover = self._cover(call)
        if cover is None or (cover.mask & call.mask).size <= (1 - READABLE) * drawn:
            return None
        partly = "partly " if self._legibility.seen(call) else ""
        suspicion = hidden(
            f"is {partly}covered by the {_named(cover, call)}", (call.bounds, cover.bounds)
        )
        suspicion.plain = not partly
        return suspicion

    def _fades(self, call: DrawCall) -> bool:
        palette = self.redraw.screen.palette
        dimmed = len(set(palette)) <= len(palette) // 4
        return call.pen.dither < 1 or len(call.pen.pal) >= _SWAPS_OF_A_FADE or dimmed

    def _cover(self, call: DrawCall) -> DrawCall | None:
        """What hides most of it, unless that is meant to."""
        left, covers = call.mask, []
        for later in self.redraw.over(call):
            if later.source == SCREEN:
                return None
            if taken := left & later.mask:
                left -= taken
                covers.append((taken.size, later))
            if not left:
                break
        cover = max(covers, key=lambda pair: pair[0], default=(0, None))[1]
        if not cover or not cover.place or cover.name == "text" or self._fades(cover):
            return None
        return None if self._is_dialog(cover) or self._is_pile(call, cover) else cover

    def _fills_screen(self, call: DrawCall) -> bool:
        left, top, right, bottom = call.bounds
        return (right - left) * (bottom - top) >= 0.9 * self._width * self._height

    def _is_dialog(self, cover: DrawCall) -> bool:
        """A wide panel with words of its own. A backdrop that is drawn too late is none."""
        if cover.name in ("cls", "bltm") and self._fills_screen(cover):
            return False
        left, _, right, _ = cover.mask.bounds(self._width)
        words = (text for text in self._texts if text.index > cover.index and text.mask)
        return 3 * (right - left) >= self._width and any(
            len(text["s"].strip()) > 2 and not text.mask - cover.mask for text in words
        )

    def _is_pile(self, call: DrawCall, cover: DrawCall) -> bool:
        """As cards in a stack: the line that covers it also drew what it is written on."""
        earlier = self.redraw.calls[: call.index]
        alike = (each for each in earlier if each.place == cover.place and each.target == SCREEN)
        return any(meet(each.bounds, call.bounds) and each.mask & call.mask for each in alike)

    def overlaps(self) -> Iterator[tuple[Hashable, Suspicion]]:
        # A single letter is more likely a piece on a board than a word.
        words = [call for call in self._texts if len(call.given[2].strip()) > 1]
        told = set()
        for upper, lower in combinations(words[::-1], 2):
            if not meet(upper.bounds, lower.bounds):
                continue
            above, below = upper["s"].strip(), lower["s"].strip()
            # A shadow, or a part that is picked out in another colour.
            if above in below or below in above or (above, below) in told:
                continue
            if self._collide(upper, lower):
                told.add((above, below))
                where = _where(lower, upper)
                message = f"The text {above[:40]!r} is drawn over {below[:40]!r}{where}."
                pose = (upper.bounds[:2], lower.bounds[:2])
                key = ("overlap", wording_of(above), wording_of(below))
                yield key, Suspicion("text_overlap", message, upper.place, pose)

    def _collide(self, upper: DrawCall, lower: DrawCall) -> bool:
        shared = upper.mask & lower.mask
        if shared.size < 2 or self._fades(upper) or self._fades(lower):
            return False
        still_there = self.redraw.follow(lower, shared, upper.index)[SCREEN]
        return self.redraw.remaining(upper, still_there).size >= 2 and all(
            self._legibility.seen(each) for each in (upper, lower)
        )

    def invisible_sprites(self, keys: dict[int, Hashable]) -> Iterator[tuple[Hashable, Suspicion]]:
        calls = self.redraw.calls
        for index, key in keys.items():
            call = calls[index]
            if key in self._seen:
                continue
            changed = call.under != call.after
            if changed and (self._looks_intact(call) or self._legibility.seen(call)):
                self._seen.update((key, call.place))
            elif not self._fades(call):
                if not changed and self._legibility.standing_out(call):
                    self._seen.add(key)
                elif suspicion := self._why_invisible(call, changed):
                    # By its line, since each picture of an animation has a key of its own.
                    suspicion.unless_seen = suspicion.unless_seen or key
                    yield ("sprite", call.place), suspicion

    def _looks_intact(self, call: DrawCall) -> bool:
        """Quicker than following its pixels: most of what it changed is still of its colours."""
        changed = Mask.differing(0, call.under, call.after)
        lost = changed & Mask.differing(0, call.after, self.redraw.screen.pixels[call.rows])
        return 4 * lost.size < changed.size

    def _why_invisible(self, call: DrawCall, changed: bool) -> Suspicion | None:
        bank = f" of image {call['img']}" if isinstance(call["img"], int) else ""
        size = f"{abs(call['w']):g}x{abs(call['h']):g}"
        name = f"The {size} sprite at {call['u']:g},{call['v']:g}{bank}"
        if changed:
            # A thing of its own size, such as a lid or a bush, is meant to hide it.
            if not (cover := self._cover(call)) or cover.mask.size < 4 * abs(call["w"] * call["h"]):
                return None
            message = f"{name} is covered by the {_named(cover, call)}."
            return Suspicion(
                "sprite_invisible", message, call.place, cover.bounds, unless_seen=call.place
            )
        siblings = [c for c in self.redraw.calls if c.place == call.place and c is not call]
        # A layer may be empty for now, and a row of tiles or letters has its blank ones.
        if call.source is not None or any(_adjoin(call, each) for each in siblings):
            return None
        if call.mask and call["colkey"] is not None:
            why = "has only the colour of what is behind it"
        else:
            why = "is blank: check `u`, `v` and `colkey`, and that the image is loaded"
        # One picture of an animation may be blank.
        may_blink = call.place in self._seen or bool(call.pen.pal)
        return Suspicion(
            "sprite_invisible", f"{name} {why}.", call.place, may_blink=may_blink, plain=True
        )


def _adjoin(first: DrawCall, second: DrawCall) -> bool:
    if second.name != "blt":
        return False
    across, down = abs(first["x"] - second["x"]), abs(first["y"] - second["y"])
    beside = not down and 0 < across <= abs(first["w"]) + 1
    return bool(beside or (not across and 0 < down <= abs(first["h"]) + 1))


def _named(cover: DrawCall, call: DrawCall) -> str:
    return f"`{cover.name}`{_where(cover, call)}"


def _where(other: DrawCall, call: DrawCall) -> str:
    if not (other.place and call.place):
        return ""
    file = "" if other.place[0] == call.place[0] else f" of {os.path.basename(other.place[0])}"
    return f" on line {other.place[1]}{file}"
