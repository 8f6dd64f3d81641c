"""Scores on each of their scales, and labelled rows of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenodds._core.chunking import ones
from evenodds._core.inputs import (
    Bools,
    Floats,
    Indices,
    ScoreType,
    as_labels,
    as_scores,
    same_length,
)
from evenodds._core.pooling import pool_rows, pool_squares, pool_weighted, sort_together
from evenodds._core.table import Table
from evenodds._core.weights import as_clusters, as_counts, as_sampling_weights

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
        if self.score_type == "margin":
            return self.score.clip(*self.limits)
        limits, raw = self.limits, logit(self.score)
        return raw.clip(*limits, out=raw)

    @cached_property
    def asinh_log_odds(self) -> Floats:
        return np.arcsinh(self.log_odds)

    def on(self, axis: Axis) -> Floats:
        values: Floats = getattr(self, axis)
        return values


@dataclass(frozen=True)
class Rows:
    """Labelled scores. Each of the other fields is None where it would say nothing.

    `weights` are positive sampling weights. `counts` say how many identical rows an entry stands
    for. `clusters` number the sets of rows that belong together, from 0 up with no gaps. `kept`
    marks the user's rows that are here, if some had a weight or count of zero.
    """

    scores: Scores
    labels: Bools
    weights: Floats | None
    counts: Floats | None = None
    clusters: Indices | None = None
    kept: Bools | None = None

    @classmethod
    def from_arrays(
        cls,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        score_type: ScoreType = "probability",
        pos_label: object = None,
    ) -> Self:
        x = as_scores(scores, score_type)
        y = as_labels(labels, pos_label)
        same_length(len(x), y, "labels")
        if sample_weight is None and counts is None and clusters is None:
            return cls(Scores(x, score_type), y, None)
        repeats = None if counts is None else as_counts(counts, len(x))
        weights = (
            None if sample_weight is None else as_sampling_weights(sample_weight, len(x), repeats)
        )
        numbers = None if clusters is None else as_clusters(clusters, len(x))
        rows = cls(Scores(x, score_type), y, weights, repeats, numbers)
        if rows.mass is not None and not rows.mass.all():
            rows = replace(rows.take(rows.mass > 0), kept=rows.mass > 0)
        return replace(
            rows,
            weights=_unless_ones(rows.weights),
            counts=_unless_ones(rows.counts),
            clusters=None if rows.cluster_count == rows.size else rows.clusters,
        )

    def __len__(self) -> int:
        """The number of entries, which is less than `size` if there are counts."""
        return len(self.labels)

    @property
    def given_length(self) -> int:
        """The length of the user's columns, which may have had rows without weight."""
        return len(self if self.kept is None else self.kept)

    def align(self, column: NDArray[Any]) -> NDArray[Any]:
        """Another of the user's columns, without the rows that were dropped here."""
        return column if self.kept is None else column[self.kept]

    @cached_property
    def size(self) -> int:
        """The number of rows."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @cached_property
    def events(self) -> int:
        """The number of positive rows."""
        if self.counts is None:
            return int(np.count_nonzero(self.labels))
        return int(self.counts[self.labels].sum())

    @property
    def rarer_count(self) -> int:
        """How many rows the rarer class has."""
        return min(self.events, self.size - self.events)

    @cached_property
    def cluster_count(self) -> int | None:
        return None if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def mass(self) -> Floats | None:
        """Each entry's weight times its count."""
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.weights * self.counts

    def weighted(self, values: Floats, power: int = 1) -> Floats:
        """Each entry's value times its count, and times its weight to that power."""
        if self.weights is not None:
            values = values * self.weights**power
        return values if self.counts is None else values * self.counts

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """How many equally weighted negatives, and positives, would be as precise (Kish, 1965).

        Taken over both classes at once, heavy negatives would hide the evidence of the positives.
        """
        if self.weights is None:
            return self.size - self.events, self.events
        each = ones(len(self))
        mass, squares = (np.bincount(self.labels, self.weighted(each, k), 2) for k in (1, 2))
        negatives, positives = mass**2 / np.where(squares > 0, squares, 1)
        return float(negatives), float(positives)

    def design_effect(self, residuals: Floats) -> float:
        """By how much clusters multiply the variance of the residuals' sum; at least 1."""
        apart = self.weighted(residuals**2, 2).sum()
        if self.clusters is None or not apart:
            return 1.0
        sums = np.bincount(self.clusters, self.weighted(residuals))
        return max(1.0, float(sums @ sums / apart))

    def take(self, which: Indices | Bools) -> Self:
        return type(self)(
            Scores(self.scores.score[which], self.scores.score_type),
            self.labels[which],
            None if self.weights is None else self.weights[which],
            None if self.counts is None else self.counts[which],
            None if self.clusters is None else _renumbered(self.clusters[which]),
        )

    def table(self, axis: Axis) -> Table:
        """The rows as they come."""
        if self.mass is None:
            return Table(self.scores.on(axis), ones(len(self)), self.labels.astype(float))
        return Table(self.scores.on(axis), self.mass, self.mass * self.labels)

    def pooled(self, axis: Axis) -> Table:
        """One entry for each distinct value, in rising order."""
        if self.mass is None:
            return pool_rows(self.scores.on(axis), self.labels)
        return pool_weighted(*sort_together(self.scores.on(axis), self.labels, self.mass))

    def pooled_with_squares(self, axis: Axis) -> tuple[Table, Floats | None]:
        """With sampling weights, also each class's sum of their squares: shape (2, values)."""
        if self.weights is None or self.mass is None:
            return self.pooled(axis), None
        if self.counts is None:
            x, labels, mass = sort_together(self.scores.on(axis), self.labels, self.mass)
            weights = mass
        else:
            columns = self.scores.on(axis), self.labels, self.mass, self.weights
            x, labels, mass, weights = sort_together(*columns)
        return pool_weighted(x, labels, mass), pool_squares(x, labels, mass, weights)


def _unless_ones(values: Floats | None) -> Floats | None:
    return None if values is None or (values == 1).all() else values


def _renumbered(clusters: Indices) -> Indices:
    return np.unique(clusters, return_inverse=True)[1]
