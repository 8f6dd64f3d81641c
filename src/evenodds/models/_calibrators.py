"""The calibrator behind a model. scikit-learn's three methods are fitted as it fits them."""

import warnings
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from evenodds._core import (
    PROBABILITY_LIMITS,
    Bools,
    EvenoddsError,
    Floats,
    Indices,
    Rows,
    ScoreType,
    unknown,
)
from evenodds.calibration import (
    METHODS,
    Calibrator,
    ClassRows,
    Fitted,
    fit_columns,
    method_named,
    needs_columns,
    unit_share,
)
from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._against_rest import AgainstRest

AnyCalibrator: TypeAlias = Calibrator | AgainstRest

# scikit-learn's name for each of its methods, and ours.
SCIKIT_LEARN = {"sigmoid": "platt", "isotonic": "isotonic", "temperature": "temperature"}
AGAINST_REST = ("sigmoid", "isotonic")
TEMPERATURE_LEAST = 1e-12  # where scikit-learn puts a probability of 0, among several classes
TEMPERATURE_LIMIT = float(np.log(1e12))  # the log-odds that scikit-learn gives a probability of 1
INFINITE_MARGIN = 745.0  # the log-odds at which a double's probability reaches 0


def check_method(method: str) -> None:
    names = {*METHODS, *SCIKIT_LEARN}
    if method not in names and not needs_columns(method):
        raise unknown("method", method, sorted(names))


def check_fits_classes(method: str, classes: Vector) -> None:
    if len(classes) == 2 and needs_columns(method):
        raise EvenoddsError(
            f"The method {method!r} is for three or more classes. For two, choose 'auto'."
        )


def wanted_score_type(method: str, scorer: Scorer) -> ScoreType:
    """What the method should be given, if the model can give it."""
    if method in SCIKIT_LEARN:
        return "probability" if scorer.hides_margin else "margin"
    if needs_columns(method):
        return "margin"
    return "probability" if method_named(method).prefers_probabilities else "margin"


def given_score_type(prediction: Prediction, wanted: ScoreType) -> ScoreType:
    return "probability" if prediction.log_odds is None else wanted


def scores_of(prediction: Prediction, score_type: ScoreType) -> Floats:
    """What a calibrator of that score type takes."""
    if given_score_type(prediction, score_type) != score_type:
        raise EvenoddsError(
            "The calibrator takes margins, but the model now gives probabilities. Calibrate again."
        )
    scores = prediction.score(score_type)
    if np.isfinite(scores).all():
        return scores
    if np.isnan(scores).any():
        row = np.argwhere(np.isnan(scores))[0, 0]
        raise EvenoddsError(
            f"The model's score for row {row} is NaN. Check that row's features, and that the "
            "model's training did not diverge."
        )
    return np.nan_to_num(scores, posinf=INFINITE_MARGIN, neginf=-INFINITE_MARGIN)


def fit_calibrator(
    method: str, scores: Floats, score_type: ScoreType, is_positive: Bools, weights: Vector | None
) -> Calibrator:
    calibrator = Calibrator(SCIKIT_LEARN.get(method, method), score_type=score_type)
    if method not in SCIKIT_LEARN:
        return calibrator.fit(scores, is_positive, weights)
    # "sigmoid" is a line in the score itself, even where that is a probability.
    read_as = "margin" if method == "sigmoid" else score_type
    rows = Rows.from_arrays(scores, is_positive, weights, score_type=read_as)
    if method == "sigmoid" and weights is not None:
        rows = replace(rows, weights=weights[weights > 0])  # their scale sets Platt's targets
    if method == "temperature" and score_type == "probability":
        limits = (-TEMPERATURE_LIMIT, TEMPERATURE_LIMIT)
        rows = replace(rows, scores=replace(rows.scores, fitted_limits=limits))
    curve: Any = method_named(calibrator.method).curve(rows)
    limits, share = rows.scores.limits, unit_share(rows)
    if read_as != score_type:
        curve, limits, share = replace(curve, axis="probability"), PROBABILITY_LIMITS, None
    calibrator.fitted_ = Fitted(calibrator.method, score_type, limits, curve, unit_share=share)
    return calibrator


def aligned_rows(
    scores: Floats, score_type: ScoreType, targets: Indices, weights: Vector | None, classes: Vector
) -> ClassRows:
    """Rows whose columns are known to be in the classes' order, however badly the model scores."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The columns seem to be in another order")
        return ClassRows.from_arrays(
            scores, classes[targets], weights, score_type=score_type, classes=classes
        )


def fit_class_calibrator(
    method: str,
    scores: Floats,
    score_type: ScoreType,
    targets: Indices,
    weights: Vector | None,
    classes: Vector,
    is_known: Bools,
) -> AnyCalibrator:
    """For three or more classes. `is_known` marks those that the model was trained on."""
    if method in AGAINST_REST:
        each = {
            name: fit_calibrator(method, scores[:, at], score_type, targets == at, weights)
            if is_known[at]
            else None
            for at, name in enumerate(classes.tolist())
        }
        return AgainstRest(each, score_type)
    rows = aligned_rows(scores, score_type, targets, weights, classes)
    if method == "temperature" and score_type == "probability":
        rows = replace(rows, scores=replace(rows.scores, fitted_least=TEMPERATURE_LEAST))
    calibrator = Calibrator(method, score_type=score_type, classes=classes)
    calibrator.fitted_ = fit_columns(method, rows)
    calibrator.classes_ = classes
    return calibrator


def calibrated_chance(calibrator: AnyCalibrator, scores: Floats) -> Floats:
    """Without the look at the scores' scale, which is known here."""
    fitted = calibrator.fitted_ if isinstance(calibrator, Calibrator) else calibrator
    return fitted.predict(scores)
