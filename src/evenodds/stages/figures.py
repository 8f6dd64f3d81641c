"""Stage: the figures."""

from evenodds.pipeline import Run, Workspace, list_drawings, load_settings, write_figures
from evenodds.studies import study_of


def run(workspace: Workspace) -> None:
    found = Run(load_settings(workspace), workspace)
    study = study_of(found.settings, workspace)
    write_figures(found, list_drawings(found) | study.drawings(found))
