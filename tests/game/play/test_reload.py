"""`reload`: a live game takes its edited code and assets."""

from tests.game.engine_support import line_of, state, values_of, write_game

RIGHT = [{"frame": 130, "buttons": ["KEY_RIGHT"]}]
SEEN = [state("g.hero.x", "g.lives")]


def write(folder, *, speed=1, sky=1, extra="", lives="lives"):
    setup = f"""
        g.hero, g.speed, g.{lives} = types.SimpleNamespace(x=0), {speed}, 3
        g.odd, g.wall = float("nan"), int(open("wall.txt").read())
    """
    update = f"""
        x = min(g.wall, g.hero.x + g.speed * pyxel.btn(pyxel.KEY_RIGHT))
        g.hero = types.SimpleNamespace(x=x)
        {extra}
    """
    return write_game(folder, update, setup=setup, draw=f"pyxel.cls({sky} if f > 4 else 0)")


async def test_reload_replays_and_tells_how_play_changed(games_both_ways, tmp_path):
    play = games_both_ways.play
    (tmp_path / "wall.txt").write_text("999")
    game = (await play(script=write(tmp_path), frames=140, inputs=RIGHT, save="early"))["game"]
    await play(game=game, set={"g.lives": 5}, call=["g.lives += 1"], frames=10)

    async def reload(**more):
        result = await play(game=game, reload=True, snapshots=SEEN, **more)
        assert (result["game"], result["saves"]) == (game, ["early"])
        return result

    same = await reload()
    assert same["reloaded"] == {"frames": 150, "same": True}
    assert same["summary"].startswith("Reloaded, and play is the same for 150 frames.")
    write(tmp_path, sky=2)
    assert "`reload`" in (await play(game=game))["warnings"][0]["message"]
    assert (await reload())["reloaded"] == {"frames": 150, "same": False, "picture_differs_from": 5}

    # The speed itself differs all along, but play does only once the hero moves.
    write(tmp_path, sky=2, speed=2)
    faster = await reload()
    assert "from frame 130 (now g.hero.x = 2; before, g.hero.x = 1)" in faster["summary"]
    assert (values_of(faster), faster["frame"], faster["warnings"]) == ([40, 6], 150, [])
    (tmp_path / "wall.txt").write_text("30")
    assert (await reload())["reloaded"]["differs_from"] == 145

    for edit, status, words in [
        ({"extra": "if"}, "crashed", "SyntaxError"),
        ({"extra": "assert f < 99"}, "crashed", "on frame 99 at game.py:"),
        ({"extra": "if g.hero.x > 9: pyxel.quit()"}, "invalid", "Play differs from frame 130"),
        ({"lives": "hearts"}, "invalid", "set `g.lives`"),
    ]:
        write(tmp_path, **edit)
        failed = await reload(frames=5)
        assert (failed["exit_status"], failed["frame"]) == (status, 150)
        assert "the old game is still there" in failed["summary"]
        assert words in failed["summary"]
    assert values_of(await play(game=game, snapshots=SEEN)) == [30, 6]

    # A save made with the first code now runs the newest.
    write(tmp_path, speed=3)
    await reload()
    for _ in range(2):
        early = await play(game=game, restore="early", snapshots=SEEN)
        assert (values_of(early), early["frame"], early["warnings"]) == ([30, 3], 140, [])
    await play(game=game, close=True)


async def test_a_crashed_game_is_mended_and_goes_on(games, tmp_path):
    (tmp_path / "wall.txt").write_text("999")
    script = write(tmp_path, extra="1 / (g.hero.x - 3)")
    crashed = await games.play(script=script, frames=200, inputs=RIGHT)
    assert crashed["errors"][0]["line"] == line_of(script, "1 / ")
    assert "`reload`" in crashed["summary"]
    write(tmp_path)
    mended = await games.play(game=crashed["game"], reload=True, frames=2, snapshots=SEEN)
    assert (mended["ok"], mended["frame"], values_of(mended)) == (True, 135, [5, 3])
    assert mended["reloaded"]["same"]
