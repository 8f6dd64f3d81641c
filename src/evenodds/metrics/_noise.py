"""Whether differences exceed noise, where a percentile interval does not fit."""

from statistics import NormalDist

import numpy as np

from evenodds._core import Floats, Rows
from evenodds.metrics._bootstrap import Interval, tails
from evenodds.metrics._samples import Forecasts


def normal_interval(estimate: float, error: float, level: float = 0.95) -> Interval:
    reach = NormalDist().inv_cdf(tails(level)[1]) * error
    return Interval(float(estimate), float(estimate - reach), float(estimate + reach))


def crossed_interval(values: Floats) -> Interval:
    """The mean of a (repeats, rows) array, with the noise of both the repeats and the rows."""
    margins = (values.mean(axis=axis) for axis in (0, 1))
    variance = sum(means.var(ddof=1) / len(means) for means in margins if len(means) > 1)
    return normal_interval(values.mean(), float(np.sqrt(variance)))


def simultaneous_reach(draws: Floats, level: float = 0.95) -> Floats:
    """Half-widths within which noise keeps all of some differences at once (the max-t method).

    `draws` has shape (differences, draws).
    """
    centred = np.nan_to_num(draws - np.nanmean(draws, axis=1, keepdims=True))
    errors = centred.std(axis=1, keepdims=True)
    largest = np.abs(centred / np.where(errors > 0, errors, 1)).max(axis=0)
    return np.asarray(np.quantile(largest, level) * errors[:, 0])


def mean_losses(
    rows: Rows, before: Floats, after: Floats
) -> dict[str, tuple[float, float, Interval]]:
    """Two forecasts' Brier score and log loss, and a normal interval for the paired change."""
    shares = rows.table("score").weight
    shares = shares / shares.sum()
    found = {}
    for name, part in (("brier", "squared_errors"), ("log_loss", "log_losses")):
        old, new = (np.choose(rows.labels, getattr(Forecasts(p), part)) for p in (before, after))
        change = shares @ (new - old)
        error = np.sqrt(shares**2 @ (new - old - change) ** 2)
        found[name] = (float(shares @ old), float(shares @ new), normal_interval(change, error))
    return found
