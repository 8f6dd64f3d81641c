"""`evenodds check`: whether the reports are current. It trains nothing and needs no DVC cache."""

from argparse import Namespace

from evenodds._core import EvenoddsError
from evenodds.pipeline import (
    MAIN,
    PROVENANCE,
    Workspace,
    current_settings,
    git,
    outdated_inputs,
    provenance_of,
    stale_parts,
)
from evenodds.studies import study_of


def run(options: Namespace) -> None:
    others = [Workspace(file.parent.name) for file in sorted(MAIN.reports.glob(f"*/{PROVENANCE}"))]
    kept = [
        each
        for each in others
        if each.params.exists() and not git("check-ignore", str(each.reports))
    ]
    faults = []

    def judge(what: object, parts: list[str], command: str) -> None:
        if parts:
            faults.append(f"{what} is out of date in: {', '.join(parts)}. Run `{command}`.")
        else:
            print(f"{what}: matches the code and settings.")

    for workspace in (MAIN, *kept):
        settings = current_settings(workspace)
        study = study_of(settings, workspace)
        parts = stale_parts(workspace, provenance_of(settings, study.quoted()))
        judge(workspace.reports, parts, workspace.command)
        for each in study.experiments():
            if each.path.exists():
                changed = outdated_inputs(each.workspace, each.jobs())
                parts = [f"training {part}" for part in changed] or (
                    [] if each.read() else ["analysis"]
                )
                judge(each.path, parts, each.command)
    if faults:
        raise EvenoddsError("\n".join(faults))
