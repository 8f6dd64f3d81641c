"""Independent pieces of a stage, on all cores."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar, cast

from threadpoolctl import threadpool_limits

from evenodds._core import EvenoddsError, die_with_parent

Result = TypeVar("Result")
MAX_PROCESSES = 4
LARGE_BLOCK = 30 << 20

_tasks: Sequence[Callable[[], object]] = ()


def in_parallel(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """Tasks may use NumPy and matplotlib, but not polars, whose threads do not survive a fork.

    Without fork each process would spend longer importing than working, so they run in turn.
    """
    global _tasks
    processes = min(len(tasks), os.cpu_count() or 1, MAX_PROCESSES)
    # Once glibc has freed a block this large, it keeps smaller ones for the next arrays. Otherwise
    # a third of the time goes to asking the kernel for fresh pages.
    bytes(LARGE_BLOCK)
    with threadpool_limits(1):
        if sys.platform != "linux" or processes < 2:
            return [task() for task in tasks]
        _tasks = tasks
        gc.freeze()  # or each child would copy the pages that its collector looks at
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(processes, context, _follow_parent) as pool:
            # Not `map`: when stopped, it cancels futures that the pool is marking as failed.
            futures = [pool.submit(_run, index) for index in range(len(tasks))]
            try:
                return [cast(Result, future.result()) for future in futures]
            except BrokenExecutor:
                raise EvenoddsError("A helper process was killed. Free some memory.") from None


def _run(index: int) -> object:
    return _tasks[index]()


def _follow_parent() -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
