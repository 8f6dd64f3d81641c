"""Stage: the figures."""

from evenodds.pipeline import Workspace, list_drawings, load_settings, write_figures
from evenodds.studies import study_of


def run(workspace: Workspace) -> None:
    study = study_of(load_settings(workspace), workspace)
    found = study.run()
    write_figures(found, list_drawings(found) | study.drawings(found))
