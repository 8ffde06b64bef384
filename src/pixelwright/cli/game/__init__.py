"""`pixelwright game …`"""

from cyclopts import App

from pixelwright.cli.game.cast import cast
from pixelwright.cli.game.check import check
from pixelwright.cli.game.explore import explore
from pixelwright.cli.game.run import run
from pixelwright.cli.game.test import test

app = App(name="game", help="Run, check, search and test Pyxel games.")
app.command(run)
app.command(check)
app.command(explore)
app.command(test)
app.command(cast)
