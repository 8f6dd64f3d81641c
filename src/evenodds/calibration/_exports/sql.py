"""A binary calibrator as one SQL expression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from evenodds._core import Axis, EvenoddsError, Floats
from evenodds.calibration._exports.dialects import Dialect, Exact, dialect_named
from evenodds.calibration._fitted import Fitted
from evenodds.calibration._formulas import VALID, Algebra, Axes, Formula, Piece, Value
from evenodds.calibration._group_names import check_grouping

if TYPE_CHECKING:
    from evenodds.calibration._columns import FittedColumns

SUM, PRODUCT, ATOM = range(3)  # how tightly an expression binds
BRANCHES = 8  # of one CASE: two would nest deeper than SQLite's parser goes
WIDEST_LOG_ODDS = 700.0  # PostgreSQL's EXP is an error past the range of doubles
UNSEEN = 1e-10  # a difference in a probability
TINIEST, NEGLIGIBLE, DIGITS = 5e-324, 1e-130, 1e-17


@dataclass(frozen=True)
class Sql:
    """An expression of doubles. Unless it is 0, its size is at least `smallest`."""

    dialect: Dialect
    text: str
    smallest: float
    binding: int = ATOM

    def __add__(self, other: "Sql | float") -> "Sql":
        if isinstance(other, Sql):
            return self._join("+", other, min(self.smallest, other.smallest) * DIGITS)
        if not other:
            return self
        size = constant(self.dialect, type(other)(abs(other)))
        return self._join("+" if other > 0 else "-", size, abs(other) * DIGITS)

    __radd__ = __add__

    def __sub__(self, other: "Sql | float") -> "Sql":
        if isinstance(other, Sql):
            return self._join("-", other, min(self.smallest, other.smallest) * DIGITS)
        return self + type(other)(-other)

    def __rsub__(self, other: float) -> "Sql":
        return constant(self.dialect, other)._join(
            "-", self, (abs(other) or self.smallest) * DIGITS
        )

    def __mul__(self, other: "Sql | float") -> "Sql | float":
        if not isinstance(other, Sql) and (other == 1 or abs(other) < NEGLIGIBLE):
            return self if other == 1 else 0.0
        factors = [self, as_sql(self.dialect, other)]
        if factors[0].smallest * factors[1].smallest < TINIEST:
            factors = [each._flushed() for each in factors]
        return factors[0]._join("*", factors[1], factors[0].smallest * factors[1].smallest)

    __rmul__ = __mul__

    def __truediv__(self, other: "Sql | float") -> "Sql":
        if isinstance(other, Sql):  # formulas divide only by expressions of about 1 or less
            return self._join("/", other, self.smallest / 2)
        if other == 1:
            return self
        top = self._flushed() if abs(other) > 1 and self.smallest / abs(other) < 1e-320 else self
        return top._join("/", constant(self.dialect, other), top.smallest / abs(other))

    def __rtruediv__(self, other: float) -> "Sql":
        return constant(self.dialect, other)._join("/", self, 0.0)

    def _flushed(self) -> "Sql":
        """Rounded to 0 if it is negligible, where a product that rounds to 0 is an error."""
        if not self.dialect.refuses_underflow or self.smallest > NEGLIGIBLE:
            return self
        return self + NEGLIGIBLE - NEGLIGIBLE

    def _join(self, sign: str, other: "Sql", smallest: float) -> "Sql":
        binding = SUM if sign in "+-" else PRODUCT
        left = self.text if self.binding >= binding else f"({self.text})"
        right = other.text if other.binding > binding else f"({other.text})"
        return Sql(self.dialect, f"{left} {sign} {right}", smallest, binding)


def constant(dialect: Dialect, value: float) -> Sql:
    return Sql(dialect, dialect.number(value), abs(value) or 1.0)


def as_sql(dialect: Dialect, value: Sql | float) -> Sql:
    return value if isinstance(value, Sql) else constant(dialect, value)


class SqlAlgebra(Algebra):
    def __init__(self, fitted: Fitted, dialect: Dialect, score: Sql) -> None:
        super().__init__(fitted.score_type, fitted.limits)
        self._dialect, self._score = dialect, score
        self._groups = fitted.groups
        factor = fitted.rate_change.odds_factor if fitted.rate_change else 1.0
        self._magnification = max(factor, 1 / factor)

    def least(self, a: Value, b: Value) -> Value:
        if isinstance(a, Sql) or isinstance(b, Sql):
            return self._call(self._dialect.least, a, b)
        return min(a, b)

    def greatest(self, a: Value, b: Value) -> Value:
        if isinstance(a, Sql) or isinstance(b, Sql):
            return self._call(self._dialect.greatest, a, b)
        return max(a, b)

    def sigmoid(self, x: Value) -> Value:
        if self._dialect.refuses_underflow:
            x = self.clip(x, -WIDEST_LOG_ODDS, WIDEST_LOG_ODDS)
        text = as_sql(self._dialect, x).text
        return Sql(self._dialect, f"1e0 / (EXP(-({text})) + 1e0)", 1e-305, PRODUCT)

    def logit(self, p: Value) -> Value:
        return Sql(self._dialect, f"LN({(p / (1.0 - p)).text})", DIGITS)

    def log_odds(self, score: Value) -> Value:
        """By a choice, since the logarithm of 0 is an error."""
        if self.score_type == "margin":
            return super().log_odds(score)
        tests = [
            f"{self._score.text} {sign} {self._number(x)}"
            for sign, x in zip(("<=", ">"), self._unclipped, strict=True)
        ]
        return self._case("", list(zip(tests, self.limits, strict=True)), self.logit(self._score))

    @cached_property
    def _unclipped(self) -> tuple[float, float]:
        """Above the first of these scores and up to the second, no clip has any effect."""
        if self.score_type == "margin":
            return self.limits
        low, high = self.limits
        edges, _ = self.in_scores("log_odds", np.array([low, np.nextafter(high, low)]), np.zeros(3))
        return float(edges[0]), float(edges[-1])

    def asinh(self, x: Value) -> Value:
        return self._call("ASINH", x)

    def tail(self, x: Value) -> Value:
        size = self.least(self._call("ABS", x), WIDEST_LOG_ODDS)
        return Sql(self._dialect, f"LN(1e0 + EXP(-{size.text}))", DIGITS)

    def pieces(self, axis: Axis, knots: Floats, table: Floats, piece: Piece) -> Formula:
        edges, rows = self.in_scores(axis, knots, table)
        (low, high), inner = self._unclipped, Axes(self, self._score)
        inner["log_odds"] = self._score if self.score_type == "margin" else self.logit(self._score)

        def search(axes: Axes, first: int, end: int) -> Value:
            if end - first == 1:
                is_inner = 0 < first < len(edges) and low <= edges[first - 1] < edges[first] <= high
                return piece(inner if is_inner else axes, *map(Exact, rows[first]))
            cuts = np.linspace(first, end, min(BRANCHES, end - first) + 1).round().astype(int)
            *values, last = (search(axes, *part) for part in pairwise(cuts))
            tops = (self._number(edges[cut - 1]) for cut in cuts[1:-1])
            tests = [f"{self._score.text} <= {top}" for top in tops]
            return self._case("", list(zip(tests, values, strict=True)), last)

        return lambda axes: self._as_double(search(axes, 0, len(rows)))

    def look_up(self, group: Value, numbers: Mapping[int, float], default: float) -> Value:
        branches = [(name, numbers[code]) for code in numbers for name in self._spell(code)]
        return self._as_double(self._case(f"{group} ", branches, default))

    def choose(self, group: Value, formulas: Mapping[int, Formula], axes: Axes) -> Value:
        tests = [f"{group} IN ({', '.join(self._spell(code))})" for code in formulas]
        values = [formula(axes) for formula in formulas.values()]
        return self._as_double(self._case("", list(zip(tests, values, strict=True)), 0.0))

    def if_known(self, group: Value, known: Value, otherwise: Value) -> Value:
        """For a new group the looked-up defaults leave the common probability, but for the floor.

        So it is spelt out again only where a change of base rate would make the floor show.
        """
        assert self._groups
        if self._groups.adjustments.floor * self._magnification < UNSEEN:
            return known
        names = (name for code in self._groups.codes.values() for name in self._spell(code))
        return self._case("", [(f"{group} NOT IN ({', '.join(names)})", otherwise)], known)

    def mix(self, first: Value, second: Value, share: Value) -> Value:
        return first * (1.0 - share) + second * share  # which spells each out only once

    def _spell(self, code: int) -> list[str]:
        assert self._groups
        return list(map(self._dialect.literal, self._groups.spellings(code)))

    def _number(self, value: float) -> str:
        return self._dialect.number(Exact(value))

    def _call(self, function: str, *arguments: Value) -> Sql:
        parts = [as_sql(self._dialect, each) for each in arguments]
        text = f"{function}({', '.join(each.text for each in parts)})"
        return Sql(self._dialect, text, min(each.smallest for each in parts))

    def _case(self, subject: str, branches: Sequence[tuple[str, Value]], otherwise: Value) -> Sql:
        values = [as_sql(self._dialect, value) for _, value in branches]
        last = as_sql(self._dialect, otherwise)
        pairs = zip(branches, values, strict=True)
        whens = " ".join(f"WHEN {test} THEN {value.text}" for (test, _), value in pairs)
        smallest = min(each.smallest for each in [*values, last])
        return Sql(self._dialect, f"CASE {subject}{whens} ELSE {last.text} END", smallest)

    def _as_double(self, value: Value) -> Sql:
        """PostgreSQL takes a choice among constants for a decimal."""
        choice = as_sql(self._dialect, value)
        if not self._dialect.has_decimal_literals:
            return choice
        return Sql(self._dialect, f"CAST({choice.text} AS {self._dialect.double})", choice.smallest)


def to_sql(
    fitted: "Fitted | FittedColumns", column: str, dialect: str = "duckdb", by: str | None = None
) -> str:
    """It is NULL where the score is NULL, or is one that `predict` would refuse.

    For two columns of scores, it is from the positive class's probability alone.
    """
    if not isinstance(fitted, Fitted):
        if not isinstance(fitted.inner, Fitted):
            raise EvenoddsError(
                "One SQL expression gives one probability, and this calibrator is of several "
                "classes. Export it to ONNX."
            )
        if fitted.score_type == "margin":
            raise EvenoddsError(
                "The expression takes one column, and this calibrator takes two logits. Fit it to "
                "their difference, or export it to ONNX."
            )
        fitted = fitted.inner
    by = by or (fitted.groups.column if fitted.groups else None)
    check_grouping(fitted.groups, has_groups=bool(by))
    speech = dialect_named(dialect)
    name = speech.name(column)
    score = Sql(speech, f"CAST({name} AS {speech.double})", TINIEST)
    group = f"COALESCE(TRIM(CAST({speech.name(by)} AS {speech.text})), '')" if by else None
    algebra = SqlAlgebra(fitted, speech, score)
    is_probability = fitted.score_type == "probability"
    axes = Axes(algebra, algebra.clip(score, 0.0, 1.0) if is_probability else score)
    ends = VALID[fitted.score_type]
    low, high = map(speech.number, ends if is_probability else map(Exact, ends))
    is_valid = " AND ".join([f"{score.text} BETWEEN {low} AND {high}", *speech.is_number(name)])
    probability = as_sql(speech, fitted.formula(algebra)(axes, group))
    return f"CASE WHEN {is_valid} THEN {probability.text} END"
