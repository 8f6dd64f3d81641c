"""The sampling weight that a negative, and a positive, would have at each forecast.

A sum's variance depends on the weights of the outcomes that did not happen as well, and those
differ by class after down-sampling, and by score in a stratified sample. So each class has its own
in each tenth of the rows, drawn towards its overall one where it has few rows.
"""

import numpy as np

from evenodds._core import Floats, chunks, sum_chunks, sum_runs
from evenodds.metrics._strips import equal_runs

LOCAL_RANGES = 10
FEW_ROWS = 10


def typical_weights(weight: Floats, positives: Floats, squares: Floats) -> Floats:
    """`squares` are each class's sums of squared weights, of the result's shape: (2, forecasts)."""
    mass = sum_chunks(lambda *some: _by_class(*some).sum(axis=1), weight, positives)
    overall = _ratio(squares.sum(axis=1), mass)
    sizes = _ratio(mass, overall)

    effective_rows, is_by_class = np.empty(len(weight)), bool(sizes.all())
    for part in chunks(len(weight)):
        some, some_squares = _by_class(weight[part], positives[part]), squares[:, part]
        effective_rows[part] = _ratio(some**2, some_squares).sum(axis=0)
        is_by_class = is_by_class and np.allclose(
            some_squares, some * overall[:, None], rtol=1e-9, atol=0
        )
    if not is_by_class:  # a few rows may have light weights by chance
        overall = np.where(sizes < FEW_ROWS, overall.max(), overall)
    starts = equal_runs(effective_rows, LOCAL_RANGES)
    del effective_rows  # it is as long as the rows

    near_mass = sum_runs(_by_class, starts, weight, positives)
    near = _ratio(np.add.reduceat(squares, starts, axis=1), near_mass)
    trust = 1 - 2 / (2 + _ratio(near_mass, near))
    blend = near**trust * overall[:, None] ** (1 - trust)
    return np.repeat(blend, np.diff(starts, append=len(weight)), axis=1)


def _by_class(weight: Floats, positives: Floats) -> Floats:
    return np.array([weight - positives, positives])


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, 1)
