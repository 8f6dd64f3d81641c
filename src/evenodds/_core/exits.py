"""How a command or a stage ends when it cannot finish."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evenodds._core.errors import EvenoddsError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def collect_seldom() -> None:
    """Spare Python its walks over every object of the numerical libraries, and the last on exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _interrupt(number: int, frame: object) -> None:
    """Not while cleaning up after an earlier interrupt: polars turns one Ctrl-C into two."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def _mend_streams() -> None:
    """Python sets a closed stream to None, and `print` would then lose a result without a word."""
    # Opened the wrong way round, the first two fail when they are used.
    for name, access, mode in [
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ]:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a column's name may not fit its encoding
        sys.stdout.reconfigure(errors="backslashreplace")


def _flush_output() -> None:
    """Fail now, while there can be a message, and not once more when Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


@contextmanager
def exits_cleanly() -> Iterator[None]:
    """One line and a non-zero status for what the user can fix; SIGTERM cleans up like Ctrl-C."""
    collect_seldom()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    _mend_streams()
    try:
        try:
            yield
        finally:
            _flush_output()
    except KeyboardInterrupt:
        print("evenodds: stopped. Finished work is kept; run again to go on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.exit(141)
    except EvenoddsError as error:
        sys.exit(f"evenodds: {error}")
    except MemoryError:
        sys.exit("evenodds: memory ran out. Use fewer rows or columns, or a larger machine.")
    except OSError as error:
        if error.errno == errno.EBADF:
            sys.exit("evenodds: standard input or output is closed. Use a file or a pipe.")
        is_full = any(os.strerror(code) in str(error) for code in NO_ROOM)
        sys.exit(f"evenodds: {error}. {'Free some disk space' if is_full else 'Check the path'}.")
