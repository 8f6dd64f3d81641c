"""An estimate with its interval, and the plain ways to make one."""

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
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), tails(level)[1]))
