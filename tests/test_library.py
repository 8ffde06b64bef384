import pytest

import pixelwright
from pixelwright import AsyncSession, PixelwrightError, Session
from tests.emulated import emulator


def test_the_public_names_are_these():
    assert pixelwright.__all__ == ["AsyncSession", "Clip", "Outcome", "PixelwrightError", "Session"]
    assert [
        getattr(pixelwright, name).__name__ for name in pixelwright.__all__
    ] == pixelwright.__all__


def test_a_session_draws_pushes_and_outlives_an_error():
    with emulator(size=32) as panel, Session(panel.env) as session:
        with pytest.raises(PixelwrightError) as caught:
            session.call("pixoo_display_text", text="Hi", background="blu")
        shown = session.call("pixoo_display_text", text="Hi", max_frames=10)
        assert shown.clip.looks_like(panel.device.clip)
    assert caught.value.reason == "invalid_color"
    assert (shown.ok, shown["pushed"], shown.clip.width) == (True, True, 32)
    assert shown.pictures[0].startswith(b"\x89PNG")
    with pytest.raises(RuntimeError, match="with Session"):
        session.call("pyxel_info")


async def test_a_failed_game_is_an_outcome(tmp_path):
    async with AsyncSession() as session:
        outcome = await session.call("run", script=tmp_path / "absent.py", frames=1)
    assert (outcome.ok, outcome["exit_status"]) == (False, "invalid")
