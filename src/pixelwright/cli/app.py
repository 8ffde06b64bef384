"""The tree of commands."""

from cyclopts import App, Parameter

from pixelwright.cli import game, panel
from pixelwright.cli.call import call
from pixelwright.cli.demo import demo
from pixelwright.cli.doctor import doctor
from pixelwright.cli.install import install
from pixelwright.cli.serve import serve
from pixelwright.cli.service import service
from pixelwright.cli.studio import studio
from pixelwright.version import __version__

app = App(
    name="pixelwright",
    help_format="plaintext",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
for command in (game.app, panel.app, call, demo, doctor, install, serve, service, studio):
    app.command(command)
