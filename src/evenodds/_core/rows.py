"""Scores on each of their scales, and labelled rows of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core.inputs import (
    Bools,
    Floats,
    Indices,
    ScoreType,
    as_labels,
    as_scores,
    as_weights,
    same_length,
)
from evenodds._core.table import Table, pool

Axis: TypeAlias = Literal["score", "probability", "log_odds", "asinh_log_odds"]

# Just past the log-odds of the doubles nearest to 0 and 1.
PROBABILITY_LIMITS = (-745.0, 37.5)
MARGIN_LIMITS = (-1e30, 1e30)


def sigmoid(x: Floats) -> Floats:
    """The logistic function, exact in its lower tail; faster than SciPy's, and quick to import."""
    with np.errstate(over="ignore"):
        out = np.negative(x)
        np.exp(out, out=out)
    out += 1
    return np.reciprocal(out, out=out)


def logit(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        odds = 1 - p
        np.divide(p, odds, out=odds)
        return np.log(odds, out=odds)


@dataclass(frozen=True)
class Scores:
    """Scores, whose log-odds are clipped to `limits`: a fitted calibrator's, or else their own."""

    score: Floats
    score_type: ScoreType
    fitted_limits: tuple[float, float] | None = None

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Place exact 0 and 1 at half and twice the most extreme odds among the other scores.

        A forest says 0 where its next value is 0.01. A fixed clip at 1e-15 would put those rows
        so far out that one wrong label among them decides a logistic fit.
        """
        if self.fitted_limits or self.score_type == "margin":
            return self.fitted_limits or MARGIN_LIMITS
        score, (low, high) = self.score, PROBABILITY_LIMITS
        if score.min() == 0:
            low = float(logit(score[score > 0].min(initial=0.5, keepdims=True))[0] - np.log(2))
        if score.max() == 1:
            high = float(logit(score[score < 1].max(initial=0.5, keepdims=True))[0] + np.log(2))
        return low, high

    @cached_property
    def probability(self) -> Floats:
        return sigmoid(self.score) if self.score_type == "margin" else self.score

    @cached_property
    def log_odds(self) -> Floats:
        raw = self.score if self.score_type == "margin" else logit(self.score)
        return raw.clip(*self.limits)

    @cached_property
    def asinh_log_odds(self) -> Floats:
        return np.arcsinh(self.log_odds)

    def on(self, axis: Axis) -> Floats:
        values: Floats = getattr(self, axis)
        return values


@dataclass(frozen=True)
class Rows:
    """Labelled scores. Weights are positive, or None when each row counts once."""

    scores: Scores
    labels: Bools
    weights: Floats | None

    @classmethod
    def from_arrays(
        cls,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        score_type: ScoreType = "probability",
        pos_label: object = None,
    ) -> Self:
        x = as_scores(scores, score_type)
        y = as_labels(labels, pos_label)
        same_length(len(x), y, "labels")
        weights = as_weights(sample_weight, len(x))
        if weights is not None and not weights.all():
            kept = weights > 0
            x, y, weights = x[kept], y[kept], weights[kept]
        return cls(Scores(x, score_type), y, weights)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def rarer_count(self) -> int:
        """How many rows the rarer class has."""
        positives = int(np.count_nonzero(self.labels))
        return min(positives, len(self) - positives)

    def take(self, which: Indices | Bools) -> "Rows":
        scores = Scores(self.scores.score[which], self.scores.score_type)
        weights = None if self.weights is None else self.weights[which]
        return Rows(scores, self.labels[which], weights)

    def table(self, axis: Axis) -> Table:
        """The rows as they come."""
        if self.weights is None:
            return Table(self.scores.on(axis), np.ones(len(self)), self.labels.astype(float))
        return Table(self.scores.on(axis), self.weights, self.weights * self.labels)

    def pooled(self, axis: Axis) -> Table:
        """One entry for each distinct value, in rising order."""
        if self.weights is not None:
            table = self.table(axis)
            return pool(table.take(np.argsort(table.x)))
        # Sorting values is several times faster than sorting indices, and a stable sort merges
        # the two sorted classes in one pass.
        x = self.scores.on(axis)
        classes = [x.take(np.flatnonzero(member)) for member in (~self.labels, self.labels)]
        for values in classes:
            values.sort()
        both = np.concatenate(classes)
        order = np.argsort(both, kind="stable")
        positives = (order >= len(classes[0])).astype(float)
        return pool(Table(both.take(order), np.ones(len(x)), positives))
