"""Each way that a render can fail gives its own error, and the next render works."""

import asyncio

import pytest

from pixelwright.errors import RenderCrashed, RenderTimeout
from pixelwright.html.job import Job
from pixelwright.html.runtime import runtime_script
from tests.html.browsing import PANEL, TOOL, open_studio, running
from tests.support import connect, error_of, fields_of, wait_until

GREEN = "<body style='background: lime'>"
AWAY = "https://page.invalid/away"


def on_frame_two(code):
    return f"{GREEN}<script>render = async (t, i) => {{ if (i === 2) {{ {code} }} }}</script>"


async def assert_recovers(studio):
    assert ((await studio.frames(GREEN)) == (0, 255, 0)).all()


async def assert_gone(processes):
    assert processes
    await asyncio.to_thread(wait_until, lambda: not running(processes))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            "throw new TypeError('boom')",
            "window.render failed on frame 2: TypeError: boom (line 1)",
        ),
        ("throw { code: 5 }", "frame 2: {code: 5}"),
        ("await Promise.reject('x'.repeat(9000))", "frame 2: xxx"),
        ("location = 'about:blank'; await new Promise(() => {})", "navigated away, to about:blank"),
    ],
    ids=["throws", "throws an object", "rejects", "navigates"],
)
async def test_a_failing_page_is_a_page_error(either, code, words):
    error = error_of(await either.call(on_frame_two(code), frames=4))
    assert (error["code"], error["data"]["reason"]) == (-32602, "page_error")
    assert words in error["message"]
    assert len(error["message"]) <= 500
    await assert_recovers(either)


@pytest.mark.parametrize(
    ("url", "runtime_blocks"),
    [(AWAY, True), ("no-such-scheme:away", True), (AWAY, False)],
)
async def test_a_blocked_navigation_is_listed_and_the_render_goes_on(
    either, monkeypatch, url, runtime_blocks
):
    if not runtime_blocks:
        script = f"window.navigation = undefined; {runtime_script(PANEL)}"
        monkeypatch.setattr("pixelwright.html.tab.runtime_script", lambda size: script)
    html = f"{GREEN}<script>Event.prototype.preventDefault = null; location = '{url}'</script>"
    page = await either.renderer.render(Job(html, frames=3))
    assert page.errors == [f"Blocked navigation: {url}"]
    assert (page.clip.frames == (0, 255, 0)).all()


@pytest.mark.parametrize("code", ["for (;;);", "await new Promise(() => {})"])
async def test_a_frame_that_never_ends_times_out(either, code):
    processes = []

    async def shorten_the_wait(done):
        if done == 2:
            processes.extend(either.processes())
            either.limit(seconds_per_frame=0.2)

    with either.limits_restored(), pytest.raises(RenderTimeout, match=r"Frame 2 .* 0\.2 s"):
        await either.renderer.render(Job(on_frame_two(code), frames=4), shorten_the_wait)
    await assert_gone(processes)
    await assert_recovers(either)


@pytest.mark.parametrize(
    ("limit", "words"),
    [("seconds_per_frame", "Loading the page did not finish"), ("seconds_in_all", "0 of 3 frames")],
)
async def test_a_page_that_never_loads_times_out(studio, limit, words):
    await assert_recovers(studio)
    with studio.limits_restored():
        studio.limit(**{limit: 0.5})
        error = error_of(await studio.call("<script>for (;;);</script>", frames=3))
    assert (error["code"], error["data"]["reason"]) == (-32004, "render_timeout")
    assert words in error["message"]


@pytest.mark.parametrize("eaten", ["new Uint8Array(1e7).fill(1)", "Array(1e6).fill(0.5)"])
async def test_a_page_that_eats_memory_is_stopped(studio, eaten):
    # Bounded, so that a broken guard fails the test and not the machine.
    code = (
        f"const kept = []; while (kept.length < 120) kept.push({eaten}); for (;;) kept.reverse();"
    )
    with studio.limits_restored():
        studio.limit(memory_mib=500)
        error = error_of(await studio.call(on_frame_two(code), frames=4))
        assert (error["data"]["reason"], error["data"]["retryable"]) == ("render_crashed", True)
        assert "500 MiB" in error["message"]
        await assert_recovers(studio)


@pytest.mark.parametrize("kind", ["browser", "renderer"])
async def test_a_killed_process_is_a_crash(either, kind):
    processes = []

    async def kill(done):
        if done == 2:
            processes.extend(either.processes())
            listed = (await either.browser._root.send("SystemInfo.getProcessInfo"))["processInfo"]
            victims = {entry["id"] for entry in listed if entry["type"] == kind}
            for process in running(processes):
                if process.pid in victims:
                    process.kill()

    with pytest.raises(RenderCrashed):
        await either.renderer.render(Job(GREEN, frames=800), kill)
    await assert_gone(processes)
    await assert_recovers(either)


async def test_a_browser_that_died_while_idle_is_replaced(studio):
    await assert_recovers(studio)
    for process in running(studio.processes())[:2]:
        process.kill()
    await studio.browser._connection.ended.wait()
    await assert_recovers(studio)


async def spinning(studio):
    """A call whose page is about to loop for ever."""
    await assert_recovers(studio)
    call = asyncio.create_task(studio.call("<script>console.error('go'); for (;;);</script>"))
    browser = studio.browser
    await asyncio.to_thread(wait_until, lambda: (tab := browser._tab) and tab.complaints.errors)
    return call


async def test_a_stuck_page_delays_no_other_and_cancelling_it_ends_its_processes(either):
    call = await spinning(either)
    processes = either.processes()
    assert fields_of(await either.call(GREEN, frames=3))["frames"] == 3
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    await assert_gone(processes)
    await assert_recovers(either)


async def test_a_render_cut_short_by_shutdown_says_that_it_was_cancelled(studio):
    call = await spinning(studio)
    await studio.renderer.aclose()
    error = error_of(await call)
    assert (error["data"]["reason"], error["message"]) == (
        "render_timeout",
        "The render was cancelled.",
    )


async def test_renders_at_once_keep_their_own_pixels_and_errors(studio):
    def job(n):
        html = f"<body style='background: rgb({n} 0 0)'><img hidden src='/{n}'>"
        return Job(html, frames=4, scale=8 if n == 2 else 1)

    pages = await asyncio.gather(*(studio.renderer.render(job(n)) for n in range(4)))
    for n, page in enumerate(pages):
        assert (page.clip.frames == (n, 0, 0)).all()
        assert page.errors == [f"Blocked request: https://page.invalid/{n}"]
    assert len(studio.renderer._open) == 1


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'libnss3.so: not found' >&2; exit 127", "did not start: libnss3.so: not found"),
        ("", "it exited"),
    ],
)
async def test_a_program_that_is_no_browser_is_named(tmp_path, script, words):
    fake = tmp_path / "chrome"
    fake.write_text(f"#!/bin/sh\n{script}\n")
    fake.chmod(0o755)
    async with connect({"PIXOO_BROWSER_PATH": fake}) as client:
        error = error_of(await client.call_tool(TOOL, {"html": GREEN, "push": False}))
    assert (error["code"], error["data"]["reason"]) == (-32008, "browser_unavailable")
    assert words in error["message"]
    assert "To get a browser" in error["data"]["recovery"]["hint"]


async def test_a_program_that_never_answers_is_unavailable(tmp_path):
    fake = tmp_path / "chrome"
    fake.write_text("#!/bin/sh\nexec sleep 600\n")
    fake.chmod(0o755)
    async with open_studio(str(fake)) as studio:
        studio.limit(seconds_per_frame=0.2)
        error = error_of(await studio.call(GREEN))
    assert error["data"]["reason"] == "browser_unavailable"
    assert "never answered" in error["message"]
