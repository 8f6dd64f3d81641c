"""The rules that judge one quantity, from its value in each run. docs/claims.md explains them."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

from evenodds.metrics import Interval
from evenodds.pipeline import mean_interval, prediction_interval
from evenodds.studies._quantities import exponential

HOLDS, FAILS, INCONCLUSIVE, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"
EXCEPT = "holds except for"

SAME_BRIER = 0.001  # "about the same", and "at least as well"
LEAST_RATIO, MOST_RATIO, LEVEL = 0.8, 1.25, 0.02  # "about calibrated"
PREDICTION, EFFECT, EQUIVALENCE = 0.99, 0.95, 0.90  # the levels of the intervals
COUNTEREXAMPLE = 3.5  # standard errors
Z = NormalDist().inv_cdf(0.975)  # of the interval that each run gives


class Sample(NamedTuple):
    """A quantity in each run, where runs validate on the share `valid` of the same rows."""

    runs: Sequence[Interval]
    valid: float
    is_ratio: bool = False

    @property
    def values(self) -> list[float]:
        return [run.estimate for run in self.runs if run.estimate is not None]

    def mean(self, level: float) -> Interval:
        if len(self.runs) == 1 or not self.values:
            return self.runs[0]
        if self.is_ratio:
            return exponential(mean_interval(list(map(math.log, self.values)), self.valid, level))
        return mean_interval(self.values, self.valid, level)


class Ruling(NamedTuple):
    verdict: str
    ours: Interval


class Published(NamedTuple):
    """A number from one run of the author's, whose seed is unknown."""

    value: float

    def apply(self, sample: Sample) -> Ruling:
        if len(sample.values) > 1:
            ours, otherwise = prediction_interval(sample.values, PREDICTION), FAILS
        else:  # both runs have noisy rows, and one cannot show how much training varies
            errors = NormalDist().inv_cdf((1 + PREDICTION) / 2) * math.sqrt(2)
            ours, otherwise = _widened(sample.runs[0], errors), INCONCLUSIVE
        is_inside = ours.low is not None and ours.low <= self.value <= (ours.high or 0)
        return Ruling(HOLDS if is_inside else otherwise, ours)


class Reproduced(NamedTuple):
    """A number from a run whose seed is known, which must come back, and not merely its like."""

    value: float
    tolerance: float = 1e-4

    def apply(self, sample: Sample) -> Ruling:
        estimate = sample.mean(EFFECT).estimate
        is_close = estimate is not None and abs(estimate - self.value) <= self.tolerance
        return Ruling(HOLDS if is_close else FAILS, Interval(estimate, None, None))


class Effect(NamedTuple):
    """The mean lies above `low`, or below `high`."""

    low: float = -math.inf
    high: float = math.inf

    def apply(self, sample: Sample) -> Ruling:
        ours = sample.mean(EFFECT)
        return Ruling(_place(ours, self.low, self.high), ours)


class Equivalent(NamedTuple):
    """The mean lies within a margin; with `always`, no run lies far beyond it either."""

    low: float = -math.inf
    high: float = math.inf
    always: bool = False

    def apply(self, sample: Sample) -> Ruling:
        ours = sample.mean(EQUIVALENCE)
        if self.always and self.counterexamples(sample):
            return Ruling(FAILS, ours)
        return Ruling(_place(ours, self.low, self.high), ours)

    def counterexamples(self, sample: Sample) -> int:
        widened = (_widened(run, COUNTEREXAMPLE) for run in sample.runs)
        return sum(_place(run, self.low, self.high) == FAILS for run in widened)


Rule: TypeAlias = Published | Reproduced | Effect | Equivalent


def _widened(run: Interval, errors: float) -> Interval:
    """One run's 95% interval, stretched to that many standard errors."""
    estimate, low, high = run
    if estimate is None or low is None or high is None:
        return run
    return Interval(estimate, *(estimate + (end - estimate) * errors / Z for end in (low, high)))


def _place(ours: Interval, least: float, most: float) -> str:
    if ours.low is None or ours.high is None:
        return INCONCLUSIVE
    if least < ours.low and ours.high < most:
        return HOLDS
    return FAILS if ours.high < least or ours.low > most else INCONCLUSIVE


def verdict_of_checks(verdicts: Sequence[str]) -> str:
    """For one model."""
    return next(verdict for verdict in (FAILS, INCONCLUSIVE, HOLDS) if verdict in verdicts)


def verdict_of_models(verdicts: Sequence[str]) -> str:
    held = verdicts.count(HOLDS)
    if held == len(verdicts):
        return HOLDS
    return EXCEPT if 2 * held >= len(verdicts) else verdict_of_checks(verdicts)
