"""The test of calibration: of level, slope and shape together, whatever the display bins."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._strips import equal_runs

SHARES = (0.38, 0.22, 0.4)  # of the chance of a false alarm: level, slope, shape
SHAPE_BINS = 10
BIN_VARIANCE = 4  # in rows; with less, a bin's count is too far from normal


class Tests(NamedTuple):
    """The p-value of each part; None where the scores leave nothing for it to test."""

    level: float | None
    slope: float | None
    shape: float | None

    def combined(self) -> float | None:
        """Bonferroni's rule, with weights."""
        parts = [(p, share) for p, share in zip(self, SHARES, strict=True) if p is not None]
        if not parts:
            return None
        return min(1.0, sum(share for _, share in parts) * min(p / share for p, share in parts))

    def strongest(self) -> str | None:
        """The name of the part that gives `combined` its value."""
        parts = zip(self, SHARES, self._fields, strict=True)
        found = [(p / share, name) for p, share, name in parts if p is not None]
        return min(found)[1] if found else None


def calibration_tests(evidence: Evidence, rounding: float = 0.0) -> Tests:
    """`rounding` is the most that a probability of exactly 0 may stand for."""
    strips, surprise = evidence.strips, _surprise(evidence, rounding)
    variances = evidence.strip_variances(strips.p)
    if surprise == 0 or not variances.any() or evidence.rows.cluster_count == 1:
        return Tests(surprise, None, None)
    lean = strips.log_odds - (variances / variances.sum()) @ strips.log_odds
    has_slope = np.ptp(strips.log_odds[variances > 0]) > 1e-9
    return Tests(
        min(_directed(evidence, np.ones(len(lean))), surprise or 1.0),
        _directed(evidence, np.where(variances > 0, lean, 0)) if has_slope else None,
        _binned(evidence, variances),
    )


def _surprise(evidence: Evidence, rounding: float) -> float | None:
    """The Poisson chance of so many outcomes that were called impossible; None if none came."""
    p, weight, positives = evidence.p, evidence.weight, evidence.positives
    happened = positives[p == 0].sum() + (weight[p == 1] - positives[p == 1]).sum()
    if not happened:
        return None
    from scipy.special import gammainc

    unit, allowed = evidence.step * evidence.total, rounding * weight[(p == 0) | (p == 1)].sum()
    return float(gammainc(happened / unit, allowed / unit)) if rounding else 0.0


def _directed(evidence: Evidence, direction: Floats) -> float:
    """The two-sided score test of the residuals times `direction`, which has a value a strip.

    Its tail is the saddlepoint's, since with few events the sum is far from normal.
    """
    _, _, p, weight, positives = evidence.strips
    score = float(direction @ (positives - weight * p))
    effect, robust = 1.0, math.inf
    if not evidence.is_plain:
        outcomes = Outcomes.residuals(
            evidence.p, direction[evidence.run_of(evidence.strips.starts)]
        )
        effect = evidence.rows.design_effect(evidence.observed(outcomes))
        robust = score**2 / (evidence.squared(outcomes).sum() * effect or 1.0)
    sizes = evidence.strip_weights * effect
    steps = sizes * Outcomes.residuals(p, math.copysign(1, score) * direction)
    rates = weight * np.array([1 - p, p]) / sizes
    deviance = _deviance(abs(score), steps[rates > 0], rates[rates > 0])
    return math.erfc(math.sqrt(min(deviance, robust) / 2))


def _deviance(score: float, steps: Floats, rates: Floats) -> float:
    """Twice the log-likelihood ratio for a sum of steps, which come at those rates, to be `score`.

    Half a typical step is taken off first, as a continuity correction.
    """
    from scipy.optimize import brentq

    scale = np.abs(steps).max()
    steps, pulls = steps / scale, rates * steps / scale
    variance = pulls @ steps
    if not variance > 0 or (score := score / scale - np.abs(pulls) @ steps**2 / variance / 2) <= 0:
        return 0.0

    def rises(tilt: float) -> Floats:
        return np.asarray(np.expm1(np.minimum(tilt * steps, 600)))

    def excess(tilt: float) -> float:
        return float(pulls @ rises(tilt) - score)

    high = min(score, variance) / variance
    while excess(high) < 0:
        if (high := 2 * high) > 1e12:
            return math.inf
    tilt = brentq(excess, 0, high, rtol=1e-10, xtol=1e-300, disp=False)
    return max(0.0, 2 * float(tilt * score - rates @ (rises(tilt) - tilt * steps)))


def _binned(evidence: Evidence, variances: Floats) -> float | None:
    """A chi-squared test over bins that follow the information, if there can be three."""
    from scipy.special import chdtrc, rel_entr

    strips = evidence.strips
    doubt = strips.weight * strips.p * (1 - strips.p)
    information = doubt * (doubt / np.where(variances > 0, variances, 1))
    count = min(SHAPE_BINS, int(information.sum() / evidence.local_effect / BIN_VARIANCE))
    # The outer bins hold less, since the information is spread over a wider range of scores there.
    shares = np.append(0, np.cumsum(information)) / (information.sum() or 1.0)
    stretched = shares + np.arcsin((2 * shares - 1).clip(-1, 1)) / 2
    starts = equal_runs(np.diff(stretched), max(count, 1))
    # One heavy score can leave a sliver beside it, which then joins the bin before it.
    starts = starts[np.add.reduceat(information, starts) >= BIN_VARIANCE / 2]
    if len(starts) < 3:
        return None
    starts[0] = 0
    weight, positives, expected, variance = (
        np.add.reduceat(each, starts)
        for each in (strips.weight, strips.positives, strips.weight * strips.p, variances)
    )
    gaps, rate, mean = positives - expected, (positives / weight).clip(0, 1), expected / weight
    # With few events Pearson's statistic is too large when they exceed, and the deviance when
    # they fall short of, those expected. The lesser holds its size far into the tail.
    divergence = rel_entr(rate, mean) + rel_entr(1 - rate, 1 - mean)
    deviance = 2 * divergence * weight**2 * mean * (1 - mean) / variance
    statistic = min((gaps**2 / variance).sum(), deviance.sum())
    if not evidence.is_plain:
        residuals, runs = Outcomes.residuals(evidence.p), strips.starts[starts]
        apart, together = evidence.run_variances(residuals, runs)
        statistic /= max(1.0, together.sum() / apart.sum())
        covariance = np.diag(apart)
        if evidence.rows.clusters is not None:
            sums = evidence.cluster_sums(residuals, runs)
            covariance = (sums.T @ sums).toarray()
        statistic = min(statistic, gaps @ np.linalg.pinv(covariance) @ gaps)
    return float(chdtrc(len(starts), max(statistic, 0)))


def pooled_tests(each: Sequence[Tests]) -> Tests:
    """Each part over all classes at once, which sees a small error that many classes share.

    The statistic is the sum of the classes' squared normal scores. One class's excess is another's
    lack, which at worst makes them count in identical pairs; the test allows for that worst case.
    """
    from scipy.special import chdtrc, chdtri

    def pooled(p_values: Sequence[float | None]) -> float | None:
        tested = [p for p in p_values if p is not None]
        if not tested:
            return None
        return float(chdtrc(max(len(tested) / 2, 1), chdtri(1, tested).sum() / 2))

    return Tests(*map(pooled, zip(*each, strict=True)))


def holm(
    p_values: Sequence[float | None], shares: Sequence[float] | None = None
) -> list[float | None]:
    """Holm's (1979) adjusted p-values, which bound the chance of any false alarm among them.

    That chance is shared out equally, or in proportion to `shares`.
    """
    shares = shares or [1] * len(p_values)
    ranked = sorted((p / shares[i], i) for i, p in enumerate(p_values) if p is not None)
    remaining = list(accumulate(shares[index] for _, index in reversed(ranked)))
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for (p, index), rest in zip(ranked, reversed(remaining), strict=True):
        adjusted[index] = highest = min(1.0, max(highest, p * rest))
    return adjusted
