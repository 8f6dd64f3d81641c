"""The smooth curve: logistic regression on a restricted cubic spline of the log-odds."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Table, logit, sigmoid, solve, sum_chunks
from evenodds.calibration import line
from evenodds.metrics._strips import Strips

MAX_KNOTS = 24
PRIOR_ROWS = 0.01  # of each class, spread over all scores, so that the fit is always finite
# Of that prior's weight. It moves no fit, but where probabilities have rounded to 0 or 1 it is
# the only curvature left, and lets Newton's method find its way back.
RIDGE = 1e-9


class SmoothCurve(NamedTuple):
    """`coefficients` are the fitted log-odds at the knots; `rate` is the fit in each strip."""

    strips: Strips
    knots: Floats
    coefficients: Floats
    hessian: Floats
    rate: Floats
    ends: Floats  # the least and the greatest log-odds among the rows

    def at(self, log_odds: Floats) -> Floats:
        return sigmoid(self.coefficients @ spline_basis(self.knots, log_odds))

    @property
    def distances(self) -> Floats:
        return np.abs(self.rate - self.strips.p)

    def mean_distance(self) -> float:
        return float(self.strips.weight @ self.distances / self.strips.weight.sum())

    def distance_quantile(self, share: float, size: float) -> float:
        """Interpolated between neighbours among `size` rows, as NumPy and R do."""
        order = np.argsort(self.distances)
        rows = np.cumsum(self.strips.weight[order]) * (size / self.strips.weight.sum())
        first_rows = np.append(0, rows[:-1])
        places = np.column_stack([first_rows, np.maximum(rows - 1, first_rows)]).ravel()
        return float(np.interp(share * (size - 1), places, self.distances[order].repeat(2)))

    def greatest_distance(self) -> float:
        at_ends = np.abs(self.at(self.ends) - sigmoid(self.ends))
        return float(max(self.distances.max(), at_ends.max()))


def spline_basis(knots: Floats, x: Floats) -> Floats:
    """For each knot, the natural cubic spline that is 1 there and 0 at the others."""
    count = len(knots)
    if count == 1:
        return np.ones((1, len(x)))
    gaps, values = np.diff(knots), np.eye(count)
    slopes = np.diff(values, axis=0) / gaps[:, None]
    bends = np.zeros((count, count))  # second derivatives, which are zero at both ends
    if count > 2:
        band = np.diag(gaps[:-1] + gaps[1:]) / 3 + np.diag(gaps[1:-1], 1) / 6
        bends[1:-1] = np.linalg.solve(band + np.triu(band, 1).T, np.diff(slopes, axis=0))
    inside = x.clip(knots[0], knots[-1])
    piece = np.searchsorted(knots[1:-1], inside)
    gap = gaps[piece]
    right = (inside - knots[piece]) / gap
    left, beyond = 1 - right, (x - inside) / gap
    basis = bends.T[:, piece] * (gap**2 / 6 * (left**3 - left - beyond * (3 * left**2 - 1)))
    basis += bends.T[:, piece + 1] * (gap**2 / 6 * (right**3 - right + beyond * (3 * right**2 - 1)))
    places = np.arange(len(x))
    basis[piece, places] += left - beyond
    basis[piece + 1, places] += right + beyond
    return np.asarray(basis)


def _knot_shares(count: int) -> Floats:
    """Harrell's for up to six knots. More reach further out, and are even on a normal scale."""
    if count < 7:
        outer = 0.1 if count == 3 else 0.05
        return np.linspace(outer, 1 - outer, count)
    normal = NormalDist()
    return np.array([normal.cdf(z) for z in np.linspace(1, -1, count) * normal.inv_cdf(count**-2)])


def _knots(strips: Strips, fitted: Floats, rarer_size: float) -> Floats:
    """More with more events, so that the curve's bias stays below its noise.

    They lie at quantiles of a mixture: half the rows, and half the doubt in the outcome.
    """
    x = strips.log_odds
    count = int(np.clip(round(2 * rarer_size**0.2), 3, MAX_KNOTS))
    knots = x
    if len(x) > count:
        doubt = strips.weight * (fitted * (1 - fitted) + 1e-12)
        mixture = np.cumsum(doubt / doubt.sum() + strips.weight / strips.weight.sum()) / 2
        knots = x[np.searchsorted(mixture, _knot_shares(count) + 1e-10)]
        if knots[0] == knots[-1]:
            knots = x[[0, -1]]
    return np.asarray(knots[np.diff(knots, prepend=-np.inf) > 1e-6])


def smooth_curve(strips: Strips, rarer_size: float, ends: Floats) -> SmoothCurve:
    """Fit strips that hold both classes. `rarer_size` is the rarer class's effective rows."""
    x, total, hits = strips.log_odds, strips.weight.sum(), strips.positives.sum()
    prior = strips.weight * (PRIOR_ROWS * min(hits, total - hits) / rarer_size / total)
    table = Table(x, strips.weight + 2 * prior, strips.positives + prior)
    if np.ptp(x) > 1e-6:
        straight = line(table)
        knots = _knots(strips, sigmoid(straight.log_odds(x)), rarer_size)
        start = straight.log_odds(knots)
    else:
        knots, start = x[:1], logit(np.array([table.base_rate]))
    basis = spline_basis(knots, x)
    penalty = np.eye(len(knots)) * (RIDGE * prior.sum())
    coefficients, hessian = solve(
        basis, table.weight, table.positives, start, penalty=penalty, tolerance=1e-13
    )
    return SmoothCurve(strips, knots, coefficients, hessian, sigmoid(coefficients @ basis), ends)


def level_shift(log_odds: Floats, weight: Floats, positives: float, start: float = 0.0) -> float:
    """What to add to sorted log-odds so that they expect that many positives."""
    total = weight.sum()
    if not 0 < positives < total:
        return np.nan
    # Probabilities near 0 keep their precision, and those near 1 do not: so count the rarer class.
    sign, rarer = (1, positives) if positives <= total / 2 else (-1, total - positives)
    low, high = np.sort(np.log(rarer / (total - rarer)) - sign * log_odds[[0, -1]])
    shift = float(np.clip(sign * start, low, high))

    def moments(x: Floats, weight: Floats) -> Floats:
        p = sigmoid(x + shift if sign > 0 else shift - x)
        weighted = weight * p
        return np.array([weighted.sum(), weighted @ p])

    for _ in range(300):  # Newton's method, with bisection where it would leave the bracket
        expected, squares = sum_chunks(moments, log_odds, weight)
        low, high = (shift, high) if expected < rarer else (low, shift)
        with np.errstate(all="ignore"):
            step = np.log(rarer / expected) * expected / (expected - squares)
        if abs(step) < 1e-6:
            return sign * float(shift + step)
        if high - low <= 1e-12 * abs(shift):
            break
        shift = float(shift + step if low < shift + step < high else (low + high) / 2)
    return sign * shift
