"""Training for a DVC stage: from the store into a workspace's own files."""

import shutil
from pathlib import Path

from evenodds._core import EvenoddsError, digest, remove, replacing
from evenodds.pipeline.training.jobs import Job, jobs_key
from evenodds.pipeline.training.outputs import HELD_OUT
from evenodds.pipeline.training.records import (
    Record,
    read_records,
    recorded_predictions,
    write_records,
)
from evenodds.pipeline.training.store import find_model, read_manifest
from evenodds.pipeline.training.trainer import train_jobs
from evenodds.pipeline.workspace import MODELS, PREDICTIONS, Workspace


def publish(jobs: list[Job], workspace: Workspace, lock: Path, *, with_models: bool) -> None:
    """Give the workspace these jobs' predictions and no others, training only what is lacking.

    DVC tells a stage nothing of --force. But it has no other reason to run one whose outputs are
    just as its `lock` file recorded them, so then everything trains again.
    """
    is_forced = _is_up_to_date(jobs, workspace, lock, with_models=with_models)
    recorded = {} if is_forced or with_models else recorded_predictions()
    train_jobs([job for job in jobs if job.key not in recorded], again=is_forced)

    records, models = {}, workspace.data / MODELS
    with replacing(workspace.data / PREDICTIONS) as scratch:
        for job in jobs:
            file, records[job.name] = recorded.get(job.key) or _from_model(job, find_model(job))
            copy = scratch / f"{job.name}.parquet"
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            if with_models and read_manifest(models / job.name) != read_manifest(file.parent):
                with replacing(models / job.name) as folder:
                    shutil.copytree(file.parent, folder)
    for folder in list(models.glob("*")):
        if folder.name not in records:
            remove(folder)
    write_records(workspace, records)


def _from_model(job: Job, folder: Path | None) -> tuple[Path, Record]:
    if folder is None or (manifest := read_manifest(folder, job.key)) is None:
        raise EvenoddsError(f"The model {job.name} has gone from the store. Run this again.")
    record = Record(
        key=job.key,
        inputs=job.inputs,
        predictions=manifest.files[HELD_OUT][:16],
        model=digest(manifest.model_dump())[:16],
        processor=manifest.processor,
    )
    return folder / HELD_OUT, record


def _is_up_to_date(jobs: list[Job], workspace: Workspace, lock: Path, *, with_models: bool) -> bool:
    records, models = read_records(workspace), workspace.data / MODELS
    files = [file for file in (workspace.data / PREDICTIONS).rglob("*") if file.is_file()]
    if not lock.exists() or jobs_key(jobs) not in lock.read_text("utf-8") or len(files) > len(jobs):
        return False
    if {name: record.key for name, record in records.items()} != {j.name: j.key for j in jobs}:
        return False
    return not with_models or all(
        read_manifest(models / job.name, job.key)
        and _from_model(job, models / job.name)[1] == records[job.name]
        for job in jobs
    )
