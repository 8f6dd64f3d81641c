"""Stage: for each side study, digests of what its training and its analysis depend on."""

from evenodds._core import write_json
from evenodds.pipeline import STUDIES, Workspace, current_settings, jobs_key
from evenodds.studies import study_of


def run(workspace: Workspace) -> None:
    """The keys go to studies/, or with `--of NAME` to that side study's folder."""
    found = study_of(current_settings()).experiments()
    folder = workspace.folder if workspace.name else STUDIES
    write_json(folder / "keys.json", {each.name: jobs_key(each.jobs()) for each in found})
    write_json(STUDIES / "fingerprints.json", {each.name: each.key() for each in found})
