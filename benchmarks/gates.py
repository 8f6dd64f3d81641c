"""How often the monthly gate of docs/tutorial-fraud.md fails, with a calibrator that was fitted.

A month has 100,000 rows, of which about 1% are positive. The calibrator is fitted to one earlier
month, with one negative in 20 kept, and so has a small error of its own.
"""

import numpy as np

from evenodds import Calibrator, audit

ROWS = 100_000
REPEATS = 200
TOLERANCES = (None, 0.002)
DRIFTS = (0.0, 0.25, 0.5)  # added to the true log-odds


def simulate(rng, rows, drift=0.0):
    """A model's margins, too high and too spread out, and the outcomes."""
    log_odds = rng.normal(-5.3, 1.2, rows)
    return 1.3 * log_odds + 4, rng.logistic(size=rows) < log_odds + drift


def fit(rng):
    margins, labels = simulate(rng, ROWS)
    kept = labels | (rng.random(ROWS) < 1 / 20)
    weights = np.where(labels[kept], 1, 20)
    return Calibrator(score_type="margin").fit(margins[kept], labels[kept], sample_weight=weights)


def main():
    rng = np.random.default_rng(0)
    failures = np.zeros((len(DRIFTS), len(TOLERANCES)))
    for _ in range(REPEATS):
        calibrator = fit(rng)
        for row, drift in enumerate(DRIFTS):
            margins, labels = simulate(rng, ROWS, drift)
            found = audit(labels, calibrator.predict(margins))
            verdicts = (found.verdict(tolerance=each) for each in TOLERANCES)
            failures[row] += [verdict.status == "miscalibrated" for verdict in verdicts]
    print("| drift in log-odds | default tolerance | `--tolerance 0.002` |\n|---|---|---|")
    for drift, shares in zip(DRIFTS, failures / REPEATS, strict=True):
        print(f"| {drift:g} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
