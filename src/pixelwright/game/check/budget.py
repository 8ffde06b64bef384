"""How much checking may be done inside the server, where it cannot be stopped from outside."""

import math
from dataclasses import dataclass
from time import monotonic

LARGE_FILE_BYTES = 128 * 2**10


class OverBudget(Exception):
    """The game should be checked in a process of its own."""


@dataclass
class Budget:
    # Parsing one file holds the interpreter, and takes up to 500 times its size in memory.
    file_bytes: float = math.inf
    total_bytes: float = math.inf
    deadline: float = math.inf

    @classmethod
    def of_server(cls) -> "Budget":
        return cls(LARGE_FILE_BYTES, 4 * LARGE_FILE_BYTES, monotonic() + 1)

    def spend(self, source_bytes: int) -> None:
        self.total_bytes -= source_bytes
        if source_bytes > self.file_bytes or self.total_bytes < 0:
            raise OverBudget
        self.check_time()

    def check_time(self) -> None:
        if monotonic() > self.deadline:
            raise OverBudget
