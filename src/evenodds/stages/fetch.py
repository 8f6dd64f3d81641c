"""Stage: the data set as one table."""

from evenodds.pipeline import Workspace, fetch, load_settings


def run(workspace: Workspace) -> None:
    fetch(load_settings(workspace), workspace.data)
