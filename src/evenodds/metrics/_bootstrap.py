"""Metrics on resampled rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenodds._core import EvenoddsError, Floats, Rows, Scores, Strategy, progress, run_starts
from evenodds.metrics._samples import Forecasts, Samples

BATCH = 1 << 18  # draws times the numbers that each draw holds
MAX_DRAWS = 1_000_000


def check_draws(draws: int) -> None:
    if not isinstance(draws, int) or not 2 <= draws <= MAX_DRAWS:
        raise EvenoddsError(f"draws is {draws!r}. Give a whole number from 2 to {MAX_DRAWS:,}.")


def batch_sizes(draws: int, width: int) -> list[int]:
    """Split the draws so that memory does not grow with their number."""
    size = max(1, BATCH // width)
    return [min(size, draws - first) for first in range(0, draws, size)]


class Resampler:
    """Turns how often each row was drawn into `Samples`."""

    def __init__(self, rows: Rows, bins: int, strategy: Strategy) -> None:
        self.order = np.argsort(rows.scores.score)
        score = rows.scores.score[self.order]
        self.starts = run_starts(score)
        self.forecasts = Forecasts(Scores(score[self.starts], rows.scores.score_type))
        self.labels = rows.labels[self.order].astype(float)
        self.weights = None if rows.weights is None else rows.weights[self.order]
        self.bins, self.strategy = bins, strategy

    def _pooled(self, values: Floats) -> Floats:
        if len(self.starts) == len(self.order):
            return values
        return np.add.reduceat(values, self.starts, axis=-1)

    def __call__(self, counts: Floats) -> Samples:
        by_row, squares = counts.take(self.order, axis=1), None
        if self.weights is not None:
            by_row *= self.weights
            by_class = np.array([1 - self.labels, self.labels]) * self.weights
            squares = self._pooled(by_row[:, None] * by_class)
        weight, positives = self._pooled(by_row), self._pooled(by_row * self.labels)
        return Samples(self.forecasts, weight, positives, squares, self.bins, self.strategy)


def draw_counts(rows: int | Rows, draws: int, seed: int, width: int = 0) -> Iterator[Floats]:
    """How often each row is drawn, in batches of shape (some draws, rows).

    Given `Rows` and not just their number, clusters are drawn whole and counts are honoured.
    Batches are smaller if the caller holds `width` numbers for each draw.
    """
    rng = np.random.default_rng(seed)
    entries, repeats, clusters = (
        (len(rows), rows.counts, rows.clusters) if isinstance(rows, Rows) else (rows, None, None)
    )
    units = entries if clusters is None else int(clusters.max()) + 1
    for size in batch_sizes(draws, max(entries, width)):
        if repeats is not None and clusters is None:
            yield rng.multinomial(int(repeats.sum()), repeats / repeats.sum(), size).astype(float)
            continue
        counts = np.empty((size, units))
        for draw in counts:
            draw[:] = np.bincount(rng.integers(units, size=units), minlength=units)
        if clusters is not None:
            counts = counts.take(clusters, axis=1)
        yield counts if repeats is None else counts * repeats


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

    The draws depend only on the seed and on the rows' number, counts and clusters, so they pair up
    across calls.
    """
    check_draws(draws)
    resamplers = [Resampler(rows, bins, strategy) for rows in columns]
    batches: list[list[dict[str, Floats]]] = [[] for _ in columns]
    with progress("Bootstrap", total=draws) as bar:
        for counts in draw_counts(columns[0], draws, seed, width=max(bins, 1024)):
            for results, resampler in zip(batches, resamplers, strict=True):
                results.append(resampler(counts).compute(metrics))
            bar.update(len(counts))
    return [
        {name: np.concatenate([batch[name] for batch in results]) for name in metrics}
        for results in batches
    ]
