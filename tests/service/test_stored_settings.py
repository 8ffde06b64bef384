"""The service's settings file, which both the program and its owner write."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pixelwright.service.folder import SETTINGS_FILE, make_service_folder, service_path
from pixelwright.service.overview import survey
from pixelwright.service.stored_settings import (
    changes_for,
    ensure_token,
    read_stored,
    service_settings,
    store_settings,
)
from tests.emulated import emulator
from tests.screens.schedule.manual_clock import GREEN, serve
from tests.service.running import eventually, owner_of, service, shown_on, shows
from tests.support import settings_for

PIECES = ["'", '"', "\\", "$", "${HOME}", "#", " ", "\n", "=", "é", "a", "n", "C:\\"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("a\nPIXOO_IP=x\n")
@example("ends in \\")
def test_any_secret_is_read_back_as_it_was_given(value):
    store_settings({"PIXOO_SECRET_A": value, "PIXOO_IP": "virtual", "PIXOO_SECRET_B": "b"})
    assert read_stored() == {"PIXOO_SECRET_A": value, "PIXOO_IP": "virtual", "PIXOO_SECRET_B": "b"}
    store_settings({"PIXOO_IP": None, "PIXOO_SECRET_B": None})
    assert read_stored() == {"PIXOO_SECRET_A": value}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_owners_lines_stay_however_they_were_saved(encoding):
    make_service_folder()
    lines = ["# Küche", "export PIXOO_IP = 127.0.0.1:1 # old", "PIXOO_SECRET_TOWN=Köln"]
    service_path(SETTINGS_FILE).write_bytes("\r\n".join(lines).encode(encoding))
    store_settings({"PIXOO_IP": "127.0.0.1:2"})
    assert service_path(SETTINGS_FILE).read_text("utf-8").splitlines() == [
        "# Küche",
        "PIXOO_SECRET_TOWN=Köln",
        "PIXOO_IP='127.0.0.1:2'",
    ]


def test_the_token_is_made_once():
    assert len(ensure_token()) >= 32
    assert ensure_token() == ensure_token() == service_settings().service_token.get_secret_value()


def test_a_server_without_game_tools_gives_the_service_none():
    store_settings(changes_for(settings_for({"PIXELWRIGHT_TOOLS": "panel"})))
    assert not service_settings().offers("game")


async def test_an_edit_is_taken_up_and_a_mistake_is_named_without_stopping_anything(panel):
    file = service_path(SETTINGS_FILE)
    with emulator() as hall:
        async with service(owner_of(panel)) as running, serve(panel) as editor:
            await editor.save("g", "green")
            await editor.playlist("start", name="g", keep=True)
            good = file.read_text()
            for line, words in [
                ("PIXOO_PANELS=hall", "PIXOO_PANELS"),
                ("PIXELWRIGHT_SERVICE_TOKEN=s3cret", "PIXELWRIGHT_SERVICE_TOKEN"),
                ("PIXOO_SECRET_KEY='s3cret", "close any quotes"),
            ]:
                file.write_text(f"{good}{line}\n")
                await eventually(lambda words=words: words in str(running.report.problems))
                (problem,) = survey().problems
                assert "s3cret" not in problem.message
            assert (shown_on(panel.device), panel.device.pictures) == (GREEN, 1)

            before = running.services
            file.write_text(f"{good}PIXOO_PANELS=hall={hall.address}\n")
            await eventually(lambda: running.services is not before)
            assert (await running.notify(screen="g", panel="hall")).status_code == 200
            await shows(panel, GREEN)
