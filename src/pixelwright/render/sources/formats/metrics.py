"""Prometheus's text format: each metric's number, or its samples if it has labels."""

import math
from collections.abc import Callable
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from pixelwright.errors import InvalidArguments

MAX_LINE = 16_384


def read_metrics(text: str, check: Callable[[], None]) -> dict[str, Any]:
    """Metrics keep the names that their lines have."""
    found: dict[str, list[dict[str, Any]]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        check()
        # Given `# TYPE`, the parser would add `_total` to a counter's name.
        if not (line := line.strip()) or line.startswith("#"):
            continue
        if len(line) > MAX_LINE:
            raise InvalidArguments(f"line {number} is over {MAX_LINE:,} characters long")
        try:
            [family] = text_string_to_metric_families(line)
            [sample] = family.samples
            value = sample.value if math.isfinite(sample.value) else None
        except (ValueError, LookupError, OverflowError):
            raise InvalidArguments(f'line {number} is not `name{{label="…"}} number`') from None
        whole = value is not None and value == int(value)
        found.setdefault(sample.name, []).append(
            {"labels": sample.labels, "value": int(sample.value) if whole else value}
        )
    return {
        name: samples if any(each["labels"] for each in samples) else samples[-1]["value"]
        for name, samples in found.items()
    }
