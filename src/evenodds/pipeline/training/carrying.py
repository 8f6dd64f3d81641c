"""Carrying predictions over a refactor, once small runs have shown that it changes none."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from evenodds._core import EvenoddsError, digest, remove, write_json
from evenodds.pipeline.data.keys import dataset_key, row_settings, source_digest
from evenodds.pipeline.data.steps import prepare_data
from evenodds.pipeline.parquet import read_note, read_table
from evenodds.pipeline.repository import extract
from evenodds.pipeline.training.jobs import Job
from evenodds.pipeline.training.outputs import HELD_OUT
from evenodds.pipeline.training.records import read_records, write_records
from evenodds.pipeline.training.store import (
    MANIFEST,
    entry_of,
    find_model,
    model_folders,
    read_manifest,
)
from evenodds.pipeline.training.trainer import train_jobs
from evenodds.pipeline.workspace import DATASET, SPLIT, Workspace, store

SMALL_LIMITS = (2_000, 20_000, 200_000)  # rows; the first that leaves both classes in each part
CARRIED, UNCHANGED, DIFFERENT = "carried over", "already current", "predictions differ"
UNKNOWN, NO_REFACTOR = "not made by that commit", "more than code has changed"


class Trial(BaseModel):
    """`evidence` digests a job's rows at full size, and its model's predictions on small runs."""

    key: str
    inputs: dict[str, str]
    evidence: str


Trials = TypeAdapter(dict[str, dict[str, Trial]])  # by the workspace's name, then the job's


def try_out(sets: dict[Workspace, list[Job]]) -> dict[str, dict[str, Trial]]:
    """Of the jobs that differ only in seed or size of shift, the first and the last run small."""

    def kind(job: Job) -> str:
        rows = row_settings(job.data, "balance", "split") | {"seed": None}
        return digest([job.recipe, source_digest(job.data.dataset), rows, bool(job.data.shift)])

    alike = defaultdict(list)
    for job in sorted((job for jobs in sets.values() for job in jobs), key=lambda j: j.data.seed):
        alike[kind(job)].append(job)
    small = {name: [_shrink(jobs[0]), _shrink(jobs[-1])] for name, jobs in alike.items()}
    train_jobs([job for pair in small.values() for job in pair])
    datasets: dict[str, str] = {}

    def trial(job: Job) -> Trial:
        folder = prepare_data(job.data)
        if (key := dataset_key(job.data.dataset)) not in datasets:
            datasets[key] = _content(folder / DATASET)
        files = [(find_model(each) or entry_of(each.key)) / HELD_OUT for each in small[kind(job)]]
        seen = [datasets[key], *map(_content, [folder / SPLIT, *files]), *map(read_note, files)]
        return Trial(key=job.key, inputs=job.inputs, evidence=digest(seen))

    return {each.name or "": {job.name: trial(job) for job in jobs} for each, jobs in sets.items()}


def _shrink(job: Job) -> Job:
    for limit in SMALL_LIMITS:
        limit = min(limit, job.data.balance.limit or limit)
        data = job.data.model_copy(
            update={"balance": job.data.balance.model_copy(update={"limit": limit})}
        )
        with suppress(EvenoddsError):
            prepare_data(data)
            return Job(f"small {job.name}", job.recipe, data)
    return job


@cache
def _content(path: Path) -> str:
    table = read_table(path)
    rows = hashlib.sha256(table.hash_rows().to_numpy().tobytes())
    return digest([str(table.schema), rows.hexdigest()])


def carry(commit: str, table: Path | None) -> dict[Workspace, dict[str, str]]:
    """Compare that commit's code with today's, and return what became of each job's predictions.

    `table` is the user's data file, which the commit may not hold.
    """
    with tempfile.TemporaryDirectory() as name:
        extract(commit, Path(name))
        if table and table.exists() and not (copy := Path(name, table)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if table.is_dir() else shutil.copyfile)(table, copy)
        before = _run_trials(Path(name))
    outcomes = {}
    for name, trials in _run_trials(Path.cwd()).items():
        workspace, found = Workspace(name or None), {}
        records = read_records(workspace)
        for job, new in trials.items():
            old, record = before.get(name, {}).get(job), records.get(job)
            found[job] = _outcome(record.key if record else None, old, new)
            if record and found[job] == CARRIED:
                _rekey_models(record.key, new.key)
                record.key, record.inputs = new.key, new.inputs
        if CARRIED in found.values():
            write_records(workspace, records)
        outcomes[workspace] = found
    return outcomes


def _run_trials(folder: Path) -> dict[str, dict[str, Trial]]:
    command = [sys.executable, "-m", "evenodds.stages", "trial"]
    environment = os.environ | {"EVENODDS_STORE": str(store())}
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
    if done.returncode:
        raise EvenoddsError("The small runs failed, as said above. Nothing was carried over.")
    return Trials.validate_json(done.stdout)


def _outcome(recorded: str | None, old: Trial | None, new: Trial) -> str:
    if recorded == new.key:
        return UNCHANGED
    if old is None or recorded != old.key:
        return UNKNOWN
    if {part for part, value in new.inputs.items() if old.inputs.get(part) != value} - {
        "code",
        "modules",
    }:
        return NO_REFACTOR
    return CARRIED if old.evidence == new.evidence else DIFFERENT


def _rekey_models(old: str, new: str) -> None:
    for folder in model_folders(old):
        if manifest := read_manifest(folder, old):
            write_json(folder / MANIFEST, manifest.model_dump() | {"key": new})
            if folder == entry_of(old):
                remove(entry_of(new))
                folder.rename(entry_of(new))
