"""Reliability curves and their bands."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from evenodds._core import (
    EvenoddsError,
    Floats,
    Table,
    fine_slots,
    pool,
    run_starts,
    sigmoid,
    sum_runs,
)
from evenodds.calibration import isotonic_curve
from evenodds.metrics._curve import spline_basis
from evenodds.metrics._evidence import Evidence
from evenodds.metrics._interval import NoIntervalError, t_quantile, tails
from evenodds.metrics._samples import Samples
from evenodds.metrics._smooth_errors import curve_covariance

BAND_DRAWS = 500
SMOOTH_POINTS = 200


@dataclass(frozen=True)
class Reliability:
    """A curve through (`forecast`, `rate`), and a pointwise band over `band_forecast`.

    The smooth curve's band is where the true rate lies; it is empty if events are too few. The
    others' is where the curve of calibrated forecasts would lie.

    `weight` is the weight of the rows behind each point: their number, without sample weights.
    """

    kind: str
    forecast: Floats
    rate: Floats
    weight: Floats
    band_forecast: Floats
    band_low: Floats
    band_high: Floats

    def to_dict(self) -> dict[str, Any]:
        return {key: np.asarray(value).tolist() for key, value in asdict(self).items()}

    @classmethod
    def from_dict(cls, entries: dict[str, Any]) -> Self:
        arrays = {key: np.array(value) for key, value in entries.items() if key != "kind"}
        return cls(entries["kind"], **arrays)


def binned_reliability(samples: Samples, level: float) -> Reliability:
    """The band is binomial at each bin's mean forecast, which errs on the wide side."""
    weight, positives, expected, squares = samples.binned.filled()
    forecast, rows = (expected / weight).clip(0, 1), np.round(weight**2 / squares).clip(min=1)
    low, high = binomial_quantile(tails(level)[:, None], rows, forecast) / rows
    return Reliability("binned", forecast, positives / weight, weight, forecast, low, high)


def binomial_quantile(share: Floats, rows: Floats, p: Floats) -> Floats:
    """The least count whose cumulative chance reaches the share; `scipy.stats` imports slowly."""
    from scipy.special import betaincc

    too_few, enough = np.broadcast_arrays(-np.ones_like(share), rows)
    while (is_open := enough - too_few > 1).any():
        middle = (too_few + enough) // 2
        reaches = betaincc(middle + 1, rows - middle, p) >= share
        too_few = np.where(is_open & ~reaches, middle, too_few)
        enough = np.where(is_open & reaches, middle, enough)
    return enough


def corp_reliability(samples: Samples, level: float) -> Reliability:
    """Isotonic regression (Dimitriadis, Gneiting and Jordan, 2021).

    The band comes from outcomes simulated at the forecasts, pooled into fine slots.
    """
    from scipy.optimize import isotonic_regression

    p = samples.forecasts.p
    pooled = pool(Table(p, samples.weight[0], samples.positives[0]))
    curve = isotonic_curve(pooled, "score")
    weight = np.diff(np.cumsum(pooled.weight)[np.searchsorted(pooled.x, curve.knots)], prepend=0)

    # A slot needs a whole row to draw, which with weights or clusters can take several.
    starts = run_starts(fine_slots(samples.forecasts.log_odds))
    rows = np.add.reduceat(samples.weight[0] ** 2 / samples.squares[0], starts)
    runs = run_starts(np.floor(np.cumsum(rows) - rows + 1e-9))
    sizes = np.add.reduceat(rows, runs).round().clip(min=1).astype(int)
    mass = np.add.reduceat(samples.weight[0], starts[runs])
    expected = sum_runs(np.multiply, starts[runs], samples.weight[0], p)
    forecast = (expected / mass).clip(0, 1)
    drawn = np.random.default_rng(0).binomial(sizes, forecast, (BAND_DRAWS, len(sizes))) / sizes
    fits = [isotonic_regression(rates, weights=mass).x for rates in drawn]
    low, high = np.quantile(fits, tails(level), axis=0)
    return Reliability("corp", curve.knots, curve.values, weight, forecast, low, high)


def smooth_reliability(evidence: Evidence, level: float) -> Reliability:
    """The spline behind ICI, at scores spread over the rows, with Wald's band on its log-odds."""
    quantile, curve, strips = t_quantile(level, np.inf), evidence.apart.curves[0], evidence.strips
    if curve is None:
        raise EvenoddsError("A smooth curve needs rows of both classes. Use kind='binned'.")
    starts = np.arange(0, len(strips.p), len(strips.p) // SMOOTH_POINTS + 1)
    x, weight = strips.log_odds[starts], np.add.reduceat(strips.weight, starts)
    forecast, rate = sigmoid(x), curve.at(x)
    try:
        covariance = curve_covariance(evidence, level)[1]
    except NoIntervalError:
        return Reliability("smooth", forecast, rate, weight, *np.empty((3, 0)))
    basis = spline_basis(curve.knots, x)
    reach = quantile * np.sqrt(((covariance @ basis) * basis).sum(axis=0).clip(min=0))
    low, high = (sigmoid(curve.coefficients @ basis + side * reach) for side in (-1, 1))
    return Reliability("smooth", forecast, rate, weight, forecast, low, high)
