from tests.game.engine_support import games, games_both_ways

__all__ = ["games", "games_both_ways"]
