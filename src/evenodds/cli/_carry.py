"""`evenodds carry`"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from evenodds._core import EvenoddsError
from evenodds._render import TextTable, listed, to_text
from evenodds.pipeline import CARRIED, TRAINING, UNCHANGED, OwnTable, carry, current_settings, git
from evenodds.pipeline.compare import find_commit


def run(options: Namespace) -> None:
    last = git("log", "-1", "--format=%H", "--", f"*/{TRAINING}") or b"HEAD"
    commit, dataset = (
        find_commit(options.commit or last.decode().strip()),
        current_settings().dataset,
    )
    outcomes = carry(commit, Path(dataset.path) if isinstance(dataset, OwnTable) else None)
    rows = []
    for workspace, found in outcomes.items():
        for outcome, count in Counter(found.values()).items():
            names = dict.fromkeys(Path(job).name for job in found if found[job] == outcome)
            rows.append([str(workspace.data), str(count), outcome, listed(names)])
    print(f"Small runs with the code of {commit[:10]} and with today's:\n")
    print(to_text([TextTable(["folder", "runs", "outcome", "models"], rows)]))
    if any(set(found.values()) - {CARRIED, UNCHANGED} for found in outcomes.values()):
        raise EvenoddsError(
            "What was not carried over will train again in the next `dvc repro` of its pipeline. "
            "If another commit's code made it, name that commit."
        )
    print("\nRun `dvc repro` to renew the reports. It will train nothing.")
