"""Stage: the rows that are kept."""

from evenodds.pipeline import Workspace, balance, load_settings


def run(workspace: Workspace) -> None:
    balance(load_settings(workspace), workspace.data)
