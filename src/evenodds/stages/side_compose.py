"""Stage: digests of what a side study's training and its result depend on."""

from evenodds._core import write_json
from evenodds.pipeline import Workspace, current_settings, jobs_key
from evenodds.studies import experiment_named


def run(workspace: Workspace) -> None:
    study = experiment_named(workspace.name, current_settings())
    write_json(workspace.fingerprints, {"train": jobs_key(study.jobs()), "report": study.key()})
