"""An estimate with its interval, and the plain ways to make one."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evenodds._core import EvenoddsError, Floats

LEAST_DEFINED = 0.9  # share of draws; below it, those that remain no longer speak for all


class NoIntervalError(Exception):
    """These rows allow no interval that would cover. The message says why."""


class Interval(NamedTuple):
    """An estimate and its interval. None stands for undefined."""

    estimate: float | None
    low: float | None
    high: float | None


def defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def tails(level: float) -> Floats:
    """The quantiles at the ends of a central interval."""
    if not 0 < level < 1:
        raise EvenoddsError(f"level is {level!r}. Give a share between 0 and 1, such as 0.95.")
    return np.array([(1 - level) / 2, (1 + level) / 2])


def direction(change: Interval) -> int:
    """1 if the interval lies wholly above zero, -1 if wholly below, and otherwise 0."""
    return int((change.low or 0) > 0) - int((change.high or 0) < 0)


def percentile_interval(estimate: float | None, draws: Floats, level: float = 0.95) -> Interval:
    """For means over many events. Near zero it fails for ECE and its kin: use `Audit.intervals`."""
    ends, finite = tails(level), draws[np.isfinite(draws)]
    if estimate is None or len(finite) < LEAST_DEFINED * len(draws):
        return Interval(estimate, None, None)
    low, high = np.quantile(finite, ends)
    return Interval(estimate, min(estimate, float(low)), max(estimate, float(high)))


def difference_interval(
    first: float | None,
    second: float | None,
    first_draws: Floats,
    second_draws: Floats,
    level: float = 0.95,
) -> Interval:
    estimate = None if first is None or second is None else first - second
    with np.errstate(invalid="ignore"):
        return percentile_interval(estimate, first_draws - second_draws, level)


def normal_interval(estimate: float, error: float, level: float = 0.95) -> Interval:
    reach = NormalDist().inv_cdf(tails(level)[1]) * error
    return Interval(float(estimate), float(estimate - reach), float(estimate + reach))


def t_quantile(level: float, freedom: float) -> float:
    """How many standard errors a central interval reaches."""
    share = float(tails(level)[1])
    z = NormalDist().inv_cdf(share) if share < 1 else math.inf
    if z == math.inf or freedom < 100 * max(z * z, 4):
        from scipy.special import stdtrit

        return float(stdtrit(max(freedom, 1), share))
    # Here Fisher's expansion is exact to 1e-12, and spares a command the import of SciPy.
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(z + sum(term / freedom**power for power, term in enumerate(terms, 1)))
