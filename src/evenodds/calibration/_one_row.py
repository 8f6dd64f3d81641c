"""Formulas on one plain number, which skip the fixed cost of NumPy's arrays."""

from bisect import bisect_left
from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from evenodds._core import Axis, Floats, ScoreType
from evenodds.calibration._formulas import Algebra, Axes, Formula, Piece, Value

PLAIN = (float, np.float64, np.float32, int)
FLOAT32_DENOMINATOR = 63_000
LARGEST_EXPONENT = float(np.log(np.finfo(float).max))


class Numbers(Algebra):
    """NumPy's functions and not those of `math`, whose last bit can differ from an array's."""

    def least(self, a: float, b: float) -> float:
        return a if a < b else b

    def greatest(self, a: float, b: float) -> float:
        return a if a > b else b

    def clip(self, x: float, low: float, high: float) -> float:
        return low if x < low else high if x > high else x

    def sigmoid(self, x: float) -> float:
        return 0.0 if -x > LARGEST_EXPONENT else 1 / (float(np.exp(-x)) + 1)

    def logit(self, p: float) -> float:
        return -inf if p == 0 else inf if p == 1 else float(np.log(p / (1 - p)))

    def asinh(self, x: float) -> float:
        return float(np.arcsinh(x))

    def tail(self, x: float) -> float:
        return float(np.log1p(np.exp(-abs(x))))

    def pieces(self, axis: Axis, knots: Floats, table: Floats, piece: Piece) -> Formula:
        edges, rows = knots.tolist(), table.tolist()

        def choose(axes: Axes) -> Value:
            return piece(axes, *rows[bisect_left(edges, axes[axis])])

        return choose

    def look_up(self, group: int, numbers: Mapping[int, float], default: float) -> float:
        return numbers.get(group, default)

    def choose(self, group: int, formulas: Mapping[int, Formula], axes: Axes) -> Value:
        return formulas[group](axes) if group in formulas else 0.0

    def if_known(self, group: int, known: float, otherwise: float) -> float:
        return known if group >= 0 else otherwise


def is_sequence(scores: Any) -> bool:
    return hasattr(scores, "__len__") and getattr(scores, "ndim", 1) > 0


def lone_score(scores: Any, score_type: ScoreType) -> float | None:
    """The score if there is just one and it is plainly valid. Others need the full checks."""
    for _ in ("rows", "columns"):
        is_plain_array = type(scores) is np.ndarray and scores.ndim
        if (is_plain_array or type(scores) in (list, tuple)) and len(scores) == 1:
            scores = scores[0]
    if type(scores) not in PLAIN:
        return None
    if score_type != "probability":
        return float(scores) if -1e38 < scores < 1e38 else None
    if not 0 <= scores <= 1:
        return None
    if type(scores) is np.float32:  # as `as_scores` reads it
        nearest = round(float(scores) * FLOAT32_DENOMINATOR) / FLOAT32_DENOMINATOR
        return nearest if np.float32(nearest) == scores else float(scores)
    return float(scores)
