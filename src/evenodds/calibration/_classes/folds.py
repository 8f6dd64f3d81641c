"""Folds for cross-validation. They are random, and blind to the order of the rows.

They are not stratified. A stratified fold has the same mix of classes as the rows outside it, so
intercepts that only follow the sample's chance mix would seem to predict it.
"""

from dataclasses import replace

import numpy as np

from evenodds._core import Floats, Indices, Rows, Scores
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._folds import fold_sums, shuffled_folds


def class_folds(rows: ClassRows) -> Indices:
    """Each entry's fold. The rows of a cluster share one."""
    return shuffled_folds(_keyed(rows))[0]


def fold_masses(rows: ClassRows) -> Floats:
    """How much of each entry's weight is in each fold: shape (folds, entries)."""
    keyed = _keyed(rows)
    (sums,) = fold_sums(keyed, keyed.table("score"), np.arange(len(rows)), 1)
    return np.asarray(sums[0])


def _keyed(rows: ClassRows) -> Rows:
    """Binary rows whose score is a number that equal rows share, to sort them by."""
    direction = np.random.default_rng(0).random(rows.scores.width)
    key = np.einsum("ij,j->i", rows.scores.probability, direction) + rows.labels
    return replace(rows.design, scores=Scores(key, "margin"))
