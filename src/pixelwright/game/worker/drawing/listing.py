"""The `draws` snapshot: which calls drew a part of the screen."""

from collections.abc import Callable, Sequence

from ..inspect.values import to_tree
from ..wire import Json
from .calls import SCREEN, DrawnFrame
from .masks import Mask, cut, meet
from .redraw import DrawCall, Redraw

MOST_LISTED = 200
_MOST_ON_IMAGES = 200


def list_calls(drawn: DrawnFrame, bbox: Sequence[int] | None, shown: Callable[[str], str]) -> Json:
    redraw, (width, height) = Redraw(drawn), drawn.screen[:2]
    x, y, w, h = bbox or (0, 0, width, height)
    bounds = cut((x, y, x + w, y + h), width, height)
    region = Mask.filling(bounds, width)
    unexplained = region & redraw.unexplained
    unclaimed = region - unexplained
    touching = []
    for call in reversed(redraw.calls):
        if call.target == SCREEN and meet(call.bounds, bounds) and call.mask & region:
            if left := call.mask & unclaimed:
                unclaimed -= left
            touching.append((call, left))
    # Those that can be seen come first, and among them the latest.
    kept = sorted(touching, key=lambda pair: not pair[1])[:MOST_LISTED]
    listing, warnings = _Listing(redraw, region, shown), []
    calls = [listing.item(*pair) for pair in sorted(kept, key=lambda pair: -pair[0].index)][::-1]
    if len(kept) < len(touching):
        warnings.append(f"These are {len(kept)} of {len(touching)} calls. Give a smaller `bbox`.")
    if not region:
        warnings.append(f"`bbox` is outside the {width}x{height} screen.")
    if unclaimed:
        warnings.append(f"No call of this frame drew {unclaimed.size} of these pixels.")
    if unexplained:
        warnings.append(f"{unexplained.size} pixels were set in another way, such as `data_ptr`.")
    return {"calls": calls, "warnings": warnings}


class _Listing:
    def __init__(self, redraw: Redraw, region: Mask, shown: Callable[[str], str]) -> None:
        self._redraw, self._region, self._shown = redraw, region, shown
        self._on_images = [call for call in redraw.calls if call.target != SCREEN]
        self._room = _MOST_ON_IMAGES

    def item(self, call: DrawCall, left: Mask) -> Json:
        item = self._describe(call, call.mask, left)
        if call.source is not None and (sources := self._sources(call, left)):
            item["source_calls"] = sources
        return item

    def _sources(self, blit: DrawCall, left: Mask) -> list[Json]:
        """The calls on other images whose pixels this one brought to the region."""
        found: list[Json] = []
        for call in reversed(self._on_images[-10 * _MOST_ON_IMAGES :]):
            if call.index < blit.index and self._room and call.mask:
                there = self._redraw.follow(call, call.mask, blit.index).get(blit.source or SCREEN)
                if there and (brought := self._redraw.carried(blit, there)) & self._region:
                    found.append(self._describe(call, brought, brought & left))
                    self._room -= 1
        return found[::-1]

    def _describe(self, call: DrawCall, drawn: Mask, left: Mask) -> Json:
        arguments = list(call.given)
        while arguments[-1] is None:
            arguments.pop()
        x, y, right, bottom = drawn.bounds(self._redraw.screen.width)
        path, line = call.place or ("", None)
        return {
            "call": call.name,
            "args": [_briefly(each) for each in arguments],
            "path": self._shown(path) or None,
            "line": line,
            "box": [x, y, right - x, bottom - y],
            "visible": left.size,
        }


def _briefly(argument: object) -> object:
    value = to_tree(argument, nodes=8, text=80)
    return round(value, 3) if isinstance(value, float) else value
