"""Lines from the scores to log-odds, each with a prior that holds it near no change.

On a few dozen rows the prior does what Platt's targets do, without inventing events. All the lines
are fitted at once, because a small fit's time goes on calls and not on arithmetic.
"""

from typing import NamedTuple

import numpy as np

from evenodds._core import Axis, Floats, Table, sigmoid
from evenodds.calibration._curves import Logistic
from evenodds.calibration._families import Fit

# On each axis, the point at even odds, and the slope there that changes the scores little.
NO_CHANGE: dict[Axis, tuple[float, float]] = {
    "log_odds": (0.0, 1.0),
    "asinh_log_odds": (0.0, 1.5),
    "probability": (0.5, 4.0),
}
MAX_STEPS, SETTLED = 60, 1e-3  # nats
LONGEST_STEP = np.array([[1.0], [3.0]])  # in the slope's logarithm, and in the shift


class Prior(NamedTuple):
    """Normal, with these standard deviations. Zero holds that number fixed."""

    axis: Axis
    log_slope: float
    shift: float


def fit_near_lines(priors: list[Prior], table: Table, probability: Floats) -> list[Fit]:
    """The most probable line under each prior, by damped Gauss-Newton steps."""
    log_odds, weight, positives = table
    axes = {
        "log_odds": log_odds,
        "asinh_log_odds": np.arcsinh(log_odds),
        "probability": probability,
    }
    pivots, slopes = np.array([NO_CHANGE[prior.axis] for prior in priors]).T
    x = (np.array([axes[prior.axis] for prior in priors]) - pivots[:, None]) * slopes[:, None]
    widths = np.array([prior[1:] for prior in priors], float).T

    def place(draws: Floats) -> tuple[Floats, Floats, Floats]:
        """The sloped part, the log-odds and the cost, at so many of the priors' widths."""
        log_slope, shift = (draws * widths)[..., None]
        sloped = np.exp(log_slope) * x
        fitted = sloped + shift
        above = np.maximum(fitted, 0)
        cost = np.log1p(np.exp(-np.abs(fitted))) @ weight + (draws**2).sum(axis=0) / 2
        return sloped, fitted, cost + above @ (weight - positives) + (above - fitted) @ positives

    draws, damping = np.zeros_like(widths), np.ones(len(priors))
    sloped, fitted, cost = place(draws)
    for turn in range(MAX_STEPS + 1):
        p = sigmoid(fitted)
        residual, variance = positives - weight * p, weight * p * (1 - p)
        pull = widths * [(residual * sloped).sum(axis=1), residual.sum(axis=1)] - draws
        covariance = _covariance(sloped, variance, widths)
        step = (covariance * pull).sum(axis=1)
        if turn == MAX_STEPS or (step * pull).sum(axis=0).max() < SETTLED:
            break
        step *= damping / np.maximum(1, np.abs(step * widths / LONGEST_STEP).max(axis=0))
        tried = place(draws + step)
        is_better = tried[2] <= cost
        draws += step * is_better
        for kept, new in zip((sloped, fitted, cost), tried, strict=True):
            kept[is_better] = new[is_better]
        damping = np.where(is_better, np.minimum(1, 2 * damping), damping / 3)

    (of_slope, of_both), (_, of_shift) = (covariance * widths * widths[:, None])[..., None]
    variances = np.maximum((of_slope * sloped + 2 * of_both) * sloped + of_shift, 0)
    log_slopes, shifts = draws * widths
    slopes = slopes * np.exp(log_slopes)
    return [
        Fit(
            Logistic(prior.axis, pivots[[i]], slopes[[i]], float(shifts[i])),
            fitted[i],
            variances[i],
        )
        for i, prior in enumerate(priors)
    ]


def _covariance(sloped: Floats, variance: Floats, widths: Floats) -> Floats:
    """The inverse of each line's information, in the priors' widths: shape (2, 2, lines)."""
    moment = variance * sloped
    first = 1 + widths[0] ** 2 * (moment * sloped).sum(axis=1)
    second = 1 + widths[1] ** 2 * variance.sum(axis=1)
    cross = widths[0] * widths[1] * moment.sum(axis=1)
    determinant = np.maximum(first * second - cross**2, first + second - 1)  # despite rounding
    return np.asarray(np.array([[second, -cross], [-cross, first]]) / determinant)
