"""Formulas on one plain number, which skip the fixed cost of NumPy's arrays."""

from bisect import bisect_left
from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from evenodds._core import Axis, Floats, ScoreType
from evenodds.calibration._formulas import Algebra, Axes, Formula, Piece, Value

PLAIN = (float, np.float64, int)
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
    if type(scores) is np.ndarray:
        if scores.size != 1 or scores.ndim > 2 or scores.dtype != np.float64:
            return None
        scores = scores.item()
    elif type(scores) is list and len(scores) == 1:
        scores = scores[0]
    if type(scores) not in PLAIN:
        return None
    is_valid = 0 <= scores <= 1 if score_type == "probability" else -1e300 < scores < 1e300
    return float(scores) if is_valid else None
