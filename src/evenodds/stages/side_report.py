"""Stage: a side study's result, from its predictions."""

from evenodds.pipeline import Workspace, current_settings
from evenodds.studies import experiment_named


def run(workspace: Workspace) -> None:
    experiment_named(workspace.name, current_settings()).write()
