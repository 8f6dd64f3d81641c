"""Stage: one model, and its predictions for the held-out rows.

DVC runs one stage at a time. So when it is running the whole pipeline, the first stage that must
train also trains the other missing models, on the idle core; their stages then find them in the
store. A forced run trusts only what was trained since it began.
"""

import shutil
from pathlib import Path

from evenodds._core import EvenoddsError, read_json, replacing, unknown, write_json, write_text
from evenodds.pipeline import (
    DATA,
    DROPPED,
    FINGERPRINTS,
    MANIFEST,
    PREDICTIONS,
    digest_of_data,
    follow_dvc,
    jobs_of,
    load_settings,
    model_folder,
    predictions_path,
    train_missing,
    trainings_at_once,
)


def run(name: str) -> None:
    if read_json(FINGERPRINTS)["trained"].get(name) == DROPPED:  # see _lag.py
        write_json(model_folder(name) / MANIFEST, {"key": DROPPED})
        write_text(predictions_path(name), DROPPED)  # DVC warns of an empty file
        return
    jobs = {job.name: job for job in jobs_of(load_settings(), DATA, digest_of_data(DATA))}
    if name not in jobs:
        raise unknown("model", name, jobs)
    own, command = jobs[name], follow_dvc()
    if not own.find(command.forced_at):
        wanted = list(jobs.values()) if command.runs_every_stage else [own]
        failures = train_missing(wanted, at_once=trainings_at_once(), since=command.forced_at)
        if own.key in failures:
            raise EvenoddsError(failures[own.key])
    publish(name, own.find(command.forced_at) or own.entry)


def publish(name: str, results: Path) -> None:
    with replacing(model_folder(name)) as folder:
        shutil.copytree(results, folder)
    with replacing(predictions_path(name)) as file:
        shutil.copyfile(model_folder(name) / PREDICTIONS, file)
