"""Rows summed by score: by fine slot or by bin."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenodds._core.chunking import LONG_CHUNK, map_chunks, sum_chunks
from evenodds._core.errors import EvenoddsError, unknown
from evenodds._core.inputs import Bools, Floats, Indices

Strategy: TypeAlias = Literal["uniform", "quantile"]
Slots: TypeAlias = NDArray[np.int16]  # a quarter of the memory of `Indices`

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

    def take(self, which: Indices | Bools | slice) -> "Table":
        return Table(self.x[which], self.weight[which], self.positives[which])

    def sums_by(self, group: Indices | Slots, count: int) -> Floats:
        """Each group's weight times score, its weight and its positives: shape (3, count)."""

        def sums(x: Floats, weight: Floats, positives: Floats, group: Indices | Slots) -> Floats:
            index = group.astype(np.intp)
            return np.array(
                [np.bincount(index, each, count) for each in (weight * x, weight, positives)]
            )

        return np.asarray(sum_chunks(sums, *self, group, size=max(LONG_CHUNK, 4 * count)))

    def grouped(self, group: Indices | Slots) -> "Table":
        """One entry for each group that has rows, at the mean of its scores."""
        sums = self.sums_by(group, int(group.max()) + 1)
        moment, weight, positives = sums.take(sums[1].nonzero()[0], axis=1)
        return Table(moment / weight, weight, positives)


def run_starts(values: Floats | Indices | Slots) -> Indices:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def entries_at(positions: Indices, counts: Floats) -> Indices:
    """Which entry would stand at each position if each were repeated by its count."""
    return np.searchsorted(np.cumsum(counts), positions, side="right")


def median(values: Floats) -> float:
    """`np.median` of a few values, without its checks, which take longer than the sort."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def fine_slots(x: Floats, counts: Floats | None = None) -> Slots:
    """Ordered slots, each at most 1/32 as wide as it is far from the median.

    The leading bits of a float are such a grid. It needs no sort, and suits any scale and tail.
    With `counts`, the slots are those of the repeated values.
    """
    if counts is None:
        sample = x[:: len(x) // 1024 + 1]
    else:
        size = int(counts.sum())
        sample = x[entries_at(np.arange(0, size, size // 1024 + 1), counts)]
    middle = median(sample)
    reach = max(x.max() - middle, middle - x.min(), 1e-300)

    def slots(some: Floats) -> NDArray[np.int32]:
        bits = ((some - middle) / reach).astype(np.float32).view(np.int32) >> 18
        bits ^= (bits >> 31) & 0x1FFF  # negative floats count downwards
        return bits + 0x2000

    return map_chunks(slots, x, dtype=np.int16)


def check_bins(bins: int, strategy: str) -> None:
    if isinstance(bins, bool) or not isinstance(bins, int | np.integer) or not 0 < bins <= MAX_BINS:
        raise EvenoddsError(f"bins is {bins!r}. Give a whole number from 1 to {MAX_BINS:,}.")
    if strategy not in ("uniform", "quantile"):
        raise unknown("binning strategy", strategy, ["uniform", "quantile"])


def uniform_edges(bins: int) -> Floats:
    """The inner edges of equal-width bins. A bin includes its upper edge, as in scikit-learn."""
    return np.arange(1.0, bins, dtype=np.float64) * (1 / bins)  # the bits of `np.linspace`


def quantile_edges(x: Floats, weight: Floats, bins: int) -> Floats:
    """The inner edges of equal-count bins over sorted scores. Tied scores share a bin."""
    total = np.cumsum(weight)
    ranks = np.floor((total[-1] - 1) * np.arange(1, bins) / bins)
    return np.asarray(x.take(np.searchsorted(total, ranks, side="right"), mode="clip"))


def _count_below(edges: Floats, x: Floats) -> Indices:
    if len(x) < 4096 or len(edges) > 255:
        return edges.searchsorted(x)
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


def locate_bins(edges: Floats, x: Floats) -> Slots:
    """The same for the inner edges of up to `MAX_BINS` bins, in less memory."""
    return map_chunks(lambda some: locate(edges, some), x, dtype=np.int16, size=LONG_CHUNK)
