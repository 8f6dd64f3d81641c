"""Rows summed into narrow strips of rising log-odds, so that many cost no more to fit than few."""

from typing import NamedTuple

import numpy as np

from evenodds._core import (
    Bools,
    Floats,
    Indices,
    Rows,
    Table,
    chunks,
    entries_at,
    fine_slots,
    ones,
    run_starts,
    sigmoid,
    sum_runs,
)

FINE_STRIPS = 1 << 16  # of equal count; up to so many rows, each distinct score has its own
COARSE_STRIPS = 256  # of equal count, which the slots of `fine_slots` then divide
TAIL_MARKS = 128  # narrower strips at each end, where the scores lie far apart
LEAST_WEIGHT = 1e-100  # its square does not round to zero


class RowStrips(NamedTuple):
    """`x` and `probability` are means, and `lowest` is each strip's least log-odds.

    `mass` sums the weights and `squares` their squares: negatives in row 0, positives in row 1.
    """

    x: Floats
    probability: Floats
    lowest: Floats
    counts: Floats
    mass: Floats
    squares: Floats

    def table(self, scale: float = 1.0) -> Table:
        return Table(self.x, self.mass.sum(axis=0) * scale, self.mass[1] * scale)

    def coarsened(self) -> "RowStrips":
        """About a thousand strips at most, narrow both in log-odds and in rank."""
        ranks = (np.cumsum(self.counts) - self.counts / 2) / self.counts.sum()
        starts = run_starts(fine_slots(self.x, self.counts) + np.floor(ranks * COARSE_STRIPS))
        weight = self.mass.sum(axis=0)
        counts, mass, squares = (np.add.reduceat(sums, starts, axis=-1) for sums in self[3:])
        x, p = (_means(values, weight, starts) for values in self[:2])
        return RowStrips(x, p, self.lowest[starts], counts, mass, squares)


def fine_strips(rows: Rows) -> RowStrips:
    """Counted rows fall into the strips that the repeated rows would."""
    log_odds = rows.scores.log_odds
    if rows.mass is None:  # sorting values takes a fraction of the time and memory of an argsort
        x = np.sort(log_odds)
        starts = _strip_starts(x, None, rows.size)
        counts = np.diff(starts, append=len(x)).astype(float)
        events = log_odds[rows.labels]
        events.sort()
        positives = np.diff(np.searchsorted(events, x[starts]), append=len(events))
        mass = squares = np.array([counts - positives, positives])
        means = _means(x, None, starts)
    else:
        order = np.argsort(log_odds)
        x, labels, weight = log_odds[order], rows.labels[order], rows.mass[order]
        weight.clip(min=LEAST_WEIGHT, out=weight)
        repeats = None if rows.counts is None else rows.counts[order]
        starts = _strip_starts(x, repeats, rows.size)
        counts = np.add.reduceat(ones(len(x)) if repeats is None else repeats, starts)
        means = _means(x, weight, starts)
        mass = squares = sum_runs(_by_class, starts, weight, labels)
        if rows.weights is not None:
            for part in chunks(len(x)):
                weight[part] *= rows.weights[order[part]].clip(min=LEAST_WEIGHT)
            squares = sum_runs(_by_class, starts, weight, labels)
    # Only exact 0 and 1 lie at the limits.
    low, high = rows.scores.limits
    probability = np.where(means <= low, 0, np.where(means >= high, 1, sigmoid(means)))
    return RowStrips(means, probability, x[starts], counts, mass, squares)


def _strip_starts(x: Floats, counts: Floats | None, size: int) -> Indices:
    """Where each strip of the sorted scores begins. Ties share a strip, and common ones fill it."""
    if size <= FINE_STRIPS:
        return run_starts(x)
    step = size // FINE_STRIPS + 1
    tail = np.geomspace(1, 16 * step, TAIL_MARKS).astype(np.intp)
    places = np.unique(np.concatenate([np.arange(0, size, step), tail, size - tail]))
    marks = x[places if counts is None else entries_at(places, counts)]
    common = marks[1:][marks[1:] == marks[:-1]]
    starts = np.union1d(np.searchsorted(x, marks), np.searchsorted(x, common, side="right"))
    return starts[starts < len(x)]


def _by_class(values: Floats, labels: Bools) -> Floats:
    return np.array([~labels, labels]) * values


def _means(values: Floats, weight: Floats | None, starts: Indices) -> Floats:
    """The mean of each run of sorted values, which rounding cannot take outside the run."""
    ends = np.append(starts[1:], len(values))
    if weight is None:
        means = np.add.reduceat(values, starts) / (ends - starts)
    else:
        means = sum_runs(np.multiply, starts, values, weight) / np.add.reduceat(weight, starts)
    return np.asarray(means.clip(values[starts], values[ends - 1]))
