"""Whether differences between repeated runs exceed noise."""

import numpy as np

from evenodds._core import Floats, Indices
from evenodds.metrics._interval import Interval, normal_interval, t_quantile


def crossed_interval(values: Floats, clusters: Indices | None = None) -> Interval:
    """The mean of a (repeats, rows) array, with the noise of both the repeats and the rows.

    `clusters` are those of the rows, as in `Rows.clusters`.
    """
    mean, by_row, by_repeat = values.mean(), values.mean(axis=0), values.mean(axis=1)
    rows, repeats = (
        means.var(ddof=1) / len(means) if len(means) > 1 else 0.0 for means in (by_row, by_repeat)
    )
    if clusters is None:
        return normal_interval(mean, float(np.sqrt(rows + repeats)))
    sums = np.bincount(clusters, by_row - mean) / len(by_row)
    if len(sums) < 2:
        return Interval(float(mean), None, None)
    rows = max(rows, sums @ sums * len(sums) / (len(sums) - 1))
    reach = t_quantile(0.95, len(sums) - 1) * np.sqrt(rows + repeats)
    return Interval(float(mean), float(mean - reach), float(mean + reach))


def simultaneous_reach(draws: Floats, level: float = 0.95) -> Floats:
    """Half-widths within which noise keeps all of some differences at once (the max-t method).

    `draws` has shape (differences, draws).
    """
    centred = np.nan_to_num(draws - np.nanmean(draws, axis=1, keepdims=True))
    errors = centred.std(axis=1, keepdims=True)
    largest = np.abs(centred / np.where(errors > 0, errors, 1)).max(axis=0)
    return np.asarray(np.quantile(largest, level) * errors[:, 0])
