"""Stage: the predictions of a side study of the main pipeline's settings."""

from evenodds.pipeline import MAIN, STUDIES, Workspace, load_settings, publish
from evenodds.studies import experiment_named


def run(workspace: Workspace) -> None:
    jobs = experiment_named(workspace.name, load_settings(MAIN)).jobs()
    publish(jobs, workspace, STUDIES / "dvc.lock", with_models=False)
