"""The `evalcore` command, and `python -m evalcore`."""

import gc


def start() -> None:
    """Run the command line.

    Imports and results make many objects and little garbage. Collecting seldom, and not at all on
    the way out, takes a fifth off a run's processor time.
    """
    gc.set_threshold(100_000)
    from evalcore.cli import main

    gc.freeze()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
