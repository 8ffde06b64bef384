import gc
import time
from concurrent.futures import ThreadPoolExecutor

from pixelwright.game.check.stubs import parse_stubs
from pixelwright.game.parsing import parse_expression, parse_module


def test_threads_may_parse_at_once():
    """A collection inside a parse lets another thread in, here at another depth of the stack."""

    def parse(depth):
        if depth:
            return parse(depth - 1)
        parse_expression("[" + "x + 1, " * 2000 + "]")
        parse_stubs("width: int\n" * 2000)
        return len(parse_module("x = 1\n" * 2000).body)

    def let_others_run(phase, details):
        time.sleep(0.0001)

    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(parse, range(4))) == [2000] * 4
    finally:
        gc.callbacks.remove(let_others_run)
