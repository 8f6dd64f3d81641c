"""Parts of the rows that a model is trained on."""

import numpy as np

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Vector


def unshuffled_folds(labels: Vector, folds: int, groups: Vector | None = None) -> Vector:
    """Each row's fold, stratified, as in scikit-learn's CalibratedClassifierCV."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if (rarer := np.unique(labels, return_counts=True)[1].min()) < folds:
        raise EvenoddsError(f"{folds} folds need {folds} rows of each class; one has only {rarer}.")
    splitter = StratifiedKFold(folds) if groups is None else StratifiedGroupKFold(folds)
    assignment = np.empty(len(labels), int)
    for fold, (_, held) in enumerate(splitter.split(labels, labels, groups)):
        assignment[held] = fold
    return assignment
