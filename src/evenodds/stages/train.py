"""Stage: one model, and its predictions for the held-out rows.

DVC runs one stage at a time. So when it is running the whole pipeline, the first stage that must
train also trains the other missing models, on the idle core; their stages then find them in the
store. A forced run trusts only what was trained since it began.
"""

import shutil
from pathlib import Path

from evenodds._errors import EvenoddsError, unknown
from evenodds._files import replacing
from evenodds.stages._dvc import follow_dvc
from evenodds.stages._settings import DATA, load_settings, model_folder, predictions_path
from evenodds.stages._store import PREDICTIONS, jobs_of
from evenodds.stages._trainer import cores, train_missing


def run(name: str) -> None:
    jobs = {job.name: job for job in jobs_of(load_settings(), DATA)}
    if name not in jobs:
        raise unknown("model", name, jobs)
    own, command = jobs[name], follow_dvc()
    if not own.find(command.forced_at):
        wanted = list(jobs.values()) if command.runs_every_stage else [own]
        failures = train_missing(wanted, at_once=cores(), since=command.forced_at)
        if own.key in failures:
            raise EvenoddsError(failures[own.key])
    publish(name, own.find(command.forced_at) or own.entry)


def publish(name: str, results: Path) -> None:
    with replacing(model_folder(name)) as folder:
        shutil.copytree(results, folder)
    with replacing(predictions_path(name)) as file:
        shutil.copyfile(model_folder(name) / PREDICTIONS, file)
