"""Fitted maps from a row of scores to a row of probabilities. They are plain data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from evenodds._core import Floats
from evenodds.calibration._classes.scores import LEAST, ClassScores
from evenodds.calibration._curves import Curve
from evenodds.calibration._validation import check_knots, check_shares, require

Real = TypeVar("Real", np.float32, np.float64)


def _softmax(logits: Floats) -> Floats:
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits


def bumps(points: NDArray[Real], centres: NDArray[Real], sharpness: float) -> NDArray[Real]:
    """exp(-sharpness distance^2), of shape (m, n), for points (k, n) and centres (m, k)."""
    squares: NDArray[Real] = -2 * centres @ points
    squares += np.square(centres).sum(axis=1, keepdims=True)
    squares += np.square(points).sum(axis=0)
    squares *= -sharpness
    # Rounding could make a square negative; and far below -60, single precision turns subnormal.
    return np.exp(squares.clip(-60, 0, out=squares), out=squares)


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
class Softmax(ClassMap):
    """The softmax of intercepts + u * diagonal + u @ matrix, for log-probabilities u.

    The matrix is given row by row, or is empty.
    """

    kind = "softmax"
    intercepts: Floats
    diagonal: Floats
    matrix: Floats

    def __post_init__(self) -> None:
        require(len(self.intercepts) == len(self.diagonal), "the classes differ in number")
        require(len(self.matrix) in (0, len(self.diagonal) ** 2), "the matrix is not square")

    def __call__(self, scores: ClassScores) -> Floats:
        u = scores.log_probability
        logits = u * self.diagonal + self.intercepts
        if len(self.matrix):
            logits += (self.matrix.reshape(-1, scores.width).T @ u.T).T
        return _softmax(logits)

    def takes(self, width: int) -> bool:
        return len(self.diagonal) == width

    @property
    def keeps_top_class(self) -> bool:
        is_even = np.ptp(self.intercepts) == np.ptp(self.diagonal) == 0 and not self.matrix.any()
        return bool(is_even and self.diagonal[0] > 0)


@dataclass(frozen=True)
class Bend(ClassMap):
    """The softmax of one function of every log-probability: lines between knots, flat beyond."""

    kind = "bend"
    knots: Floats
    values: Floats

    def __post_init__(self) -> None:
        check_knots("score", self.knots, self.values)

    def __call__(self, scores: ClassScores) -> Floats:
        return _softmax(np.interp(scores.log_probability.T, self.knots, self.values).T)

    def takes(self, width: int) -> bool:
        # The knots must span every log-probability that a top class can have.
        return bool(self.knots[0] < -np.log(width) and self.knots[-1] >= 0)

    @property
    def keeps_top_class(self) -> bool:
        return bool((np.diff(self.values) > 0).all())


@dataclass(frozen=True)
class Kernel(ClassMap):
    """The softmax of intercepts + u * diagonal + bumps @ heights, for log-probabilities u.

    Each bump is exp(-sharpness |u - centre|^2). Centres and heights have a row for each bump and a
    column for each class, and are given row by row.
    """

    kind = "kernel"
    intercepts: Floats
    diagonal: Floats
    centres: Floats
    heights: Floats
    sharpness: float

    def __post_init__(self) -> None:
        require(len(self.intercepts) == len(self.diagonal), "the classes differ in number")
        require(len(self.centres) == len(self.heights) > 0, "the bumps differ in number")
        require(self.sharpness > 0, "the sharpness is not positive")

    def __call__(self, scores: ClassScores) -> Floats:
        u, shape = scores.log_probability, (-1, scores.width)
        near = bumps(u.T, self.centres.reshape(shape), self.sharpness)
        rises = self.heights.reshape(shape).T @ near
        return _softmax(u * self.diagonal + self.intercepts + rises.T)

    def takes(self, width: int) -> bool:
        return len(self.diagonal) == width and len(self.centres) % width == 0


@dataclass(frozen=True)
class EachClass(ClassMap):
    """A binary curve for each class against the rest, with its limits; then rows sum to one."""

    kind = "each_class"
    curves: tuple[Curve, ...]
    lows: Floats
    highs: Floats

    def __post_init__(self) -> None:
        lengths = {len(self.curves), len(self.lows), len(self.highs)}
        require(len(lengths) == 1, "the curves and their limits differ in number")
        require((self.lows < self.highs).all(), "the limits are wrong")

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
        check_shares(self.shares, len(self.parts))
        require(self.floor >= 0, "the floor is negative")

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
