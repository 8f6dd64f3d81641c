"""How a command or a stage ends when it cannot finish."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evenodds._errors import EvenoddsError


@contextmanager
def exits_cleanly() -> Iterator[None]:
    """One line and a non-zero status for what the user can fix; SIGTERM cleans up like Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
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
