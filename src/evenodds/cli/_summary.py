"""`evenodds summary`: the headline table, and whether the results equal the committed ones."""

import json
import math
from argparse import Namespace
from pathlib import Path

from evenodds._core import read_json
from evenodds._render import TextTable, number, to_text
from evenodds.pipeline import METRICS_FILE, REPORT, SUMMARY, Metrics, git, require_reported
from evenodds.pipeline.compare import WORKSPACE, read_side

TOLERANCE = 1e-6


def run(options: Namespace) -> None:
    folder = Path(options.reports)
    side = read_side(WORKSPACE, folder)
    results = side.results
    require_reported(folder, side.provenance)
    summary = read_json(folder / SUMMARY)
    header = list(dict.fromkeys(key for values in summary.values() for key in values))
    rows = [
        [results.title(model), *(number(values.get(key)) for key in header)]
        for model, values in summary.items()
    ]
    print(to_text([TextTable(["validation rows", *header], rows)]))
    print(f"\nThe report: {folder / REPORT}")
    if committed := git("cat-file", "blob", f"HEAD:./{(folder / METRICS_FILE).as_posix()}"):
        print(_describe_differences(json.loads(committed), results.metrics))
    else:
        print("Git holds no committed results to compare these with.")


def _describe_differences(before: Metrics, after: Metrics) -> str:
    def is_same(old: float | None, new: float | None) -> bool:
        if old is None or new is None:
            return old is new
        return math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE)

    found = []
    for model in before | after:
        old, new = (
            {
                (method, name): value
                for method, values in side.get(model, {}).items()
                for name, value in values.items()
            }
            for side in (before, after)
        )
        if count := sum(not is_same(old.get(key), new.get(key)) for key in old | new):
            found.append(f"{model} ({count} of {len(old | new)} metrics)")
    if not found:
        return f"The results equal the committed ones: every metric is within {TOLERANCE:g}."
    return f"The results differ from the committed ones for {', '.join(found)}."
