"""Isotonic regression, by pooling adjacent violators.

Neighbours whose rates do not rise share a block, and the order in which they are merged does not
matter. So most are merged many at a time, chunk by chunk, and only the last few one by one. SciPy's
routine would be no faster, and importing it takes longer than most fits.
"""

from typing import NamedTuple

import numpy as np

from evenodds._core.chunking import chunks
from evenodds._core.inputs import Floats, Indices
from evenodds._core.table import Table

FEW_BLOCKS, FEW_IN_A_CHUNK = 100, 1000  # below these, a round's fixed cost outweighs its gain
LEAST_RISE = 1 + 1e-12  # blocks of equal rate are one, even where rounding has set them apart


class _Blocks(NamedTuple):
    """Runs of a table's entries: where each starts, and its sums."""

    starts: Indices
    weight: Floats
    positives: Floats


def isotonic_blocks(table: Table) -> tuple[Indices, Floats]:
    """The least-squares rising fit to a pooled table: its blocks' bounds and their rates."""
    found = []
    for part in chunks(len(table.x)):
        _, weight, positives = table.take(part)
        entries = _Blocks(np.arange(part.start, part.start + len(weight)), weight, positives)
        found.append(_merge_in_rounds(entries, FEW_IN_A_CHUNK))
    joined = (
        found[0] if len(found) == 1 else _Blocks(*map(np.concatenate, zip(*found, strict=True)))
    )
    starts, rates = _merge_one_by_one(_merge_in_rounds(joined, FEW_BLOCKS))
    return np.array([*starts, len(table.x)]), np.array(rates)


def _merge_in_rounds(blocks: _Blocks, few: int) -> _Blocks:
    """Join each block to the one before unless its rate is higher, while that removes many."""
    while (count := len(blocks.starts)) > few:
        starts, weight, positives = blocks
        rate, is_kept = positives / weight, np.ones(count, bool)
        np.greater(rate[1:], rate[:-1], out=is_kept[1:])
        (kept,) = is_kept.nonzero()
        blocks = _Blocks(
            starts[kept], np.add.reduceat(weight, kept), np.add.reduceat(positives, kept)
        )
        if len(kept) > 0.9 * count:  # further rounds could take quadratic time
            break
    return blocks


def _merge_one_by_one(blocks: _Blocks) -> tuple[list[int], list[float]]:
    """The starts and the rates of the blocks that remain."""
    rising: list[tuple[int, float, float, float]] = []
    for start, weight, positives in zip(*(column.tolist() for column in blocks), strict=True):
        while rising and positives / weight <= rising[-1][3] * LEAST_RISE:
            start, earlier_weight, earlier_positives, _ = rising.pop()
            weight, positives = weight + earlier_weight, positives + earlier_positives
        rising.append((start, weight, positives, positives / weight))
    return [block[0] for block in rising], [block[3] for block in rising]
