"""`pixelwright panel …`"""

from cyclopts import App

from pixelwright.cli.panel.control import control
from pixelwright.cli.panel.discover import discover
from pixelwright.cli.panel.emulate import emulate
from pixelwright.cli.panel.html import html
from pixelwright.cli.panel.image import image
from pixelwright.cli.panel.playlist import playlist
from pixelwright.cli.panel.scene import scene
from pixelwright.cli.panel.starter import starter
from pixelwright.cli.panel.text import text

app = App(name="panel", help="Draw on an LED panel, or in the terminal when there is none.")
app.command(text)
app.command(image)
app.command(scene)
app.command(starter)
app.command(html)
app.command(playlist)
app.command(control)
app.command(discover)
app.command(emulate)
