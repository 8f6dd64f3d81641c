"""Trains the jobs that the store lacks, several at a time, each in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from evenodds._core import EvenoddsError, kill_descendants, progress, remove, say, write_json
from evenodds.pipeline.fingerprints import PACKAGE
from evenodds.pipeline.paths import DATASET, SPLIT
from evenodds.pipeline.training.store import Job
from evenodds.pipeline.training.worker import ERROR, JOB, OUT, PROGRESS

# Sums depend on how they are shared among threads, so every model trains on one.
ENVIRONMENT = {
    f"{name}_THREADS": "1"
    for name in (
        *("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "POLARS_MAX"),
        *("TF_NUM_INTRAOP", "TF_NUM_INTEROP"),
    )
} | {"CUDA_VISIBLE_DEVICES": "-1", "KERAS_BACKEND": "tensorflow", "PYTHONHASHSEED": "0"}


class _Training:
    """A running worker. Leaving `stack` ends it and removes all trace of it."""

    def __init__(self, job: Job, stack: ExitStack) -> None:
        self.job, self.stack, self.started = job, stack, time.monotonic()
        folder, prefix = job.entry.parent, f"{job.key}.partial-"
        for abandoned in folder.glob(f"{prefix}*"):
            remove(abandoned)
        scratch = tempfile.TemporaryDirectory(prefix=prefix, dir=folder, ignore_cleanup_errors=True)
        self.scratch = Path(stack.enter_context(scratch))
        (self.scratch / OUT).mkdir()
        inputs = {"dataset": str(job.data / DATASET), "split": str(job.data / SPLIT)}
        write_json(self.scratch / JOB, {"recipe": job.recipe, "seed": job.seed} | inputs)
        path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
        self.process = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "evenodds.training.worker", self.scratch],
                stdin=subprocess.PIPE,
                stdout=stack.enter_context((self.scratch / "log").open("wb")),
                stderr=subprocess.STDOUT,
                env=os.environ | ENVIRONMENT | {"PYTHONPATH": path, "TMPDIR": str(self.scratch)},
                start_new_session=True,
            )
        )
        stack.callback(self._kill)
        self.bar = stack.enter_context(
            progress(f"Training {job.name}", total=1, bar_format="{l_bar}{bar:20}| {elapsed}")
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
        job = self.job
        with self.stack:
            if self.process.returncode == 0:
                job.seal(self.scratch / OUT)
                remove(job.entry)
                (self.scratch / OUT).rename(job.entry)
                seconds = time.monotonic() - self.started
                say(f"Trained {job.name} in {seconds:.0f} s")
                return None
            log = (self.scratch / "log").replace(job.entry.with_suffix(".log"))
            cause = (
                f"its process ended with status {self.process.returncode}; check memory and disk"
            )
            with suppress(OSError):
                cause = (self.scratch / ERROR).read_text("utf-8").strip() or cause
            return f"Training {job.name} failed: {cause} (log: {log})"


def train_missing(
    jobs: list[Job], *, at_once: int = 1, since: float | None = None
) -> dict[str, str]:
    """Return the cause of each failure by job key. Another process's job is waited for."""
    # H2O's jobs take longest, so they start first.
    waiting = sorted(jobs, key=lambda job: job.recipe["library"] != "h2o")
    running: list[_Training] = []
    failures = {}
    with ExitStack() as everything:
        while waiting or running:
            for job in list(waiting):
                if len(running) < at_once and (lock := _claim(job)):
                    waiting.remove(job)
                    stack = everything.enter_context(ExitStack())
                    stack.callback(lock.release)
                    if job.find(since):
                        stack.close()
                    else:
                        running.append(_Training(job, stack))
            for training in [each for each in running if not each.is_running()]:
                running.remove(training)
                if cause := training.finish():
                    failures[training.job.key] = cause
                    if waiting or running:
                        say(f"{cause}. The other models go on.")
            time.sleep(0.03 if waiting or running else 0)
    return failures


def _claim(job: Job) -> BaseFileLock | None:
    job.entry.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(job.entry.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def trained(jobs: list[Job], *, at_once: int = 1, since: float | None = None) -> list[Path]:
    """The folder of each job's results, after training what is missing."""
    found = [job.find(since) for job in jobs]
    missing = [job for job, folder in zip(jobs, found, strict=True) if folder is None]
    if failures := train_missing(missing, at_once=at_once, since=since):
        raise EvenoddsError("\n".join(failures.values()))
    return [folder or job.find(since) or job.entry for job, folder in zip(jobs, found, strict=True)]


def trainings_at_once() -> int:
    """Two models fit in 3 GB, and one of them is most of the work."""
    wanted = os.environ.get("EVENODDS_JOBS") or str(min(2, os.cpu_count() or 1))
    if not wanted.isdecimal() or int(wanted) < 1:
        raise EvenoddsError(f"EVENODDS_JOBS is {wanted!r}. Set it to 1 or more, or unset it.")
    return int(wanted)
