"""A check that the default folds, which follow the order of the rows, do no harm.

Such folds mislead a calibrator where rows are sorted by date, and shuffled ones where a subject
has several rows. The rows cannot say which is the case. So where the choice matters, the user
has to make it.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc
from sklearn.model_selection import StratifiedKFold

from evenodds._core import Bools, EvenoddsError, Floats, ScoreType
from evenodds.calibration import Calibrator, Fitted
from evenodds.models._adapter import Vector
from evenodds.models._splits import Split

# Neighbours are alike if runs of rows explain this share of the scores' variance, at this level.
LEAST_SHARE, LEVEL = 0.01, 1e-3
# The folds matter if they raise the log loss by this share, by this much, and this surely.
LEAST_RISE, LEAST_NATS, STANDARD_ERRORS = 0.02, 0.002, 3


def check_row_order(
    splits: list[Split],
    scores: list[Floats],
    score_type: ScoreType,
    is_positive: Bools,
    weights: Vector | None,
    cross_validate: Callable[[list[Split]], list[Floats]],
) -> None:
    """`scores` are each fold's held-out ones. `cross_validate` runs only if rows are in order."""
    in_order = _by_row(splits, scores)
    if not any(_has_runs(np.arcsinh(in_order[rows])) for rows in (is_positive, ~is_positive)):
        return
    splitter = StratifiedKFold(len(splits), shuffle=True, random_state=0)
    mixed = [Split(*pair) for pair in splitter.split(is_positive, is_positive)]
    shuffled = _by_row(mixed, cross_validate(mixed))
    weight = np.ones(len(is_positive)) if weights is None else weights

    def platt(x: Floats, labels: Bools) -> Fitted:
        return Calibrator("platt", score_type=score_type).fit(x, labels).fitted_

    def losses(chance: Floats) -> Floats:
        return np.asarray(-np.log(np.where(is_positive, chance, 1 - chance).clip(1e-6)))

    reference = losses(platt(shuffled, is_positive).predict(shuffled))
    by_fold = [platt(x, is_positive[held]) for x, (_, held) in zip(scores, splits, strict=True)]
    # The order may harm the models, or only the calibrators, each of which sees one stretch.
    for chance in (
        platt(in_order, is_positive).predict(in_order),
        np.mean([fitted.predict(shuffled) for fitted in by_fold], axis=0),
    ):
        gaps = losses(chance) - reference
        rise, base = np.average(gaps, weights=weight), np.average(reference, weights=weight)
        error = np.linalg.norm(weight * (gaps - rise)) / weight.sum()
        if rise > max(LEAST_RISE * base, LEAST_NATS, STANDARD_ERRORS * error):
            raise EvenoddsError(
                "The rows are sorted, as by date or by subject, and the choice of folds matters: "
                f"the log loss is {base + rise:.3f} with folds in row order and {base:.3f} with "
                "shuffled ones. Say what new rows will be like. For later dates, pass "
                "cv=TimeSeriesSplit(). For new subjects, pass cv=GroupKFold() and "
                "fit(X, y, groups=subjects). For rows like these, pass "
                "cv=StratifiedKFold(shuffle=True). cv=StratifiedKFold() keeps the row order."
            )


def _by_row(splits: list[Split], scores: list[Floats]) -> Floats:
    rows = np.concatenate([split.held_out for split in splits])
    ordered = np.empty(len(rows))
    ordered[rows] = np.concatenate(scores)
    return ordered


def _has_runs(values: Floats) -> bool:
    """Whether the means of runs of 2, 4, 8, ... values differ more than in a random order."""
    if not np.ptp(values) > 0:
        return False
    sums, length = (values - values.mean()) / values.std(), 1
    while len(sums) >= 4:
        sums, length = sums[: len(sums) // 2 * 2 : 2] + sums[1::2], 2 * length
        chi_square, freedom = sums.var() * len(sums) / length, len(sums) - 1
        if chi_square - freedom > LEAST_SHARE * len(values) and chdtrc(freedom, chi_square) < LEVEL:
            return True
    return False
