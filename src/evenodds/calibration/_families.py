"""Maximum-likelihood fits of the smooth curves to a table of scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from evenodds._core import (
    Axis,
    Floats,
    Solution,
    Table,
    fine_slots,
    log_loss_sum,
    logit,
    map_chunks,
    median,
    quantile_edges,
    sigmoid,
    solve,
)
from evenodds.calibration._curves import BetaCurve, Curve, Logistic, log_probabilities

WARM_START_ROWS = 4096
LEAST_RISE = 1e-6  # in log-odds over the scores' range: enough to keep the ranking
SPLINE_KNOTS = 9
SPLINE_STIFFNESS = (300.0, 30.0, 3.0, 0.3, 0.03)


class Fit(NamedTuple):
    """A curve, with its log-odds at the fitted scores and their variance."""

    curve: Curve
    log_odds: Floats
    variance: Floats


def _fit(curve: Curve, design: Floats, solution: Solution) -> Fit:
    coefficients, hessian = solution
    hessian = hessian + np.diag(1e-10 * hessian.diagonal() + 1e-250)  # features may be collinear
    with np.errstate(over="ignore"):  # a saturated fit has no information
        variance = (design * np.linalg.solve(hessian, design)).sum(axis=0)
    return Fit(curve, coefficients @ design, variance.clip(0, 1e100))


def smoothed(table: Table, strength: float = 1.0) -> Table:
    """Platt's targets: (N+ + 1) / (N+ + 2) for a positive, 1 / (N- + 2) for a negative.

    A `strength` below 1 moves the labels only that part of the way.
    """
    positives = table.positives.sum()
    high, low = 1 - strength / (positives + 2), strength / (table.weight.sum() - positives + 2)
    targets = map_chunks(
        lambda weight, hits: hits * (high - low) + weight * low, table.weight, table.positives
    )
    return table._replace(positives=targets)


def separated(table: Table) -> bool:
    """Whether a threshold parts the classes, so that the likelihood has no maximum."""
    sample = Table(*(column[:: len(column) // 256 + 1] for column in table))
    for part in (sample, table):  # an overlap in the sample settles it
        high, low = part.x[part.positives > 0], part.x[part.positives < part.weight]
        if high.size and low.size and high.min() < low.max() and low.min() < high.max():
            return False
    return True


def finite(table: Table) -> Table:
    """The labels as they are, or Platt's targets where the labels would give no finite fit."""
    return smoothed(table) if separated(table) else table


def coarsened(table: Table, counts: Floats | None = None) -> Table:
    return table.grouped(fine_slots(table.x, counts))


def _regress(
    table: Table, features: Callable[[Floats], list[Floats]], *, rising: bool, intercept: bool
) -> Solution:
    """The intercept, if any, comes last."""
    stages = [coarsened(table), table] if len(table.x) > WARM_START_ROWS else [table]
    count = len(features(table.x[:1]))
    least = LEAST_RISE / max(np.ptp(stages[0].x), 1.0) if rising else -np.inf
    lower = np.array([least] * count + [-np.inf] * intercept)
    start = np.zeros(count + intercept)
    if intercept:
        start[-1] = logit(np.array([stages[0].base_rate]))[0]

    def design(x: Floats, part: slice) -> Floats:
        columns = np.ones((count + intercept, len(x[part])))
        for index, feature in enumerate(features(x[part])):
            columns[index] = feature
        return columns

    for x, weight, positives in stages:
        solution = solve(partial(design, x), weight, positives, start, lower=lower)
        start = solution.coefficients
    return solution


def _middle(table: Table) -> Floats:
    """A score from which to measure the others, so that an offset costs no precision."""
    return np.array([median(table.x[:: len(table.x) // 1024 + 1])])


def line(table: Table, axis: Axis = "log_odds", *, rising: bool = False) -> Logistic:
    middle = _middle(table)
    slope, level = _regress(table, lambda x: [x - middle], rising=rising, intercept=True)[0]
    return Logistic(axis, middle, np.array([slope]), float(level))


def line_through_zero(table: Table) -> Logistic:
    slope = _regress(table, lambda x: [x], rising=True, intercept=False).coefficients
    return Logistic("log_odds", np.zeros(1), slope, 0.0)


def _regress_beta(table: Table) -> Solution:
    return _regress(table, lambda x: list(log_probabilities(x)), rising=True, intercept=True)


def beta(table: Table) -> BetaCurve:
    return BetaCurve(*_regress_beta(table).coefficients.tolist())


def beta_fit(slots: Table) -> Fit:
    solution = _regress_beta(slots)
    design = np.array([*log_probabilities(slots.x), np.ones(len(slots.x))])
    return _fit(BetaCurve(*solution.coefficients.tolist()), design, solution)


def _apart(knots: Floats) -> Floats:
    """Sorted knots, less any so near the one before that the curvature would overflow."""
    return np.asarray(knots[np.diff(knots, prepend=-np.inf) > 1e-100])


class _Basis:
    """Features whose coefficients are the slopes of a `Logistic` curve at its knots."""

    def __init__(self, axis: Axis, knots: Floats, middle: Floats) -> None:
        units = [Logistic(axis, knots, slopes, 0.0) for slopes in np.eye(len(knots))]
        self.units = [replace(unit, level=-unit.log_odds(middle)[0]) for unit in units]

    def __call__(self, x: Floats) -> list[Floats]:
        return [unit.log_odds(x) for unit in self.units]

    def curve(self, coefficients: Floats) -> Logistic:
        slopes = coefficients[:-1]
        level = coefficients[-1] + slopes @ [unit.level for unit in self.units]
        return replace(self.units[0], slopes=slopes, level=float(level))


def parabola(table: Table) -> Logistic:
    """A parabola rises over the scores' range if its slope is positive at both ends."""
    low, high, middle = table.x.min(), table.x.max(), _middle(table)
    if len(knots := _apart(np.array([low, high]))) == 1:
        return line(table, rising=True)

    def features(x: Floats) -> list[Floats]:
        """What `_Basis` gives between the two knots, in a fraction of its time."""
        run = x - middle
        rising = run * ((run / 2 + (middle - low)) / (high - low))
        return [run - rising, rising]

    coefficients = _regress(table, features, rising=True, intercept=True).coefficients
    return _Basis("log_odds", knots, middle).curve(coefficients)


def spline_fit(slots: Table, axis: Axis = "log_odds") -> Fit:
    """A rising quadratic spline through sorted slots, penalised for changes of slope.

    The penalty is the one with the highest marginal likelihood, by Laplace's approximation.
    """
    x, weight, positives = slots
    straight = line(slots, axis, rising=True)
    p = sigmoid(straight.log_odds(x))
    information = weight * (p * (1 - p) + 1e-12)
    information /= information.sum()
    # Half of the knots follow the rows, and half the scores at which the outcome is in doubt.
    density = (information + weight / weight.sum()) * 1e6
    inner = quantile_edges(x, density, 2 * SPLINE_KNOTS)[::2]
    knots = _apart(inner)
    if len(knots) < 2:
        design = np.array([x - straight.knots, np.ones(len(x))])
        b = np.append(straight.slopes, straight.level)
        return _fit(straight, design, Solution(b, (design * (weight * p * (1 - p))) @ design.T))
    basis = _Basis(axis, knots, straight.knots)
    design = np.array([*basis(x), np.ones(len(x))])
    spread = information @ np.abs(x - information @ x)
    changes = np.diff(np.eye(len(knots) + 1)[:-1], axis=0) * spread
    lower = np.append(np.full(len(knots), LEAST_RISE / max(np.ptp(x), 1.0)), -np.inf)
    b = np.append(np.full(len(knots), straight.slopes[0]), straight.level)
    fits = []
    for stiffness in SPLINE_STIFFNESS:
        penalty = stiffness * changes.T @ changes
        b, hessian = solve(
            design, weight, positives, b, lower=lower, penalty=penalty, tolerance=1e-5
        )
        cost = 2 * log_loss_sum(b @ design, weight, positives) + b @ penalty @ b
        cost += np.linalg.slogdet(hessian)[1] - len(changes) * np.log(stiffness)
        fits.append((cost, Solution(b, hessian)))
    best = min(fits, key=lambda fit: fit[0])[1]
    return _fit(basis.curve(best.coefficients), design, best)
