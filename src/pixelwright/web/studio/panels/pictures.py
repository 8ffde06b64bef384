"""A clip, as the page takes it."""

import asyncio
import base64
import zlib

from pixelwright.models import JsonObject
from pixelwright.pixels.clip import Clip, spread

# The longest animation of a 64x64 panel fits. One of a larger matrix loses frames, not time.
_MOST_BYTES = 10 * 2**20


async def page_picture(clip: Clip) -> JsonObject:
    """`pixels` is every frame's RGB, deflated, in base64."""
    kept = spread(len(clip), max(1, _MOST_BYTES // clip.frames[0].nbytes))
    packed = await asyncio.to_thread(lambda: zlib.compress(clip.frames[kept].tobytes(), 3))
    return {
        "width": clip.width,
        "height": clip.height,
        "delayMs": clip.delay_ms * len(clip) / len(kept),
        "pixels": base64.b64encode(packed).decode("ascii"),
    }
