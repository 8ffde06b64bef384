"""Started by path: `python __main__.py fork FD` or `python __main__.py spawn SERVER_PID`."""

import sys


def main() -> None:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("Games need Python 3.11 or later, and this is " + sys.version.split()[0] + ".")
    if not sys.flags.safe_path:
        del sys.path[0]
    at_start_up = frozenset(sys.modules)

    import importlib
    import importlib.util
    import os

    try:
        importlib.import_module("pyxel").set_dropped_files  # noqa: B018
    except (ImportError, AttributeError) as error:
        sys.exit(f"Pyxel 2.9.9 or later is not installed for it ({error}).")

    # Under a name of its own, which no game's module has.
    name = "_pixelwright_worker"
    source = os.path.join(os.path.dirname(os.path.abspath(__file__)), "__init__.py")
    spec = importlib.util.spec_from_file_location(name, source)
    assert spec is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    way = {"fork": "zygote", "spawn": "spawned"}[sys.argv[1]]
    start = importlib.import_module(f"{name}.serve.{way}")
    start.main(int(sys.argv[2]), at_start_up)


if __name__ == "__main__":
    main()
