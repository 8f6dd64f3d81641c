"""A check that the default folds, which follow the order of the rows, do no harm.

Such folds mislead a model where rows are sorted by date, and shuffled ones where a subject has
several rows. The rows cannot say which is the case. So where the choice matters, the user has to
make it.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from evenodds._core import EvenoddsError, Floats, Rows, ScoreType
from evenodds.calibration import fit_classes, method_named
from evenodds.models._adapter import Vector
from evenodds.models._calibrators import aligned_rows
from evenodds.models._folds import allowing_rare_classes
from evenodds.models._runs import has_sorted_column, have_runs
from evenodds.models._splits import Split

# The folds matter if they surely raise the log loss, by this share of the base rate's own.
LEAST_RISE, STANDARD_ERRORS = 0.02, 3
# The rises that get a warning, and those that stop the fit. With several classes both measures
# overstate the harm: on scikit-learn's digits they reach 24% for the models and 5% for the
# calibrators, while the calibrated model's loss on new rows rises by under 2%.
FOR_TWO_CLASSES = (LEAST_RISE, LEAST_RISE)
FOR_MODELS_OF_CLASSES, FOR_CALIBRATORS_OF_CLASSES = (0.15, 0.3), (LEAST_RISE, 0.08)
LEAST_TOTAL_RISE = 20  # over all rows. A few rows can make less, so that gets only a warning.


def are_in_order(features: Any, splits: list[Split], scores: list[Floats], targets: Vector) -> bool:
    """Whether neighbouring rows of a class are alike. `scores` are each fold's held-out ones."""
    # Scores of different folds are not compared: their models differ even for a random order.
    series = [
        (held_scores if held_scores.ndim == 1 else held_scores[:, label])[held == label]
        for held_scores, split in zip(scores, splits, strict=True)
        for held in [targets[split.held_out]]
        for label in np.unique(held)
    ]
    return have_runs(series) or has_sorted_column(features, targets)


def compare_with_shuffled(
    splits: list[Split],
    scores: list[Floats],
    score_type: ScoreType,
    targets: Vector,
    weights: Vector | None,
    cross_validate: Callable[[list[Split]], list[Floats]],
) -> None:
    """Cross-validate again on shuffled folds, and stop if those in row order do worse."""
    splitter = StratifiedKFold(len(splits), shuffle=True, random_state=0)
    with allowing_rare_classes():
        mixed = [Split(*pair) for pair in splitter.split(targets, targets)]
    mixed_scores = cross_validate(mixed)
    in_order, shuffled = _by_row(splits, scores), _by_row(mixed, mixed_scores)
    weight = np.ones(len(targets)) if weights is None else weights
    outcomes = targets if in_order.ndim == 1 else targets[:, None] == np.arange(in_order.shape[1])

    def calibrate_together(x: Floats) -> Floats:
        return np.asarray(_fit_platt(x, targets, score_type).predict(x))

    def calibrate_by_fold(splits: list[Split], scores: list[Floats]) -> Floats:
        """What the folds' calibrators make of the shuffled folds' scores, on average."""
        pairs = zip(scores, splits, strict=True)
        fits = [_fit_platt(x, targets[split.held_out], score_type) for x, split in pairs]
        return np.asarray(np.mean([fit.predict(shuffled) for fit in fits], axis=0))

    base_rate = np.average(outcomes, axis=0, weights=weight, keepdims=True)
    base_loss = _log_losses(base_rate, base_rate)[0]
    for_models = FOR_TWO_CLASSES if in_order.ndim == 1 else FOR_MODELS_OF_CLASSES
    for_calibrators = FOR_TWO_CLASSES if in_order.ndim == 1 else FOR_CALIBRATORS_OF_CLASSES
    expected = calibrate_by_fold(mixed, mixed_scores)
    doubts = []
    # The order may harm the models, or only the calibrators, each of which sees one stretch of
    # rows. Those are judged by the shuffled folds' probabilities, as labels are noisier.
    for ours, reference, truth, (least, most) in (
        (calibrate_together(in_order), calibrate_together(shuffled), outcomes, for_models),
        (calibrate_by_fold(splits, scores), expected, expected, for_calibrators),
    ):
        gaps = _log_losses(ours, truth) - _log_losses(reference, truth)
        rise = np.average(gaps, weights=weight)
        error = np.linalg.norm(weight * (gaps - rise)) / weight.sum()
        if rise > max(least * base_loss, STANDARD_ERRORS * error):
            base = np.average(_log_losses(reference, truth), weights=weight)
            message = _describe_harm(base + rise, base)
            if rise > most * base_loss and rise * len(weight) > LEAST_TOTAL_RISE:
                raise EvenoddsError(message)
            doubts.append(message)
    if doubts:
        warnings.warn(doubts[0], stacklevel=4)


def _fit_platt(scores: Floats, targets: Vector, score_type: ScoreType) -> Any:
    """Or its like for several classes."""
    if scores.ndim == 1:
        return method_named("platt").fit(Rows.from_arrays(scores, targets, score_type=score_type))
    classes = np.arange(scores.shape[1])
    return fit_classes("vector", aligned_rows(scores, score_type, targets, None, classes))


def _describe_harm(loss_in_order: float, loss_shuffled: float) -> str:
    return (
        "The rows are sorted, as by date, subject or kind, and the folds matter: the log loss is "
        f"{loss_in_order:.3f} with folds in row order and {loss_shuffled:.3f} with shuffled ones. "
        "Say what new rows will be like. For rows like these, pass "
        "cv=StratifiedKFold(shuffle=True). For later dates, pass cv=TimeSeriesSplit(). "
        "For new subjects, pass cv=GroupKFold() and fit(X, y, groups=subjects). The "
        "splitter cv=StratifiedKFold() keeps the row order."
    )


def _log_losses(chance: Floats, truth: Vector) -> Floats:
    chance = chance.clip(1e-9, 1 - 1e-9)
    if chance.ndim == 2:
        return np.asarray(-(truth * np.log(chance)).sum(axis=1))
    return np.asarray(-np.log1p(-chance) - truth * (np.log(chance) - np.log1p(-chance)))


def _by_row(splits: list[Split], scores: list[Floats]) -> Floats:
    rows = np.concatenate([split.held_out for split in splits])
    ordered = np.empty((len(rows), *scores[0].shape[1:]))
    ordered[rows] = np.concatenate(scores)
    return ordered
