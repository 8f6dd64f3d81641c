"""Methods built on isotonic regression."""

from dataclasses import replace

import numpy as np

from evenodds._core import Axis, Floats, Indices, Rows, Table, isotonic_blocks, run_starts, sum_runs
from evenodds.calibration._curves import Bracket, Curve, Polyline, Steps
from evenodds.calibration._method import Method


def isotonic_curve(table: Table, axis: Axis) -> Polyline:
    """Flat over each block of a pooled table, and linear between blocks."""
    bounds, rates = isotonic_blocks(table)
    # Each block gives its first and its last entry, which for a block of one are the same.
    ends = np.column_stack([bounds[:-1], bounds[1:] - 1]).ravel()
    distinct = run_starts(ends)
    return Polyline(axis, table.x[ends[distinct]], rates[distinct // 2])


def _axis(rows: Rows) -> Axis:
    """Margins are clipped like log-odds, so that the gaps between them cannot overflow."""
    return "log_odds" if rows.scores.score_type == "margin" else "score"


class Isotonic(Method):
    """The rising curve with the least squared error (Zadrozny and Elkan, 2002)."""

    name = "isotonic"

    def curve(self, rows: Rows) -> Curve:
        return isotonic_curve(rows.pooled(_axis(rows)), _axis(rows))


class CenteredIsotonic(Method):
    """Lines between the centres of the isotonic blocks (Oron and Flournoy, 2017)."""

    name = "centered_isotonic"

    def curve(self, rows: Rows) -> Curve:
        x, weight, _ = table = rows.pooled(_axis(rows))
        bounds, rates = isotonic_blocks(table)
        starts = bounds[:-1]
        moments = sum_runs(np.multiply, starts, weight, x)
        centres = moments / np.add.reduceat(weight, starts)
        return Polyline(_axis(rows), centres.clip(x[starts], x[bounds[1:] - 1]), rates)


class VennAbers(Method):
    """Isotonic regression with the new row added as 0, and as 1 (Vovk et al., 2015)."""

    name = "venn_abers"
    needs_spread = False

    def curve(self, rows: Rows) -> Curve:
        table = rows.pooled("score")
        lower, upper = (_steps(table.x, bound) for bound in _bounds(table))
        # The lower bound steps up on reaching a score, and the upper on passing it.
        return Bracket(replace(lower, knots=np.nextafter(lower.knots, -np.inf)), upper)


def _bounds(table: Table) -> tuple[Floats, Floats]:
    """The Venn-Abers interval for a new row that has 0, 1, ... entries below it."""
    x, weight, positives = table
    mirrored = _with_a_positive(Table(x[::-1], weight[::-1], (weight - positives)[::-1]))
    return np.subtract(1, mirrored, out=mirrored)[::-1], _with_a_positive(table)


def venn_abers_polyline(table: Table) -> Polyline:
    """The Venn-Abers probabilities at a pooled table's log-odds, joined by lines."""
    lower, upper = _bounds(table)
    merged = upper[:-1] / np.maximum(1 - lower[1:] + upper[:-1], 1e-300)
    values = np.maximum.accumulate(merged.clip(0, 1))
    starts = run_starts(values)
    ends = np.union1d(starts, np.append(starts[1:], len(values)) - 1)
    return Polyline("log_odds", table.x[ends], values[ends])


def _steps(knots: Floats, values: Floats) -> Steps:
    starts = run_starts(values)
    return Steps("score", knots[starts[1:] - 1], values[starts])


def _with_a_positive(table: Table) -> Floats:
    """The isotonic fit at a new positive row that has 0, 1, ... entries below it.

    On the diagram of cumulative sums, the new row's block starts at some earlier point and ends
    at a corner of the convex hull. So the fit is the running maximum, over starting points, of
    the slope of the tangent to the hull from that point moved by (-1, -1). Only points that the
    move takes below the hull can raise that maximum above the block's own rate, and they are few.
    """
    bounds, rates = isotonic_blocks(table)
    starts = _near_the_hull(table, bounds, rates)
    across, corner_across = _sums_before(table.weight, starts, bounds)
    up, corner_up = _sums_before(table.positives, starts, bounds)

    def slope(corner: Indices) -> Floats:
        return np.asarray((corner_up[corner] - up + 1) / (corner_across[corner] - across + 1))

    # The slope falls and then rises along the hull, so bisection finds the tangent.
    last = len(bounds) - 1
    low, high = np.searchsorted(bounds, starts, side="right"), np.full(len(starts), last)
    while (low < high).any():
        middle = (low + high) // 2
        falls = (middle < high) & (slope(np.minimum(middle + 1, last)) < slope(middle))
        low, high = np.where(falls, middle + 1, low), np.where(falls, high, middle)
    fit = np.zeros(len(table.x) + 1)
    fit[starts], fit[-1] = slope(low).clip(max=1), 1
    return np.maximum.accumulate(fit, out=fit)


def _near_the_hull(table: Table, bounds: Indices, rates: Floats) -> Indices:
    """The points of the diagram that lie less than 1 above it. In place, to spare memory."""
    sizes = np.diff(bounds)
    height = np.zeros(len(table.x) + 1)
    np.multiply(np.repeat(rates, sizes), table.weight, out=height[1:])
    np.subtract(table.positives, height[1:], out=height[1:])
    height = np.cumsum(height, out=height)[:-1]
    height -= np.repeat(height[bounds[:-1]], sizes)  # only rounding has left a corner above zero
    return np.flatnonzero(height < 1)


def _sums_before(column: Floats, *places: Indices) -> list[Floats]:
    sums = np.zeros(len(column) + 1)
    np.cumsum(column, out=sums[1:])
    return [sums[each] for each in places]
