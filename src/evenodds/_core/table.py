"""Rows summed by score: by equal value, by fine slot, by isotonic block or by bin."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from evenodds._core.errors import EvenoddsError, unknown
from evenodds._core.inputs import Bools, Floats, Indices

Strategy: TypeAlias = Literal["uniform", "quantile"]

MAX_BINS = 10_000
GRID = 1 << 13


class Table(NamedTuple):
    """At each score `x`, the weight of its rows and of the positive ones among them."""

    x: Floats
    weight: Floats
    positives: Floats

    @property
    def rate(self) -> Floats:
        return self.positives / self.weight

    @property
    def base_rate(self) -> float:
        return float(self.positives.sum() / self.weight.sum())

    def take(self, which: Indices | Bools) -> "Table":
        return Table(*(column[which] for column in self))

    def grouped(self, group: Indices) -> "Table":
        """One entry for each group that has rows, at the mean of its scores."""
        weight = np.bincount(group, self.weight)
        used = np.flatnonzero(weight)
        mean = np.bincount(group, self.weight * self.x)[used] / weight[used]
        return Table(mean, weight[used], np.bincount(group, self.positives)[used])  # type: ignore[arg-type]


def run_starts(values: Floats | Indices) -> Indices:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def pool(table: Table) -> Table:
    """Sum the entries of a sorted table that share a score."""
    if (table.x[1:] != table.x[:-1]).all():
        return table
    starts = run_starts(table.x)
    return Table(table.x[starts], *(np.add.reduceat(column, starts) for column in table[1:]))


def entries_at(positions: Indices, counts: Floats) -> Indices:
    """Which entry would stand at each position if each were repeated by its count."""
    return np.searchsorted(np.cumsum(counts), positions, side="right")


def fine_slots(x: Floats, counts: Floats | None = None) -> Indices:
    """Ordered slots, each at most 1/32 as wide as it is far from the median.

    The leading bits of a float are such a grid. It needs no sort, and suits any scale and tail.
    With `counts`, the slots are those of the repeated values.
    """
    if counts is None:
        sample = x[:: len(x) // 1024 + 1]
    else:
        size = int(counts.sum())
        sample = x[entries_at(np.arange(0, size, size // 1024 + 1), counts)]
    offset = x - np.median(sample)
    offset /= max(offset.max(), -offset.min(), 1e-300)
    bits = offset.astype(np.float32).view(np.int32) >> 18
    bits ^= (bits >> 31) & 0x1FFF  # negative floats count downwards
    return np.asarray(np.add(bits, 0x2000, dtype=np.intp))


def isotonic_blocks(table: Table) -> tuple[Indices, Floats]:
    """The least-squares rising fit to a pooled table: its blocks' bounds and their rates."""
    from scipy.optimize import isotonic_regression  # slow to import, and not needed to predict

    # An entry whose rate is not above that of the one before always shares its block. Merging
    # those first leaves the sequential algorithm at most about a quarter of the rows.
    rate = table.rate
    starts = np.flatnonzero(np.concatenate([[True], rate[1:] > rate[:-1]]))
    weight, positives = (np.add.reduceat(column, starts) for column in table[1:])
    blocks = isotonic_regression(positives / weight, weights=weight).blocks[:-1]
    rates = np.add.reduceat(positives, blocks) / np.add.reduceat(weight, blocks)
    # Blocks of equal rate are one block, even where rounding has set them apart.
    rises = np.concatenate([[True], rates[1:] > rates[:-1] * (1 + 1e-12)])
    return np.append(starts[blocks[rises]], len(rate)), rates[rises]


def check_bins(bins: int, strategy: str) -> None:
    if isinstance(bins, bool) or not isinstance(bins, int | np.integer) or not 0 < bins <= MAX_BINS:
        raise EvenoddsError(f"bins is {bins!r}. Give a whole number from 1 to {MAX_BINS:,}.")
    if strategy not in ("uniform", "quantile"):
        raise unknown("binning strategy", strategy, ["uniform", "quantile"])


def uniform_edges(bins: int) -> Floats:
    """The inner edges of equal-width bins. A bin includes its upper edge, as in scikit-learn."""
    return np.linspace(0, 1, bins + 1)[1:-1]


def quantile_edges(x: Floats, weight: Floats, bins: int) -> Floats:
    """The inner edges of equal-count bins over sorted scores. Tied scores share a bin."""
    total = np.cumsum(weight)
    ranks = np.floor((total[-1] - 1) * np.arange(1, bins) / bins)
    return np.asarray(x.take(np.searchsorted(total, ranks, side="right"), mode="clip"))


def _count_below(edges: Floats, x: Floats) -> Indices:
    if len(x) < 4096 or len(edges) > 255:
        return np.searchsorted(edges, x)
    count = np.zeros(len(x), np.uint8)
    for edge in edges:
        count += (x > edge).view(np.uint8)
    return count.astype(np.intp)


def locate(edges: Floats, x: Floats) -> Indices:
    """How many of the sorted edges lie below each x: `np.searchsorted`, faster on long input."""
    with np.errstate(over="ignore"):
        span = edges[-1] - edges[0] if len(edges) else 0.0
    if len(x) < GRID or len(edges) <= 12 or not 1e-300 < span < np.inf:
        return _count_below(edges, x)

    # A binary search mispredicts a branch at each step. A grid and one comparison settle every x
    # whose slot holds at most one edge, and that is exact because `slot` never falls.
    def slot(values: Floats) -> Indices:
        scaled = values.clip(edges[0], edges[-1])
        scaled -= edges[0]
        scaled *= (GRID - 1) / span
        return scaled.astype(np.intp)

    held = np.bincount(slot(edges), minlength=GRID)
    below = np.where(held > 1, -1, np.cumsum(held) - held).take(slot(x))
    unsettled = np.flatnonzero(below < 0)
    below += x > np.append(edges, np.inf).take(below)
    below[unsettled] = _count_below(edges, x.take(unsettled))
    return below
