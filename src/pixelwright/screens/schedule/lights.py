"""A panel's brightness and on/off switch while something of ours covers it, and putting them back.

The record holds what we set and what it replaced, so any process can undo it.
Whoever calls a method here is first in the panel's line.
"""

from pixelwright.panel.device import Device
from pixelwright.panel.state import DeviceState, Light

# What an urgent notification shows at, on a panel whose brightness is 0.
WAKING_BRIGHTNESS = 50


class Lights:
    def __init__(self, panel: Device) -> None:
        self._panel = panel
        self._record = panel.record

    def ambient(self, scheduled: Light) -> Light:
        """What the schedule says, but for what the owner has chosen since its last entry."""
        chosen = self._record.read().chosen_light
        return chosen.over(scheduled) if scheduled.since == chosen.since else scheduled

    async def apply(self, wanted: Light) -> None:
        """What `wanted` leaves unset goes back to how it was found."""
        # A screen goes dark before its brightness changes, and lights up after.
        if wanted.screen_on is False:
            await self._switch(False)
        await self._dim(wanted.brightness)
        await self._switch(wanted.screen_on)

    async def chosen(self, light: Light, *, applied: bool = True) -> None:
        """The owner's own choice becomes what to go back to, and outranks the schedule for now."""
        entry = self._record.read()
        earlier = entry.chosen_light if entry.chosen_light.since == light.since else Light()
        changes: dict[str, object] = {
            "chosen_light": light.over(earlier) if light.since else Light()
        }
        if light.brightness is not None:
            changes |= {"brightness_due": None if applied else light.brightness}
        if light.screen_on is not None:
            changes |= {"screen_due": None}
        if applied:
            changes |= {
                "set_light": entry.set_light.without(light),
                "notification_light": entry.notification_light.without(light),
            }
        await self._record.update(**changes)

    async def waking(self, wanted: Light, ambient: Light) -> Light:
        """`wanted`, with what it takes to be seen on a dark panel."""
        state, due = await self._look(), self._record.read().brightness_due
        levels = (wanted.brightness, ambient.brightness, due, state.brightness)
        level = next((level for level in levels if level is not None), None)
        return Light(brightness=WAKING_BRIGHTNESS if level == 0 else level, screen_on=True)

    async def compare(self, state: DeviceState) -> None:
        """Forget what the panel has lost, as it may on a restart, so that it is set again."""
        ours = self._record.read().set_light
        lost = Light(
            brightness=0 if state.brightness not in (None, ours.brightness) else None,
            # No restart turns a screen off, so whoever did that meant it.
            screen_on=False if state.screen_on and ours.screen_on is False else None,
        )
        await self._record.update(set_light=ours.without(lost))

    async def _dim(self, level: int | None) -> None:
        entry = self._record.read()
        if level is None and entry.brightness_due is not None:
            await self._panel.set_brightness(entry.brightness_due)
            await self._record.update(brightness_due=None)
        elif level is not None and level != entry.set_light.brightness:
            if entry.brightness_due is None:
                await self._record.update(brightness_due=(await self._look()).brightness)
            await self._note(brightness=None)
            await self._panel.set_brightness(level)
        await self._note(brightness=level)

    async def _switch(self, on: bool | None) -> None:
        entry = self._record.read()
        if on is None and entry.screen_due is not None:
            if entry.screen_due != entry.set_light.screen_on:
                await self._panel.set_screen(entry.screen_due)
            await self._record.update(screen_due=None)
        elif on is not None and on != entry.set_light.screen_on:
            if entry.screen_due is None:
                await self._record.update(screen_due=(await self._look()).screen_on is not False)
            await self._note(screen_on=None)
            await self._panel.set_screen(on)
        await self._note(screen_on=on)

    async def _note(self, **parts: object) -> None:
        await self._record.update(set_light=self._record.read().set_light.model_copy(update=parts))

    async def _look(self) -> DeviceState:
        return (await self._panel.remember()).or_raise().state
