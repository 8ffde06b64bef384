"""A month in the life of the service, beside a model of what its two panels should show.

Time passes in steps. Just before each, the world changes: the weather, an alarm, an outage of the
source or of a panel, or a sleep. Several times in each, both panels are compared with the model.
"""

import gc
import random
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np

from tests.emulated import emulator, wled_emulator
from tests.render.web import json_server
from tests.screens.schedule.manual_clock import BLUE, RED, ManualClock, serve
from tests.service.running import eventually, owner_of, service, shown_on

ZONE = ZoneInfo("Europe/Berlin")
# Summer time begins on the 31st.
BEGIN = datetime(2030, 3, 12, tzinfo=UTC)
DAYS = 31
PIXOO_SCHEDULE = [
    {"at": "02:30", "screen": "off"},
    {"at": "06:30", "days": ["weekdays"], "brightness": 70},
    {"at": "09:30", "days": ["sat", "sun"], "brightness": 50},
    {"at": "22:30", "brightness": 10},
]
MATRIX_SCHEDULE = [{"at": "08:00", "brightness": 100}, {"at": "20:00", "brightness": 20}]
ALARM_BRIGHTNESS = 40
SAMPLED_AT = (0.1, 0.3, 0.7, 0.9)


class WallClock(ManualClock):
    """Its timers stand still while the machine sleeps."""

    slept = 0

    def now(self):
        now = BEGIN + timedelta(seconds=self.elapsed + self.slept)
        return now.astimezone(timezone(now.astimezone(ZONE).utcoffset()))


@dataclass
class Outcome:
    # How often each kind of event happened, and each kind of sample was taken.
    seen: Counter = field(default_factory=Counter)
    wrong: list = field(default_factory=list)
    # Python's blocks of memory, after every ten days awake and at the end.
    blocks: list = field(default_factory=list)


def pixoo_light(now):
    """Brightness, or None for a dark screen."""
    minute, wakes = now.strftime("%H:%M"), "06:30" if now.weekday() < 5 else "09:30"
    if "02:30" <= minute < wakes:
        return None
    return 10 if minute < "02:30" or minute >= "22:30" else 70 if now.weekday() < 5 else 50


class Month:
    def __init__(self, step, check, pixoo, matrix, web, clock):
        self.step, self.check, self.clock = step, check, clock
        self.pixoo, self.matrix, self.web = pixoo.device, matrix.device, web
        self.outcome, self.chance = Outcome(), random.Random(16)
        self.good, self.good_at = web.body, clock.now()
        self.drawn_at = clock.now()
        # When each outage ends, and until when each panel need not be right, in `elapsed`.
        self.down, self.excused = {}, {}

    def count_pushes(self, panel, picture_of):
        push = panel.push

        async def counted(playable, **options):
            before = picture_of()
            before = None if before is None else before.copy()
            pushed = await push(playable, **options)
            same = np.array_equal(before, playable.clip.frames[0])
            self.outcome.seen["push of unchanged pixels" if same else "push"] += 1
            return pushed

        panel.push = counted

    async def live(self):
        begun = 0
        while self.clock.now() < BEGIN + timedelta(days=DAYS) and not self.outcome.wrong:
            for part in SAMPLED_AT:
                await self._advance_to(begun + part * self.step)
                await self._sample(begun)
            await self._advance_to(begun + 0.99 * self.step)
            await self._change_the_world()
            begun += self.step
            await self._advance_to(begun)
            self._note_a_redraw()
            if begun % (10 * 86400) == 0:
                self._weigh()
        self._weigh()
        return self.outcome

    def _weigh(self):
        self.pixoo.records.clear()
        self.matrix.records.clear()
        gc.collect()
        self.outcome.blocks.append(sys.getallocatedblocks())

    async def _advance_to(self, elapsed):
        await self.clock.advance(elapsed - self.clock.elapsed)

    def _note_a_redraw(self):
        self.drawn_at = self.clock.now()
        if self.web.status == 200:
            self.good, self.good_at = self.web.body, self.clock.now()

    def _happens(self, event, times_a_month):
        happens = self.chance.random() < times_a_month * self.step / (DAYS * 86400)
        self.outcome.seen[event] += happens
        return happens

    async def _change_the_world(self):
        now, chance = self.clock.elapsed, self.chance
        for thing in [thing for thing, until in self.down.items() if until <= now + 1]:
            del self.down[thing]
            self._bring_back(thing)
        if self._happens("new weather", 80):
            self.web.body = self.web.body | {"level": chance.randrange(1, 256)}
        if self._happens("alarm set or cleared", 20):
            self.web.body = self.web.body | {"alarm": not self.web.body["alarm"]}
        if self.web not in self.down and self._happens("source fails", 8):
            self.web.status, self.down[self.web] = 503, now + chance.randint(1, 4) * self.step
        for device, name in ((self.pixoo, "Pixoo"), (self.matrix, "matrix")):
            if device not in self.down and self._happens(f"{name} loses power", 3):
                device.faults.add("offline")
                self.down[device], self.excused[device] = now + self.step, float("inf")
        if self._happens("machine sleeps", 5):
            asked = self.web.requests
            self.clock.slept += chance.randint(1, 3) * self.step
            # No timer has run out, so only noticing the sleep can cause this.
            await eventually(lambda: self.web.requests > asked)
            await self.clock.advance(0)
            self._note_a_redraw()

    def _bring_back(self, thing):
        if thing is self.web:
            self.web.status = 200
            return
        thing.faults.clear()
        thing.restart()
        if thing is self.pixoo:
            thing.brightness, thing.screen_on = 80, True
        self.excused[thing] = self.clock.elapsed + self.check + 60

    async def _sample(self, begun):
        now = self.clock.now()
        for device, (kind, expected), look in (
            (self.pixoo, self._pixoo_should(now), self._pixoo_does),
            (self.matrix, self._matrix_should(now, begun), self._matrix_does),
        ):
            if self.clock.elapsed >= self.excused.get(device, 0):
                self.outcome.seen[kind] += 1
                # A packet may be on its way. No simulated time passes meanwhile.
                with suppress(TimeoutError):
                    await eventually(lambda look=look, expected=expected: look() == expected, 5)
                if look() != expected:
                    self.outcome.wrong.append((str(now), kind, expected, look()))

    def _pixoo_should(self, now):
        level = pixoo_light(now)
        if level is None:
            return "dark", None
        if (now - self.good_at).total_seconds() > 1.5 * self.step:
            return "own face", (None, False, level)
        is_marked = self.web.status != 200
        if self.good["alarm"]:
            return "alarm", (RED, is_marked, min(level, ALARM_BRIGHTNESS))
        return "old weather" if is_marked else "weather", (
            (0, self.good["level"], 0),
            is_marked,
            level,
        )

    def _pixoo_does(self):
        clip, color = self.pixoo.clip, shown_on(self.pixoo)
        is_marked = clip is not None and tuple(clip.frames[0, 0, -1]) != color
        return (color, is_marked, self.pixoo.brightness) if self.pixoo.screen_on else None

    def _matrix_should(self, now, begun):
        level = 255 if 8 <= now.hour < 20 else 51
        if begun // self.step % 6 >= 4:
            return "blue", (BLUE, level)
        return "date", ((self.drawn_at.day, 0, 0), level)

    def _matrix_does(self):
        return shown_on(self.matrix), self.matrix.shown_bri


async def simulate_month(step, check):
    """`step` is the seconds between redraws, and `check` between asking a panel how it is."""
    clock = WallClock()
    with (
        emulator(size=16) as pixoo,
        wled_emulator(now=clock.monotonic) as matrix,
        json_server({"alarm": False, "level": 255}) as web,
        patch("pixelwright.screens.schedule.scheduler.CHECK_SECONDS", check),
        patch("pixelwright.screens.schedule.scheduler.LAST_RETRY_SECONDS", max(30, check / 12)),
        # These two make up for lost packets, in real time.
        patch("pixelwright.panel.wled.device.FRAME_SECONDS", 0),
        patch("pixelwright.panel.wled.resender._REPEATS", 0),
    ):
        pixoo.device.now = clock.monotonic
        env = {**owner_of(pixoo), "PIXOO_PANELS": f"shelf={matrix.address}"}
        async with service(env, clock) as running:
            await _keep_playlists(env, web, step)
            month = Month(step, check, pixoo, matrix, web, clock)
            panels, shown = running.services.panels, pixoo.device
            month.count_pushes(panels.get(), lambda: shown.clip and shown.clip.frames[0])
            month.count_pushes(panels.get("shelf"), lambda: matrix.device.streamed)
            return await month.live()


async def _keep_playlists(env, web, step):
    data = {"d": {"url": web.url, "maxAgeSeconds": 1.5 * step}}
    async with serve(None, env) as editor:
        await editor.save("alarm", "red", data=data, brightness=ALARM_BRIGHTNESS)
        await editor.save("weather", "rgb(0, {{ d.level }}, 0)", data=data)
        await editor.save("date", "rgb({{ now.day }}, 0, 0)", data={})
        await editor.save("blue", "blue")
        common = {"keep": True, "refreshSeconds": step}
        screens = [
            {"name": "alarm", "seconds": 86400, "when": "d.alarm"},
            {"name": "weather", "seconds": 86400, "when": "not d.alarm"},
        ]
        await editor.playlist("start", screens=screens, schedule=PIXOO_SCHEDULE, **common)
        screens = [{"name": "date", "seconds": 4 * step}, {"name": "blue", "seconds": 2 * step}]
        await editor.playlist(
            "start", screens=screens, schedule=MATRIX_SCHEDULE, panel="shelf", **common
        )
