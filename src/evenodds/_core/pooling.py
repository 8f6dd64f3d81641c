"""Rows sorted by score, and summed where they share one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenodds._core.chunking import chunks, map_chunks, ones, sum_runs
from evenodds._core.inputs import Bools, Floats
from evenodds._core.table import Table, run_starts


def pool(table: Table) -> Table:
    """Sum the entries of a sorted table that share a score."""
    if _is_distinct(table.x):
        return table
    starts = run_starts(table.x)
    return Table(table.x[starts], *(np.add.reduceat(column, starts) for column in table[1:]))


def pool_rows(x: Floats, labels: Bools) -> Table:
    """Sort and pool rows that have no weights."""
    x, labels = _sort_with_labels(x, labels)
    if _is_distinct(x):
        return Table(x, ones(len(x)), labels.astype(float))
    starts = run_starts(x)
    x = x[starts]  # which frees the longer array before the others are made
    sizes = np.empty(len(starts))
    np.subtract(starts[1:], starts[:-1], out=sizes[:-1])
    sizes[-1] = len(labels) - starts[-1]
    return Table(x, sizes, sum_runs(lambda some: some.astype(float), starts, labels))


def pool_weighted(x: Floats, labels: Bools, mass: Floats) -> Table:
    """Pool sorted rows, each of which has that mass."""
    if _is_distinct(x):
        return Table(x, mass, mass * labels)
    starts = run_starts(x)
    positives = sum_runs(np.multiply, starts, mass, labels)
    return Table(x[starts], np.add.reduceat(mass, starts), positives)


def pool_squares(x: Floats, labels: Bools, mass: Floats, weights: Floats) -> Floats:
    """Of sorted rows, each class's sum of mass times weight: shape (2, distinct scores)."""

    def by_class(labels: Bools, mass: Floats, weights: Floats) -> Floats:
        return np.array([~labels, labels]) * (mass * weights)

    if not _is_distinct(x):
        return sum_runs(by_class, run_starts(x), labels, mass, weights)
    squares = np.empty((2, len(x)))
    for part in chunks(len(x)):
        squares[:, part] = by_class(labels[part], mass[part], weights[part])
    return squares


def sort_together(x: Floats, *columns: NDArray[Any]) -> list[NDArray[Any]]:
    """`x` in rising order, and then each of the columns in that order."""
    order = np.argsort(x)
    return [each.take(order) for each in (x, *columns)]


def _sort_with_labels(x: Floats, labels: Bools) -> tuple[Floats, Bools]:
    """`sort_together` for labels alone, in a fraction of its time and memory."""
    if x.min() >= 0:
        return _sort_magnitudes(x, labels)
    is_negative = x < 0
    (low, low_labels), (high, high_labels) = (
        _sort_magnitudes(x.compress(side), labels.compress(side))
        for side in (is_negative, ~is_negative)
    )
    low *= -1
    return np.concatenate([low[::-1], high]), np.concatenate([low_labels[::-1], high_labels])


def _sort_magnitudes(x: Floats, labels: Bools) -> tuple[Floats, Bools]:
    """The absolute values in rising order, and their labels.

    Without its sign, a float's bits sort as the float does, and leave room for the label as a last
    bit. So one array is sorted in place, and no indices are needed.
    """
    keys = x.view(np.uint64) << 1
    keys |= labels
    keys.sort()
    sorted_labels = map_chunks(lambda some: some & 1, keys, dtype=bool)
    keys >>= 1
    return keys.view(float), sorted_labels


def _is_distinct(sorted_values: Floats) -> bool:
    return bool((sorted_values[1:] != sorted_values[:-1]).all())
