"""The emulated device's behaviour and faults, on a clock that the test moves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.panel.pixoo.dialects import CLASSIC, SECOND
from pixelwright.panel.pixoo.emulator.api import ILLEGAL, Api
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.screen import look_at
from tests.panel.helpers import RESET, frames_of, noise


class Bench:
    def __init__(self, *faults, size=16, dialect=CLASSIC, latency=False):
        self.time = 0.0
        self.device = EmulatedPixoo(size, dialect, faults, latency, lambda: self.time)
        self.fetched = []
        self.api = Api(self.device, self.fetched.append)

    def send(self, command, **fields):
        return self.api.answer({"Command": command, **fields})

    def upload(self, clip, picture_id=None, order=None):
        picture_id = picture_id or self.device.last_id + 1
        messages = frames_of(clip, picture_id)
        return [self.api.answer(messages[offset]) for offset in order or range(len(clip))]

    def shows(self, clip):
        return bool(self.device.clip and self.device.clip.looks_like(clip))

    def text(self, words="Hi", **fields):
        place = {"TextId": 1, "x": 0, "y": 0, "TextWidth": 16, "speed": 10, "color": "#ffffff"}
        return self.send("Draw/SendHttpText", TextString=words, **{**place, **fields})

    @property
    def pixels(self):
        return look_at(self.device).pixels


STILL, OTHER, LOOP = noise(1, 16), noise(1, 16, seed=1), noise(4, 16, delay_ms=50)


def test_a_stale_id_is_acknowledged_and_dropped_until_a_reset():
    bench = Bench()
    bench.upload(STILL, 7)
    assert bench.upload(OTHER, 7) == [{"error_code": 0}]
    assert bench.shows(STILL)
    bench.send(RESET)
    assert bench.shows(STILL)
    bench.upload(OTHER, 1)
    assert bench.shows(OTHER)


def test_the_loading_screen_shows_from_the_third_frame_to_the_last():
    bench = Bench()
    bench.upload(STILL)
    labels = []
    for offset in range(4):
        bench.upload(LOOP, 2, [offset])
        labels.append(look_at(bench.device).label)
    assert labels == ["still picture"] * 2 + ["loading screen", "4 frames at 50 ms"]


def test_interleaved_uploads_spoil_each_other():
    bench = Bench()
    for offset in range(4):
        bench.upload(LOOP, 1, [offset])
        bench.upload(LOOP, 2, [offset])
    assert bench.device.pictures == 0


@pytest.mark.parametrize(("faults", "frame"), [((), 3), (("slow-loops",), 2)])
def test_an_animation_plays_at_its_speed(faults, frame):
    bench = Bench(*faults)
    bench.upload(LOOP)
    bench.time = 0.17
    assert np.array_equal(bench.pixels, LOOP.frames[frame])


def test_frames_past_60_are_dropped_or_past_40_crash():
    bench, fragile = Bench(), Bench("frame-limit")
    assert bench.upload(noise(63, 16)) == [{"error_code": 0}] * 63
    assert len(bench.device.clip) == 60
    fragile.upload(noise(41, 16), order=[0])
    assert fragile.device.restarts == 1


def still_after_loop(bench, seconds):
    bench.upload(LOOP)
    bench.upload(STILL)
    bench.time += seconds
    return bench.shows(STILL)


def two_quick_stills(bench):
    bench.upload(STILL)
    bench.upload(OTHER)
    return bench.shows(OTHER)


def after_many(bench, count, gap):
    for _ in range(count):
        bench.time += gap
        bench.upload(STILL)
    return "hang" not in bench.device.faults


def after_picture(bench, *steps):
    bench.upload(STILL)
    for step in steps:
        step()
    return bench


# Each is true of a sound panel, and false under that fault.
READINGS = {
    "frame-order": lambda b: b.upload(LOOP, order=[3, 2, 0, 1]) and b.shows(LOOP),
    "needs-channel": lambda b: after_picture(b).shows(STILL),
    "reset-blanks": lambda b: after_picture(b, lambda: b.send(RESET)).shows(STILL),
    "last-id": lambda b: after_picture(b).send("Draw/GetHttpGifId")["PicId"] == 2,
    "no-gif-id": lambda b: b.send("Draw/GetHttpGifId") == {"error_code": 0, "PicId": 0},
    "slow-still": lambda b: still_after_loop(b, 4.9),
    "stuck-loop": lambda b: still_after_loop(b, 600),
    "held-stills": two_quick_stills,
    "freeze": lambda b: after_many(b, 300, 1),
    "idle-hang": lambda b: after_many(b, 2, 12),
    "list-frames": lambda b: (
        b.send("Draw/CommandList", CommandList=frames_of(LOOP, 1)) and b.shows(LOOP)
    ),
    "frame-wipes-text": lambda b: after_picture(b, b.text, lambda: b.upload(OTHER)).device.overlays,
    "font-crash": lambda b: b.text("é") and not b.device.restarts,
    "reversed-text": lambda b: (
        after_picture(b, lambda: b.text(dir=1)).device.overlays[1].text == "Hi"
    ),
    "stays-lit": lambda b: (
        not after_picture(b, lambda: b.send("Channel/OnOffScreen", OnOff=0)).pixels.any()
    ),
    "brightness-crash": lambda b: (
        b.send("Channel/SetBrightness", Brightness=91) and b.device.brightness == 91
    ),
    "dark-levels": lambda b: np.array_equal(after_picture(b).pixels, STILL.frames[0]),
    "gif-blocked": lambda b: b.send("Device/PlayTFGif", FileType=2, FileName="x") and b.fetched,
    "gif-refused": lambda b: (
        b.send("Device/PlayTFGif", FileType=2, FileName="x")["error_code"] == 0
    ),
}


@pytest.mark.parametrize("fault", READINGS)
def test_a_fault_shows_only_when_asked_for(fault):
    assert READINGS[fault](Bench())
    assert not READINGS[fault](Bench(fault))


def test_a_slow_still_comes_after_five_seconds():
    assert still_after_loop(Bench("slow-still"), 5)


def test_a_small_frame_is_enlarged_or_garbled():
    for faults, enlarged in (((), True), (("garbled-small",), False)):
        bench = Bench(*faults, size=32)
        bench.upload(STILL)
        assert np.array_equal(bench.pixels[1::2, 1::2], STILL.frames[0]) is enlarged


@pytest.mark.parametrize(("gap", "shown"), [(0.2, 20), (0.25, 21)])
def test_at_real_speed_a_picture_shows_late_and_five_a_second_lose_one(gap, shown):
    bench = Bench(latency=True)
    bench.upload(STILL)
    assert bench.device.clip is None
    after_many(bench, 20, gap)
    assert bench.device.pictures == shown
    assert bench.shows(STILL)


def test_text_needs_a_frame_scrolls_when_wide_and_is_cleared_whatever_the_id():
    bench = Bench()
    assert bench.text() == {"error_code": 0}
    assert not bench.device.overlays
    bench.upload(STILL)
    bench.text("A long line")
    before = bench.pixels
    bench.time += 0.05
    assert not np.array_equal(before, bench.pixels)
    bench.send("Draw/ClearHttpText", TextId=9)
    assert np.array_equal(bench.pixels, STILL.frames[0])


def test_a_long_address_restarts_the_panel_which_comes_back_on_its_clock():
    bench = after_picture(Bench())
    bench.send("Device/PlayTFGif", FileType=2, FileName="x" * 256)
    assert (look_at(bench.device).label, bench.fetched) == ("restarting", [])
    bench.time += 1
    assert look_at(bench.device).label == "clock face (stand-in)"


def test_refusals_are_words_and_settings_lack_the_channel():
    assert Bench().send("Nothing/Known") == {"error_code": ILLEGAL}
    assert "SelectIndex" not in Bench().send("Channel/GetAllConf")
    assert Bench(dialect=SECOND).send("Draw/CommandList", CommandList=[]) == {"ReturnCode": ILLEGAL}


KEYS = [
    "PicNum",
    "PicWidth",
    "PicOffset",
    "PicID",
    "PicSpeed",
    "PicData",
    "TextId",
    "x",
    "y",
    "dir",
    "TextWidth",
    "TextString",
    "speed",
    "color",
    "align",
    "ItemList",
    "CommandList",
    "SelectIndex",
    "Brightness",
    "OnOff",
    "ClockId",
    "FileType",
    "FileName",
    "Minute",
    "Second",
    "Status",
    "BlueScore",
    "RedScore",
    "NoiseStatus",
    "EqPosition",
]
VALUES = st.none() | st.integers(-1, 70) | st.floats() | st.text(max_size=5) | st.just([{}])
SOUND = {**dict.fromkeys(KEYS, 1), **frames_of(STILL, 9)[0], "TextString": "Hi there", "x": 3}
MESSAGES = st.builds(
    lambda command, fields: {**SOUND, **fields, "Command": command},
    st.sampled_from([*Bench().api._handlers, None]),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3),
)


@given(st.lists(MESSAGES, max_size=6), st.sampled_from([16, 64]))
def test_any_commands_get_an_answer_and_leave_a_picture(messages, size):
    bench = after_picture(Bench(size=size))
    for message in messages:
        assert bench.api.answer(message)["error_code"] in (0, ILLEGAL)
        bench.time += 0.7
        assert bench.pixels.shape == (size, size, 3)
