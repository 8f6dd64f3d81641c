"""Stage: which rows train, which calibrate and which validate."""

from evenodds.pipeline import Workspace, load_settings, split


def run(workspace: Workspace) -> None:
    split(load_settings(workspace), workspace.data)
