"""Softmax regression with a ridge penalty, by L-BFGS with a preconditioner for each class.

Arrays have a row for each class and a column for each case, in single precision: that makes the
sums over classes and the exponentials several times faster. Totals are kept in double precision.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenodds._core import Floats, Indices, progress

Singles: TypeAlias = NDArray[np.float32]

DEEPEST = -60.0  # a logit further below the top would give subnormal numbers, which are slow
MAX_STEPS, MEMORY = 200, 10
LONG = 5_000_000  # scores; with more, a fit may take long enough to show its progress


def normalise(logits: Singles) -> Singles:
    """Turn logits into probabilities, in place."""
    logits -= logits.max(axis=0)
    np.maximum(logits, DEEPEST, out=logits)
    np.exp(logits, out=logits)
    logits *= 1 / logits.sum(axis=0)
    return logits


@dataclass(frozen=True)
class Regression:
    """Each class's logit is its offset, an intercept, its `own` features and the `shared` ones.

    `offset` and each own feature have shape (k, n), and `shared` (m, n). Coefficients have shape
    (k, 1 + len(own) + m), in that order, and so has `penalty`: the cost of each is its penalty
    times half its square. An infinite penalty keeps a coefficient at zero. If `common` is
    given, the first own feature's coefficients are drawn to a common value, which has that penalty.
    """

    offset: Singles
    own: tuple[Singles, ...]
    shared: Singles
    labels: Indices
    penalty: Floats
    common: float = np.inf

    def take(self, cases: slice) -> "Regression":
        own = tuple(feature[:, cases] for feature in self.own)
        offset, shared = self.offset[:, cases], self.shared[:, cases]
        return replace(self, offset=offset, own=own, shared=shared, labels=self.labels[cases])

    def probabilities(self, coefficients: Floats) -> Singles:
        b = coefficients.astype(np.float32)
        if all(each is self.shared for each in (self.offset, *self.own)):
            # As in matrix scaling: one product then does the work of several passes.
            diagonal = np.diag(1 + b[:, 1 : -len(b)].sum(axis=1))
            logits: Singles = (b[:, -len(b) :] + diagonal) @ self.shared
            logits += b[:, :1]
            return normalise(logits)
        logits = self.offset + b[:, :1]
        for index, feature in enumerate(self.own, 1):
            logits += feature * b[:, index, None]
        if len(self.shared):
            logits += b[:, -len(self.shared) :] @ self.shared
        return normalise(logits)

    def sums(self, values: Singles) -> Floats:
        """For each coefficient, the sum over the cases of its feature times its class's values."""
        own = [np.vecdot(values, feature) for feature in self.own]
        return np.column_stack([values.sum(axis=1), *own, (self.shared @ values.T).T]).astype(float)

    def solve(self, mass: Floats, tolerance: float, start: Floats | None = None) -> Floats:
        """Minimise the total log loss and penalty, until a step would gain less than tolerance.

        A class without cases is left out of the softmax, so it gets no correction of its own. It
        would otherwise be driven towards zero, though the sample may only have missed it.
        """
        is_absent = np.bincount(self.labels, mass, len(self.offset)) == 0
        problem = self
        if is_absent.any():
            problem = replace(self, offset=self.offset - np.float32(1e4) * is_absent[:, None])
        return problem._descend(mass, tolerance, start)

    def _descend(self, mass: Floats, tolerance: float, start: Floats | None) -> Floats:
        weight = mass.astype(np.float32)
        at_label = self.labels * len(mass) + np.arange(len(mass))
        ridge = np.where(np.isfinite(self.penalty), self.penalty, 0)

        def evaluate(b: Floats) -> tuple[float, Floats]:
            q = self.probabilities(b)
            pull = ridge * b
            pull[:, 1] -= ridge[:, 1] * pull[:, 1].sum() / (ridge[:, 1].sum() + self.common)
            cost = np.vdot(pull, b) / 2 - mass @ np.log(q.take(at_label))
            q.ravel()[at_label] -= 1
            q *= weight
            return float(cost), self.sums(q) + pull

        b = np.zeros(self.penalty.shape) if start is None else start
        curvature = Curvature(self, weight, b)
        cost, gradient = evaluate(b)
        history: list[tuple[Floats, Floats, float]] = []
        steps = iter(range(MAX_STEPS))
        for _ in progress("steps", iterable=steps) if self.offset.size > LONG else steps:
            step = -_two_loops(gradient, history, curvature)
            gain = -np.vdot(step, gradient)
            if gain < 2 * tolerance:
                return b + step
            while (trial := evaluate(b + step))[0] > cost - 1e-4 * gain:
                step, gain = step / 4, gain / 4
                if gain < tolerance:  # what is left is lost in rounding
                    return b
            change = trial[1] - gradient
            if (bend := float(np.vdot(step, change))) > 0:
                history = [*history[1 - MEMORY :], (step, change, bend)]
            b, (cost, gradient) = b + step, trial
        return b


class Curvature:
    """The Hessian, simplified so that dividing by it is cheap.

    It leaves out what links one class to another. Within a class, it takes two shared features to
    be linked only through the intercept and the own features, on which each is regressed.
    """

    def __init__(self, problem: Regression, weight: Singles, at: Floats) -> None:
        variance = problem.probabilities(at)
        variance *= 1 - variance
        variance *= weight
        own = 1 + len(problem.own)
        rows = [problem.sums(variance), *(problem.sums(variance * x) for x in problem.own)]
        block, links = np.split(np.stack(rows, axis=1), [own], axis=2)
        self.own_penalty, unit = problem.penalty[:, :own], np.eye(own)
        # The additions keep it invertible, even for a class that has no variance.
        self.inverse = np.linalg.inv(block * (1 + 1e-5 * unit) + 1e-6 * unit)
        self.slopes = self.inverse @ links
        squares = variance @ np.square(problem.shared).T
        unexplained = np.maximum(squares - (links * self.slopes).sum(axis=1), 0)
        self.diagonal = unexplained + problem.penalty[:, own:]
        through_shared = (self.slopes / self.diagonal[:, None]) @ self.slopes.mT
        self.core = np.linalg.inv(self.inverse + unit / self.own_penalty[:, None] + through_shared)

    def divide(self, gradient: Floats) -> Floats:
        """By Woodbury's identity, which leaves one small system for each class."""
        own, shared = gradient[:, : self.inverse.shape[1]], gradient[:, self.inverse.shape[1] :]
        alone = own / self.own_penalty + _times(self.slopes, shared / self.diagonal)
        absorbed = _times(self.core, alone)
        shared = (shared - _times(self.slopes.mT, absorbed)) / self.diagonal
        own = _times(self.inverse, absorbed) - _times(self.slopes, shared)
        return np.concatenate([own, shared], axis=1)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    """Each class's matrix times its vector."""
    return (matrices @ vectors[..., None])[..., 0]


def _two_loops(
    gradient: Floats, history: list[tuple[Floats, Floats, float]], curvature: Curvature
) -> Floats:
    """The gradient over the Hessian, as the last steps have corrected it (Nocedal, 1980)."""
    shares = []
    for step, change, bend in reversed(history):
        shares.append(np.vdot(step, gradient) / bend)
        gradient = gradient - shares[-1] * change
    direction = curvature.divide(gradient)
    if history:
        _, change, bend = history[-1]
        direction *= bend / np.vdot(change, curvature.divide(change))
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / bend) * step
    return direction
