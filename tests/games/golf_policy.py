"""Plays solitaire.py: drag any card that fits, or else turn the stock."""


def act(game):
    while True:
        fitting = [n for n, column in enumerate(game.cols) if column and game.fits(column[-1])]
        if fitting:
            yield {"mouse_pos": game.top(fitting[0]), "buttons": ["MOUSE_BUTTON_LEFT"]}
            yield {"mouse_pos": game.WASTE, "buttons": []}
        else:
            yield {"mouse_pos": game.STOCK, "tap": ["MOUSE_BUTTON_LEFT"]}
