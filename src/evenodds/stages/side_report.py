"""Stage: a side study's result, from its predictions."""

from evenodds.pipeline import MAIN, Workspace, load_settings
from evenodds.studies import experiment_named


def run(workspace: Workspace) -> None:
    experiment_named(workspace.name, load_settings(MAIN)).write()
