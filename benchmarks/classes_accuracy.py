"""Test losses of the methods for several classes: `make benchmark-classes`, or in its environment
`python benchmarks/classes_accuracy.py [SUITE]`.

It writes each case's losses to results/classes-SUITE.csv, and prints their means. A case counts as
harmed if a loss is above that of the scores as they were, by more than rounding or by over 1%.
"""

import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from classes_cases import cached, cases
from probmetrics.calibrators import get_calibrator
from sklearn.calibration import _TemperatureScaling
from tqdm import tqdm

import evenodds
from evenodds._render import TextTable, to_markdown

OURS = ("auto", "matrix", "vector", "temperature", "platt", "isotonic")
BASELINE = "probmetrics matrix"
PEERS = {
    BASELINE: lambda p, y: get_calibrator("sms").fit(p, y).predict_proba,
    "probmetrics vector": lambda p, y: get_calibrator("svs").fit(p, y).predict_proba,
    "probmetrics temperature": lambda p, y: get_calibrator("ts-mix").fit(p, y).predict_proba,
    "scikit-learn temperature": lambda p, y: _TemperatureScaling().fit(p, y).predict,
}
LOSSES = ["log_loss", "brier"]


def losses(p, labels):
    chances = p[np.arange(len(labels)), labels].astype(float)
    errors = 1 - 2 * chances + np.square(p, dtype=float).sum(axis=1)
    return -np.log(chances.clip(min=1e-15)).mean(), errors.mean()


@cached
def peer_losses(name, case):
    with warnings.catch_warnings(action="ignore"):
        return losses(PEERS[name](case.scores, case.labels)(case.test_scores), case.test_labels)


def score(case):
    width = case.scores.shape[1]
    found = {"uncalibrated": losses(case.test_scores, case.test_labels)}
    for method in OURS:
        fitted = evenodds.Calibrator(method, classes=range(width)).fit(case.scores, case.labels)
        found[method] = losses(fitted.predict(case.test_scores), case.test_labels)
    found |= {name: peer_losses(name, case) for name in PEERS}
    about = (case.name, case.kind, width, len(case.labels), (case.scores == 0).any())
    return [(*about, method, *pair) for method, pair in found.items()]


def by_method(results):
    table = results.pivot(index="case", columns="method", values=LOSSES)
    rows = []
    for method in table["log_loss"].mean().sort_values().index:
        ratios = [table[loss][method] / table[loss]["uncalibrated"] for loss in LOSSES]
        harmed = [" / ".join(str((r > limit).sum()) for r in ratios) for limit in (1.0001, 1.01)]
        rows.append([method, *(f"{table[loss][method].mean():.4f}" for loss in LOSSES), *harmed])
    header = ["method", "log loss", "Brier", "harmed, log loss / Brier", "by over 1%"]
    return TextTable(header, rows)


def by_kind(results):
    subsets = {
        "all": results,
        "no exact zeros": results[~results["has_zeros"]],
        "up to 500 rows": results[results["rows"] <= 500],
        "over 500 rows": results[results["rows"] > 500],
        **dict(iter(results.groupby("kind"))),
    }
    rows = []
    for name, subset in subsets.items():
        ours, theirs = (subset[subset["method"] == m][LOSSES] for m in ("auto", BASELINE))
        wins = " / ".join(map(str, (ours.to_numpy() < theirs.to_numpy()).sum(axis=0)))
        changes = (f"{change:+.1%}" for change in ours.mean() / theirs.mean() - 1)
        rows.append([name, str(len(ours)), *changes, wins])
    return TextTable([f"auto against {BASELINE}", "cases", "log loss", "Brier", "won"], rows)


def main(suite="held_out"):
    rows = [row for case in tqdm(cases(suite), disable=None) for row in score(case)]
    columns = ["case", "kind", "classes", "rows", "has_zeros", "method", *LOSSES]
    results = pd.DataFrame(rows, columns=columns)
    print(to_markdown([by_method(results), by_kind(results)]))
    if "EVENODDS_PREDICTIONS" not in os.environ:
        print("EVENODDS_PREDICTIONS is not set: the networks were left out, and nothing was saved.")
        return
    path = Path(__file__).parent / "results" / f"classes-{suite}.csv"
    path.parent.mkdir(exist_ok=True)
    results.to_csv(path, index=False, float_format="%.6f")


if __name__ == "__main__":
    main(*sys.argv[1:])
