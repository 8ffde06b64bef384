"""`pixelwright game …`"""

from cyclopts import App

app = App(name="game", help="Run, check, search and test Pyxel games.")
