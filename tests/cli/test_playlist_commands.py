import json
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from tests.screens.schedule.manual_clock import BLUE, GREEN, RED, color_of, serve
from tests.support import COMMAND, REPO, environment, fields_of, pictures_of, require, text_of

DASHBOARD = REPO / "examples" / "dashboard"


@pytest.fixture
def env(panel, tmp_path):
    return environment({**panel.env, "STORAGE_FILESYSTEM_PATH": tmp_path / "store"})


def run(env, *words):
    done = subprocess.run([*COMMAND, "panel", *words], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def running(env, *words):
    with subprocess.Popen([*COMMAND, "panel", *words], env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_playlist_process_is_interrupted_by_others_and_outlives_their_death(panel, env, tmp_path):
    def shows(color):
        panel.wait(lambda device: color_of(device) == color, 60)

    data = tmp_path / "lamp.json"
    data.write_text('"green"')
    run(
        env,
        "text",
        " ",
        "--background",
        "{{ c }}",
        "--data",
        "c=lamp.json",
        "--save-as",
        "lamp",
        "--no-push",
    )
    with running(env, "playlist", "lamp:5", "--refresh", "0.2") as playlist:
        shows(GREEN)
        with running(env, "text", " ", "--background", "red", "--hold") as notification:
            shows(RED)
            data.write_text('"blue"')
            status = json.loads(run(env, "playlist", "status", "--json"))
            assert (status["showing"], status["playlist"]["process"]) == (
                "notification",
                playlist.pid,
            )
            notification.kill()
        shows(BLUE)
        playlist.terminate()
        playlist.wait(60)
    assert (color_of(panel.device), panel.device.channel) == (None, 0)


def test_a_timed_notification_stays_for_its_time_and_gives_the_panel_back(panel, env):
    run(env, "text", "Tea", "--notify", "0.2", "--beep")
    assert (panel.device.pictures, len(panel.device.beeps)) == (1, 1)
    assert (color_of(panel.device), panel.device.channel) == (None, 0)


async def test_the_example_dashboard_fits_in_any_weather(web):
    scene = json.loads((DASHBOARD / "dashboard.json").read_text(encoding="utf-8"))
    web.body = json.loads((DASHBOARD / "weather.json").read_text(encoding="utf-8"))
    icons = set()
    async with serve(None) as server:
        for code, degrees in ((0, 41.2), (3, 0), (61, 9), (73, -27.5)):
            web.body["current"] |= {"weather_code": code, "temperature_2m": degrees}
            scene["data"] = {"weather": web.url}
            result = await server.call("compose_scene", push=False, **scene)
            assert all(entry["fits"] for entry in fields_of(result)["layout"])
            icons.add(pictures_of(result)[0][256:352, :128].tobytes())
    assert len(icons) == 4


async def test_fetched_text_stays_text_in_a_page(web):
    attack = "\"'`</script><script>document.body.style.background='red'</script><b x=${1}>\\"
    web.body = {"text": attack, "codes": [ord(character) for character in attack]}
    page = """<p id=p hidden title={{ d.text }}>{{ d.text }}</p><script>
      const sent = String.fromCharCode(...{{ d.codes }});
      const read = [p.textContent, p.title, "{{ d.text }}", `{{ d.text }}`, {{ d|tojson }}.text];
      if (read.every(text => text === sent)) document.body.style.background = "lime";
    </script>"""
    async with serve(None) as server:
        result = await server.call("render_html", html=page, data={"d": web.url}, push=False)
    require(not result.is_error or "browser_unavailable" not in text_of(result), "No browser")
    assert fields_of(result)["pageErrors"] == []
    assert np.all(pictures_of(result)[0] == GREEN)
