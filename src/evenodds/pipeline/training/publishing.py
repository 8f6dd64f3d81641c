"""Training for a DVC stage: from the store into a workspace's own files."""

import shutil
from pathlib import Path

from evenodds._core import digest, remove, replacing
from evenodds.pipeline.training.jobs import Job, jobs_key
from evenodds.pipeline.training.outputs import HELD_OUT
from evenodds.pipeline.training.records import (
    Record,
    read_records,
    recorded_predictions,
    write_records,
)
from evenodds.pipeline.training.store import Manifest, read_manifest, require_model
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
            if job.key in recorded:
                file, records[job.name] = recorded[job.key]
            else:
                stored, manifest = require_model(job)
                file, records[job.name] = stored / HELD_OUT, _record_of(job, manifest)
                if with_models and read_manifest(models / job.name) != manifest:
                    with replacing(models / job.name) as folder:
                        shutil.copytree(stored, folder)
            copy = scratch / f"{job.name}.parquet"
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for folder in list(models.glob("*")):
        if folder.name not in records:
            remove(folder)
    write_records(workspace, records)


def _record_of(job: Job, manifest: Manifest) -> Record:
    return Record(
        key=job.key,
        inputs=job.inputs,
        predictions=manifest.files[HELD_OUT][:16],
        model=digest(manifest.model_dump())[:16],
        processor=manifest.processor,
    )


def _is_up_to_date(jobs: list[Job], workspace: Workspace, lock: Path, *, with_models: bool) -> bool:
    records, models = read_records(workspace), workspace.data / MODELS
    files = [file for file in (workspace.data / PREDICTIONS).rglob("*") if file.is_file()]
    if not lock.exists() or jobs_key(jobs) not in lock.read_text("utf-8") or len(files) > len(jobs):
        return False
    if {name: record.key for name, record in records.items()} != {j.name: j.key for j in jobs}:
        return False
    return not with_models or all(
        (manifest := read_manifest(models / job.name, job.key))
        and _record_of(job, manifest) == records[job.name]
        for job in jobs
    )
