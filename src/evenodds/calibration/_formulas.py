"""Each curve as a formula, written once for plain numbers, SQL and ONNX.

A formula takes the same steps as its curve does on arrays. On one number it therefore gives the
same bits, and in another engine it differs only by the rounding of that engine's functions.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from evenodds._core import Axis, EvenoddsError, Floats, Scores, ScoreType
from evenodds.calibration import _curves as curves

if TYPE_CHECKING:
    from evenodds.calibration._groups import Adjustments

Value: TypeAlias = Any  # a float, or an algebra's stand-in for one, with + - * and /
Formula: TypeAlias = Callable[["Axes"], Value]
Piece: TypeAlias = Callable[..., Value]  # of the axes and then one row of a table

LEAST = 1e-200  # stands in for a probability of zero under a division
MOST = float(np.finfo(float).max)
# The scores that `predict` takes: a probability may be off by the rounding of float32.
VALID = {"probability": (-1e-6, 1 + 1e-6), "margin": (-MOST, MOST)}


class Algebra(ABC):
    """The functions that formulas need, for scores of one type and with these limits."""

    def __init__(self, score_type: ScoreType, limits: tuple[float, float]) -> None:
        self.score_type, self.limits = score_type, limits

    @abstractmethod
    def least(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def greatest(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def sigmoid(self, x: Value) -> Value: ...

    @abstractmethod
    def logit(self, p: Value) -> Value: ...

    @abstractmethod
    def asinh(self, x: Value) -> Value: ...

    @abstractmethod
    def tail(self, x: Value) -> Value:
        """ln(1 + exp(-|x|))"""

    @abstractmethod
    def pieces(self, axis: Axis, knots: Floats, table: Floats, piece: Piece) -> Formula:
        """The piece with row i of the table, where exactly i knots lie below the score."""

    @abstractmethod
    def look_up(self, group: Value, numbers: Mapping[int, float], default: float) -> Value:
        """The number for the group's code."""

    @abstractmethod
    def choose(self, group: Value, formulas: Mapping[int, Formula], axes: "Axes") -> Value:
        """The value of the formula for the group's code, or 0 if there is none."""

    @abstractmethod
    def if_known(self, group: Value, known: Value, otherwise: Value) -> Value: ...

    def log_odds(self, score: Value) -> Value:
        return self.clip(score if self.score_type == "margin" else self.logit(score), *self.limits)

    def mix(self, first: Value, second: Value, share: Value) -> Value:
        """With that share of the second."""
        return first + share * (second - first)

    def clip(self, x: Value, low: float, high: float) -> Value:
        return self.least(self.greatest(x, low), high)

    def in_scores(self, axis: Axis, knots: Floats, table: Floats) -> tuple[Floats, Floats]:
        """The same pieces with knots on the score itself, less those that no score reaches.

        Another engine's rounding then cannot move a score to the other side of a step.
        """
        ends = np.array([0.0, 1.0] if self.score_type == "probability" else [-MOST, MOST])

        def on_axis(scores: Floats) -> Floats:
            return Scores(scores, self.score_type, self.limits).on(axis)

        first, last = np.searchsorted(knots, on_axis(ends))
        knots, table = knots[first:last], table[first : last + 1]
        if axis == "score":
            return knots, table
        # Bisect the doubles, as whole numbers of the same order, for the last one at each knot.
        low, high = (np.full(len(knots), end) for end in _reorder(ends.view(np.int64)))
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            is_past = on_axis(_reorder(middle).view(float)) > knots
            low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
        edges, rows = np.unique(_reorder(low).view(float), return_index=True)
        return edges, table[[*rows, -1]]


def _reorder(bits: Any) -> Any:
    """Between a double's bits and whole numbers that sort as the doubles do, either way."""
    return np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)


class Axes(dict[str, Value]):
    """A score on each axis, worked out when first needed."""

    def __init__(self, algebra: Algebra, score: Value) -> None:
        self.algebra, self["score"] = algebra, score

    def __missing__(self, axis: str) -> Value:
        algebra, score = self.algebra, self["score"]
        is_margin = algebra.score_type == "margin"
        if axis == "probability":
            value = algebra.sigmoid(score) if is_margin else score
        elif axis == "log_odds":
            value = algebra.log_odds(score)
        else:
            value = algebra.asinh(self["log_odds"])
        self[axis] = value
        return value


class NoFormulaError(EvenoddsError):
    """The curve is of a kind that a user added."""


def formula_of(curve: curves.Curve, algebra: Algebra) -> Formula:
    if type(curve) not in WRITERS:
        raise NoFormulaError(f"A curve of the kind {curve.kind!r} cannot be exported.")
    return WRITERS[type(curve)](curve, algebra)


def _identity(curve: curves.Identity, algebra: Algebra) -> Formula:
    return lambda axes: axes["probability"]


def _logistic(curve: curves.Logistic, algebra: Algebra) -> Formula:
    axis, knots, slopes = curve.axis, curve.knots, curve.slopes
    if len(knots) == 1:
        knot, slope, level = float(knots[0]), float(slopes[0]), float(curve.level)
        return lambda axes: algebra.sigmoid((axes[axis] - knot) * slope + level)

    def parabola(axes: Axes, knot: Value, bend: Value, slope: Value, level: Value) -> Value:
        run = axes[axis] - knot
        return (bend * run + slope) * run + level

    log_odds = algebra.pieces(axis, knots, curve.pieces().T, parabola)
    return lambda axes: algebra.sigmoid(log_odds(axes))


def _beta(curve: curves.BetaCurve, algebra: Algebra) -> Formula:
    a, b, c = float(curve.a), float(curve.b), float(curve.c)

    def beta(axes: Axes) -> Value:
        z = axes["log_odds"]
        tail = algebra.tail(z)
        low, high = algebra.least(z, 0.0) - tail, algebra.greatest(z, 0.0) + tail
        return algebra.sigmoid(a * low + b * high + c)

    return beta


def _polyline(curve: curves.Polyline, algebra: Algebra) -> Formula:
    axis, knots, values = curve.axis, curve.knots, curve.values

    def line(axes: Axes, knot: Value, gap: Value, rise: Value, value: Value, top: Value) -> Value:
        return algebra.least((axes[axis] - knot) / gap * rise + value, top)

    rises = np.diff(values)
    inner = np.column_stack([knots[:-1], np.diff(knots), rises, values[:-1], values[1:]])
    last = min(rises[-1] + values[-2], values[-1]) if len(rises) else values[0]
    table = np.vstack([[0, 1, 0, values[0], values[0]], inner, [0, 1, 0, last, last]])
    return algebra.pieces(axis, knots, table, line)


def _steps(curve: curves.Steps, algebra: Algebra) -> Formula:
    return algebra.pieces(curve.axis, curve.knots, curve.values[:, None], lambda axes, value: value)


def _bracket(curve: curves.Bracket, algebra: Algebra) -> Formula:
    lower, upper = formula_of(curve.lower, algebra), formula_of(curve.upper, algebra)

    def bracket(axes: Axes) -> Value:
        high = upper(axes)
        return high / algebra.greatest(1.0 - lower(axes) + high, 1e-300)

    return bracket


def _blend(curve: curves.Blend, algebra: Algebra) -> Formula:
    parts = [formula_of(part, algebra) for part in curve.parts]
    shares, floor = curve.shares.tolist(), float(curve.floor)

    def blend(axes: Axes) -> Value:
        mean = weighted_sum(shares, [part(axes) for part in parts])
        return floor + (1 - 2 * floor) * algebra.least(mean, 1.0)

    return blend


def weighted_sum(shares: Sequence[float], values: Sequence[Value]) -> Value:
    total: Value = 0.0
    for share, value in zip(shares, values, strict=True):
        total = total + share * value
    return total


WRITERS: dict[type, Callable[[Any, Algebra], Formula]] = {
    curves.Identity: _identity,
    curves.Logistic: _logistic,
    curves.BetaCurve: _beta,
    curves.Polyline: _polyline,
    curves.Steps: _steps,
    curves.Bracket: _bracket,
    curves.Blend: _blend,
}


def group_formula(
    adjustments: "Adjustments", algebra: Algebra
) -> Callable[[Value, Axes, Value], Value]:
    """From the common probability, the axes and the group to that group's probability."""
    low, high = float(adjustments.floor), 1 - float(adjustments.floor)
    shifts, slopes = (dict(enumerate(x.tolist())) for x in (adjustments.shifts, adjustments.slopes))
    shares = {code: share for code, share in enumerate(adjustments.shares.tolist()) if share}
    written = (formula_of(curve, algebra) for curve in adjustments.curves)
    own = dict(zip(shares, written, strict=True))

    def adjust(common: Value, axes: Axes, group: Value) -> Value:
        shift, slope = algebra.look_up(group, shifts, 0.0), algebra.look_up(group, slopes, 1.0)
        p = algebra.sigmoid(algebra.logit(algebra.clip(common, low, high)) * slope + shift)
        if own:
            share = algebra.look_up(group, shares, 0.0)
            p = algebra.mix(p, algebra.choose(group, own, axes), share)
        return algebra.if_known(group, algebra.clip(p, low, high), common)

    return adjust


def scale_odds(p: Value, factor: float, greatest: Callable[[Value, Value], Value]) -> Value:
    """The probability with `factor` times the odds. It names p once, which keeps SQL short."""
    return factor / (1.0 / greatest(p, LEAST) - 1.0 + factor)
