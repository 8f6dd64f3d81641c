"""The members of a calibrated model: trained models, each with a calibrator behind it."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from evenodds._core import EvenoddsError, Floats, Indices, ScoreType, as_sampling_weights
from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._calibrators import (
    AGAINST_REST,
    SCIKIT_LEARN,
    AnyCalibrator,
    check_fits_classes,
    fit_calibrator,
    fit_class_calibrator,
    given_score_type,
    scores_of,
    wanted_score_type,
)
from evenodds.models._classes import Classes, as_column, distinct
from evenodds.models._many_classes import AnyClasses, ManyClasses, classes_in
from evenodds.models._row_order import are_in_order, compare_with_shuffled
from evenodds.models._splits import Split
from evenodds.models._training import Fold, Trainer, own_prediction


@dataclass(frozen=True)
class Sample:
    """The rows that a user gave, checked. Weights keep their scale, which a penalty depends on."""

    features: Any
    labels: Vector
    classes: AnyClasses
    weights: Floats | None
    groups: Vector | None

    @classmethod
    def check(cls, features: Any, y: Any, weights: Any, groups: Any, pos_label: object) -> Self:
        labels = as_column(y)
        classes = classes_in(labels, pos_label)
        if weights is not None:
            weights = np.full(len(labels), weights) if np.isscalar(weights) else weights
            as_sampling_weights(weights, len(labels), None)  # for its checks only
            weights = np.array(weights, dtype=float).ravel()
            if len(distinct(labels[weights > 0])) < 2:
                raise EvenoddsError("Only one class has any weight. Give weight to another class.")
        if groups is not None:
            groups = np.asarray(groups).ravel()
            if len(groups) != len(labels):
                raise EvenoddsError(
                    f"groups has {len(groups)} values for {len(labels)} rows. Pass one a row."
                )
        return cls(features, labels, classes, weights, groups)

    @cached_property
    def targets(self) -> Vector:
        """Whether each row is positive; or, of several classes, the number of its own."""
        return self.classes.targets(self.labels)

    def fit_calibrator(
        self,
        method: str,
        scores: Floats,
        score_type: ScoreType,
        rows: Indices | slice,
        scorer: Scorer,
    ) -> AnyCalibrator:
        """A calibrator for that model, from the scores of those rows."""
        classes, targets = self.classes, self.targets[rows]
        weights = None if self.weights is None else self.weights[rows]
        if method in SCIKIT_LEARN and _is_one_class(targets, weights):
            warnings.warn(
                "A fold holds out only one class, so its calibrator is of little use. Pass a "
                "stratified splitter as cv, or pool the folds with ensemble=False.",
                stacklevel=2,
            )
        if isinstance(classes, ManyClasses):
            is_known = classes.known_to(scorer)
            return fit_class_calibrator(
                method, scores, score_type, targets, weights, classes.labels, is_known
            )
        calibrator = fit_calibrator(method, scores, score_type, targets, weights)
        calibrator.pos_label = classes.pos_label
        return calibrator


class Members(NamedTuple):
    """`sample` is what they were calibrated on, with all the classes that they know."""

    scorers: list[Scorer]
    calibrators: list[AnyCalibrator]
    sample: Sample


def calibrate_members(
    scorers: list[Scorer],
    sample: Sample,
    method: str,
    choose_classes: Callable[[Prediction], AnyClasses],
    splits: list[Split] | None = None,
) -> Members:
    """Calibrate trained models on all of the rows, or on each split's held-out ones.

    The rows may lack some classes, so `choose_classes` gives them from a model's own prediction.
    """
    parts: Sequence[Indices | slice] = [slice(None)]
    if splits is not None:
        _check_held_out(splits, sample, method)
        parts = [split.held_out for split in splits]
    kept, calibrators = [], []
    for scorer in scorers:
        wanted = wanted_score_type(method, scorer)
        prediction = own_prediction(scorer, sample.features, wanted)
        if (count := len(prediction.probability)) != len(sample.labels):
            raise EvenoddsError(
                f"The lengths differ: the model gives {count} scores, but y has "
                f"{len(sample.labels)} labels. Pass one label for each row."
            )
        sample = replace(sample, classes=choose_classes(prediction))
        check_fits_classes(method, sample.classes.labels)
        prediction = sample.classes.align(scorer, prediction)
        score_type = given_score_type(prediction, wanted)
        scores = scores_of(prediction, score_type)
        if isinstance(sample.classes, Classes):
            sample.classes.check_direction(scorer, prediction, sample.targets)
        for rows in parts:
            kept.append(scorer)
            calibrators.append(
                sample.fit_calibrator(method, scores[rows], score_type, rows, scorer)
            )
    return Members(kept, calibrators, sample)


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

    def calibrate(scores: Floats, rows: Indices, scorer: Scorer) -> AnyCalibrator:
        # The model was trained on these very labels, so its scores cannot be the other class's.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The scores run the wrong way")
            return sample.fit_calibrator(method, scores, score_type, rows, scorer)

    scores = scores_in(folds)
    if check_order and are_in_order(trainer.whole.features, splits, scores, sample.targets):
        compare_with_shuffled(
            splits,
            scores,
            score_type,
            sample.targets,
            sample.weights,
            lambda others: scores_in(trainer.cross_validate(others, wanted, n_jobs, keep=False)),
        )
    if ensemble:
        scorers: list[Scorer] = [fold.adapter for fold in folds if fold.adapter is not None]
        calibrators = [
            calibrate(held, split.held_out, scorer)
            for held, split, scorer in zip(scores, splits, scorers, strict=True)
        ]
        return Members(scorers, calibrators, sample)
    # A row that several folds hold out is still one observation. It keeps its first score.
    pooled = np.empty((len(sample.labels), *scores[0].shape[1:]))
    for held, split in zip(scores[::-1], splits[::-1], strict=True):
        pooled[split.held_out] = held
    rows, whole = np.unique(np.concatenate([split.held_out for split in splits])), trainer.train()
    return Members([whole], [calibrate(pooled[rows], rows, whole)], sample)


def _is_one_class(targets: Vector, weights: Floats | None = None) -> bool:
    counted = targets if weights is None else targets[weights > 0]
    return bool((counted == counted[:1]).all())


def _check_held_out(splits: list[Split], sample: Sample, method: str) -> None:
    """Refuse folds that hold out one class. scikit-learn's methods bear with some, as it does."""
    lacking = [_is_one_class(sample.targets[held]) for _, held in splits]
    lenient = AGAINST_REST if isinstance(sample.classes, ManyClasses) else SCIKIT_LEARN
    if all(lacking) or (any(lacking) and method not in lenient):
        raise EvenoddsError(
            f"Fold {lacking.index(True) + 1} holds out only one class, so no calibrator can be "
            "fitted to it. Pool the folds with ensemble=False, or pass a stratified splitter as cv."
        )
