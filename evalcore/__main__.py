"""The `evalcore` command, and `python -m evalcore`."""

import gc


def start() -> None:
    """Run the command line.

    Imports and results make many objects and little garbage. Collecting seldom, and not at all on
    the way in or out, takes a fifth off a run's processor time.
    """
    gc.disable()
    try:
        from evalcore.cli import main
    except KeyboardInterrupt:  # Nothing has begun. The status is that of any interrupted command.
        raise SystemExit(3) from None

    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
