"""A sweep from start to end: plan it, measure what is missing, and write what it has found."""

import os
import shlex
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from pathlib import Path

from evenodds._core import EvenoddsError, progress, read_json, remove, say, write_text
from evenodds._render import Block, Bullets, Contents, Heading, TextTable, counted, to_html
from evenodds.pipeline.repository import git
from evenodds.pipeline.sweep import tasks
from evenodds.pipeline.sweep.grid import Grid, complete_overrides, expand
from evenodds.pipeline.sweep.launching import launch, names_launcher, with_launcher
from evenodds.pipeline.sweep.measurement import Measurement, is_stored
from evenodds.pipeline.sweep.plan import Plan, list_training, plan_jobs
from evenodds.pipeline.sweep.summary import RESULTS, Request, summarise
from evenodds.pipeline.sweep.workers import local_workers
from evenodds.pipeline.training.jobs import jobs_of
from evenodds.pipeline.training.trainer import trainings_at_once
from evenodds.pipeline.workspace import store

PAGE, FAILURES = "report.html", "failures.txt"
JOBS_A_TASK = 12
MOST_NAMED = 20  # failures on the terminal; the file has them all


@dataclass(frozen=True)
class Finished:
    """What to print, and then to raise if any job has failed."""

    blocks: list[Block]
    error: EvenoddsError | None


def preview_sweep(given: list[str]) -> Finished:
    """List the jobs and the models that they would train, and write nothing."""
    grid, plan = _prepare(given)
    count, untrained = list_training(plan)
    needs, rows = _word_needs(plan, count, untrained), []
    for job in plan.jobs:
        keys = [each.unshifted.key for each in jobs_of(job.settings)] if job.settings else []
        first = [untrained.pop(key) for key in keys if key in untrained]
        rows.append([str(job.point.number), *job.point.swept.values(), ", ".join(first)])
    table = TextTable(["job", *grid.points[0].swept, "trains"], rows)
    faults = [[job.fault] if job.fault else [] for job in plan.jobs]
    return Finished([table, needs], _error(plan, faults, "would fail"))


def run_sweep(given: list[str], metric: str) -> Finished:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    grid, plan = _prepare(given)
    folder, at_once = grid.folder(name), trainings_at_once()
    folder.mkdir(parents=True, exist_ok=True)
    say(_word_needs(plan, *list_training(plan)))
    described = git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
    commit = described.decode().strip() if described else None
    width = max(100, shutil.get_terminal_size((140, 24)).columns)
    with local_workers(at_once) as pool:
        causes = _measure(grid, plan, pool, at_once)
        summarising = pool.submit(summarise, Request(plan.jobs, grid.held, metric, folder, width))
        origin = {"sweep": name, "commit": commit}
        writing = [
            pool.submit(tasks.fill_folders, jobs, folder, causes, origin)
            for first in range(0, len(plan.jobs), JOBS_A_TASK)
            if (jobs := plan.jobs[first : first + JOBS_A_TASK])
        ]
        summary = summarising.result()
        sections = summary.sections if summary else []
        drawing = [pool.submit(tasks.draw, s.drawn, folder) for s in sections]
        failures = [
            each for done in progress("Writing", iterable=writing) for each in done.result()
        ]
        figures = [each.result() for each in drawing]

    lines = _name_failures(plan, failures)
    if lines:
        write_text(folder / FAILURES, "\n".join(lines) + "\n")
    else:
        remove(folder / FAILURES)
    error = _error(plan, failures, "failed; a rerun does only those")
    if summary is None:
        for stale in (RESULTS, PAGE):
            remove(folder / stale)
        return Finished([], error)
    page: list[Block] = [
        Heading(f"A sweep of {counted(len(plan.jobs), 'job')}", 1),
        shlex.join(["evenodds", "sweep", *given]) + (f", at commit {commit}." if commit else ""),
        Contents(),
    ]
    if lines:
        page += [Heading("Failures"), Bullets(lines)]
    page += summary.opening
    for section, figure in zip(sections, figures, strict=True):
        page += [section.blocks[0], figure, *section.blocks[1:]]
    write_text(folder / PAGE, to_html([*page, *summary.closing]))
    files = Bullets([f"The page: {folder / PAGE}", f"All results: {folder / RESULTS}"])
    return Finished([*summary.terminal, files], error)


def _prepare(given: list[str]) -> tuple[Grid, Plan]:
    grid = expand(with_launcher(complete_overrides(given)))
    return grid, plan_jobs(grid.points)


def _measure(grid: Grid, plan: Plan, pool: Executor, at_once: int) -> dict[str, str]:
    """Fill the store with every task's measurement, and return why any has failed."""
    keys = plan.task_keys()
    if not (batches := plan.list_batches({key for key in keys if Measurement.read(key)})):
        return {}
    store().mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(
            prefix="sweep-", dir=store(), ignore_cleanup_errors=True
        ) as name,
        progress("Sweeping", total=len(keys), unit="fit") as bar,
    ):
        scratch = Path(name)

        def show_progress() -> None:
            bar.update(sum(map(is_stored, keys)) - bar.n)

        if names_launcher(grid):
            launch(grid, batches, scratch, at_once, show_progress)
        else:
            waiting = {pool.submit(tasks.measure, each, scratch) for each in batches}
            while waiting:
                done, waiting = wait(waiting, timeout=0.5)
                for each in done:
                    each.result()
                show_progress()
        return {k: v for file in scratch.glob("*.json") for k, v in read_json(file).items()}


def _word_needs(plan: Plan, count: int, untrained: dict[str, str]) -> str:
    names = [f"{name} x{n}" if n > 1 else name for name, n in Counter(untrained.values()).items()]
    training = f"{len(untrained):,} to train ({', '.join(names)})" if names else "none to train"
    return f"{counted(len(plan.jobs), 'job')} with {counted(count, 'model')}: {training}."


def _name_failures(plan: Plan, failures: list[list[str]]) -> list[str]:
    return [
        f"job {job.point.number} ({' '.join(job.point.overrides)}): {cause}"
        for job, causes in zip(plan.jobs, failures, strict=True)
        for cause in causes
    ]


def _error(plan: Plan, failures: list[list[str]], verb: str) -> EvenoddsError | None:
    if not (lines := _name_failures(plan, failures)):
        return None
    if rest := lines[MOST_NAMED:]:
        lines[MOST_NAMED:] = [f"and {len(rest):,} more."]
    count = sum(map(bool, failures))
    return EvenoddsError("\n  ".join([f"{count} of {len(plan.jobs)} jobs {verb}.", *lines]))
