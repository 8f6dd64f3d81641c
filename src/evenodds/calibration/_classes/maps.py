"""Fitted maps from a row of scores to a row of probabilities. They are plain data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, get_args

import numpy as np

from evenodds._core import Floats
from evenodds.calibration._classes.scores import LEAST, ClassAxis, ClassScores
from evenodds.calibration._curves import Curve, _check_probabilities, _require


def _nothing() -> Floats:
    return np.empty(0)


class ClassMap(ABC):
    kind: ClassVar[str]

    @abstractmethod
    def __call__(self, scores: ClassScores) -> Floats: ...

    @abstractmethod
    def takes(self, width: int) -> bool:
        """Whether it is a map of that many classes."""

    @property
    def keeps_top_class(self) -> bool:
        """Whether the class with the highest score always stays on top, short of rounding."""
        return False


@dataclass(frozen=True)
class Unchanged(ClassMap):
    kind = "unchanged"

    def __call__(self, scores: ClassScores) -> Floats:
        return scores.probability

    def takes(self, width: int) -> bool:
        return True

    @property
    def keeps_top_class(self) -> bool:
        return True


@dataclass(frozen=True)
class Term:
    """A part of each class's logit: u * diagonal + u @ matrix, with the matrix row by row.

    u is the row of scores on the axis. If there are knots, each score first passes through the
    straight lines between them, which are flat beyond the ends.
    """

    kind: ClassVar[str] = "term"
    axis: ClassAxis
    knots: Floats = field(default_factory=_nothing)
    values: Floats = field(default_factory=_nothing)
    diagonal: Floats = field(default_factory=_nothing)
    matrix: Floats = field(default_factory=_nothing)

    def __post_init__(self) -> None:
        _require(self.axis in get_args(ClassAxis), f"{self.axis!r} is not an axis")
        _require(len(self.knots) == len(self.values), "the knots and their values differ in number")
        _require((self.knots[1:] > self.knots[:-1]).all(), "the knots do not rise")
        _require(len(self.matrix) in (0, len(self.diagonal) ** 2), "the matrix is not square")

    def __call__(self, scores: ClassScores) -> Floats:
        u = scores.on(self.axis).T
        if len(self.knots):
            u = np.interp(u, self.knots, self.values)
        out: Floats = u * self.diagonal[:, None]
        if len(self.matrix):
            out += self.matrix.reshape(len(u), len(u)).T @ u
        return out.T

    @property
    def is_shared(self) -> bool:
        """Whether every class gets the same function of its own score, and that never falls."""
        is_even = np.ptp(self.diagonal) == 0 and self.diagonal[0] > 0 and not self.matrix.any()
        return bool(is_even and (np.diff(self.values) >= 0).all())


@dataclass(frozen=True)
class Softmax(ClassMap):
    """The softmax of the intercepts plus the terms."""

    kind = "softmax"
    intercepts: Floats
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        widths = {len(term.diagonal) for term in self.terms}
        _require(widths == {len(self.intercepts)}, "the terms and intercepts differ in length")

    def __call__(self, scores: ClassScores) -> Floats:
        z = self.terms[0](scores)
        for term in self.terms[1:]:
            z += term(scores)
        z += self.intercepts
        z -= z.max(axis=1, keepdims=True)
        np.exp(z, out=z)
        z /= z.sum(axis=1, keepdims=True)
        return z

    def takes(self, width: int) -> bool:
        return len(self.intercepts) == width

    @property
    def keeps_top_class(self) -> bool:
        rises = any(not len(term.knots) for term in self.terms)
        is_level = bool(np.ptp(self.intercepts) == 0)
        return rises and is_level and all(term.is_shared for term in self.terms)


@dataclass(frozen=True)
class EachClass(ClassMap):
    """A binary curve for each class against the rest, with its limits; then rows sum to one."""

    kind = "each_class"
    curves: tuple[Curve, ...]
    lows: Floats
    highs: Floats

    def __post_init__(self) -> None:
        lengths = {len(self.curves), len(self.lows), len(self.highs)}
        _require(len(lengths) == 1, "the curves and their limits differ in number")
        _require((self.lows < self.highs).all(), "the limits are wrong")

    def __call__(self, scores: ClassScores) -> Floats:
        limits = zip(self.lows.tolist(), self.highs.tolist(), strict=True)
        columns = (scores.column(index, pair) for index, pair in enumerate(limits))
        q = np.array([curve(x) for curve, x in zip(self.curves, columns, strict=True)]).T
        total = q.sum(axis=1, keepdims=True)
        return np.asarray(np.divide(q, total, out=scores.probability.copy(), where=total > 0))

    def takes(self, width: int) -> bool:
        return len(self.curves) == width


@dataclass(frozen=True)
class Mixture(ClassMap):
    """A weighted mean of maps, in which no probability is below the floor."""

    kind = "mixture"
    shares: Floats
    parts: tuple[ClassMap, ...]
    floor: float

    def __post_init__(self) -> None:
        _require(len(self.shares) == len(self.parts), "the parts and shares differ in number")
        _require(abs(self.shares.sum() - 1) < 1e-9, "the shares do not sum to 1")
        _require(self.floor >= 0, "the floor is negative")
        _check_probabilities(self.shares)

    def __call__(self, scores: ClassScores) -> Floats:
        shares = self.shares * (1 - scores.width * self.floor)
        mean = np.full(scores.score.shape, self.floor, order="F")
        for share, part in zip(shares, self.parts, strict=True):
            mean += share * part(scores)
        return mean

    def takes(self, width: int) -> bool:
        return width * self.floor < 1 and all(part.takes(width) for part in self.parts)

    @property
    def keeps_top_class(self) -> bool:
        return all(part.keeps_top_class for part in self.parts)


@dataclass(frozen=True)
class Chain(ClassMap):
    """The second map, applied to the probabilities that the first gives."""

    kind = "chain"
    first: ClassMap
    second: ClassMap

    def __call__(self, scores: ClassScores) -> Floats:
        return self.second(ClassScores(self.first(scores), "probability", LEAST))

    def takes(self, width: int) -> bool:
        return self.first.takes(width) and self.second.takes(width)

    @property
    def keeps_top_class(self) -> bool:
        return self.first.keeps_top_class and self.second.keeps_top_class
