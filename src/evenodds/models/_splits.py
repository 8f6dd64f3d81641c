"""The folds that `cv` describes, and the rows within a fold by which training stops early."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedShuffleSplit, check_cv

from evenodds._core import Bools, EvenoddsError, Indices
from evenodds.models._adapter import Vector
from evenodds.models._classes import distinct
from evenodds.models._features import is_h2o_frame
from evenodds.models._folds import allowing_rare_classes, second_largest, unshuffled_folds

DEFAULT_FOLDS = 5


class Split(NamedTuple):
    training: Indices
    held_out: Indices


def is_fold_count(cv: object) -> bool:
    """Whether the choice of a splitter is left to us."""
    return cv is None or isinstance(cv, Integral)


def make_splits(cv: Any, features: Any, labels: Vector, options: dict[str, Any]) -> list[Split]:
    """`options` go to the splitter's `split`."""
    if is_fold_count(cv):
        splits = _stratified_splits(cv, labels, options.get("groups"))
    elif isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise EvenoddsError(
            f"cv is {cv!r}. Pass a number of folds, a scikit-learn splitter, a list of "
            "(train, test) pairs, or 'prefit' to calibrate a trained model."
        )
    else:
        rows = np.arange(len(labels))
        # A splitter may read the features, such as their dates, if they are a plain table.
        shape = getattr(features, "shape", None)
        is_table = shape and shape[0] == len(labels) and not is_h2o_frame(features)
        pairs = check_cv(cv).split(features if is_table else rows, labels, **options)
        splits = [Split(*(_places(rows, side) for side in pair)) for pair in pairs]
    if not splits:
        raise EvenoddsError("cv gives no folds. A generator serves only once; pass a list.")
    if not all(len(split.held_out) for split in splits):
        raise EvenoddsError("A fold holds out no rows. Pass fewer folds as cv, or more groups.")
    if is_h2o_frame(features):
        return [Split(*map(np.sort, split)) for split in splits]
    return splits


def _stratified_splits(count: int | None, labels: Vector, groups: Vector | None) -> list[Split]:
    numbers = np.searchsorted(distinct(labels), labels)
    most = len(labels) if groups is None else len(np.unique(groups))
    if count is None:
        count = max(2, min(DEFAULT_FOLDS, second_largest(numbers), most))
    if count < 2:
        raise EvenoddsError(f"cv is {count}, but cross-validation needs 2 folds or more.")
    if groups is not None and count > most:
        raise EvenoddsError(f"{count} folds need {count} groups, not {most}. Pass a smaller cv.")
    folds = unshuffled_folds(numbers, count, groups)
    return [_split_off(folds == fold) for fold in range(count)]


def _places(rows: Indices, chosen: Any) -> Indices:
    """Row numbers, from row numbers or from a mask."""
    try:
        return np.asarray(rows[np.asarray(chosen)] if len(chosen) else rows[:0])
    except IndexError as error:
        raise EvenoddsError(
            f"cv must give positions among the {len(rows)} rows: {error}."
        ) from None


def _split_off(is_held_out: Bools) -> Split:
    return Split(np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out))


def runs_forward(splits: list[Split]) -> bool:
    """Whether every fold is trained on earlier rows than it holds out, as in a time series."""
    return all(len(training) and training.max() < held.min() for training, held in splits)


def validation_split(
    labels: Vector, fraction: float, groups: Vector | None, *, forward: bool
) -> Split:
    """Rows to stop by: the latest, or else whole groups, or else a stratified sample."""
    cure = "Add rows, raise validation_fraction, or pass eval_set."
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    count = max(len(sizes), round(fraction * len(labels)))
    try:
        if forward:
            held_out = np.arange(len(labels))[-count:]
        elif groups is not None:
            folds = min(max(2, round(1 / fraction)), len(np.unique(groups)))
            with allowing_rare_classes():
                held_out = next(StratifiedGroupKFold(folds).split(labels, labels, groups))[1]
        else:
            spare = np.flatnonzero(sizes[numbers] > 1)
            sample = StratifiedShuffleSplit(1, test_size=count, random_state=0)
            held_out = spare[next(sample.split(spare, labels[spare]))[1]]
    except ValueError as error:
        raise EvenoddsError(f"No rows can be spared for early stopping: {error} {cure}") from error
    is_held_out = np.isin(np.arange(len(labels)), held_out)
    # A model cannot be judged on a class that it has not seen.
    split = _split_off(is_held_out & np.isin(numbers, numbers[~is_held_out]))
    if any(len(np.unique(labels[side])) < 2 for side in split):
        raise EvenoddsError(f"The rows for early stopping hold only one class. {cure}")
    return split
