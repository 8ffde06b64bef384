"""`pixelwright game …`"""

from cyclopts import App

from pixelwright.cli.game.cast import cast
from pixelwright.cli.game.check import check

app = App(name="game", help="Run, check, search and test Pyxel games.")
app.command(check)
app.command(cast)
