"""A shift and a slope of the log-odds for each group, shrunk towards no change.

The prior is a mixture of normal distributions of many widths, whose shares are estimated from all
the groups (adaptive shrinkage: Stephens, 2017). So groups that agree are pooled, and one that
plainly differs is still let go.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices, Table, sigmoid

SHIFT_WIDTHS = (0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
LOG_SLOPE_WIDTHS = (0, 0.1, 0.2, 0.4, 0.8)
WIDTHS = np.array(list(product(SHIFT_WIDTHS, LOG_SLOPE_WIDTHS)))
# Groups that need no change, which keep a few noisy ones from setting the prior.
IMAGINED_ALIKE = 1.0
ROUNDS, MIXTURE_STEPS, SETTLED = 25, 40, 1e-3
LONGEST_STEP = np.array([[1.0], [0.5]])


class Lines(NamedTuple):
    """For each group, new log-odds = shift + slope * old log-odds."""

    shifts: Floats
    slopes: Floats


def shrunk_lines(strips: Table, group: Indices, count: int) -> Lines:
    """Fit strips of log-odds, whose weights count independent rows."""
    information = strips.weight * sigmoid(strips.x) * sigmoid(-strips.x)
    pivot = information @ strips.x / information.sum()  # where the slope moves the level least
    centred = strips._replace(x=strips.x - pivot)
    effects = np.zeros((2, count))  # the shift at the pivot, and the logarithm of the slope
    for turn in range(ROUNDS):
        step = _posterior_means(*_expand(centred, pivot, group, effects)) - effects
        step /= np.maximum(1, np.abs(step / LONGEST_STEP).max(axis=0))
        effects += step if turn < ROUNDS // 2 else step / 2  # ends any see-saw
        if np.abs(step).max() < SETTLED:
            break
    slopes = np.exp(effects[1])
    return Lines(effects[0] + pivot * (1 - slopes), slopes)


def _expand(strips: Table, pivot: float, group: Indices, effects: Floats) -> tuple[Floats, Floats]:
    """Each group's log-likelihood near its effects, as pull . e - e . information . e / 2.

    The information's three rows are for the shift, both, and the slope.
    """
    x = strips.x * np.exp(effects[1])[group]
    p = sigmoid(pivot + effects[0][group] + x)
    residual, variance = strips.positives - strips.weight * p, strips.weight * p * (1 - p)
    terms = (residual, residual * x, variance, variance * x, variance * x * x)
    sums = np.array([np.bincount(group, term, effects.shape[1]) for term in terms], float)
    return sums[:2] + sums[2:4] * effects[0] + sums[3:] * effects[1], sums[2:]


def _posterior_means(pull: Floats, information: Floats) -> Floats:
    """Below, arrays have a row for each pair of widths and a column for each group."""
    shift_variance, slope_variance = (WIDTHS**2).T[..., None]
    first, second = 1 + shift_variance * information[0], 1 + slope_variance * information[2]
    cross = shift_variance * slope_variance * information[1]
    determinant = np.maximum(first * second - cross * information[1], first + second - 1)
    shifts = (shift_variance * second * pull[0] - cross * pull[1]) / determinant
    log_slopes = (slope_variance * first * pull[1] - cross * pull[0]) / determinant
    evidence = (shifts * pull[0] + log_slopes * pull[1] - np.log(determinant)) / 2
    likelihood = np.exp(evidence - evidence.max(axis=0))

    prior = np.full(len(WIDTHS), 1 / len(WIDTHS))
    for _ in range(MIXTURE_STEPS):  # expectation-maximisation
        members = prior * (likelihood @ (1 / (prior @ likelihood))) + 1 / len(WIDTHS)
        members[0] += IMAGINED_ALIKE
        prior = members / members.sum()
    posterior = prior[:, None] * likelihood / (prior @ likelihood)
    return np.array([(posterior * shifts).sum(axis=0), (posterior * log_slopes).sum(axis=0)])
