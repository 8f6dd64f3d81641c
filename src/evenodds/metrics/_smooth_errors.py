"""Intervals of the calibration errors that need no bins, from simulated noise.

The lower end is the estimate less what noise alone makes of calibrated scores. The noise is drawn
for strips and not for rows, so its cost does not grow with the rows.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evenodds._core import Floats, progress
from evenodds.metrics._binned_errors import allowance
from evenodds.metrics._bootstrap import batch_sizes
from evenodds.metrics._curve import SmoothCurve, spline_basis
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._influence import centred, need_events
from evenodds.metrics._interval import t_quantile, tails
from evenodds.metrics._samples import sums_between
from evenodds.metrics._smooth_ece import SLOTS, smooth_ece
from evenodds.metrics._strips import equal_runs

CURVE_EVENTS = 10
CURVE_POINTS = 200
SUMMARIES: dict[str, Callable[[Floats], Floats]] = {
    "ici": lambda gaps: np.abs(gaps).mean(axis=1),
    "e50": lambda gaps: np.sort(np.abs(gaps))[:, CURVE_POINTS // 2],
    "e90": lambda gaps: np.sort(np.abs(gaps))[:, CURVE_POINTS * 9 // 10],
}


def curve_covariance(evidence: Evidence, level: float) -> tuple[SmoothCurve, Floats]:
    """The smooth curve, and its coefficients' covariance, widened from normal to Student's."""
    widening = (evidence.quantile(level) / t_quantile(level, np.inf)) ** 2
    need_events(evidence, CURVE_EVENTS)
    curve, strips = evidence.apart.curves[0], evidence.strips
    assert curve is not None  # both classes have rows
    bread = np.linalg.pinv(curve.hessian, hermitian=True)
    if evidence.is_plain:
        return curve, bread * widening
    basis = spline_basis(curve.knots, strips.log_odds)
    residuals = Outcomes.residuals(curve.rate[evidence.run_of(strips.starts)])
    # The curve's own variance is steadier, and the sandwich needs no assumption: take the larger.
    meats = [(basis * evidence.strip_variances(curve.rate)) @ basis.T * evidence.local_effect]
    if evidence.rows.clusters is None:
        meats.append((basis * strips.sums(evidence.squared(residuals))) @ basis.T)
    else:
        sums = evidence.cluster_sums(residuals, strips.starts) @ basis.T
        meats.append(sums.T @ sums)
        # Each knot lets the curve follow the clusters, and so hides some of their noise.
        widening *= 1 + 2 * len(curve.knots) / max(evidence.freedom, len(curve.knots))
    meat = max(meats, key=lambda each: float(np.trace(bread @ each)))
    return curve, bread @ meat @ bread * widening


class SimulatedNoise:
    """The intervals at one level, from one number of draws and one seed."""

    def __init__(self, evidence: Evidence, level: float, draws: int, seed: int) -> None:
        self.evidence, self.level, self.draws, self.seed = evidence, level, draws, seed

    def _simulate(self, width: int, measure: Callable[[Floats], Floats]) -> Floats:
        """Measure batches of standard normal noise, of shape (some draws, width)."""
        rng, found = np.random.default_rng(self.seed), []
        with progress("Simulating", total=self.draws) as bar:
            for size in batch_sizes(self.draws, max(width, SLOTS)):
                found.append(measure(rng.standard_normal((size, width))))
                bar.update(size)
        return np.concatenate(found)

    def _highest(self, values: Floats) -> float:
        return float(np.quantile(values, tails(self.level)[1], method="higher"))

    @cached_property
    def _errors(self) -> Floats:
        """The noise in each strip's gap, as a share of all rows.

        The forecasts' own variance is too small if they are overconfident, and the observed one if
        events are few. This is their mixture, at the size of the larger.
        """
        evidence = self.evidence
        stated = evidence.strip_variances(evidence.strips.p)
        seen = evidence.strips.sums(evidence.squared(Outcomes.residuals(evidence.p)))
        scale = max(stated.sum(), seen.sum()) / (stated.sum() + seen.sum() or 1.0)
        variances = (stated + seen) * scale * evidence.samples.design_effect
        return np.asarray(np.sqrt(variances) / evidence.total)

    def smooth_ece(self, value: float) -> tuple[float, float]:
        evidence, quantile = self.evidence, self.evidence.quantile(self.level)

        def measure(noise: Floats) -> Floats:
            noise *= self._errors
            p = evidence.strips.p
            return smooth_ece(lambda at: sums_between(np.searchsorted(p, at), noise))

        low = value - self._highest(self._simulate(len(self._errors), measure))
        variance = float(self._errors @ self._errors)
        return low, value + allowance(variance, evidence.step, quantile)

    @cached_property
    def _isotonic_gains(self) -> tuple[float, float, float]:
        """Isotonic regression's gain in Brier score over the forecasts and over the base rate, and
        the most that it gains from noise alone.

        All are on runs of ten rows or more, whose noise is near enough to normal. Pooling can only
        lower the true gains, so they serve for lower ends.
        """
        from scipy.optimize import isotonic_regression

        evidence, strips = self.evidence, self.evidence.strips
        heavy_rows = evidence.total / evidence.strip_weights.max()
        starts = equal_runs(strips.weight, int(np.clip(heavy_rows / 10, 1, CURVE_POINTS)))
        weight, positives, expected, variance = (
            np.add.reduceat(each, starts)
            for each in (strips.weight, strips.positives, strips.weight * strips.p, self._errors**2)
        )
        shares, p, rate = weight / evidence.total, expected / weight, positives / weight

        def gains(rates: Floats, over: Floats) -> Floats:
            fits = np.array([isotonic_regression(each, weights=shares).x for each in rates])
            return np.asarray((fits - over) * (2 * rates - fits - over) @ shares).clip(min=0)

        noise = self._simulate(len(p), lambda z: gains(p + z * np.sqrt(variance) / shares, p))
        return gains(rate[None], p)[0], gains(rate[None], shares @ rate)[0], self._highest(noise)

    def _gain_variance(self, p: Floats | float) -> float:
        """The variance of the isotonic fit's gain in Brier score over `p`."""
        return self.evidence.spread(centred(self.evidence, *self._gains(p))).variance

    def _gains(self, p: Floats | float) -> Outcomes:
        bounds, rates, _ = self.evidence.apart.isotonic[0]
        fit = np.repeat(rates, np.diff(bounds))
        negative = p**2 - fit**2
        return Outcomes(negative, negative + 2 * (fit - p))

    def miscalibration(self, value: float) -> tuple[float, float]:
        quantile = self.evidence.quantile(self.level)
        variance = self._gain_variance(self.evidence.p)
        gain, _, noise = self._isotonic_gains
        root = max(0.0, math.sqrt(gain) - math.sqrt(noise))
        low = min(root**2, gain - quantile * math.sqrt(variance))
        return low, value + allowance(variance, self.evidence.step, quantile)

    def discrimination(self, value: float) -> tuple[float, float]:
        quantile = self.evidence.quantile(self.level)
        variance = self._gain_variance(float(self.evidence.apart.base_rate()[0]))
        _, gain, noise = self._isotonic_gains
        low = gain - noise - quantile * math.sqrt(variance)
        return low, value + allowance(variance, self.evidence.step, quantile)

    def distance(self, metric: str, value: float) -> tuple[float, float]:
        """Of a summary of the distances between the smooth curve and the diagonal."""
        evidence, summary = self.evidence, SUMMARIES[metric]
        curve, covariance = curve_covariance(evidence, self.level)
        marks = (np.arange(CURVE_POINTS) + 0.5) / CURVE_POINTS * evidence.total
        points = np.searchsorted(np.cumsum(curve.strips.weight), marks)
        rate, gaps = curve.rate[points], (curve.rate - curve.strips.p)[points]
        variances, axes = np.linalg.eigh(covariance)
        root = (axes * np.sqrt(variances.clip(min=0))) @ axes.T
        # Where the curve nears 0 or 1 by chance, the forecast says how far it could have moved.
        doubt, p = rate * (1 - rate), curve.strips.p[points]
        scale = np.sqrt(doubt * np.maximum(doubt, p * (1 - p)))
        effects = root @ spline_basis(curve.knots, curve.strips.log_odds[points]) * scale

        def measure(noise: Floats) -> Floats:
            moves = noise @ effects
            return np.column_stack([summary(moves), summary(gaps + moves)])

        alone, added = self._simulate(len(root), measure).T
        # Another sample would also have other scores.
        scores = self._simulate(1, lambda noise: _resampled(metric, gaps, noise, evidence.freedom))
        variance, quantile = added.var() + scores.var(), t_quantile(self.level, np.inf)
        down = math.hypot(self._highest(alone), quantile * scores.std())
        down = max(down, quantile * math.sqrt(variance))
        up = allowance(variance, evidence.step, quantile)
        # Noise does not lower a mean of distances on average, but it can lower their quantile.
        return value - down, value + (up if metric == "ici" else max(up, down))


def _resampled(metric: str, gaps: Floats, noise: Floats, freedom: float) -> Floats:
    """How a summary of fixed distances moves between samples of the scores."""
    distances, noise = np.abs(gaps), noise[:, 0] / math.sqrt(freedom + 1)
    if metric == "ici":
        return np.asarray(noise * distances.std())
    share = {"e50": 0.5, "e90": 0.9}[metric]
    shares = (share + noise * math.sqrt(share * (1 - share))).clip(0, 1)
    return np.asarray(np.quantile(distances, shares))
