"""The emulated panel's download of a GIF."""

import asyncio
from urllib.parse import urlsplit

import numpy as np

from pixelwright.addresses import PIXOO_SIZES
from pixelwright.panel.exchange import NotHttp, exchange
from pixelwright.panel.network import authority, is_loopback
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.pixels.clip import Clip, Pixels

_MOST_BYTES = 16 * 2**20
_MOST_FRAMES = 2000
_SECONDS = 30


class _WrongSize(Exception):
    pass


def fit_panel(frame: Pixels, size: int) -> Pixels:
    picks = np.arange(size) * len(frame) // size
    return frame if len(frame) == size else frame[picks][:, picks]


async def download(device: EmulatedPixoo, url: str) -> str:
    """Fetch and show it, and say what came of that."""
    try:
        parts = urlsplit(url)
        # Any local program can ask, so this must not become its way into the network.
        if parts.scheme != "http" or not is_loopback(host := parts.hostname or ""):
            return "not fetched: the emulator fetches only http:// on loopback"
        checked = parts._replace(netloc=authority(host, parts.port)).geturl()
        async with exchange(
            checked, None, connect_seconds=_SECONDS, reply_seconds=_SECONDS, most_bytes=_MOST_BYTES
        ) as (status, data):
            if status != 200:
                return f"not fetched: HTTP {status}"
            # Shown before the connection closes, so that a sender who waits for that can look.
            flashes = DeviceFault.GIF_FLASH in device.faults
            clip = await asyncio.to_thread(_decode, data, device.size, flashes)
            return device.show(clip, downloaded=True) or f"{len(clip)} frames"
    except _WrongSize as wrong:
        device.restart()
        return f"crashed: a GIF of {wrong}"
    except (OSError, ValueError, NotHttp) as error:
        return f"not shown: {str(error) or 'timed out'}"


def _decode(data: bytes, size: int, flashes: bool) -> Clip:
    from pixelwright.pixels.fit import flatten
    from pixelwright.pixels.read.gif import Gif
    from pixelwright.pixels.read.patches import animation
    from pixelwright.pixels.read.picture import Fitting

    if not data.startswith(b"GIF8"):
        raise ValueError("not a GIF")
    width, height, palette, patches = Gif.parse(data)
    patches = patches[:_MOST_FRAMES]
    right = max([width, *(patch.left + patch.width for patch in patches)])
    bottom = max([height, *(patch.top + patch.height for patch in patches)])
    if (right, bottom) != (width, width) or (width, height) not in PIXOO_SIZES:
        raise _WrongSize(f"{right}x{bottom}")
    frames: list[Pixels] = []
    for patch, shown in zip(patches, animation(width, height, patches).frames(), strict=True):
        frame = flatten(shown(Fitting(width, height)))
        if flashes:
            part = np.s_[
                patch.top : patch.top + patch.height, patch.left : patch.left + patch.width
            ]
            drawn = frame[part].copy()
            if patch.has_color_key:
                drawn[::5, ::7] = 255
            frame[:] = list(palette[:3].ljust(3, b"\0"))
            frame[part] = drawn
        frames.append(fit_panel(frame, size))
    return Clip(np.stack(frames), int(patches[0].delay_ms) or 100)
