"""Forecasts pooled into narrow strips, so that curves and tests cost the same at any size."""

from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices, sum_runs

STRIPS = 512  # of equal weight, and as many again of equal width


class Strips(NamedTuple):
    """Runs of sorted forecasts: where each starts, its means and its sums."""

    starts: Indices
    log_odds: Floats
    p: Floats
    weight: Floats
    positives: Floats

    def sums(self, values: Floats) -> Floats:
        """Pool values that are given for each forecast."""
        return np.add.reduceat(values, self.starts, axis=-1)


def equal_runs(amounts: Floats, count: int) -> Indices:
    """Where to start up to `count` runs that hold about equal shares of the amounts."""
    total = np.cumsum(amounts)
    # The nudge keeps rounding from deciding the side of an entry that lies on a boundary.
    marks = total[-1] * (np.arange(1, count) / count + 1e-10)
    # An entry starts a run if its middle is past the mark, and otherwise the next one does.
    crossing = np.searchsorted(total, marks).clip(max=len(amounts) - 1)
    starts = crossing + (total[crossing] - amounts[crossing] / 2 < marks)
    return np.unique(np.append(0, starts[starts < len(amounts)]))


def pooled_strips(log_odds: Floats, p: Floats, weight: Floats, positives: Floats) -> Strips:
    """Up to 1,024 distinct forecasts are each their own strip."""
    if len(p) <= 2 * STRIPS:
        return Strips(np.arange(len(p)), log_odds, p, weight, positives)
    low, high = np.arcsinh(log_odds[[0, -1]] / 4)  # far out, strips may be wider
    marks = np.sinh(np.linspace(low, high, STRIPS + 1)[1:-1]) * 4
    by_width = np.searchsorted(log_odds, marks).clip(max=len(p) - 1)
    starts = np.union1d(equal_runs(weight, STRIPS), by_width)
    mass, hits = (np.add.reduceat(each, starts) for each in (weight, positives))
    x, mean = (sum_runs(np.multiply, starts, weight, each) for each in (log_odds, p))
    return Strips(starts, x / mass, (mean / mass).clip(0, 1), mass, hits)
