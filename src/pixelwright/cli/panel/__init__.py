"""`pixelwright panel …`"""

from cyclopts import App

app = App(name="panel", help="Draw on a Pixoo panel, or in the terminal when there is none.")
