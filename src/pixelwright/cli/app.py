"""The tree of commands."""

from cyclopts import App, Parameter

from pixelwright import __version__
from pixelwright.cli.call import call
from pixelwright.cli.demo import demo
from pixelwright.cli.doctor import doctor
from pixelwright.cli.install import install
from pixelwright.cli.options import GAME_HELP, PANEL_HELP
from pixelwright.cli.serve import serve

app = App(
    name="pixelwright",
    help="Plays Pyxel games without a window and draws on Divoom Pixoo LED panels.\n\n"
    "With no command, runs the MCP server. New here? Try: pixelwright demo",
    help_format="plaintext",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
# By name, so that each is imported only when it is asked for.
app.command("pixelwright.cli.game:app", name="game", help=GAME_HELP)
app.command("pixelwright.cli.panel:app", name="panel", help=PANEL_HELP)
for command in (call, demo, doctor, install, serve):
    app.command(command)
