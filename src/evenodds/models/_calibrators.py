"""The calibrator behind a model. scikit-learn's three methods are fitted as it fits them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from evenodds._core import PROBABILITY_LIMITS, Bools, EvenoddsError, Floats, Rows, ScoreType
from evenodds.calibration import Calibrator, Fitted, method_named, unit_share
from evenodds.models._adapter import Prediction, Scorer, Vector

# scikit-learn's name for each of its methods, and ours.
SCIKIT_LEARN = {"sigmoid": "platt", "isotonic": "isotonic", "temperature": "temperature"}
TEMPERATURE_LIMIT = float(np.log(1e12))  # the log-odds that scikit-learn gives a probability of 1
INFINITE_MARGIN = 745.0  # the log-odds at which a double's probability reaches 0


def wanted_score_type(method: str, scorer: Scorer) -> ScoreType:
    """What the method should be given, if the model can give it."""
    if method in SCIKIT_LEARN:
        return "probability" if scorer.hides_margin else "margin"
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
        raise EvenoddsError(
            f"The model's score for row {np.isnan(scores).argmax()} is NaN. Check that row's "
            "features, and that the model's training did not diverge."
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
    if not rows.rarer_count:
        warnings.warn(
            "A fold holds out only one class, so its calibrator is of little use. Pass a "
            "stratified splitter as cv, or pool the folds with ensemble=False.",
            stacklevel=2,
        )
    curve: Any = method_named(calibrator.method).curve(rows)
    limits, share = rows.scores.limits, unit_share(rows)
    if read_as != score_type:
        curve, limits, share = replace(curve, axis="probability"), PROBABILITY_LIMITS, None
    calibrator.fitted_ = Fitted(calibrator.method, score_type, limits, curve, unit_share=share)
    return calibrator
