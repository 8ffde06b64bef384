"""Stopping in good order when the system asks."""

import asyncio
import signal
from collections.abc import Callable

# A closed terminal sends SIGHUP, which Windows does not have.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def on_ending_signals(end: Callable[[int], object]) -> None:
    """Call `end` with the signal's number on SIGTERM, and on SIGHUP unless `nohup` ignores it."""
    for number in _ENDINGS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            _handle(number, end)


def stop_on_signals() -> asyncio.Event:
    """An event that Ctrl+C, or a signal to end, sets."""
    stopping = asyncio.Event()
    _handle(signal.SIGINT, lambda _: stopping.set())
    on_ending_signals(lambda _: stopping.set())
    return stopping


def _handle(number: int, end: Callable[[int], object]) -> None:
    loop = asyncio.get_running_loop()
    try:
        loop.add_signal_handler(number, end, number)
    except NotImplementedError:  # Windows
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(end, number))
