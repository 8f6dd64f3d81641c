"""Processes on this machine, which import the libraries only once between them."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import forkserver

from evenodds._core import EvenoddsError, call_when_gone

# A plain fork would do without a second import, but polars' threads do not survive one.
METHOD = "forkserver" if sys.platform == "linux" else "spawn"
# New objects between searches for garbage. Imports and Hydra make many, and little of that.
RARE_COLLECTION = 100_000


def warm_up() -> None:
    """Start the workers' imports, which then run while this process composes the jobs."""
    gc.set_threshold(RARE_COLLECTION)
    if METHOD == "forkserver":
        multiprocessing.set_forkserver_preload(["evenodds.pipeline.sweep.preloaded"])
        forkserver.ensure_running()


@contextmanager
def local_workers(count: int) -> Iterator[ProcessPoolExecutor]:
    """A pool that does not outlive this process, and that stops at once if this one is stopped."""
    context = multiprocessing.get_context(METHOD)
    with ProcessPoolExecutor(count, context, _follow, (os.getpid(),)) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise EvenoddsError(
                "A worker was killed. Free some memory and run again; finished work is kept."
            ) from None
        except BaseException:
            # A training process sees its worker go, and clears up.
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def _follow(owner: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    call_when_gone(owner, lambda: os._exit(1))
