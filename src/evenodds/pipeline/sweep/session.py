"""Ending a sweep's processes."""

import os
from contextlib import suppress

import psutil

from evenodds._core import kill_descendants


def kill_session(leader: int) -> None:
    """Kill a process and all of its session, orphans too.

    Training workers have sessions of their own. They see their parent go, and clear up.
    """
    if os.name == "posix":
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if process.pid != leader and os.getsid(process.pid) == leader:
                    process.kill()
    else:
        kill_descendants(leader)
    with suppress(psutil.Error):
        psutil.Process(leader).kill()
