"""Trains jobs into the store, several at a time, each in a process of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from evenodds._core import EvenoddsError, kill_descendants, progress, remove, say, write_text
from evenodds.pipeline.data.kernels import repeatable_environment
from evenodds.pipeline.data.steps import prepare_data
from evenodds.pipeline.training import worker
from evenodds.pipeline.training.jobs import Job
from evenodds.pipeline.training.store import entry_of, find_model, require_model, seal
from evenodds.pipeline.training.worker import ERROR, JOB, OUT, PROGRESS, Order


class _Training:
    """A running worker. Leaving `stack` ends it and removes all trace of it."""

    def __init__(self, job: Job, stack: ExitStack, cores: int) -> None:
        self.job, self.stack, self.started = job, stack, time.monotonic()
        folder, prefix = entry_of(job.key).parent, f"{job.key}.partial-"
        for abandoned in folder.glob(f"{prefix}*"):
            remove(abandoned)
        trained = str(require_model(job.unshifted)[0].resolve()) if job.data.shift else None
        data, shift = str(prepare_data(job.data)), job.data.shift.model_dump()
        order = list(Order(job.recipe, job.data.seed, data, cores, shift, trained))
        environment = repeatable_environment(job.recipe.get("threads", 1))
        self.verb = "Predicting shifted images with" if trained else "Training"
        scratch = tempfile.TemporaryDirectory(prefix=prefix, dir=folder, ignore_cleanup_errors=True)
        self.scratch = Path(stack.enter_context(scratch))
        (self.scratch / OUT).mkdir()
        write_text(self.scratch / JOB, yaml.safe_dump(order, sort_keys=False))
        self.process = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", worker.__name__, str(os.getpid()), self.scratch],
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context((self.scratch / "log").open("wb")),
                stderr=subprocess.STDOUT,
                env=environment | {"TMPDIR": str(self.scratch)},
                start_new_session=True,
            )
        )
        stack.callback(self._kill)
        self.bar = stack.enter_context(
            progress(f"{self.verb} {job.name}", total=1, bar_format="{l_bar}{bar:20}| {elapsed}")
        )

    def _kill(self) -> None:
        if self.process.poll() is None:
            kill_descendants(self.process.pid)
            self.process.kill()

    def is_running(self) -> bool:
        share = self.bar.n
        with suppress(OSError, ValueError):
            share = float((self.scratch / PROGRESS).read_text())
        self.bar.update(share - self.bar.n)
        return self.process.poll() is None

    def finish(self) -> str | None:
        """Move the results into the store, or return why there are none."""
        job, entry, status = self.job, entry_of(self.job.key), self.process.returncode
        with self.stack:
            if status == 0:
                seal(job, self.scratch / OUT)
                remove(entry)
                (self.scratch / OUT).rename(entry)
                done = "Predicted shifted images with" if job.data.shift else "Trained"
                say(f"{done} {job.name} in {time.monotonic() - self.started:.0f} s")
                return None
            log = shutil.copyfile(self.scratch / "log", entry.with_suffix(".log"))
            cause = f"its process ended with status {status}; check memory and disk"
            with suppress(OSError):
                cause = (self.scratch / ERROR).read_text("utf-8").strip() or cause
            return f"{self.verb} {job.name} failed: {cause} (log: {log})"


def train_jobs(jobs: list[Job], *, at_once: int | None = None, again: bool = False) -> None:
    """Train those that have no model yet, or all `again`. One that fails does not stop the rest.

    A job that another process is training is waited for.
    """
    if shifted := [job for job in jobs if job.data.shift and (again or not find_model(job))]:
        plain = {job.key: job for job in jobs if not job.data.shift}
        plain |= {job.unshifted.key: job.unshifted for job in shifted}
        _run(list(plain.values()), at_once, again=again)
        _run(shifted, at_once, again=again)
    else:
        _run(jobs, at_once, again=again)


def _run(jobs: list[Job], at_once: int | None, *, again: bool) -> None:
    # A caller that sets `at_once` is one of several processes, which share the cores.
    cores = 1 if at_once else _count_cores()
    at_once = at_once or trainings_at_once()
    waiting = sorted(jobs, key=lambda job: job.is_long, reverse=True)
    running: list[_Training] = []
    failures = []
    with ExitStack() as everything:
        while waiting or running:
            for job in list(waiting):
                if len(running) < at_once and (stack := _lock(job)):
                    waiting.remove(job)
                    everything.enter_context(stack)
                    if again or not find_model(job):
                        reserved = sum(each.job.is_long for each in running)
                        running.append(_Training(job, stack, max(1, cores - reserved)))
                    else:
                        stack.close()
            for training in [each for each in running if not each.is_running()]:
                running.remove(training)
                if cause := training.finish():
                    failures.append(cause)
                    if waiting or running:
                        say(f"{cause}. The other models go on.")
            time.sleep(0.03 if waiting or running else 0)
    if failures:
        raise EvenoddsError("\n".join(failures))


def _count_cores() -> int:
    from joblib import cpu_count  # which heeds the limits of a container

    return int(cpu_count())


def _lock(job: Job) -> ExitStack | None:
    """A stack that holds the job's lock, unless another process does."""
    path, stack = entry_of(job.key).with_suffix(".lock"), ExitStack()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(path).acquire(blocking=False))
    except Timeout:
        return None
    return stack


def trainings_at_once() -> int:
    """Two models fit in 3 GB, and one of them is most of the work."""
    wanted = os.environ.get("EVENODDS_JOBS") or str(min(2, os.cpu_count() or 1))
    if not wanted.isdecimal() or int(wanted) < 1:
        raise EvenoddsError(f"EVENODDS_JOBS is {wanted!r}. Set it to 1 or more, or unset it.")
    return int(wanted)
