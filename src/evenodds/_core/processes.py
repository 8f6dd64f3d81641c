"""Child processes that do not outlive their owner."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

PR_SET_PDEATHSIG = 1


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent ends. Only Linux can."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def call_when_gone(pid: int, action: Callable[[], object]) -> None:
    """Run `action` in a thread once that process has ended, however it ends."""
    import psutil

    # Polling, since on Windows a thread that blocks on a pipe can hang the import of NumPy.
    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        action()

    threading.Thread(target=watch, daemon=True).start()


def kill_descendants(pid: int) -> None:
    import psutil

    children = []
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(pid).children(recursive=True)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
