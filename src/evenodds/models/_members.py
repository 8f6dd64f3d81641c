"""The members of a calibrated model: trained models, each with a calibrator behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from evenodds._core import Bools, EvenoddsError, Floats, Indices, ScoreType, as_sampling_weights
from evenodds.calibration import Calibrator
from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._calibrators import (
    SCIKIT_LEARN,
    fit_calibrator,
    given_score_type,
    scores_of,
    wanted_score_type,
)
from evenodds.models._classes import Classes, as_column, distinct
from evenodds.models._features import take_columns
from evenodds.models._row_order import are_in_order, compare_with_shuffled
from evenodds.models._splits import Split
from evenodds.models._training import Fold, Trainer


class Members(NamedTuple):
    scorers: list[Scorer]
    calibrators: list[Calibrator]


@dataclass(frozen=True)
class Sample:
    """The rows that a user gave, checked. Weights keep their scale, which a penalty depends on."""

    features: Any
    labels: Vector
    classes: Classes
    is_positive: Bools
    weights: Floats | None
    groups: Vector | None

    @classmethod
    def check(cls, features: Any, y: Any, weights: Any, groups: Any, pos_label: object) -> Self:
        labels = as_column(y)
        classes = Classes.choose(distinct(labels), pos_label)
        is_positive = labels == classes.labels[classes.positive]
        if weights is not None:
            weights = np.full(len(labels), weights) if np.isscalar(weights) else weights
            as_sampling_weights(weights, len(labels), None)  # for its checks only
            weights = np.array(weights, dtype=float).ravel()
            if not (weights[is_positive].any() and weights[~is_positive].any()):
                raise EvenoddsError("Only one class has any weight. Give weight to both classes.")
        if groups is not None:
            groups = np.asarray(groups).ravel()
            if len(groups) != len(labels):
                raise EvenoddsError(
                    f"groups has {len(groups)} values for {len(labels)} rows. Pass one a row."
                )
        return cls(features, labels, classes, is_positive, weights, groups)

    def fit_calibrator(
        self, method: str, scores: Floats, score_type: ScoreType, rows: Indices | slice
    ) -> Calibrator:
        """A calibrator for the scores of those rows."""
        weights = None if self.weights is None else self.weights[rows]
        calibrator = fit_calibrator(method, scores, score_type, self.is_positive[rows], weights)
        calibrator.pos_label = self.classes.pos_label
        return calibrator


def predict_positive(
    scorer: Scorer, features: Any, classes: Classes, score_type: ScoreType | None = None
) -> Prediction:
    """The model's prediction for the positive class, wherever it keeps that class."""
    if scorer.kernel_columns is not None:
        features = take_columns(features, scorer.kernel_columns)
    if score_type is None:
        prediction = scorer.predict(features)
    else:
        prediction = scorer.predict_for(features, score_type)
    return prediction.of_first_class() if classes.is_scored_negative(scorer) else prediction


def calibrate_members(
    scorers: list[Scorer], sample: Sample, method: str, splits: list[Split] | None = None
) -> Members:
    """Calibrate trained models on all of the rows, or on each split's held-out ones."""
    parts: Sequence[Indices | slice] = [slice(None)]
    if splits is not None:
        _check_held_out(splits, sample, method)
        parts = [split.held_out for split in splits]
    members = Members([], [])
    for scorer in scorers:
        wanted = wanted_score_type(method, scorer)
        prediction = predict_positive(scorer, sample.features, sample.classes, wanted)
        score_type = given_score_type(prediction, wanted)
        scores = scores_of(prediction, score_type)
        if len(scores) != len(sample.labels):
            raise EvenoddsError(
                f"The lengths differ: the model gives {len(scores)} scores, but y has "
                f"{len(sample.labels)} labels. Pass one label for each row."
            )
        sample.classes.check_direction(scorer, prediction, sample.is_positive)
        for rows in parts:
            members.scorers.append(scorer)
            members.calibrators.append(
                sample.fit_calibrator(method, scores[rows], score_type, rows)
            )
    return members


def cross_fit(
    trainer: Trainer,
    sample: Sample,
    splits: list[Split],
    method: str,
    *,
    ensemble: bool,
    n_jobs: int | None,
    check_order: bool,
) -> Members:
    """A member for each fold; or one, trained on all rows and calibrated on the folds' scores."""
    if ensemble:
        _check_held_out(splits, sample, method)
    wanted = wanted_score_type(method, trainer.given)
    folds = trainer.cross_validate(splits, wanted, n_jobs, keep=ensemble)
    score_types = {given_score_type(fold.prediction, wanted) for fold in folds}
    score_type: ScoreType = "probability" if "probability" in score_types else "margin"

    def scores_in(folds: list[Fold]) -> list[Floats]:
        return [scores_of(fold.prediction, score_type) for fold in folds]

    scores = scores_in(folds)
    if check_order and are_in_order(trainer.whole.features, splits, scores, sample.is_positive):
        compare_with_shuffled(
            splits,
            scores,
            score_type,
            sample.is_positive,
            sample.weights,
            lambda others: scores_in(trainer.cross_validate(others, wanted, n_jobs, keep=False)),
        )
    if ensemble:
        return Members(
            [fold.adapter for fold in folds if fold.adapter is not None],
            [
                sample.fit_calibrator(method, held, score_type, split.held_out)
                for held, split in zip(scores, splits, strict=True)
            ],
        )
    # A row that several folds hold out is still one observation. It keeps its first score.
    pooled = np.full(len(sample.labels), np.nan)
    for held, split in zip(scores[::-1], splits[::-1], strict=True):
        pooled[split.held_out] = held
    rows = np.flatnonzero(~np.isnan(pooled))
    calibrator = sample.fit_calibrator(method, pooled[rows], score_type, rows)
    return Members([trainer.train()], [calibrator])


def _check_held_out(splits: list[Split], sample: Sample, method: str) -> None:
    """Refuse folds that hold out one class. scikit-learn's methods bear with some, as it does."""
    lacking = [np.ptp(sample.is_positive[held].view(np.uint8)) == 0 for _, held in splits]
    if all(lacking) or (any(lacking) and method not in SCIKIT_LEARN):
        raise EvenoddsError(
            f"Fold {lacking.index(True) + 1} holds out only one class, so no calibrator can be "
            "fitted to it. Pool the folds with ensemble=False, or pass a stratified splitter as cv."
        )
