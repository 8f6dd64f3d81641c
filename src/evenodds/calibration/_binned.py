"""Methods fitted to the points of a reliability curve, so that the bins are part of the fit."""

import numpy as np

from evenodds._core import (
    Axis,
    EvenoddsError,
    Floats,
    Rows,
    Strategy,
    Table,
    locate,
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
    table = rows.table("probability")
    return table.grouped(locate(bin_edges(rows, bins, strategy), table.x))


class BinnedSigmoid(Method):
    """The study's sigmoid: an unweighted least-squares line through the points' log-odds."""

    name = "binned_sigmoid"
    uses_bins = True
    needs_spread = False

    def curve(self, rows: Rows) -> Curve:
        points = binned(rows, self.bins, self.strategy)
        points = points.take((points.rate > 0) & (points.rate < 1))
        if len(points.x) < 2 or np.ptp(points.x) < 1e-150:
            raise EvenoddsError(
                "binned_sigmoid needs at least two distinct curve points, from bins that hold "
                f"both classes, but {self.bins} {self.strategy} bins give {len(points.x)}. "
                "Use other bins, more rows, or the method 'platt'."
            )
        middle, y = points.x.mean(keepdims=True), logit(points.rate)
        x = points.x - middle
        return Logistic("probability", middle, np.array([x @ y / (x @ x)]), float(y.mean()))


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
        index = locate(edges, table.x)
        used = table._replace(x=index.astype(float)).grouped(index)
        rates = np.interp(np.arange(len(edges) + 1), used.x.round(), used.rate)
        return Steps(axis, edges, rates.clip(0, 1))
