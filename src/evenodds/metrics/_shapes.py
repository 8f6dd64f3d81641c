"""The shapes that figures draw besides reliability curves."""

import numpy as np

from evenodds._core import Floats, Rows, locate_bins, uniform_edges

ROC_POINTS = 120


def histogram(rows: Rows, bins: int) -> Floats:
    """The weight of the negatives and of the positives in equal-width bins: shape (2, bins)."""
    table = rows.table("probability")
    _, weight, positives = table.sums_by(locate_bins(uniform_edges(bins), table.x), bins)
    return np.array([weight - positives, positives])


def roc(rows: Rows) -> Floats:
    """False and true positive rates at points spread along the ROC curve: shape (2, points)."""
    _, weight, positives = rows.pooled("score")
    classes = np.array([weight - positives, positives])[:, ::-1]
    rates = np.pad(classes.cumsum(axis=1), [(0, 0), (1, 0)]) / classes.sum(axis=1, keepdims=True)
    along = rates.sum(axis=0)
    kept = np.searchsorted(along, np.linspace(0, along[-1], ROC_POINTS))
    return np.asarray(rates[:, np.unique(kept)])
