"""`pixelwright panel emulate`"""

import sys
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.output import print_json, say
from pixelwright.errors import InvalidArguments, PixelwrightError, did_you_mean
from pixelwright.panel.pixoo.dialects import DIALECTS
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.wording import compact_json


def emulate(
    *,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8064,
    host: str = "127.0.0.1",
    size: Literal[16, 32, 64] | None = None,
    dialect: Literal["classic", "ii"] = "classic",
    latency: bool = False,
    fault: Sequence[str] = (),
    list_faults: bool = False,
    json: JsonFlag = False,
) -> None:
    """Run an emulated panel, with a web page that shows it, until Ctrl+C.

    Parameters
    ----------
    port
        0 takes any free one.
    host
        A loopback address.
    size
        LEDs along a side. Default: PIXOO_SIZE, else 64.
    dialect
        ii speaks as the Pixoo 64 II does.
    latency
        Be as slow as a real panel.
    fault
        A fault to act out. Repeat the flag, or separate names with commas.
    list_faults
        Describe the faults, and end.
    """
    import asyncio

    from pixelwright.cli.invoke import command_settings, with_toolbox
    from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
    from pixelwright.panel.pixoo.emulator.server import Emulator
    from pixelwright.tools.failures import failure_json

    async def run(toolbox: object) -> None:
        emulator = Emulator(
            EmulatedPixoo(size or settings.size, DIALECTS[dialect], faults, latency)
        )
        await emulator.start(host, port)
        try:
            _announce(emulator.address, emulator.url, emulator.device.size, json)
            await asyncio.Event().wait()
        finally:
            await emulator.aclose()

    if list_faults:
        _list_faults(json)
        return
    try:
        faults, settings = _known_faults(fault), command_settings("panel")
        with_toolbox(settings, run)
    except PixelwrightError as error:
        if not json:
            raise
        print_json(failure_json(error))
        sys.exit(1)


def _known_faults(given: Sequence[str]) -> list[str]:

    names = [name.strip().lower().replace("_", "-") for item in given for name in item.split(",")]
    for name in filter(None, names):
        if name not in list(DeviceFault):
            raise InvalidArguments(
                f'--fault: there is none named "{name[:60]}".{did_you_mean(name, DeviceFault)}',
                hint="--list-faults describes them all.",
            )
    return [name for name in names if name]


def _list_faults(json: bool) -> None:

    if json:
        print_json({fault.value: fault.description for fault in DeviceFault})
    else:
        say("\n".join(f"{fault.value:18}{fault.description}" for fault in DeviceFault))


def _announce(address: str, url: str, size: int, json: bool) -> None:
    if json:
        # On one line, so that a script can read it while the command runs on.
        say(compact_json({"address": address, "viewerUrl": url, "size": size}))
        return
    setting = f"PIXOO_IP={address}" + ("" if size == 64 else f" PIXOO_SIZE={size}")
    say(f"Emulating a {size}x{size} panel. Watch it at {url}")
    say(f"Draw on it with {setting}\nCtrl+C stops it.")
