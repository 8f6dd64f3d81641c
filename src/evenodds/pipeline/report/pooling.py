"""Reliability curves whose every point rests on enough rows to be read."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices, Rows, logit

EDGE = 1e-4  # probabilities beyond this, at either end, share the outermost bin
BINS, LEAST_ROWS, LEAST_EVENTS = 12, 30, 5
Z = NormalDist().inv_cdf(0.975)


class Pooled(NamedTuple):
    """For each bin: its mean probability, and its share of positives with a 95% interval."""

    forecast: Floats
    rate: Floats
    low: Floats
    high: Floats
    rows: Floats
    bins: Indices  # of each row

    def mean(self, values: Floats) -> Floats:
        """In each bin, of a value for each row."""
        return np.asarray(np.bincount(self.bins, values) / self.rows)


def pool_curve(rows: Rows) -> Pooled:
    """Bins of one width in log-odds, of which the thin ones join a neighbour."""
    p = rows.scores.probability
    x = logit(p.clip(EDGE, 1 - EDGE))
    least, most = np.quantile(x, [0.005, 0.995])  # so that a few extreme rows stretch nothing
    bins = np.searchsorted(np.linspace(least, most, BINS + 1)[1:-1], x)
    bins = _merge_thin(np.unique(bins, return_inverse=True)[1], p, rows.labels.astype(float))
    count = np.bincount(bins).astype(float)
    rate, effective = np.bincount(bins, rows.labels) / count, count
    if rows.clusters is not None:  # at worst, a cluster's rows in a bin are one observation
        cells, sizes = np.unique(np.column_stack([bins, rows.clusters]), axis=0, return_counts=True)
        effective = count**2 / np.bincount(cells[:, 0], sizes**2)
    # Wilson's interval.
    extra = Z**2 / effective
    middle, reach = rate + extra / 2, np.sqrt(extra * (rate * (1 - rate) + extra / 4))
    low, high = (middle - reach) / (1 + extra), (middle + reach) / (1 + extra)
    return Pooled(np.bincount(bins, p) / count, rate, low.clip(0, 1), high.clip(0, 1), count, bins)


def _merge_thin(bins: Indices, p: Floats, labels: Floats) -> Indices:
    """A bin is thin if it has few rows, or neither holds nor expects many of its rarer class."""
    while bins.max() > 0:
        count, seen, expected = (np.bincount(bins, each) for each in (None, labels, p))
        events = np.maximum(np.minimum(seen, count - seen), np.minimum(expected, count - expected))
        strength = np.minimum(count / LEAST_ROWS, events / LEAST_EVENTS)
        if strength[weakest := int(strength.argmin())] >= 1:
            break
        around = np.pad(strength, 1, constant_values=np.inf)
        joins_left = around[weakest] <= around[weakest + 2]
        bins = bins - (bins >= weakest + (not joins_left))
    return bins
