"""The code that runs inside a game's process.

It may run under the game's own interpreter, where Pixelwright is not installed. So it imports only
the standard library, `pyxel` and, relatively, itself. The server imports only `wire`, and
`inspect.renames` and `inspect.letter_case`, which do not import `pyxel`.
"""
