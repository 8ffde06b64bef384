"""The emulated panel's download of a GIF."""

import asyncio
import io
import ipaddress
from urllib.parse import urlsplit

import numpy as np

from pixelwright.addresses import PANEL_SIZES
from pixelwright.panel.network import authority
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.pixoo.exchange import NotHttp, exchange
from pixelwright.pixels.clip import Clip, Pixels

_MOST_BYTES = 16 * 2**20
_MOST_FRAMES = 2000
_SECONDS = 30


class _WrongSize(Exception):
    pass


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
    from PIL import GifImagePlugin

    frames: list[Pixels] = []
    try:
        gif = GifImagePlugin.GifImageFile(io.BytesIO(data))
        if gif.width != gif.height or gif.width not in PANEL_SIZES:
            raise _WrongSize(f"{gif.width}x{gif.height}")
        delay = int(gif.info.get("duration") or 100)
        first_color = (gif.getpalette() or [0, 0, 0])[:3]
        for number in range(min(gif.n_frames, _MOST_FRAMES)):
            gif.seek(number)
            left, top, right, bottom = gif.dispose_extent or (0, 0, *gif.size)
            see_through = gif._frame_transparency is not None
            frame = np.array(gif.convert("RGB"))
            if flashes:
                drawn = frame[top:bottom, left:right].copy()
                if see_through:
                    drawn[::5, ::7] = 255
                frame[:] = first_color
                frame[top:bottom, left:right] = drawn
            frames.append(fit_panel(frame, size))
    except (SyntaxError, EOFError, IndexError):
        raise ValueError("not a whole GIF") from None
    return Clip(np.stack(frames), delay)
