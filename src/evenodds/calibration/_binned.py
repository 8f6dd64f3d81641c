"""Methods fitted to the points of a reliability curve, so that the bins are part of the fit."""

import numpy as np

from evenodds._core import (
    Axis,
    EvenoddsError,
    Floats,
    Rows,
    Strategy,
    Table,
    locate_bins,
    logit,
    pool,
    quantile_edges,
    uniform_edges,
)
from evenodds.calibration._curves import Curve, Logistic, Steps
from evenodds.calibration._isotonic import isotonic_curve
from evenodds.calibration._method import Method


def bin_edges(rows: Rows, bins: int, strategy: Strategy, axis: Axis = "probability") -> Floats:
    if strategy == "uniform":
        return uniform_edges(bins)
    x, weight, _ = rows.pooled(axis)
    return np.unique(quantile_edges(x, weight, bins))


def binned(rows: Rows, bins: int, strategy: Strategy) -> Table:
    """The points of the reliability curve: one for each bin that has rows."""
    edges = bin_edges(rows, bins, strategy)
    table = rows.table("probability")
    return table.grouped(locate_bins(edges, table.x))


class BinnedSigmoid(Method):
    """The study's sigmoid: an unweighted least-squares line through the points' log-odds."""

    name = "binned_sigmoid"
    uses_bins = True
    needs_spread = False

    def curve(self, rows: Rows) -> Curve:
        points = binned(rows, self.bins, self.strategy)
        x, rate = points.x, points.rate
        is_mixed = (rate > 0) & (rate < 1)
        x, y = x[is_mixed], logit(rate[is_mixed])
        if len(x) < 2 or x.max() - x.min() < 1e-150:
            raise EvenoddsError(
                "binned_sigmoid needs at least two distinct curve points, from bins that hold "
                f"both classes, but {self.bins} {self.strategy} bins give {len(x)}. "
                "Use other bins, more rows, or the method 'platt'."
            )
        middle = x.sum(keepdims=True) / len(x)
        x = x - middle
        return Logistic("probability", middle, np.array([x @ y / (x @ x)]), float(y.sum() / len(y)))


class BinnedIsotonic(Method):
    """The study's isotonic: unweighted isotonic regression through the points."""

    name = "binned_isotonic"
    uses_bins = True

    def curve(self, rows: Rows) -> Curve:
        points = binned(rows, self.bins, self.strategy)
        x = np.maximum.accumulate(points.x)  # rounding can swap the means of very narrow bins
        return isotonic_curve(pool(Table(x, np.ones(len(x)), points.rate)), "probability")


class Histogram(Method):
    """Each bin's share of positives (Zadrozny and Elkan, 2001); interpolated in empty bins."""

    name = "histogram"
    uses_bins = True

    def curve(self, rows: Rows) -> Curve:
        axis: Axis = "probability" if self.strategy == "uniform" else "score"
        edges = bin_edges(rows, self.bins, self.strategy, axis)
        table = rows.table(axis)
        _, weight, positives = table.sums_by(locate_bins(edges, table.x), len(edges) + 1)
        used = np.flatnonzero(weight)
        rates = np.interp(np.arange(len(weight)), used, positives[used] / weight[used])
        return Steps(axis, edges, rates.clip(0, 1))
