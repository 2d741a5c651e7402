"""The start of the command. It imports little, so that Ctrl-C is handled from the first moment."""

import _thread
import gc
import signal
import sys
from typing import Any


def main() -> None:
    # Searching numba's and polars' many long-lived objects for cycles is a fifth of a short command.
    gc.set_threshold(200_000)
    signals = []

    def stop(number: int, frame: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    def unraisable(details: Any) -> None:
        # Python drops an interrupt that lands in a callback, as those of the compiler are.
        if details.exc_type is not KeyboardInterrupt:
            return sys.__unraisablehook__(details)
        _thread.start_new_thread(_thread.interrupt_main, ())

    sys.unraisablehook = unraisable
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        from curvesift.cli.main import run

        status = run(sys.argv[1:])
    except BaseException:
        # A library that is interrupted while it is imported raises an error of its own.
        if not signals:
            raise
        print("Stopped.", file=sys.stderr)
        status = 130
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
