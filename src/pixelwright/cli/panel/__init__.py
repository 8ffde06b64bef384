"""`pixelwright panel …`"""

from cyclopts import App

from pixelwright.cli.panel.html import html
from pixelwright.cli.panel.text import text

app = App(name="panel", help="Draw on a Pixoo panel, or in the terminal when there is none.")
app.command(text)
app.command(html)
