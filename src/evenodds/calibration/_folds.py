"""Cross-validation on calibration rows."""

import numpy as np

from evenodds._core import EvenoddsError, Floats, Indices, Rows
from evenodds.calibration._method import Method

FOLDS = 5


def shuffled_folds(rows: Rows, repeats: int = 1) -> list[Indices]:
    """Each row's fold, for each repeat: random, stratified, and blind to the order of the rows."""
    rng = np.random.default_rng(0)
    score = rows.scores.score
    order = np.argsort(score) if rows.weights is None else np.lexsort([rows.weights, score])
    is_positive = rows.labels[order]
    classes = [order[is_positive], order[~is_positive]]
    assignments = np.empty((repeats, len(rows)), np.intp)
    for assignment in assignments:
        dealt = np.concatenate([rng.permutation(members) for members in classes])
        assignment[dealt] = np.arange(len(rows)) % FOLDS
    return list(assignments)


def out_of_fold(method: Method, rows: Rows) -> Floats:
    """Each row's probability from a calibrator that was fitted without it."""
    if rows.rarer_count < 2:
        raise EvenoddsError("Cross-validation needs two rows of each class. Add more rows.")
    (assignment,) = shuffled_folds(rows)
    probabilities = np.empty(len(rows))
    for fold in range(min(FOLDS, len(rows))):
        held = assignment == fold
        probabilities[held] = method.fit(rows.take(~held)).predict(rows.scores.score[held])
    return probabilities
