"""Reliability curves, with the band that a calibrated forecast would stay in."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from evenodds._core import Floats, Rows, Table, fine_slots, isotonic_blocks
from evenodds.calibration import isotonic_curve
from evenodds.metrics._bootstrap import tails
from evenodds.metrics._samples import Samples

BAND_DRAWS = 500


@dataclass(frozen=True)
class Reliability:
    """A curve through (`forecast`, `rate`), and a pointwise consistency band over `band_forecast`.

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
    from scipy.stats import binom

    weight, positives, expected, squares = samples.binned.filled()
    forecast, rows = (expected / weight).clip(0, 1), np.round(weight**2 / squares)
    low, high = binom.ppf(tails(level)[:, None], rows, forecast) / rows
    return Reliability("binned", forecast, positives / weight, weight, forecast, low, high)


def corp_reliability(rows: Rows, level: float) -> Reliability:
    """Isotonic regression (Dimitriadis, Gneiting and Jordan, 2021).

    The band comes from outcomes simulated at the forecasts, pooled into fine slots.
    """
    pooled = rows.pooled("score")
    curve = isotonic_curve(pooled, "score")
    weight = np.diff(np.cumsum(pooled.weight)[np.searchsorted(pooled.x, curve.knots)], prepend=0)

    table, slot = rows.table("score"), fine_slots(rows.scores.log_odds)
    slots = table.grouped(slot)
    squares = np.bincount(slot, table.weight**2)
    sizes = np.round(slots.weight**2 / squares[np.bincount(slot) > 0]).astype(int)
    forecast = slots.x.clip(0, 1)
    fits = []
    for hits in np.random.default_rng(0).binomial(sizes, forecast, (BAND_DRAWS, len(sizes))):
        bounds, rates = isotonic_blocks(Table(forecast, slots.weight, slots.weight * hits / sizes))
        fits.append(np.repeat(rates, np.diff(bounds)))
    low, high = np.quantile(fits, tails(level), axis=0)
    return Reliability("corp", curve.knots, curve.values, weight, forecast, low, high)
