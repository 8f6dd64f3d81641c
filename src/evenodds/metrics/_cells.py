"""Forecasts pooled into narrow cells, so that curves and tests cost the same at any size."""

from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices

CELLS = 512  # of equal weight, and as many again of equal width
LOCAL_RANGES = 10
FEW_ROWS = 10


class Cells(NamedTuple):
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
    starts = np.searchsorted(total - amounts / 2, marks)
    return np.unique(np.append(0, starts[starts < len(amounts)]))


def pooled_cells(log_odds: Floats, p: Floats, weight: Floats, positives: Floats) -> Cells:
    """Up to 1,024 distinct forecasts are each their own cell."""
    if len(p) <= 2 * CELLS:
        return Cells(np.arange(len(p)), log_odds, p, weight, positives)
    low, high = np.arcsinh(log_odds[[0, -1]] / 4)  # far out, cells may be wider
    marks = np.sinh(np.linspace(low, high, CELLS + 1)[1:-1]) * 4
    by_width = np.searchsorted(log_odds, marks).clip(max=len(p) - 1)
    starts = np.union1d(equal_runs(weight, CELLS), by_width)
    x, mean, mass, hits = (
        np.add.reduceat(each, starts) for each in (weight * log_odds, weight * p, weight, positives)
    )
    return Cells(starts, x / mass, (mean / mass).clip(0, 1), mass, hits)


def typical_weights(mass: Floats, squares: Floats) -> Floats:
    """The weight that a negative, and a positive, would have at each forecast.

    The arguments are each class's sums of weights and of squared weights, of shape (2, forecasts).
    A sum's variance depends on the weights of the outcomes that did not happen as well, and those
    differ by class after down-sampling, and by score in a stratified sample. So each class has its
    own in each tenth of the rows, drawn towards its overall one where it has few rows.
    """

    def ratio(top: Floats, bottom: Floats) -> Floats:
        return top / np.where(bottom > 0, bottom, 1)

    overall = ratio(squares.sum(axis=1), mass.sum(axis=1))
    sizes = ratio(mass.sum(axis=1), overall)
    is_by_class = np.allclose(squares, mass * overall[:, None], rtol=1e-9, atol=0) and sizes.all()
    if not is_by_class:  # a few rows may have light weights by chance
        overall = np.where(sizes < FEW_ROWS, overall.max(), overall)
    starts = equal_runs(ratio(mass**2, squares).sum(axis=0), LOCAL_RANGES)
    near_mass, near_squares = (np.add.reduceat(each, starts, axis=1) for each in (mass, squares))
    near = ratio(near_squares, near_mass)
    trust = 1 - 2 / (2 + ratio(near_mass, near))
    blend = near**trust * overall[:, None] ** (1 - trust)
    return np.repeat(blend, np.diff(starts, append=mass.shape[1]), axis=1)
