"""The smallest game that shows a bare .pyxres to the readers."""

import sys

import pyxel

pyxel.init(16, 16)
pyxel.load(sys.argv[1])
pyxel.run(lambda: None, lambda: None)
