"""Independent pieces of a stage, on all cores."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
MAX_PROCESSES = 4

_tasks: Sequence[Callable[[], object]] = ()


def in_parallel(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """Tasks may use NumPy and matplotlib, but not polars, whose threads do not survive a fork.

    Without fork each process would spend longer importing than working, so they run in turn.
    """
    global _tasks
    processes = min(len(tasks), os.cpu_count() or 1, MAX_PROCESSES)
    with threadpool_limits(1):
        if sys.platform != "linux" or processes < 2:
            return [task() for task in tasks]
        _tasks = tasks
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(processes, context, _follow_parent) as pool:
            return list(pool.map(_run, range(len(tasks))))  # type: ignore[arg-type]


def _run(index: int) -> object:
    return _tasks[index]()


def _follow_parent() -> None:
    import ctypes
    import signal

    ctypes.CDLL(None).prctl(1, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
