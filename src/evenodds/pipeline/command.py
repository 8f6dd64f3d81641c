"""The DVC command that is running this stage. DVC tells a stage nothing of it."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Command(NamedTuple):
    forced_at: float | None = None
    runs_every_stage: bool = False


def follow_dvc() -> Command:
    """Read DVC's command line, and from now on end this stage if DVC is killed."""
    if "DVC_STAGE" not in os.environ:
        return Command()
    for process in psutil.Process().parents()[:4]:  # a shell or two may stand between
        with suppress(psutil.Error):
            words = process.cmdline()
            starts = [i for i, word in enumerate(words) if word in ("repro", "exp", "experiments")]
            if starts and any("dvc" in os.path.basename(word) for word in words[: starts[0]]):
                threading.Thread(target=_stop_after, args=[process], daemon=True).start()
                return _parsed(words[starts[0] :], process)
    return Command()


def _parsed(words: list[str], process: psutil.Process) -> Command:
    from dvc.cli import parse_args

    options = vars(parse_args(words))
    is_forced = options.get("force") or options.get("force_downstream")
    # psutil gives a start time only to within a second, and errs early on Linux.
    return Command(process.create_time() if is_forced else None, not options.get("targets"))


def _stop_after(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    signal.raise_signal(signal.SIGTERM)
