"""`evenodds carry`"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from evenodds._core import EvenoddsError
from evenodds._render import TextTable, listed, to_text
from evenodds.pipeline import (
    CARRIED,
    TRAINING,
    UNCHANGED,
    OwnTable,
    carry,
    current_settings,
    find_commit,
    git,
)


def run(options: Namespace) -> None:
    last = git("log", "-1", "--format=%H", "--", f"*/{TRAINING}") or b"HEAD"
    commit, dataset = (
        find_commit(options.commit or last.decode().strip()),
        current_settings().dataset,
    )
    outcomes = carry(commit, Path(dataset.path) if isinstance(dataset, OwnTable) else None)
    rows, left = [], []
    for workspace, found in outcomes.items():
        for outcome, count in Counter(found.values()).items():
            names = dict.fromkeys(Path(job).name for job in found if found[job] == outcome)
            rows.append([str(workspace.data), str(count), outcome, listed(names)])
            if outcome not in (CARRIED, UNCHANGED):
                left.append(count)
    print(f"Small runs with the code of {commit[:10]} and with today's:\n")
    print(to_text([TextTable(["folder", "runs", "outcome", "models"], rows)]))
    if left:
        raise EvenoddsError(
            f"{sum(left)} runs were not carried over, and the next `dvc repro` of their pipeline "
            "trains them again. If another commit's code made them, name that commit."
        )
