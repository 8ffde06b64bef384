"""How much of the game's code the search has run."""

import os

from pixelwright.game.search.contract import Coverage
from pixelwright.game.search.rollouts import Lines
from pixelwright.game.worker.wire import Json


class LinesRun:
    """Of the files that the game has imported."""

    def __init__(self) -> None:
        self._outlines: Json = {}
        self._run: dict[str, set[int]] = {}

    def outline(self, outlines: Json) -> None:
        self._outlines.update(outlines)

    def add(self, lines: Lines) -> bool:
        """Whether any is new."""
        found = False
        for path, numbers in lines.items():
            run = self._run.setdefault(path, set())
            found = found or not run.issuperset(numbers)
            run.update(numbers)
        return found

    def report(self) -> Coverage:
        total = sum(len(lines) for lines, _ in self._outlines.values())
        run = sum(len(self._run.get(path, ())) for path in self._outlines)
        never = [
            f"{name} ({os.path.basename(path)}:{line})"
            for path, (_, functions) in sorted(self._outlines.items())
            for name, line, first in functions
            if first not in self._run.get(path, ())
        ]
        share = round(run / total, 3) if total else 1.0
        return Coverage(share=share, lines_run=run, lines=total, never_entered=never)
