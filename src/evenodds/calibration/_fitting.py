"""From checked rows to all that a calibrator holds. Python and the command line both come here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import (
    EvenoddsError,
    Floats,
    Indices,
    Rows,
    Scores,
    Strategy,
    as_scores,
    sum_chunks,
)
from evenodds.calibration._base_rates import LEAST_RATE
from evenodds.calibration._classes import CLASS_METHODS, ClassRows, FittedClasses, fit_classes
from evenodds.calibration._columns import FittedColumns, positive_scores
from evenodds.calibration._fitted import Fitted
from evenodds.calibration._folds import shuffled_folds
from evenodds.calibration._group_names import MAX_GROUPS, Groups, read_groups
from evenodds.calibration._groups import fit_groups
from evenodds.calibration._matching import positive_column
from evenodds.calibration._method import METHODS, Method
from evenodds.calibration._register import method_named

MOST_AVERAGED = 5000  # rows, for the rate of a class that has none


def needs_columns(method: str) -> bool:
    """Whether the method is only for a column of each class."""
    return method not in METHODS and (method in CLASS_METHODS or str(method).startswith("ovr_"))


def binary_method(name: str, bins: int, strategy: Strategy) -> Method:
    if needs_columns(name):
        raise EvenoddsError(
            f"The method {name!r} takes a column of scores for each class. Give them all, or "
            "choose a method for one column, such as 'auto'."
        )
    return method_named(name, bins=bins, strategy=strategy)


def fit_binary(method: Method, rows: Rows, by: ArrayLike | None = None, column: str = "") -> Fitted:
    """`by` holds a group for each of the user's rows, and `column` is that column's name."""
    if by is None:
        fitted = method.fit(rows)
    else:
        if not np.ndim(by):
            raise EvenoddsError(f"by is {by!r}, but must hold each row's group. Pass the column.")
        names, codes = read_groups(by, rows.given_length)
        if len(names) > MAX_GROUPS:
            raise EvenoddsError(
                f"There are {len(names):,} groups, over the limit of {MAX_GROUPS:,}. Choose a "
                "coarser column."
            )
        fitted, adjustments = fit_groups(method, rows, rows.align(codes), len(names))
        fitted = replace(fitted, groups=Groups(tuple(names), adjustments, column))
    mass = rows.mass
    rate = (
        rows.events / rows.size
        if mass is None
        else sum_chunks(np.dot, mass, rows.labels) / mass.sum()
    )
    return replace(fitted, base_rate=min(max(float(rate), LEAST_RATE), 1 - LEAST_RATE))


def out_of_fold_groups(method: Method, rows: Rows, group: Indices) -> Floats:
    """Each entry's probability from its group's calibrator, fitted without it or its cluster."""
    (assignment,) = shuffled_folds(rows)
    probabilities = np.empty(len(rows))
    for fold in np.flatnonzero(np.bincount(assignment)):
        held = assignment == fold
        fitted = fit_binary(method, rows.take(~held), group[~held])
        probabilities[held] = fitted.predict(rows.scores.score[held], group[held])
    return probabilities


def as_pair(rows: ClassRows, scores: ArrayLike, pos_label: object = None) -> tuple[Rows, int]:
    """Two classes as binary rows, and the positive one's column. `scores` are as the user gave."""
    positive, score_type = positive_column(rows.classes, pos_label), rows.scores.score_type
    x = as_scores(positive_scores(scores, score_type, positive), score_type)
    kept = Scores(rows.design.align(x), score_type)
    return replace(rows.design, scores=kept, labels=rows.labels == positive), positive


def fit_columns(
    method: str,
    rows: ClassRows,
    names: Sequence[str] = (),
    *,
    bins: int = 10,
    strategy: Strategy = "uniform",
    has_groups: bool = False,
) -> FittedColumns:
    if has_groups:
        raise EvenoddsError(
            "Groups are for two classes and the binary methods. For several classes, fit a "
            "calibrator to each group's rows, or leave out by (--by)."
        )
    fitted = fit_classes(method, rows, bins=bins, strategy=strategy)
    return FittedColumns(fitted, rows.classes, tuple(names), base_rates=_shares(fitted, rows))


def _shares(fitted: FittedClasses, rows: ClassRows) -> Floats:
    """Each class's share of the rows; for a class without any, its mean probability."""
    shares = np.bincount(rows.labels, rows.mass, len(rows.classes)).astype(float)
    shares /= shares.sum()
    if not shares.all():
        some = rows.scores.score[:: len(rows) // MOST_AVERAGED + 1]
        shares = np.where(shares > 0, shares, fitted.predict(some).mean(axis=0))
    return np.asarray((shares / shares.sum()).clip(LEAST_RATE, 1 - LEAST_RATE))
