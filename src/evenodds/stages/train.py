"""Stage: every model, and its predictions for the held-out rows."""

from evenodds.pipeline import Workspace, jobs_of, load_settings, publish


def run(workspace: Workspace) -> None:
    jobs = jobs_of(load_settings(workspace))
    publish(jobs, workspace, workspace.folder / "dvc.lock", with_models=True)
