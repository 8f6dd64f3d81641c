"""Every metric with its interval, and paired differences: which method serves which metric."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from evenodds.metrics._binned_errors import Gaps, allowance
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._influence import BY_CLASS, INFLUENCES, influence, smooth_bounds
from evenodds.metrics._interval import Interval, NoIntervalError, defined, tails
from evenodds.metrics._smooth_errors import SUMMARIES, SimulatedNoise

SIMULATED = ("smooth_ece", "miscalibration", "discrimination", *SUMMARIES)
WITHOUT_INTERVAL = {
    "spiegelhalter_z": "It is a test's statistic, and estimates nothing.",
    "hosmer_lemeshow": "It is a test's statistic, and estimates nothing.",
    "emax": "It rests on the most extreme scores, and a larger sample would reach further.",
}
RANGES = {
    "slope": (-math.inf, math.inf),
    "intercept": (-math.inf, math.inf),
    "calibration_in_the_large": (-math.inf, math.inf),
    "log_loss": (0.0, math.inf),
    "observed_expected": (0.0, math.inf),
}


def bounded(
    value: float, find_bounds: Callable[[], ArrayLike], limits: tuple[float, float] = (0, 1)
) -> tuple[Interval, str | None]:
    """An interval that holds its estimate and stays within the limits; or the reason for none."""
    if defined(value) is None:
        return Interval(None, None, None), "It is undefined for these rows."
    try:
        low, high = np.clip(find_bounds(), *limits)
    except NoIntervalError as reason:
        return Interval(value, None, None), str(reason)
    if not np.isfinite(high - low):
        return Interval(value, None, None), "These rows do not bound it."
    return Interval(value, min(value, float(low)), max(value, float(high))), None


def spanned(ours: Interval, theirs: Interval) -> Interval:
    """The difference of two estimates, over all that their intervals allow."""
    change = None
    if ours.estimate is not None and theirs.estimate is not None:
        change = defined(ours.estimate - theirs.estimate)
    if ours.low is None or ours.high is None or theirs.low is None or theirs.high is None:
        return Interval(change, None, None)
    return Interval(change, ours.low - theirs.high, ours.high - theirs.low)


class Estimates:
    """One audit's metrics and intervals, each computed once."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._values: dict[str, float] = {}
        self._noises: dict[tuple[float, int, int], SimulatedNoise] = {}
        self._found: dict[tuple[str, float, int, int], tuple[Interval, str | None]] = {}

    def value(self, metric: str) -> float:
        if metric not in self._values:
            needs_variance = metric in ("spiegelhalter_z", "hosmer_lemeshow", "ece_debiased")
            samples = self.evidence.samples if needs_variance else self.evidence.apart
            self._values[metric] = float(samples.compute((metric,))[metric][0])
        return self._values[metric]

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps.of(self.evidence, self.evidence.apart.cuts())

    def interval(
        self, metric: str, level: float = 0.95, draws: int = 1000, seed: int = 0
    ) -> tuple[Interval, str | None]:
        """The interval, and the reason if it has no ends."""
        tails(level)
        if (key := (metric, level, draws, seed)) not in self._found:
            value, limits = self.value(metric), RANGES.get(metric, (0, 1))
            self._found[key] = bounded(value, lambda: self._bounds(value, *key), limits)
        return self._found[key]

    def _bounds(
        self, value: float, metric: str, level: float, draws: int, seed: int
    ) -> tuple[float, float]:
        if metric in INFLUENCES:
            return smooth_bounds(self.evidence, metric, value, level)
        if metric in SIMULATED and not draws:
            raise NoIntervalError("It needs draws of simulated noise.")
        noise = self._noises.setdefault(
            (level, draws, seed), SimulatedNoise(self.evidence, level, draws, seed)
        )
        match metric:
            case "ece":
                return self.gaps.mean_bounds(level)
            case "mce":
                return self.gaps.greatest_bounds(level)
            case "ece_debiased":
                return self.gaps.root_mean_square_bounds(level)
            case "smooth_ece":
                return noise.smooth_ece(value)
            case "miscalibration":
                return noise.miscalibration(value)
            case "discrimination":
                return noise.discrimination(value)
            case "ici" | "e50" | "e90":
                return noise.distance(metric, value)
            case "uncertainty":
                low, high = smooth_bounds(self.evidence, "base_rate", 0, level)
                rates = self.value("base_rate") + np.array([low, high])
                rates = np.append(rates, np.clip(0.5, *rates))
                return min(rates * (1 - rates)), max(rates * (1 - rates))
        raise NoIntervalError(WITHOUT_INTERVAL[metric])

    def _row_influence(self, metric: str) -> Outcomes:
        if metric == "ece":
            outcomes = self.gaps.influence(np.sign(self.gaps.gaps))
        else:
            outcomes = influence(self.evidence, metric, self.value(metric))
        return outcomes.take(self.evidence.places)

    def minus(
        self, other: "Estimates", metric: str, level: float, draws: int, seed: int
    ) -> Interval:
        """The paired difference from another audit of the same rows."""
        widest = spanned(*(each.interval(metric, level, draws, seed)[0] for each in (self, other)))
        change = widest.estimate
        is_sum = metric in (*INFLUENCES, "ece")  # a sum over the rows describes its noise
        if change is None or widest.low is None or not is_sum:
            return widest
        try:
            quantile = self.evidence.quantile(level, by_class=metric in BY_CLASS)
            paired = self._row_influence(metric).minus(other._row_influence(metric))
        except NoIntervalError:
            return Interval(change, None, None)
        spread = self.evidence.row_spread(paired)
        if metric != "ece":
            return Interval(change, *spread.around(change, quantile))
        # Where a gap's sign is in doubt, its noise need not cancel, and can raise either ECE.
        doubts = np.append(self.gaps.doubts, other.gaps.doubts)
        # If a sign is wrong, that noise counts twice, and its variance four times: allow for one.
        doubt = float(doubts @ doubts + 3 * doubts.max(initial=0) ** 2)
        reach = allowance(spread.variance + doubt, self.evidence.step, quantile)
        low, high = change - reach - self.gaps.bias(), change + reach + other.gaps.bias()
        return Interval(change, low, high)
