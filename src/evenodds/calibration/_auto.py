"""The default method: a blend of smooth, rising curves, weighted by cross-validation.

Picking the one best curve by cross-validation is itself noisy, and blending averages that noise
out. The constants were tuned on the development suite of benchmarks/cases.py.
"""

from collections.abc import Callable

import numpy as np

from evenodds._core import PROBABILITY_LIMITS, Floats, Rows, Scores, Table, fine_slots, sigmoid
from evenodds.calibration import _families as families
from evenodds.calibration._curves import Blend, Curve, Identity
from evenodds.calibration._families import smoothed
from evenodds.calibration._fitted import Candidate
from evenodds.calibration._folds import fold_sums
from evenodds.calibration._method import Method

REPEATED_BELOW = 600  # rows; fewer are cross-validated twice
SHARPNESS = 0.5  # a share falls by exp(-this) for each nat of total held-out log loss
HEAD_START = 10  # for leaving the scores alone, which costs no fitting error
DECISIVE, LEAST_SHARE = 0.7, 0.02
FLOOR = 0.01  # over the number of rows: they cannot vouch for a smaller probability
LEAST_FLOOR, MOST_EVIDENCE = 1e-15, 1e15


def _asinh_spline(slots: Table) -> Curve:
    """For log-odds with long tails, such as naive Bayes gives."""
    return families.spline(smoothed(slots._replace(x=np.arcsinh(slots.x))), "asinh_log_odds")


CANDIDATES: dict[str, Callable[[Table], Curve]] = {
    "uncalibrated": lambda slots: Identity(),
    "shift": lambda slots: families.shift(smoothed(slots)),
    "temperature": lambda slots: families.line_through_zero(smoothed(slots)),
    "logistic": lambda slots: families.line(families.finite(slots), rising=True),
    "platt": lambda slots: families.line(smoothed(slots), rising=True),
    "beta": lambda slots: families.beta(smoothed(slots)),
    "spline": lambda slots: families.spline(smoothed(slots)),
    "long_tailed_spline": _asinh_spline,
}


class Auto(Method):
    name = "auto"

    def curve(self, rows: Rows) -> Curve:
        return self.explained(rows)[0]

    def explained(self, rows: Rows) -> tuple[Curve, tuple[Candidate, ...]]:
        table = rows.table("log_odds")
        size = _evidence(rows, table)
        table = Table(table.x, *(column * (size / table.weight.sum()) for column in table[1:]))
        floor = max(FLOOR / size, LEAST_FLOOR)
        slots, losses = _cross_validate(rows, table, floor)

        shares = np.exp(-SHARPNESS * (losses[:, 0] - losses[:, 0].min()))
        shares[0] *= HEAD_START
        if shares[0] > DECISIVE * shares.sum():
            shares[1:] = 0
            if rows.scores.limits == PROBABILITY_LIMITS:  # no score was exactly 0 or 1
                floor = LEAST_FLOOR
        shares[shares < LEAST_SHARE * shares.sum()] = 0
        shares /= shares.sum()

        parts = [
            fit(slots) for fit, share in zip(CANDIDATES.values(), shares, strict=True) if share
        ]
        figures = np.column_stack([shares, losses / size]).tolist()
        candidates = (Candidate(name, *row) for name, row in zip(CANDIDATES, figures, strict=True))
        return Blend(shares[shares > 0], tuple(parts), float(floor)), tuple(candidates)


def _evidence(rows: Rows, table: Table) -> float:
    """How many independent, unweighted rows would pin down the level of a curve as precisely."""
    size = float(rows.size)
    if rows.weights is not None:
        negatives, positives = rows.class_sizes
        shares = np.bincount(rows.labels, table.weight) / table.weight.sum()
        size = min(MOST_EVIDENCE, 1 / (1 / negatives + 1 / positives) / shares.prod())
    if rows.clusters is not None:
        line = families.line(smoothed(families.coarsened(table, rows.counts)))
        size /= rows.design_effect(rows.labels - sigmoid(line.log_odds(table.x)))
    return size


def _cross_validate(rows: Rows, table: Table, floor: float) -> tuple[Table, Floats]:
    """The rows pooled into fine slots, and each candidate's total log loss and squared error."""
    slot = fine_slots(table.x, rows.counts)
    slots = table.grouped(slot)
    slot = (np.cumsum(np.bincount(slot) > 0) - 1)[slot]
    repeats = 2 if rows.size < REPEATED_BELOW else 1
    losses = np.zeros((len(CANDIDATES), 2))
    for sums in fold_sums(rows, table, slot, repeats):
        for fold in np.flatnonzero(sums[0].any(axis=1)):
            training = Table(slots.x, *np.delete(sums, fold, axis=1).sum(axis=1))
            held = Table(slots.x, *sums[:, fold])
            training, held = (part.take(part.weight > 0) for part in (training, held))
            scores = Scores(held.x, "margin")
            p = floor + (1 - 2 * floor) * np.array(
                [fit(training)(scores) for fit in CANDIDATES.values()]
            )
            negatives = held.weight - held.positives
            losses[:, 0] -= np.log(p) @ held.positives + np.log1p(-p) @ negatives
            losses[:, 1] += (1 - p) ** 2 @ held.positives + p**2 @ negatives
    return slots, losses / repeats
