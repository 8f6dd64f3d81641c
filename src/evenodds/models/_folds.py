"""Parts of the rows that a model is trained on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Vector


def second_largest(labels: Vector) -> int:
    """The rows of the second commonest class. With no more folds, each holds two classes."""
    return int(np.sort(np.unique(labels, return_counts=True)[1])[-2:][0])


@contextmanager
def allowing_rare_classes() -> Iterator[None]:
    """Among many classes, some folds may well lack a rare one."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        yield


def unshuffled_folds(labels: Vector, folds: int, groups: Vector | None = None) -> Vector:
    """Each row's fold, stratified, as in scikit-learn's CalibratedClassifierCV."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if (rarer := second_largest(labels)) < folds:
        raise EvenoddsError(f"{folds} folds need {folds} rows of each class; one has only {rarer}.")
    splitter = StratifiedKFold(folds) if groups is None else StratifiedGroupKFold(folds)
    assignment = np.empty(len(labels), int)
    with allowing_rare_classes():
        for fold, (_, held) in enumerate(splitter.split(labels, labels, groups)):
            assignment[held] = fold
    return assignment
