"""Each smooth metric's error, to first order, as a sum over the rows; and so its interval."""

from collections.abc import Callable, Iterator

import numpy as np

from evenodds._core import Floats, chunks, sigmoid
from evenodds.metrics._curve import level_shift
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._interval import NoIntervalError, t_quantile
from evenodds.metrics._samples import THRESHOLD, log_losses, squared_errors

FEW_EVENTS = 5
MISFIT = 2  # standard errors
BY_CLASS = ("auc", "f1", "slope", "intercept")


def need_events(evidence: Evidence, least: int = FEW_EVENTS) -> None:
    if evidence.rarer_size < least - 1e-9:
        units = "rows" if evidence.rows.clusters is None else "clusters"
        weighted = "" if evidence.is_plain else ", in effect"
        raise NoIntervalError(f"It needs {least} {units} of each class{weighted}.")


def centred(evidence: Evidence, negative: Floats, positive: Floats) -> Outcomes:
    """The influence of the mean of those values."""
    mean = (evidence.negatives @ negative + evidence.positives @ positive) / evidence.total
    outcomes = Outcomes(negative - mean, positive - mean)
    for each in outcomes:
        each /= evidence.total
    return outcomes


def _called(evidence: Evidence) -> Floats:
    called = np.zeros(len(evidence.p))
    called[evidence.forecasts.cut :] = 1
    return called


def _accuracy(evidence: Evidence, value: float) -> Outcomes:
    called = _called(evidence)
    return centred(evidence, 1 - called, called)


def _f1(evidence: Evidence, value: float) -> Outcomes:
    called = _called(evidence)
    is_called = evidence.rows.scores.probability >= THRESHOLD
    if evidence.rows.weighted(is_called.astype(float), 0).sum() < FEW_EVENTS:
        raise NoIntervalError(f"It needs {FEW_EVENTS} rows with a probability of 0.5 or more.")
    scale = evidence.weight @ called + evidence.positives.sum()
    return Outcomes(-value * called / scale, (2 * called - value * (called + 1)) / scale)


def _auc(evidence: Evidence, value: float) -> Outcomes:
    """DeLong's placements: the share of the other class that a row is ranked rightly against."""
    negatives, positives = evidence.negatives, evidence.positives
    lows, highs = negatives.sum(), positives.sum()
    below = (np.cumsum(negatives) - negatives / 2) / lows
    above = 1 - (np.cumsum(positives) - positives / 2) / highs
    return Outcomes((above - value) / lows, (below - value) / highs)


def _base_rate(evidence: Evidence, value: float) -> Outcomes:
    return centred(evidence, np.zeros(len(evidence.p)), np.ones(len(evidence.p)))


def _observed_expected(evidence: Evidence, value: float) -> Outcomes:
    expected = evidence.weight @ evidence.p
    if expected < 1e-50 * evidence.total:
        raise NoIntervalError("The scores expect next to no positives.")
    return Outcomes.residuals(value * evidence.p, 1 / expected)


def _shifted(evidence: Evidence, value: float) -> tuple[Floats, float]:
    """The forecasts with that added to their log-odds, and the information that they hold."""
    p = sigmoid(evidence.forecasts.log_odds + value)
    if (information := evidence.weight @ (p * (1 - p))) < 1e-50:
        raise NoIntervalError("The scores are too extreme to locate it.")
    return p, information


def _in_the_large(evidence: Evidence, value: float) -> Outcomes:
    p, information = _shifted(evidence, value)
    return Outcomes.residuals(p, 1 / information)


def _design_chunks(evidence: Evidence) -> Iterator[tuple[slice, Floats]]:
    return ((part, evidence.forecasts.cox_design(part)) for part in chunks(len(evidence.p)))


def _cox(evidence: Evidence) -> tuple[Floats, Floats]:
    """The joint fit's probabilities, and the covariance of its slope and intercept."""
    fit, p, hessian = evidence.apart.cox[0], np.empty(len(evidence.p)), np.zeros((2, 2))
    assert fit is not None  # or the metric would be undefined
    for part, design in _design_chunks(evidence):
        p[part] = sigmoid(fit.coefficients @ design)
        hessian += (design * (evidence.weight[part] * p[part] * (1 - p[part]))) @ design.T
    if not np.linalg.det(hessian / hessian.max(initial=1e-300)) > 1e-14:
        raise NoIntervalError("The scores differ too little, or too much, to locate it.")
    return p, np.asarray(np.linalg.inv(hessian), float)


def _coefficient(evidence: Evidence, which: int) -> Outcomes:
    p, covariance = _cox(evidence)
    of_slope, of_intercept = covariance[which]
    return Outcomes.residuals(p, of_slope * evidence.forecasts.log_odds + of_intercept)


def _wald_error(evidence: Evidence, which: int) -> float:
    """The standard error that R and others print.

    It assumes that the true curve is a line, so the sandwich's replaces it where clearly larger.
    """
    p, covariance = _cox(evidence)
    excess, noise, shared = 0.0, 0.0, np.zeros(2)
    for part, design in _design_chunks(evidence):
        # A row's squared residual exceeds its variance by (1 - 2 p) times the residual.
        lean = (covariance[which] @ design) ** 2 * (1 - 2 * p[part])
        expected = evidence.weight[part] * p[part]
        information = expected * (1 - p[part])
        excess += lean @ (evidence.positives[part] - expected)
        noise += lean**2 @ information
        shared += design @ (lean * information)
    # The part of that which the line's own two terms explain is zero by the fit.
    noise -= float(shared @ covariance @ shared)
    is_clear = excess > 0 and excess**2 > MISFIT**2 * noise
    return float(np.sqrt(covariance[which, which] + (excess if is_clear else 0)))


INFLUENCES: dict[str, Callable[[Evidence, float], Outcomes]] = {
    "accuracy": _accuracy,
    "f1": _f1,
    "auc": _auc,
    "brier": lambda evidence, _: centred(evidence, *squared_errors(evidence.p)),
    "log_loss": lambda evidence, _: centred(evidence, *log_losses(evidence.p)),
    "slope": lambda evidence, _: _coefficient(evidence, 0),
    "intercept": lambda evidence, _: _coefficient(evidence, 1),
    "base_rate": _base_rate,
    "mean_probability": lambda evidence, _: centred(evidence, evidence.p, evidence.p),
    "observed_expected": _observed_expected,
    "calibration_in_the_large": _in_the_large,
}


def influence(evidence: Evidence, metric: str, value: float) -> Outcomes:
    if metric in BY_CLASS:
        need_events(evidence)
    return INFLUENCES[metric](evidence, value)


def smooth_bounds(
    evidence: Evidence, metric: str, value: float, level: float
) -> tuple[float, float]:
    if metric in ("slope", "intercept") and evidence.is_plain:
        reach = t_quantile(level, np.inf) * _wald_error(evidence, int(metric == "intercept"))
        return value - reach, value + reach
    quantile = evidence.quantile(level, by_class=metric in BY_CLASS)
    down, up = evidence.spread(influence(evidence, metric, value)).reaches(quantile)
    if metric != "calibration_in_the_large":
        return value - down, value + up
    # The interval is made for the number of positives, which is nearer to normal than its log.
    strips, information = evidence.strips, _shifted(evidence, value)[1]
    low, middle, high = (
        level_shift(
            strips.log_odds, strips.weight, strips.positives.sum() + move * information, value
        )
        for move in (-down, 0, up)
    )
    if not np.isfinite(high - low):
        raise NoIntervalError("The rarer class has too few rows to bound it on both sides.")
    return value + low - middle, value + high - middle
