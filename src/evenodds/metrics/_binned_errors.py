"""Closed-form intervals of the calibration errors that are measured over bins.

Such an error is the length of a vector of gaps. Noise lengthens a short vector whichever way it
points, so the lower end allows for that, and the upper end need not.
"""

import math
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices
from evenodds.metrics._evidence import Evidence, Outcomes, Spread
from evenodds.metrics._influence import centred
from evenodds.metrics._interval import NoIntervalError, t_quantile

SURE = 2.5  # standard errors, beyond which a gap's sign is taken as known
MEAN_SIZE = math.sqrt(2 / math.pi)  # of normal noise, in standard errors


def allowance(variance: float, step: float, quantile: float) -> float:
    """How far above its estimate an error may lie, if all that is unseen would add to it."""
    return Spread(variance, variance * step, 0, step).reaches(quantile)[1]


def without_noise(gap: float, errors: float) -> float:
    """A mean gap less what noise alone would give. The two add up in squares, as variances do."""
    return math.sqrt(max(0.0, gap**2 - (MEAN_SIZE * errors) ** 2))


class Gaps(NamedTuple):
    """In each bin that has rows, as shares of all rows: its weight, its gap and the gap's noise."""

    evidence: Evidence
    starts: Indices
    weight: Floats
    gaps: Floats
    errors: Floats

    @classmethod
    def of(cls, evidence: Evidence, cuts: Indices) -> "Gaps":
        p, total = evidence.p, evidence.total
        starts = np.unique(np.append(0, cuts[cuts < len(p)]))
        weight, positives, expected, calibrated = (
            np.add.reduceat(each, starts)
            for each in (
                evidence.weight,
                evidence.positives,
                evidence.weight * p,
                evidence.apart.squares[0] * (p - p * p),
            )
        )
        gaps = positives - expected
        levelled = Outcomes.residuals(p + np.repeat(gaps / weight, np.diff(starts, append=len(p))))
        apart, together = evidence.run_variances(levelled, starts)
        variances = np.maximum(np.maximum(calibrated, apart) * evidence.local_effect, together)
        return cls(evidence, starts, weight / total, gaps / total, np.sqrt(variances) / total)

    def mean_gap(self) -> float:
        return float(np.abs(self.gaps).sum())

    def estimate(self) -> float:
        """Of the true mean gap, which is no less than the gap in level."""
        denoised = without_noise(self.mean_gap(), float(self.errors.sum()))
        return max(denoised, abs(float(self.gaps.sum())))

    def influence(self, slopes: Floats) -> Outcomes:
        """That of the sum of the gaps, each times its slope."""
        p, lengths = self.evidence.p, np.diff(self.starts, append=len(self.evidence.p))
        return centred(self.evidence, *Outcomes.residuals(p, np.repeat(slopes, lengths)))

    @property
    def doubts(self) -> Floats:
        """The errors of the gaps whose sign is in doubt."""
        return self.errors[np.abs(self.gaps) < SURE * self.errors]

    def bias(self) -> float:
        """The most that noise adds to the mean gap, on average."""
        return MEAN_SIZE * float(self.doubts.sum())

    def mean_variance(self) -> float:
        evidence, sizes = self.evidence, np.abs(self.gaps) / self.weight
        variance = float(self.errors @ self.errors)
        # Another sample would also share its rows out differently among the bins.
        variance += float(self.weight @ (sizes - self.mean_gap()) ** 2) / (evidence.freedom + 1)
        if evidence.rows.clusters is not None:  # then the bins' noise is correlated
            for signs in (np.sign(self.gaps), np.ones(len(self.gaps))):
                variance = max(variance, evidence.spread(self.influence(signs)).variance)
        return variance

    def mean_bounds(self, level: float) -> tuple[float, float]:
        evidence, variance = self.evidence, self.mean_variance()
        quantile = evidence.quantile(level)
        low = self.mean_gap() - self.bias() - quantile * math.sqrt(variance)
        # The gap in level is no larger and has no such bias. A second look is held to more.
        in_level = abs(self.gaps.sum()) - evidence.quantile(1 - (1 - level) / 4) * variance**0.5
        return max(low, in_level), self.mean_gap() + allowance(variance, evidence.step, quantile)

    def root_mean_square_bounds(self, level: float) -> tuple[float, float]:
        from scipy.special import chdtri

        quantile, rates = self.evidence.quantile(level), self.gaps / self.weight
        square, noise = self.gaps @ rates, self.errors**2 / self.weight
        variance = self.evidence.spread(self.influence(2 * rates)).variance
        high = math.sqrt(square + allowance(variance, self.evidence.step, quantile))
        if not noise.sum() > 1e-100:
            return 0.0, high
        freedom = noise.sum() ** 2 / (noise @ noise)  # Satterthwaite's
        longest = math.sqrt(noise.sum() * chdtri(freedom, (1 - level) / 2) / freedom)
        longest *= quantile / t_quantile(level, np.inf)
        linear = quantile * math.sqrt(variance / (4 * square or 1.0))
        return math.sqrt(square) - max(longest, linear), high

    def greatest_bounds(self, level: float) -> tuple[float, float]:
        """From intervals that hold for all bins at once."""
        evidence = self.evidence
        if evidence.apart.strategy == "uniform" and len(self.gaps) < evidence.apart.bins:
            raise NoIntervalError("A bin is empty, and its gap could be of any size.")
        quantile = evidence.quantile(1 - (1 - level) / len(self.gaps))
        heaviest = np.maximum.reduceat(evidence.apart.class_weights[0].max(axis=0), self.starts)
        steps = heaviest * evidence.local_effect / evidence.total
        reach = np.array(
            [allowance(e**2, step, quantile) for e, step in zip(self.errors, steps, strict=True)]
        )
        sizes = np.abs(self.gaps)
        return max((sizes - reach) / self.weight), max((sizes + reach) / self.weight)


class ClassGaps:
    """The sum of several classes' mean gaps. It keeps a few numbers of each, and not its rows."""

    def __init__(self) -> None:
        self.each: list[float] = []
        self._bias = self._noise = self._errors = self._bin_errors = 0.0

    def add(self, gaps: Gaps) -> None:
        self.each.append(gaps.mean_gap())
        self._bias += gaps.bias()
        self._noise += float(gaps.errors @ gaps.errors)
        self._errors += math.sqrt(gaps.mean_variance())
        self._bin_errors += float(gaps.errors.sum())

    @property
    def total(self) -> float:
        return sum(self.each)

    def estimate(self) -> float:
        return without_noise(self.total, self._bin_errors)

    def bounds(self, evidence: Evidence, level: float) -> Floats:
        """`evidence` is any about the same rows, and tells their number and weights."""
        variance = self._errors**2  # clusters may move all classes together
        if evidence.rows.clusters is None:
            # A row's outcome moves two classes' gaps, and its own gaps add up to at most 2.
            variance = min(variance, 2 * self._noise + 2 * self.total / (evidence.freedom + 1))
        quantile = evidence.quantile(level)
        down = self._bias + quantile * math.sqrt(variance)
        up = allowance(variance, 2 * evidence.step, quantile)
        return np.array([self.total - down, self.total + up])
