"""The metrics of several classes, from the binary ones of the top label and of each class."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from evenodds._core import Floats, Indices, progress
from evenodds.calibration import ClassRows
from evenodds.metrics._binned_errors import ClassGaps
from evenodds.metrics._estimates import Estimates, bounded, spanned
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._interval import Interval, tails
from evenodds.metrics._samples import EPSILON

# The top label's metrics, by their names in its binary audit.
OF_TOP_LABEL = {
    "accuracy": "base_rate",
    "mean_confidence": "mean_probability",
    **{f"top_label_{name}": name for name in ("ece", "smooth_ece", "ici", "slope", "auc")},
}
LOSS_LIMITS = {"brier": (0.0, 2.0), "log_loss": (0.0, math.inf)}


class Rivals(NamedTuple):
    """Two classes for each row, so that its loss has two outcomes: the top label is right or not.

    `other` is the true class where the top label is wrong, and elsewhere the runner-up. Intervals
    then allow for mistakes that the rows happen not to show.
    """

    top: Indices
    other: Indices

    @classmethod
    def of(cls, rows: ClassRows) -> Self:
        p = rows.scores.probability
        top, runner_up = rows.scores.top, np.empty(len(p), np.intp)
        for part in rows.scores.chunks():
            rest = p[part].copy()
            rest[np.arange(len(rest)), top[part]] = -1
            runner_up[part] = rest.argmax(axis=1)
        return cls(top, np.where(rows.labels == top, runner_up, rows.labels))

    def losses(self, metric: str, p: Floats) -> Outcomes:
        """Each row's loss under those probabilities, for either of its two classes."""
        columns = (self.other, self.top)
        if metric == "accuracy":
            called = p.argmax(axis=1)
            return Outcomes(*((called == each).astype(float) for each in columns))
        given = [p[np.arange(len(p)), each] for each in columns]
        if metric == "log_loss":
            return Outcomes(*(-np.log(each.clip(EPSILON, 1 - EPSILON)) for each in given))
        squares = np.vecdot(p, p)
        return Outcomes(*((squares - each**2).clip(min=0) + (1 - each) ** 2 for each in given))


class ClassEstimates:
    """One audit's metrics and intervals. `top` are those of "the top label is right"."""

    def __init__(self, rows: ClassRows, top: Estimates) -> None:
        self.rows, self.top = rows, top

    def each_class(self) -> Iterator[Estimates]:
        """Each class against the rest, one at a time: a thousand would not fit in memory."""
        binning = self.top.evidence.apart
        for column in progress("Classes", iterable=range(len(self.rows.classes))):
            rows = self.rows.against_rest(column)
            yield Estimates(Evidence(rows, binning.bins, binning.strategy))

    @cached_property
    def class_gaps(self) -> ClassGaps:
        found = ClassGaps()
        for each in self.each_class():
            found.add(each.gaps)
        return found

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals.of(self.rows)

    def _losses(self, metric: str) -> Outcomes:
        return self._rivals.losses(metric, self.rows.scores.probability)

    def value(self, metric: str) -> float:
        if metric in OF_TOP_LABEL:
            return self.top.value(OF_TOP_LABEL[metric])
        if metric == "classwise_ece":
            return self.class_gaps.total / len(self.rows.classes)
        return self.top.evidence.row_mean(self._losses(metric))

    def interval(
        self, metric: str, level: float = 0.95, draws: int = 1000, seed: int = 0
    ) -> tuple[Interval, str | None]:
        """The interval, and the reason if it has no ends."""
        tails(level)
        if metric in OF_TOP_LABEL:
            return self.top.interval(OF_TOP_LABEL[metric], level, draws, seed)
        if metric == "classwise_ece":
            evidence, count = self.top.evidence, len(self.rows.classes)
            return bounded(
                self.value(metric), lambda: self.class_gaps.bounds(evidence, level) / count
            )
        return self._mean(self._losses(metric), level, LOSS_LIMITS[metric])

    def _mean(
        self, values: Outcomes, level: float, limits: tuple[float, float]
    ) -> tuple[Interval, str | None]:
        evidence = self.top.evidence
        mean, spread = evidence.row_mean(values), evidence.mean_spread(values)
        return bounded(mean, lambda: spread.around(mean, evidence.quantile(level)), limits)

    def minus(self, other: Self, metric: str, level: float, draws: int, seed: int) -> Interval:
        """The paired difference from another audit of the same rows."""
        if metric not in ("accuracy", *LOSS_LIMITS):
            both = (each.interval(metric, level, draws, seed)[0] for each in (self, other))
            return spanned(*both)
        theirs = self._rivals.losses(metric, other.rows.scores.probability)
        return self._mean(self._losses(metric).minus(theirs), level, (-math.inf, math.inf))[0]
