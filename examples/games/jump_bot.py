"""A policy for Pyxel's 02_jump_game.py: steer to the next floor."""


def act(game):
    ahead = [x for x, y, alive in game.floor if alive and x + 40 > game.player_x]
    target = min(ahead, default=game.player_x)
    return {"buttons": ["KEY_RIGHT" if target > game.player_x else "KEY_LEFT"]}
