"""Both ways to capture give the right frame, and the same bytes every time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from pixelwright.html.capture import BeginFrames, Screenshots
from pixelwright.html.sampling import average_in_linear_light
from pixelwright.pixels.size import Size
from tests.html.browsing import FULL, SHELL, open_studio, program

# Four bands of 16 rows. In each, a white bar grows 8 LEDs every 100 ms, by its own means.
BANDS = """
<style>
  @keyframes grow { from { width: 0 } to { width: 64px } }
  div, svg, canvas { display: block; height: 16px; image-rendering: pixelated }
  div { background: white; animation: grow 800ms linear }
  p { position: absolute; left: 52px; top: 5px; margin: 0; width: 9px; font-size: 9px; color: red;
      background: conic-gradient(blue, lime); animation: turn 700ms ease }
  @keyframes turn { to { rotate: 100deg; translate: 0 30px; opacity: .3; filter: blur(1px) } }
</style>
<div></div>
<svg width="64"><rect height="16" fill="white">
  <animate attributeName="width" from="0" to="64" dur="0.8s"/></rect></svg>
<canvas id="flat" width="64" height="16"></canvas>
<canvas id="deep" width="64" height="16"></canvas>
<p>g</p>
<script>
  const ctx = flat.getContext("2d"), gl = deep.getContext("webgl"), program = gl.createProgram();
  (function paint(now) {
    ctx.fillStyle = "white";
    ctx.fillRect(0, 0, now * 0.08, 16);
    requestAnimationFrame(paint);
  })(0);
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, "attribute vec4 at; void main() { gl_Position = at; }"],
    [gl.FRAGMENT_SHADER, `precision highp float; uniform float edge;
      void main() { gl_FragColor = vec4(vec3(step(gl_FragCoord.x, edge)), 1); }`],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  render = (t, frame) => {
    gl.uniform1f(gl.getUniformLocation(program, "edge"), frame * 8);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
</script>"""
COUNTER = "<script>render = (t, i) => { document.body.style.background = `rgb(${i} 9 0)` }</script>"


@pytest.mark.parametrize("scale", [1, 8])
async def test_css_svg_canvas_and_webgl_keep_virtual_time_and_repeat_exactly(either, scale):
    first = await either.frames(BANDS, 6, scale=scale)
    bars = 255 * (np.arange(42) < 8 * np.arange(6)[:, None])
    assert (first[:, :, :42] == bars[:, None, :, None]).all()
    assert len(np.unique(first[:, :, 44:].reshape(-1, 3), axis=0)) > 100
    assert np.array_equal(await either.frames(BANDS, 6, scale=scale), first)


async def test_supersampling_averages_light_and_keeps_fractions_of_an_led(either):
    half = "<div style='margin-left: .5px; width: 2px; height: 1px; background: white'></div>"
    (frame,) = await either.frames(half, scale=8, size=Size.square(16))
    assert frame.shape == (16, 16, 3)
    assert frame[0, :4, 0].tolist() == [188, 255, 188, 0]


async def test_no_frame_is_stale(either):
    frames = await either.frames(COUNTER, 120, size=Size.square(32))
    assert frames[:, 31, 31].tolist() == [[i, 9, 0] for i in range(120)]


async def test_a_page_may_await_what_only_a_real_frame_brings(either):
    script = """render = async () => {
        await new Promise((seen) => new IntersectionObserver(seen).observe(document.body));
        say("seen");
    }"""
    assert await either.said(script, 2) == ["seen", "seen"]


async def test_an_animated_svg_filter_is_repainted(either):
    html = """<svg><filter id="noise"><feTurbulence>
        <animate attributeName="baseFrequency" from=".1" to=".5" dur="1s"/></feTurbulence></filter>
        <rect width="64" height="64" filter="url(#noise)"/></svg>"""
    assert len({frame.tobytes() for frame in await either.frames(html, 4)}) == 4


async def test_an_offscreen_canvas_is_in_the_first_frame(studio):
    html = """<canvas id="canvas"></canvas><script>
        const ctx = canvas.transferControlToOffscreen().getContext("2d");
        render = (t, i) => { ctx.fillStyle = `rgb(${9 + i} 0 0)`; ctx.fillRect(0, 0, 9, 9) };
        </script>"""
    assert (await studio.frames(html, 3))[:, 0, 0, 0].tolist() == [9, 10, 11]


async def test_a_view_transition_follows_the_clock(either):
    html = """<body style="background: lime"><script>render = (t, i) => i === 1 &&
        document.startViewTransition(() => document.body.style.background = "red").ready</script>"""
    reds = (await either.frames(html, 5))[:, 9, 9, 0].tolist()
    assert 0 == reds[0] == reds[1] < reds[2] < reds[3] < reds[4] == 255


async def test_each_browser_is_captured_in_its_own_way(either):
    await either.frames("")
    launch = either.browser.launch
    assert launch.capture is {SHELL: BeginFrames, FULL: Screenshots}[launch.program.name]


async def test_a_setting_forces_screenshots_and_the_bytes_stay_the_same(studio):
    async with open_studio(SHELL, {"PIXELWRIGHT_HTML_CAPTURE": "screenshot"}) as forced:
        frames = await forced.frames(BANDS, 4)
        assert forced.browser.launch.capture is Screenshots
    assert np.array_equal(frames, await studio.frames(BANDS, 4))


async def test_a_browser_that_refuses_begin_frame_falls_back(tmp_path):
    misnamed = tmp_path / "not really headless"
    misnamed.write_text(f'#!/bin/sh\nexec {program(FULL)} "$@"\n')
    misnamed.chmod(0o755)
    async with open_studio(str(misnamed)) as studio:
        assert (await studio.frames(COUNTER, 3))[:, 0, 0, 0].tolist() == [0, 1, 2]
        assert studio.browser.launch.capture is Screenshots


def test_a_flat_block_keeps_its_colour():
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16, 1).repeat(3, axis=2)
    assert np.array_equal(average_in_linear_light(levels.repeat(8, 0).repeat(8, 1), 8), levels)


@given(arrays(np.uint8, (16, 24, 3)))
def test_averaging_follows_the_srgb_curve(picture):
    level = picture / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    mean = light.reshape(2, 8, 3, 8, 3).mean(axis=(1, 3))
    exact = 255 * np.where(mean <= 0.0031308, mean * 12.92, 1.055 * mean ** (1 / 2.4) - 0.055)
    assert np.abs(average_in_linear_light(picture, 8) - exact).max() <= 0.501
