"""Quick tests of whether rows come in a random order."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.special import chdtrc

from evenodds._core import Floats
from evenodds.models._adapter import Vector
from evenodds.models._features import is_h2o_frame, is_sparse, take

# Runs count if they explain this share of the variance, at this level of significance.
LEAST_SHARE, LEVEL = 0.01, 1e-4
SAMPLED_ROWS, SAMPLED_CELLS = 256, 1 << 21
# A column is sorted if neighbours' ranks correlate by this much, and this many standard errors.
LEAST_CORRELATION, STANDARD_ERRORS = 0.5, 6


def have_runs(series: list[Floats]) -> bool:
    """Whether the means of runs of 2, 4, 8, ... values differ more than in a random order."""
    grades = [_grades(values) for values in series]
    sums = [(each - each.mean()) / each.std() for each in grades if np.ptp(each)]
    count, length = sum(map(len, sums)), 1
    while sums := [each[:-1:2] + each[1::2] for each in sums if len(each) >= 4]:
        length *= 2
        chi_square = sum(each.var() * len(each) for each in sums) / length
        freedom = sum(len(each) - 1 for each in sums)
        if chi_square - freedom > LEAST_SHARE * count and chdtrc(freedom, chi_square) < LEVEL:
            return True
    return False


def _grades(values: Vector) -> Vector:
    """Coarse ranks down each column, which no outlier sways, and which need little sorting."""
    sample = np.sort(values[:: len(values) // 1000 + 1], axis=0)
    edges = sample[np.arange(1, 8) * (len(sample) - 1) // 8]
    return np.asarray(sum((values > edge).view(np.int8) for edge in edges))


def has_sorted_column(features: Any, targets: Vector) -> bool:
    """Whether some column, such as a date, changes slowly down the rows of the commonest class."""
    rows = np.flatnonzero(targets == np.bincount(targets).argmax())
    rows = rows[:: len(rows) // SAMPLED_ROWS + 1]
    least = max(LEAST_CORRELATION, STANDARD_ERRORS / np.sqrt(len(rows)))
    for columns in _columns(features, rows):
        grades = _grades(columns).astype(float)
        # A column that is nearly constant can have its few other values side by side by chance.
        varies = (grades != np.median(grades, axis=0)).sum(axis=0) >= 16
        grades = grades[:, varies] - grades[:, varies].mean(axis=0)
        if ((grades[1:] * grades[:-1]).sum(axis=0) > least * (grades**2).sum(axis=0)).any():
            return True
    return False


def _columns(features: Any, rows: Vector) -> Iterator[Vector]:
    """Blocks of columns of those rows, as numbers. Features that are not a table give none."""
    if isinstance(features, list) and len(features) > rows[-1] and isinstance(features[0], list):
        with suppress(ValueError):  # rows of several lengths
            features, rows = np.array(take(features, rows)), np.arange(len(rows))
    shape: tuple[int, ...] = getattr(features, "shape", ())
    if len(shape) != 2 or shape[1] * len(rows) > SAMPLED_CELLS:
        return
    sample = take(features, rows)
    if is_h2o_frame(sample):
        sample = sample.as_data_frame(use_pandas=False, header=False)
    table = np.asarray(sample.toarray() if is_sparse(sample) else sample)
    if table.dtype.kind in "biuf":
        yield table
        return
    for column in table.T:
        try:
            yield column.astype(float)[:, None]
        except (TypeError, ValueError):  # dates and categories
            yield np.unique(column.astype(str), return_inverse=True)[1][:, None]
