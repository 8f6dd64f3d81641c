"""Stage: the predictions of a side study of the main pipeline's settings."""

from evenodds.pipeline import STUDIES, Workspace, current_settings, publish
from evenodds.studies import experiment_named


def run(workspace: Workspace) -> None:
    jobs = experiment_named(workspace.name, current_settings()).jobs()
    publish(jobs, workspace, STUDIES / "dvc.lock", with_models=False)
