"""A calibrator for each group of rows, shrunk towards the common one.

Every group shifts and tilts the common calibrator's log-odds, as far as its rows warrant. A group
with enough rows also gets a share of a curve of its own, if it still fits badly or the groups
differ widely.
"""

from dataclasses import dataclass, replace

import numpy as np

from evenodds._core import (
    Bools,
    EvenoddsError,
    Floats,
    Indices,
    Rows,
    Scores,
    Table,
    locate,
    logit,
    quantile_edges,
    sigmoid,
)
from evenodds.calibration._curves import Curve
from evenodds.calibration._fitted import Fitted
from evenodds.calibration._method import Method, Uncalibrated
from evenodds.calibration._shrinkage import Lines, shrunk_lines
from evenodds.calibration._validation import check_floor, check_probabilities, require

FLOOR = 1e-15
STRIPS_PER_UNIT = 16  # of log-odds
FINE_BINS, MISFIT_BINS = 64, 8
LEAST_INFORMATION = 8.0  # a group's sum of p(1 - p), below which it gets no curve of its own
MISFIT_LEVEL = 0.1
CURVE_PARAMETERS = 4  # about what a curve of its own spends
LEAST_SHARE, MOST_CURVES = 0.1, 100


@dataclass(frozen=True)
class Adjustments:
    """How each group's answer differs from the common one. The arrays have an entry a group.

    `curves` holds a curve for each group whose share is above zero, in the groups' order.
    """

    shifts: Floats
    slopes: Floats
    shares: Floats
    curves: tuple[Curve, ...]
    floor: float

    def __post_init__(self) -> None:
        lengths = {len(self.shifts), len(self.slopes), len(self.shares)}
        require(len(lengths) == 1, "the groups' shifts, slopes and shares differ in number")
        owners = np.count_nonzero(self.shares)
        require(owners == len(self.curves), "the groups' curves and shares differ in number")
        require((self.slopes > 0).all(), "a group's slope is not positive")
        check_probabilities(self.shares)
        check_floor(self.floor)

    def apply(self, common: Floats, scores: Scores, group: Indices) -> Floats:
        """Adjust the common calibrator's probabilities. Group -1 is unknown, and keeps them."""
        log_odds = logit(common.clip(self.floor, 1 - self.floor))
        p = sigmoid(self.shifts[group] + self.slopes[group] * log_odds)
        owners = np.flatnonzero(self.shares)
        for owner, curve, members in zip(owners, self.curves, _members(group, owners), strict=True):
            if len(members):
                own = curve(Scores(scores.score[members], scores.score_type, scores.limits))
                p[members] += self.shares[owner] * (own - p[members])
        return np.where(group < 0, common, p.clip(self.floor, 1 - self.floor))


def fit_groups(
    method: Method, rows: Rows, group: Indices, count: int | None = None
) -> tuple[Fitted, Adjustments]:
    """The common calibrator, and each group's adjustment of it.

    `group` numbers each entry's group, from 0 to below `count`.
    """
    count = int(group.max()) + 1 if count is None else count
    group = group.astype(np.intp, copy=False)
    common = method.fit(rows)
    if isinstance(method, Uncalibrated):
        return common, Adjustments(np.zeros(count), np.ones(count), np.zeros(count), (), FLOOR)

    x = logit(common.predict(rows.scores.score).clip(FLOOR, 1 - FLOOR))
    table = rows.table("score")._replace(x=x)
    table = _scaled(table, _worth_of_weights(rows, sigmoid(x), group, count)[group])
    lines = _fit_lines(table, group, count)
    p = sigmoid(lines.shifts[group] + lines.slopes[group] * x)
    # Measured around each group's own line, so that a real difference is not taken for clustering.
    if (design_effect := rows.design_effect(rows.labels - p)) > 1:
        table = _scaled(table, 1 / design_effect)
        lines = _fit_lines(table, group, count)
        p = sigmoid(lines.shifts[group] + lines.slopes[group] * x)

    shares = _own_shares(rows, table._replace(x=p), sigmoid(x), group, count)
    owners, curves = np.flatnonzero(shares), []
    for owner, members in zip(owners, _members(group, owners), strict=True):
        own = rows.take(members)
        own = replace(own, scores=replace(own.scores, fitted_limits=common.limits))
        try:
            curves.append(method.fit(own).curve)
        except EvenoddsError:  # one class or one cluster: the group keeps its line
            shares[owner] = 0
    return common, Adjustments(*lines, shares, tuple(curves), FLOOR)


def _members(group: Indices, wanted: Indices) -> list[Indices]:
    """The places of each wanted group's entries. `wanted` rises."""
    if not len(wanted):
        return []
    places = np.flatnonzero(np.isin(group, wanted))
    places = places[np.argsort(group[places], kind="stable")]
    return np.split(places, np.searchsorted(group[places], wanted[1:]))


def _scaled(table: Table, factor: Floats | float) -> Table:
    return Table(table.x, table.weight * factor, table.positives * factor)


def _worth_of_weights(rows: Rows, p: Floats, group: Indices, count: int) -> Floats:
    """For each group, how many independent rows a unit of weight is worth."""
    if rows.weights is None:
        return np.ones(count)
    squares = (rows.labels - p) ** 2
    plain, sandwich = (np.bincount(group, rows.weighted(squares, k), count) for k in (1, 2))
    # A group with no row of the rarer class would misjudge it, so each borrows one from the rest.
    borrowed = 1 / max(min(rows.class_sizes), 1)
    worth = (plain + borrowed * plain.sum()) / (sandwich + borrowed * sandwich.sum())
    return np.asarray(worth, np.float64)


def _fit_lines(table: Table, group: Indices, count: int) -> Lines:
    """Pool each group's rows of nearly equal log-odds first, which the many rounds repay."""
    place = np.rint(table.x * STRIPS_PER_UNIT).astype(np.intp)
    place -= place.min()
    width = int(place.max()) + 1
    strip = group * width + place
    if count * width <= 4 * len(strip):
        used = np.flatnonzero(np.bincount(strip, table.weight))
    else:
        used, strip = np.unique(strip, return_inverse=True)
    return shrunk_lines(table.grouped(strip), used // width, count)


def _own_shares(rows: Rows, fit: Table, common: Floats, group: Indices, count: int) -> Floats:
    """Each group's share of a curve of its own. `fit.x` holds its line's probabilities."""
    information = np.bincount(group, fit.weight * fit.x * (1 - fit.x), count)
    is_large = information >= LEAST_INFORMATION
    if not is_large.any():
        return np.zeros(count)
    # Groups that lie far apart bend the common curve, whose shape then suits none of them.
    signal = information * (fit.weight @ (fit.x - common) ** 2) / information.sum()
    shares = is_large * signal / (signal + CURVE_PARAMETERS) / 2
    shares = np.maximum(shares, _misfit_shares(rows, fit, group, is_large))
    shares[shares < LEAST_SHARE] = 0
    shares[np.argsort(-shares * information)[MOST_CURVES:]] = 0
    return np.asarray(shares)


def _misfit_shares(rows: Rows, fit: Table, group: Indices, is_tested: Bools) -> Floats:
    """The James-Stein share of each group's misfit that is not noise, where a test finds one.

    The test is a chi-square over bins of equal information.
    """
    from scipy.special import chdtri  # slow to import, and not needed to predict

    variance = fit.weight * fit.x * (1 - fit.x)
    tested, shares = int(is_tested.sum()), np.zeros(len(is_tested))
    x, weight, _ = rows.pooled("score")
    edges = quantile_edges(x, weight, FINE_BINS)
    # The groups that are not tested share a last row, which is dropped.
    row = np.where(is_tested, np.cumsum(is_tested) - 1, tested)
    strip = row[group] * FINE_BINS + locate(edges, rows.scores.score)
    residuals, variances = (
        np.bincount(strip, term, (tested + 1) * FINE_BINS).reshape(-1, FINE_BINS)[:-1]
        for term in (fit.positives - fit.weight * fit.x, variance)
    )
    below = (variances.cumsum(axis=1) - variances / 2) / variances.sum(axis=1, keepdims=True)
    coarse = (below * MISFIT_BINS).astype(np.intp).clip(max=MISFIT_BINS - 1)
    coarse += MISFIT_BINS * np.arange(tested)[:, None]
    residuals, variances = (
        np.bincount(coarse.ravel(), term.ravel(), tested * MISFIT_BINS).reshape(tested, -1)
        for term in (residuals, variances)
    )
    misfit = (residuals**2 / np.maximum(variances, 1)).sum(axis=1)
    freedom = np.maximum(np.count_nonzero(variances, axis=1) - 2, 1)  # the line took two
    is_clear = misfit > chdtri(freedom, MISFIT_LEVEL)
    shares[np.flatnonzero(is_tested)[is_clear]] = 1 - freedom[is_clear] / misfit[is_clear]
    return shares
