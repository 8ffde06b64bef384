"""The command line. Its modules import nothing heavy at the top, so that `--help` is quick."""

import atexit
import gc
import os
import sys

from pixelwright.errors import PixelwrightError


def main() -> None:
    # Our matrices are tiny, and a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and frees none, so looking for cycles that often is wasted time;
    # and at exit the system frees everything.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        if sys.argv[1:] in ([], ["serve"]):
            # Clients give a server little time to start, and this one has nothing to parse.
            from pixelwright.cli.serve import serve

            serve()
        else:
            from pixelwright.cli.app import app

            app()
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
