"""How a value is spread over many trials."""

import json
import statistics
from collections import Counter
from itertools import islice

from pixelwright.game.contract.results import Spread
from pixelwright.game.worker.wire import Json

_MOST_NAMES = 20
_MOST_DEPTH, _SHORT_LIST = 2, 4
_MOST_COUNTS = 6
_LABEL_CHARACTERS = 40
# Larger whole numbers have no mean that a float can hold.
_LARGEST = 1e300


def flattened(values: Json, depth: int = _MOST_DEPTH) -> Json:
    """An object as its fields, and a list as its length. A short, plain list is also a value."""
    flat: Json = {}
    for name, value in values.items():
        if isinstance(value, dict):
            fields = islice(value.items(), _MOST_NAMES if depth else 0)
            flat |= flattened({f"{name}.{key}": each for key, each in fields}, depth - 1)
        elif isinstance(value, list):
            if 0 < len(value) <= _SHORT_LIST and not any(isinstance(v, list | dict) for v in value):
                flat[name] = value
            # A list that was cut ends with a count of the rest.
            if not str(value[-1:]).startswith("['…"):
                flat[f"len({name})"] = len(value)
        else:
            flat[name] = value
    return flat


class SpreadTally:
    def __init__(self) -> None:
        self._numbers: dict[str, list[tuple[int | float, int]]] = {}
        self._others: dict[str, Counter[str]] = {}

    def add(self, trial: int, values: Json) -> None:
        for name, value in values.items():
            numbers = self._numbers.setdefault(name, [])
            others = self._others.setdefault(name, Counter())
            if type(value) in (int, float) and abs(value) < _LARGEST:
                numbers.append((value, trial))
            else:
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                others[text[:_LABEL_CHARACTERS] + "…" * (len(text) > _LABEL_CHARACTERS)] += 1

    def spreads(self) -> dict[str, Spread]:
        """If there are too many names, those that vary are kept."""
        found = {name: _spread(self._numbers[name], self._others[name]) for name in self._numbers}
        steady = {n: s.min == s.max and len(s.counts or ()) < 2 for n, s in found.items()}
        kept = set(sorted(found, key=steady.__getitem__)[:_MOST_NAMES])
        return {name: spread for name, spread in found.items() if name in kept}


def _spread(numbers: list[tuple[int | float, int]], others: Counter[str]) -> Spread:
    commonest = dict(sorted(others.items(), key=lambda each: (-each[1], each[0]))[:_MOST_COUNTS])
    if rest := others.total() - sum(commonest.values()):
        commonest["…"] = rest
    spread = Spread(counts=commonest)
    if numbers:
        values = [value for value, _ in numbers]
        spread.min, spread.min_trial = min(numbers)
        spread.max, spread.max_trial = max(numbers, key=lambda each: (each[0], -each[1]))
        spread.median, spread.mean = statistics.median(values), round(statistics.fmean(values), 3)
    return spread
