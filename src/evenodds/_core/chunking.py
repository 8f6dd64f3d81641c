"""Long arrays, a chunk at a time.

Each step of a NumPy formula makes an array as long as its input. On a chunk those stay in the
processor's cache, so a formula needs next to no memory and is usually faster too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

CHUNK = 1 << 14  # numbers
LONG_CHUNK = 1 << 16  # for a formula that first builds a table, anew for each chunk


def chunks(length: int, size: int | None = None) -> list[slice]:
    """Slices that cover that length, in order."""
    size = size or CHUNK
    return [slice(first, first + size) for first in range(0, length, size)]


def map_chunks(
    formula: Callable[..., NDArray[Any]],
    *columns: NDArray[Any],
    dtype: DTypeLike = float,
    size: int | None = None,
) -> NDArray[Any]:
    """`formula(*columns)`, for a formula that treats each entry by itself."""
    if len(columns[0]) <= (size or CHUNK):
        return formula(*columns).astype(dtype, copy=False)
    out = np.empty(len(columns[0]), dtype)
    for part in chunks(len(out), size):
        out[part] = formula(*(column[part] for column in columns))
    return out


def sum_chunks(formula: Callable[..., Any], *columns: NDArray[Any], size: int | None = None) -> Any:
    """`formula(*columns)`, for a formula that sums over the entries, which lie on the last axis."""
    if (length := columns[0].shape[-1]) <= (size or CHUNK):
        return formula(*columns)
    parts = chunks(length, size)
    return sum(formula(*(column[..., part] for column in columns)) for part in parts)


def sum_runs(
    formula: Callable[..., NDArray[Any]], starts: NDArray[np.intp], *columns: NDArray[Any]
) -> NDArray[np.float64]:
    """Sum `formula(*columns)` along its last axis, from each of the rising starts to the next.

    The first start is 0. As in `map_chunks`, the formula treats each entry by itself.
    """
    parts = chunks(columns[0].shape[-1])
    if len(parts) == 1:
        return np.add.reduceat(formula(*columns), starts, axis=-1)
    sums = np.zeros((*formula(*(column[..., :1] for column in columns)).shape[:-1], len(starts)))
    for part in parts:
        values = formula(*(column[..., part] for column in columns))
        # The runs that reach into this chunk: the first of them may have begun before it.
        first, end = np.searchsorted(starts, [part.start + 1, part.start + values.shape[-1]])
        inner_starts = np.maximum(starts[first - 1 : end] - part.start, 0)
        sums[..., first - 1 : end] += np.add.reduceat(values, inner_starts, axis=-1)
    return sums


def ones(length: int) -> NDArray[np.float64]:
    """Ones that must not be written to. If they are many, they take no memory."""
    return np.ones(length) if length <= CHUNK else np.broadcast_to(1.0, length)
