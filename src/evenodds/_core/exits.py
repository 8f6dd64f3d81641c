"""How a command or a stage ends when it cannot finish."""

import atexit
import errno
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evenodds._core.errors import EvenoddsError


def skip_last_collection() -> None:
    """On exit Python would walk every object of the numerical libraries: up to a quarter second."""
    atexit.register(gc.freeze)


def _interrupt(number: int, frame: object) -> None:
    """Not while cleaning up after an earlier interrupt: polars turns one Ctrl-C into two."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


@contextmanager
def exits_cleanly() -> Iterator[None]:
    """One line and a non-zero status for what the user can fix; SIGTERM cleans up like Ctrl-C."""
    skip_last_collection()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        yield
    except KeyboardInterrupt:
        print("evenodds: stopped. Finished work is kept; run again to go on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except EvenoddsError as error:
        sys.exit(f"evenodds: {error}")
    except OSError as error:
        is_full = os.strerror(errno.ENOSPC) in str(error)
        sys.exit(f"evenodds: {error}. {'Free some disk space' if is_full else 'Check the path'}.")
