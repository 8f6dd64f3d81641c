"""How often the rules for claims are wrong: `python benchmarks/claim_rules.py [STUDIES]`.

It prints the tables of docs/claims.md. The first uses the ten seeds in reports/seeds.json. The
second simulates whole studies, each of ten seeds that split one collection of rows.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import expit

from evenodds._core import progress
from evenodds._render import TextTable, to_markdown
from evenodds.metrics import Interval
from evenodds.studies._rules import FAILS, HOLDS, Effect, Equivalent, Published, Sample
from evenodds.studies.mnist.claims import PUBLISHED_ACCURACY, SECOND_RUN, STUDY_METHODS

SEEDS, VALID = 10, 0.1
ROWS, FEATURES, BINS = 20_000, 10, 10
QUANTITIES = (
    "accuracy",
    "change in Brier score",
    "change in accuracy",
    "log of the error ratio",
    "change in Brier score of a model that swings",
)


def sample(values, valid=VALID):
    return Sample([Interval(value, None, None) for value in values], valid)


def passes(published, values):
    return Published(published).apply(sample(values)).verdict == HOLDS


def try_real_seeds():
    runs = json.loads((Path(__file__).parents[1] / "reports/seeds.json").read_text())["runs"]
    rows = []
    for model, published in PUBLISHED_ACCURACY.items():
        ours = np.array([[r["metrics"][model][m]["accuracy"] for m in STUDY_METHODS] for r in runs])
        left_out = sum(
            all(map(passes, ours[seed], np.delete(ours, seed, axis=0).T))
            for seed in range(len(ours))
        )
        second, worse = passes(SECOND_RUN[model], ours[:, 0]), map(passes, published, ours.T - 0.02)
        words = ["passes" if passed else "fails" for passed in (second, all(worse))]
        rows.append([model, words[0], f"{left_out} of {len(ours)} pass", words[1]])
    header = ["the author's second run", "each seed, against the others", "two points worse"]
    return TextTable(["model", *header], rows)


def run_seed(rng, x, labels):
    """Train a linear discriminant, calibrate it with a histogram, and measure the quantities."""
    held = int(VALID * ROWS)
    valid, calib, train = np.split(rng.permutation(ROWS), [held, 2 * held])
    signs = 2.0 * labels[train] - 1
    log_odds = x @ (2 * signs @ x[train] / len(train))
    truth = labels[valid]

    def before_and_after(scores):
        p = expit(scores)
        bins = np.minimum(p * BINS, BINS - 1).astype(int)
        seen, rows = (np.bincount(bins[calib], w, BINS) for w in (labels[calib], None))
        return p[valid], ((seen + 0.5) / (rows + 1))[bins[valid]]

    def brier_change(before, after):
        return np.mean((after - truth) ** 2 - (before - truth) ** 2)

    before, after = before_and_after(1.5 * log_odds)
    right, right_after = (np.mean((p >= 0.5) == truth) for p in (before, after))
    ratio = (1 - right) / np.minimum(before, 1 - before).mean()
    swinging = before_and_after(log_odds + rng.normal(2, 1.5))  # a skewed effect, as naive Bayes'
    changes = brier_change(before, after), right_after - right
    return right, *changes, np.log(ratio), brier_change(*swinging)


def run_study(rng):
    """Ten seeds of ours, and then one of the author's."""
    labels = rng.integers(2, size=ROWS)
    x = rng.normal(size=(ROWS, FEATURES)) + (2 * labels[:, None] - 1) * 1.6 / FEATURES**0.5
    return [run_seed(rng, x, labels) for _ in range(SEEDS + 1)]


def simulate(studies):
    rng = np.random.default_rng(0)
    found = np.array([run_study(rng) for _ in progress("Studies", iterable=range(studies))])
    rows = []
    for name, values in zip(QUANTITIES, found.transpose(2, 0, 1), strict=True):
        truth, shares = values.mean(), []  # over every collection: that of new rows
        for *ours, authors in values:
            shared, apart = sample(ours), sample(ours, valid=0)
            claimed = Effect(low=truth)
            margins = Equivalent(low=truth), Equivalent(high=truth)
            shares.append(
                [
                    not passes(authors, ours),
                    claimed.apply(shared).verdict in (HOLDS, FAILS),
                    claimed.apply(apart).verdict in (HOLDS, FAILS),
                    *(rule.apply(shared).verdict == HOLDS for rule in margins),
                ]
            )
        refused, effect, plain, *same = 100 * np.mean(shares, axis=0)
        rows.append([name, *(f"{share:.1f}" for share in (refused, effect, plain, max(same)))])
    header = ["faithful number refused", "false effect", "the same without 1/9", "false sameness"]
    return TextTable(["quantity", *header], rows)


if __name__ == "__main__":
    print(to_markdown([try_real_seeds(), simulate(int(sys.argv[1]) if sys.argv[1:] else 2000)]))
