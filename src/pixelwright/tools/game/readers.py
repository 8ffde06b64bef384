"""`read_palette`, `read_image`, `read_tilemap` and `read_audio`"""

import contextlib
from collections.abc import AsyncIterator, Awaitable
from typing import TYPE_CHECKING

from pixelwright.game.contract.results import GameFailure
from pixelwright.game.readers import models
from pixelwright.game.readers.outputs import BankReading, ResultT
from pixelwright.tools.declaration import Call, Reply, Tool

if TYPE_CHECKING:
    from pixelwright.game.process.session import GameSession
    from pixelwright.game.readers.fetch import BankSource


def _banks(call: Call) -> "BankSource":
    from pixelwright.game.readers.fetch import BankSource

    @contextlib.asynccontextmanager
    async def live(handle: str) -> AsyncIterator["GameSession"]:
        async with call.services.live_games.use(handle, call.owner) as game:
            yield game.session

    return BankSource(call.services.games, live)


async def _answer(kind: type[ResultT], work: Awaitable[BankReading[ResultT]]) -> Reply[ResultT]:
    try:
        reading = await work
    except GameFailure as failure:
        return Reply.of_json(kind.failed(failure.fault))
    return Reply.of_json(reading.result, reading.images)


async def read_palette(request: models.PaletteRequest, call: Call) -> Reply[models.PaletteResult]:
    from pixelwright.game.readers import graphics

    return await _answer(models.PaletteResult, graphics.read_palette(request, _banks(call)))


async def read_image(request: models.ImageBankRequest, call: Call) -> Reply[models.ImageBankResult]:
    from pixelwright.game.readers import graphics

    work = graphics.read_image(request, _banks(call))
    return await _answer(models.ImageBankResult, work)


async def read_tilemap(request: models.TilemapRequest, call: Call) -> Reply[models.TilemapResult]:
    from pixelwright.game.readers import graphics

    work = graphics.read_tilemap(request, _banks(call))
    return await _answer(models.TilemapResult, work)


async def read_audio(request: models.AudioRequest, call: Call) -> Reply[models.AudioResult]:
    from pixelwright.game.readers import audio

    return await _answer(models.AudioResult, audio.read_audio(request, _banks(call)))


READ_PALETTE = Tool(
    name="read_palette",
    title="Read a Pyxel game's palette",
    description=(
        "The palette, and the indices that the image banks use. Every read_ tool looks at the "
        "moment a `script` calls pyxel.run, or at a `game` of `play` as it is now."
    ),
    request=models.PaletteRequest,
    result=models.PaletteResult,
    handler=read_palette,
)
READ_IMAGE = Tool(
    name="read_image",
    title="Read a Pyxel image bank",
    description=(
        "An image bank, or its part x,y,w,h: colour counts, palette indices (up to 4096 pixels) "
        "and a picture."
    ),
    request=models.ImageBankRequest,
    result=models.ImageBankResult,
    handler=read_image,
    returns_pictures=True,
)
READ_TILEMAP = Tool(
    name="read_tilemap",
    title="Read a Pyxel tilemap",
    description=(
        "A tilemap, or its part x,y,w,h in tiles: which tiles are used and where, [u,v] rows (up "
        "to 4096 cells) and a picture."
    ),
    request=models.TilemapRequest,
    result=models.TilemapResult,
    handler=read_tilemap,
    returns_pictures=True,
)
READ_AUDIO = Tool(
    name="read_audio",
    title="Render a Pyxel sound or music",
    description="Render a sound or a music to a WAV file; gives peak, notes and lengths.",
    request=models.AudioRequest,
    result=models.AudioResult,
    handler=read_audio,
    returns_pictures=True,
)
