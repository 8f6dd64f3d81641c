"""Metrics on resampled rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evenodds._core import EvenoddsError, Floats, Rows, Strategy, progress, run_starts
from evenodds.metrics._samples import Forecasts, Samples

BATCH = 1 << 18  # draws times rows
MAX_DRAWS = 1_000_000
LEAST_DEFINED = 0.9  # share of draws; below it, those that remain no longer speak for all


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
    ends, finite = tails(level), draws[np.isfinite(draws)]
    if estimate is None or len(finite) < LEAST_DEFINED * len(draws):
        return Interval(estimate, None, None)
    low, high = np.quantile(finite, ends)
    return Interval(estimate, float(low), float(high))


class Resampler:
    """Turns how often each row was drawn into `Samples`."""

    def __init__(self, rows: Rows, bins: int, strategy: Strategy) -> None:
        self.order = np.argsort(rows.scores.score)
        p = rows.scores.score[self.order]
        self.starts = run_starts(p)
        self.forecasts = Forecasts(p[self.starts])
        self.labels = rows.labels[self.order].astype(float)
        self.weights = None if rows.weights is None else rows.weights[self.order]
        self.bins, self.strategy = bins, strategy

    def _pooled(self, values: Floats) -> Floats:
        if len(self.starts) == len(self.order):
            return values
        return np.add.reduceat(values, self.starts, axis=1)

    def __call__(self, counts: Floats) -> Samples:
        by_row = counts.take(self.order, axis=1)
        if self.weights is not None:
            by_row *= self.weights
        weight = self._pooled(by_row)
        squares = weight if self.weights is None else self._pooled(by_row * self.weights)
        positives = self._pooled(by_row * self.labels)
        return Samples(self.forecasts, weight, positives, squares, self.bins, self.strategy)


def draw_counts(rows: int, draws: int, seed: int) -> Iterator[Floats]:
    """How often each row is drawn, in batches of shape (some draws, rows)."""
    rng = np.random.default_rng(seed)
    size = max(1, BATCH // rows)
    for first in range(0, draws, size):
        counts = np.empty((min(size, draws - first), rows))
        for draw in counts:
            draw[:] = np.bincount(rng.integers(rows, size=rows), minlength=rows)
        yield counts


def bootstrap(
    columns: Sequence[Rows],
    metrics: tuple[str, ...],
    *,
    bins: int = 10,
    strategy: Strategy = "uniform",
    draws: int = 1000,
    seed: int = 0,
) -> list[dict[str, Floats]]:
    """Each metric's draws for each set of forecasts of the same rows.

    The draws depend only on the seed and the number of rows, so they pair up across calls.
    """
    if not isinstance(draws, int) or not 2 <= draws <= MAX_DRAWS:
        raise EvenoddsError(f"draws is {draws!r}. Give a whole number from 2 to {MAX_DRAWS:,}.")
    resamplers = [Resampler(rows, bins, strategy) for rows in columns]
    batches: list[list[dict[str, Floats]]] = [[] for _ in columns]
    with progress("Bootstrap", total=draws) as bar:
        for counts in draw_counts(len(columns[0]), draws, seed):
            for results, resampler in zip(batches, resamplers, strict=True):
                results.append(resampler(counts).compute(metrics))
            bar.update(len(counts))
    return [
        {name: np.concatenate([batch[name] for batch in results]) for name in metrics}
        for results in batches
    ]
