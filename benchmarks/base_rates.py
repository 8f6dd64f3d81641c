"""How far `estimate_base_rate` is off: `python benchmarks/base_rates.py`.

Each class's margins are normal. The model is overconfident, and `auto` calibrates it on rows of
which 30% are positive. A drift moves every new margin by that many standard deviations.
"""

import numpy as np
from scipy.stats import norm

from evenodds import Calibrator, EvenoddsError
from evenodds._render import TextTable, to_markdown

REPEATS, FITTED_RATE, NEW_ROWS = 50, 0.3, 10_000
RATES = (0.01, 0.1, 0.6)
CASES = [
    (0.95, 1000, 0),
    (0.95, 10_000, 0),
    (0.75, 1000, 0),
    (0.75, 10_000, 0),
    (0.95, 10_000, 0.25),
    (0.75, 10_000, 0.25),
]


def sample(rng, rows, rate, auc, drift=0):
    gap = np.sqrt(2) * norm.ppf(auc)
    labels = rng.random(rows) < rate
    return 2 * gap * (rng.normal(drift, 1, rows) + gap * (labels - 0.5)), labels


def errors(auc, rows, drift):
    """For each repeat and rate, the estimate's error; NaN if it was refused."""
    rng, found = np.random.default_rng(0), np.full((REPEATS, len(RATES)), np.nan)
    for repeat in range(REPEATS):
        calibrator = Calibrator(score_type="margin").fit(*sample(rng, rows, FITTED_RATE, auc))
        for column, rate in enumerate(RATES):
            try:
                estimate = calibrator.estimate_base_rate(sample(rng, NEW_ROWS, rate, auc, drift)[0])
            except EvenoddsError:
                continue
            found[repeat, column] = estimate - rate
    return found


if __name__ == "__main__":
    lines, refused = [], 0
    for auc, rows, drift in CASES:
        found = errors(auc, rows, drift)
        refused += np.isnan(found).sum()
        sizes = np.sqrt(np.nanmean(found**2, axis=0))
        lines.append([str(auc), f"{rows:,}", str(drift), *(f"{size:.3f}" for size in sizes)])
    heads = ["AUC", "fitted rows", "drift", *(f"error at {rate}" for rate in RATES)]
    print(to_markdown([TextTable(heads, lines), f"{refused} estimates were refused."]))
