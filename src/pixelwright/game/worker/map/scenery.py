"""Which drawing calls are the level, and which are backdrops, scores and the like."""

from .sprite import Sighting
from .strokes import Pair, Site, Stroke, by_site

_NEARLY_ALL = 0.9


class Scenery:
    """A site draws the level if what it draws stays put in the level when the view moves."""

    def __init__(self, screen: Pair) -> None:
        self._screen = screen
        self._level: set[Site] = set()
        self._doubted: set[Site] = set()
        self._last: Sighting | None = None

    def learn(self, seen: Sighting) -> None:
        last, self._last = self._last, seen
        if last is None or last.origin == seen.origin:
            return
        shift = (seen.origin[0] - last.origin[0], seen.origin[1] - last.origin[1])
        known = {each.mark() for each in last.strokes if each.box}
        for site, strokes in by_site(seen.strokes).items():
            if site in self._level:
                continue
            shared = [each for each in strokes if each.name == "bltm" or self._shows(each, shift)]
            stayed = sum(each.mark(shift) in known for each in shared)
            if shared and stayed >= _NEARLY_ALL * len(shared):
                self._level.add(site)
            elif shared or all(each.mark() in known for each in strokes):
                self._doubted.add(site)

    def split(self, strokes: list[Stroke]) -> tuple[list[Stroke], list[Stroke]]:
        """What lies behind the level, and the level. What lies over it is left out."""
        other = self._doubted - self._level
        first = next((n for n, s in enumerate(strokes) if s.box and s.site not in other), 0)
        level = [each for each in strokes if each.site not in other and each.name != "cls"]
        return strokes[:first], level

    def _shows(self, stroke: Stroke, shift: Pair) -> bool:
        """Whether it is on this screen, and on the one that is `shift` back."""
        box = stroke.box or (0, 0, 0, 0)
        return all(
            box[axis + 2] + moved > 0 and box[axis] + moved < size
            for axis, size in enumerate(self._screen)
            for moved in (0, shift[axis])
        )
