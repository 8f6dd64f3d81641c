"""Stage: experiments on the number of bins and of calibration rows."""

from evenodds._core import write_json
from evenodds.pipeline import (
    EXPLORATIONS,
    Explorations,
    Workspace,
    explore,
    load_settings,
    read_predictions,
    rounded,
)


def run(workspace: Workspace) -> None:
    found = explore(read_predictions(load_settings(workspace), workspace))
    write_json(workspace.reports / EXPLORATIONS, rounded(Explorations.dump_python(found)))
