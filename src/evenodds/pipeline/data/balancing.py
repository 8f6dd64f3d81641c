"""Which rows are used.

NumPy promises that `RandomState` never changes its stream, so the choice holds across versions.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenodds.pipeline.data.settings import Balance


def even_out(labels: NDArray[np.bool_], seed: int) -> NDArray[np.intp]:
    """Positions that remain when rows of the larger class are dropped at random."""
    smaller, larger = sorted((np.flatnonzero(labels), np.flatnonzero(~labels)), key=len)
    kept = np.random.RandomState([seed, 1]).choice(larger, len(smaller), replace=False)
    return np.sort(np.concatenate([smaller, kept]))


def balance_rows(labels: NDArray[np.bool_], settings: Balance, seed: int) -> pl.DataFrame:
    """The numbers of the rows that go on to be split."""
    rows = even_out(labels, seed) if settings.scope == "all" else np.arange(len(labels))
    if settings.limit is not None and settings.limit < len(rows):
        rows = np.sort(np.random.RandomState([seed, 2]).choice(rows, settings.limit, replace=False))
    return pl.DataFrame({"row": rows})
