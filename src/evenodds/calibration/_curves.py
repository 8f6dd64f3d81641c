"""Fitted maps from scores to probabilities. They are plain data, and all that gets saved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from evenodds._core import Axis, Floats, Scores, locate, sigmoid
from evenodds.calibration._validation import (
    check_floor,
    check_knots,
    check_probabilities,
    check_shares,
)


class Curve(ABC):
    kind: ClassVar[str]

    @abstractmethod
    def __call__(self, scores: Scores) -> Floats: ...

    @property
    def keeps_ranking(self) -> bool:
        """Whether a higher score always gets a higher probability, short of rounding."""
        return False


@dataclass(frozen=True)
class Identity(Curve):
    kind = "identity"

    def __call__(self, scores: Scores) -> Floats:
        return scores.probability

    @property
    def keeps_ranking(self) -> bool:
        return True


@dataclass(frozen=True)
class Logistic(Curve):
    """Log-odds that equal `level` at the first knot and have the given slope at each knot.

    The slope is linear between knots and constant beyond them: one knot makes a straight line,
    two a parabola, more a quadratic spline.
    """

    kind = "logistic"
    axis: Axis
    knots: Floats
    slopes: Floats
    level: float

    def __post_init__(self) -> None:
        check_knots(self.axis, self.knots, self.slopes)

    def log_odds(self, x: Floats) -> Floats:
        knots, slopes = self.knots, self.slopes
        if len(knots) == 1:
            line: Floats = x - knots[0]
            line *= slopes[0]
            line += self.level
            return line
        piece = locate(knots, x)
        starts, bends, slopes, levels = self.pieces()
        run = x - starts.take(piece)
        out: Floats = bends.take(piece) * run
        out += slopes.take(piece)
        out *= run
        out += levels.take(piece)
        return out

    def pieces(self) -> Floats:
        """The parabolas below, between and above the knots, as columns.

        The rows hold the knot that each is measured from, half its second derivative, and its slope
        and level at that knot.
        """
        knots, slopes = self.knots, self.slopes
        gaps, table = knots[1:] - knots[:-1], np.zeros((4, len(knots) + 1))
        levels = np.cumsum(np.append(self.level, gaps * (slopes[1:] + slopes[:-1]) / 2))
        table[0, 1:], table[2, 1:], table[3, 1:] = knots, slopes, levels
        table[:, 0] = table[:, 1]
        table[1, 1:-1] = (slopes[1:] - slopes[:-1]) / gaps / 2
        return table

    def __call__(self, scores: Scores) -> Floats:
        return sigmoid(self.log_odds(scores.on(self.axis)))

    @property
    def keeps_ranking(self) -> bool:
        return bool((self.slopes > 0).all())


def log_probabilities(log_odds: Floats) -> tuple[Floats, Floats]:
    """ln p and -ln(1 - p), without forming p."""
    tail = np.log1p(np.exp(-np.abs(log_odds)))
    return np.minimum(log_odds, 0) - tail, np.maximum(log_odds, 0) + tail


@dataclass(frozen=True)
class BetaCurve(Curve):
    """Log-odds of a ln p - b ln(1 - p) + c."""

    kind = "beta"
    a: float
    b: float
    c: float

    def __call__(self, scores: Scores) -> Floats:
        low, high = log_probabilities(scores.log_odds)
        return sigmoid(self.a * low + self.b * high + self.c)

    @property
    def keeps_ranking(self) -> bool:
        return min(self.a, self.b) > 0


@dataclass(frozen=True)
class Polyline(Curve):
    """Straight lines between knots, and flat beyond them."""

    kind = "polyline"
    axis: Axis
    knots: Floats
    values: Floats

    def __post_init__(self) -> None:
        check_knots(self.axis, self.knots, self.values)
        check_probabilities(self.values)

    @classmethod
    def flat(cls, value: float) -> "Polyline":
        return cls("score", np.zeros(1), np.array([value]))

    def __call__(self, scores: Scores) -> Floats:
        knots, values = self.knots, self.values
        if len(knots) == 1:
            return np.full(len(scores.score), values[0])
        x = scores.on(self.axis).clip(knots[0], knots[-1])
        piece = locate(knots[1:-1], x)
        # Through the share of the gap covered: a slope would overflow between subnormal knots.
        x -= knots.take(piece)
        x /= np.diff(knots).take(piece)
        x *= np.diff(values).take(piece)
        x += values.take(piece)
        return x.clip(max=values[1:].take(piece))


@dataclass(frozen=True)
class Steps(Curve):
    """`values[i]` for a score with exactly i knots below it."""

    kind = "steps"
    axis: Axis
    knots: Floats
    values: Floats

    def __post_init__(self) -> None:
        check_knots(self.axis, self.knots, self.values, extra=1)
        check_probabilities(self.values)

    def __call__(self, scores: Scores) -> Floats:
        return self.values.take(locate(self.knots, scores.on(self.axis)))


@dataclass(frozen=True)
class Bracket(Curve):
    """A Venn-Abers interval, merged into the probability with the least worst-case log loss."""

    kind = "bracket"
    lower: Curve
    upper: Curve

    def __call__(self, scores: Scores) -> Floats:
        upper = self.upper(scores)
        return upper / np.maximum(1 - self.lower(scores) + upper, 1e-300)


@dataclass(frozen=True)
class Blend(Curve):
    """A weighted mean of curves, kept strictly between 0 and 1."""

    kind = "blend"
    shares: Floats
    parts: tuple[Curve, ...]
    floor: float

    def __post_init__(self) -> None:
        check_shares(self.shares, len(self.parts))
        check_floor(self.floor)

    def __call__(self, scores: Scores) -> Floats:
        mean = np.zeros(len(scores.score))
        for share, part in zip(self.shares, self.parts, strict=True):
            mean += share * part(scores)
        return np.asarray(self.floor + (1 - 2 * self.floor) * mean.clip(max=1))

    @property
    def keeps_ranking(self) -> bool:
        rises = np.array([part.keeps_ranking for part in self.parts])
        never_falls = [
            isinstance(part, Polyline) and (np.diff(part.values) >= 0).all() for part in self.parts
        ]
        return bool(self.shares @ rises > 0 and (rises | np.array(never_falls)).all())
