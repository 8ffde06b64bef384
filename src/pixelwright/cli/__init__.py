"""The command line. Its modules import nothing heavy at the top, so that `--help` is quick."""

import atexit
import gc
import os
import sys

from pixelwright.errors import PixelwrightError, naming_machine_problems

# The whole tree on one screen, which the parser cannot show. A test keeps it complete.
OVERVIEW = """\
Pixelwright plays Pyxel games without a window and draws on Pixoo and WLED panels.

Usage: pixelwright [COMMAND] ...       COMMAND --help gives each one's options.

  demo             See it work, with no device and no settings
  studio           Play and rewind games, and look after panels, in a browser
  install          Print the configuration for an MCP client
  doctor           Check Pyxel, the browser and each panel
  serve            Run the MCP server; the default with no command
  call             Call any tool with its MCP arguments

  game check       Find mistakes in a game's source
  game run         Play it with scripted input; see pictures and state
  game explore     Search for input that reaches a goal or breaks it
  game test        Run saved playtests
  game cast        Play it on a panel, from this keyboard

  panel text       Show text
  panel image      Show a picture or an animation
  panel scene      Draw text, icons, shapes and charts from a JSON file
  panel starter    Print a ready-made scene, such as a clock or a forecast
  panel html       Draw a web page
  panel playlist   Rotate saved screens and keep them current
  panel control    Read or change brightness, channel and gadgets
  panel discover   Find the panels on this network
  panel emulate    Run an emulated panel with a live web page

  service install    Keep panels current from each login on
  service uninstall  Undo that
  service run        Run the service in this terminal
  service status     Say whether it runs, and what it keeps
  service stop       End it
  service token      Print the token of its webhook

  --version        Print the version

With no panel in PIXOO_IP, the drawing commands draw in the terminal."""


def _dispatch(words: list[str]) -> None:
    if words in ([], ["serve"], ["serve", "--stdio"]):
        # Clients give a server little time to start, and this one has nothing to parse.
        from pixelwright.cli.serve import serve

        serve(stdio="--stdio" in words)
    elif words in (["--help"], ["-h"], ["help"]):
        print(OVERVIEW)
    else:
        from pixelwright.cli.app import app

        app()


def main() -> None:
    # Our matrices are tiny, and a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and frees none, so looking for cycles that often is wasted time;
    # and at exit the system frees everything.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        with naming_machine_problems():
            _dispatch(sys.argv[1:])
    except PixelwrightError as error:
        from pixelwright.cli.output import print_failure

        print_failure(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
