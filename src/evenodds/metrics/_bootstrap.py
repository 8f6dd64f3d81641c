"""Metrics on resampled rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenodds._core import (
    EvenoddsError,
    Floats,
    Indices,
    Rows,
    Scores,
    Strategy,
    progress,
    run_starts,
)
from evenodds.metrics._samples import Forecasts, Samples

BATCH = 1 << 18  # draws times the numbers that each draw holds
MAX_DRAWS = 1_000_000
BY_RANK = ("auc",)  # metrics that only the order of the forecasts decides


def check_draws(draws: int) -> None:
    if not isinstance(draws, int) or not 2 <= draws <= MAX_DRAWS:
        raise EvenoddsError(f"draws is {draws!r}. Give a whole number from 2 to {MAX_DRAWS:,}.")


def batch_sizes(draws: int, width: int) -> list[int]:
    """Split the draws so that memory does not grow with their number."""
    size = max(1, BATCH // width)
    return [min(size, draws - first) for first in range(0, draws, size)]


class Ranking:
    """An order of the rows, with its ties. Calibrators that only stretch the scores share one."""

    def __init__(self, ranks: Indices) -> None:
        order, is_tied = np.argsort(ranks, kind="stable"), np.bincount(ranks) > 1
        self.first_rows = order[run_starts(ranks[order])]
        self.tied_ranks, self.tied_rows = np.flatnonzero(is_tied), order[is_tied[ranks[order]]]
        self.tie_starts = run_starts(ranks[self.tied_rows])
        self.forecasts: dict[int, Forecasts] = {}  # by the number of their column

    def pool(self, by_row: Floats) -> Floats:
        """Sum the last axis by rank. Only ties are summed, since each sum has a fixed cost."""
        sums = by_row.take(self.first_rows, axis=-1)
        if len(self.tied_ranks):
            tied = by_row.take(self.tied_rows, axis=-1)
            sums[..., self.tied_ranks] = np.add.reduceat(tied, self.tie_starts, axis=-1)
        return sums


def rank_columns(columns: Sequence[Rows]) -> list[Ranking]:
    """The distinct rankings, each with the forecasts that have it."""
    found: dict[bytes, Ranking] = {}
    for number, rows in enumerate(columns):
        distinct, ranks = np.unique(rows.scores.score, return_inverse=True)
        if (key := ranks.tobytes()) not in found:
            found[key] = Ranking(ranks)
        found[key].forecasts[number] = Forecasts(Scores(distinct, rows.scores.score_type))
    return list(found.values())


def weigh_rows(rows: Rows, counts: Floats) -> tuple[Floats, Floats, Floats | None]:
    """What `Samples` holds at each forecast, for each row that was drawn that often."""
    if rows.weights is None:
        return counts, counts * rows.labels, None
    weight, by_class = counts * rows.weights, np.array([~rows.labels, rows.labels]) * rows.weights
    return weight, weight * rows.labels, weight[:, None] * by_class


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
    rankings = rank_columns(columns)
    batches: list[list[dict[str, Floats]]] = [[] for _ in columns]
    with progress("Bootstrap", total=draws) as bar:
        for counts in draw_counts(columns[0], draws, seed, width=max(bins, 1024)):
            by_row = weigh_rows(columns[0], counts)
            for ranking in rankings:
                weight, positives = ranking.pool(by_row[0]), ranking.pool(by_row[1])
                squares = None if by_row[2] is None else ranking.pool(by_row[2])
                shared: dict[str, Floats] = {}
                for number, forecasts in ranking.forecasts.items():
                    samples = Samples(forecasts, weight, positives, squares, bins, strategy)
                    found = shared | samples.compute(tuple(m for m in metrics if m not in shared))
                    shared = {name: found[name] for name in BY_RANK if name in found}
                    batches[number].append(found)
            bar.update(len(counts))
    return [
        {name: np.concatenate([batch[name] for batch in results]) for name in metrics}
        for results in batches
    ]
