"""The virtual clock, and the animations that follow it."""

import base64
import io
import time

import numpy as np
import pytest
from PIL import Image

DOT = """<style>
  @keyframes slide { to { left: 40px } }
  div { position: absolute; top: 0; left: 0; width: 1px; height: 1px; background: white }
</style>"""
SLIDE = "[{ left: 0 }, { left: '40px' }]"


async def test_a_frame_runs_timers_then_frame_callbacks_then_render(studio):
    script = """
        say("load", performance.now());
        const note = (name) => () => say(name, performance.now());
        setTimeout(note("late"), 70);
        setTimeout(note("first made"), 30);
        setTimeout(note("second made"), 30);
        setTimeout(note("at once"));
        setTimeout(note("on the frame"), 100);
        setTimeout(note("too late"), 101);
        clearTimeout(setTimeout(note("cleared"), 10));
        cancelAnimationFrame(requestAnimationFrame(note("cancelled")));
        requestAnimationFrame(function loop(now) { say("raf", now); requestAnimationFrame(loop) });
        render = (t, frame) => say("render", t, frame);"""
    assert await studio.said(script, 2) == [
        ["load", 0],
        ["at once", 0],
        ["raf", 0],
        ["render", 0, 0],
        ["first made", 30],
        ["second made", 30],
        ["late", 70],
        ["on the frame", 100],
        ["raf", 100],
        ["render", 0.5, 1],
    ]


async def test_nested_and_repeating_timers_wait_four_milliseconds(studio):
    script = """
        let nested = 0, repeated = 0, awaited = 0;
        setTimeout(function again() { nested++; setTimeout(again, 0) }, 0);
        const id = setInterval((by) => { if ((repeated += by) === 30) clearInterval(id) }, 0, 1);
        const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
        (async () => { for (;;) { await sleep(25); awaited++ } })();
        render = () => say(nested, repeated, awaited);"""
    assert await studio.said(script, 3) == [[1, 0, 0], [26, 25, 4], [51, 30, 8]]


async def test_date_starts_now_and_moves_with_the_clock(studio):
    script = """
        const start = Date.now();
        class Later extends Date {}
        say(start, new Date(5).getTime(), new Later() instanceof Date, typeof Date());
        render = () => say(Date.now() - start, new Date() - start, document.timeline.currentTime);
    """
    before = time.time()
    (start, *kinds), *steps = await studio.said(script, 2, speed=2000)
    assert before - 1 <= start / 1000 <= time.time() + 1
    assert kinds == [5, True, "string"]
    assert steps == [[0, 0, 0], [2000, 2000, 2000]]


async def test_iframes_idle_callbacks_and_random_are_left_alone(studio):
    script = """render = async () => {
        await new Promise((wake) => frames[0].setTimeout(wake, 5));
        await new Promise((wake) => requestIdleCallback(wake, { timeout: 5 }));
        say(performance.now(), frames[0].performance.now() > 0, /native/.test(Math.random));
    }"""
    assert await studio.said(script, before="<iframe></iframe>") == [[0, True, True]]


# The dot's style, the page's script, and where the dot is at 0, 100, 200, 300 and 400 ms.
MOVES = {
    "plain": ("animation: slide 400ms linear both", "", [0, 10, 20, 30, 40]),
    "steps": ("animation: slide 400ms steps(4) infinite", "", [0, 10, 20, 30, 0]),
    "delayed": ("animation: slide 200ms 100ms linear both", "", [0, 0, 20, 40, 40]),
    "paused": ("animation: slide 400ms -100ms linear paused", "", [10] * 5),
    "shorter than the loading": (
        "animation: slide 20ms reverse",
        "for (let i = 0; i < 2e4; i++) dot.offsetLeft",
        [40, 0, 0, 0, 0],
    ),
    "started late": (
        "",
        "setTimeout(() => dot.style.animation = 'slide 400ms linear', 150)",
        [0, 0, 0, 10, 20],
    ),
    "transition": (
        "transition: left 200ms linear",
        "render = (t, i) => { if (i) dot.style.left = '40px' }",
        [0, 0, 20, 40, 40],
    ),
    "playback rate": ("", f"dot.animate({SLIDE}, 800).playbackRate = 2", [0, 10, 20, 30, 0]),
    "moved by the page": (
        "",
        f"const a = dot.animate({SLIDE}, 40); a.pause(); render = (t, i) => a.currentTime = i",
        [0, 1, 2, 3, 4],
    ),
    "chained": (
        "",
        f"dot.animate({SLIDE}, 200).finished.then(() => dot.animate({SLIDE}, 400))",
        [0, 20, 0, 10, 20],
    ),
    "end event": (
        "animation: slide 200ms linear",
        "dot.onanimationend = () => dot.style.left = '7px'",
        [0, 20, 7, 7, 7],
    ),
    "shadow tree": (
        "animation: slide 400ms linear both",
        "document.body.attachShadow({ mode: 'closed' }).append(document.head.lastChild, dot)",
        [0, 10, 20, 30, 40],
    ),
}


@pytest.mark.parametrize(("style", "script", "expected"), MOVES.values(), ids=MOVES)
async def test_animations_count_from_when_they_are_first_seen(either, style, script, expected):
    html = f'{DOT}<div id="dot" style="{style}"></div><script>{script}</script>'
    frames = await either.frames(html, 5)
    assert [np.flatnonzero(frame[0, :, 0]).tolist() for frame in frames] == [[x] for x in expected]


async def test_a_picture_added_by_render_is_in_that_frame(either):
    def data_uri(level):
        file = io.BytesIO()
        Image.new("RGB", (600, 600), (level, 0, 0)).save(file, "PNG")
        return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"

    sources = [data_uri(level) for level in (10, 20, 30)]
    script = f"render = (t, i) => document.body.innerHTML = `<img src='${{{sources}[i]}}'>`"
    frames = await either.frames(f"<script>{script}</script>", 3)
    assert frames[:, 5, 5, 0].tolist() == [10, 20, 30]
