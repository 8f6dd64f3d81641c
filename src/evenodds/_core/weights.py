"""Users' sampling weights, counts and clusters, checked and turned into plain vectors."""

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core.errors import EvenoddsError
from evenodds._core.inputs import Bools, Floats, Indices, as_numbers, as_vector, same_length

MAX_COUNT = 1e15  # in all; a double holds every whole number up to 9e15


def as_counts(values: ArrayLike, rows: int) -> Floats:
    """How many identical rows each row stands for."""
    cure = f"but a count lies between 0 and {MAX_COUNT:g}. Correct it, or use 0 to drop a row."
    counts = as_numbers(values, "counts", 0, MAX_COUNT, cure)
    same_length(rows, counts, "counts")
    if (broken := np.flatnonzero(counts % 1)).size:
        raise EvenoddsError(
            f"counts[{broken[0]}] is {counts[broken[0]]}, but a count is a whole number of rows. "
            "Give sampling weights as sample_weight or --weight."
        )
    if counts.sum() > MAX_COUNT:
        raise EvenoddsError(f"The counts add up to over {MAX_COUNT:g} rows. Check the column.")
    if not counts.any():
        raise EvenoddsError("Every count is zero. Give some rows a positive count.")
    return counts


def as_sampling_weights(values: ArrayLike, rows: int, counts: Floats | None) -> Floats:
    """Weights, scaled up to average one if they average less.

    Otherwise weights that sum to one would make all the data count as a single row against each
    method's smoothing.
    """
    cure = "but a weight cannot be negative or above 1e100. Correct it, or use 0 to drop a row."
    weights = as_numbers(values, "sample_weight", 0, 1e100, cure)
    same_length(rows, weights, "sample_weight")
    repeats = (weights > 0) if counts is None else (weights > 0) * counts
    if not repeats.any():
        raise EvenoddsError("Every sample_weight is zero. Give some rows a positive weight.")
    mean = (weights * repeats).sum() / repeats.sum()
    return weights / mean if mean < 1 else weights


def as_clusters(values: ArrayLike, rows: int) -> Indices:
    """A number from 0 up for each distinct name."""
    names = as_vector(values, "clusters")
    same_length(rows, names, "clusters")
    try:
        distinct, numbers = np.unique(names, return_inverse=True)
        is_complete = distinct[0] is not None and (distinct == distinct).all()
    except TypeError:  # None and pandas' NA will not be sorted
        is_complete = False
    if not is_complete:
        raise EvenoddsError(
            "clusters must be all numbers, all dates or all text, with none missing. "
            "Give a row that belongs to no cluster a name of its own."
        )
    return numbers


def look_like_counts(weights: Floats, scores: Floats, labels: Bools) -> bool:
    """Whether these seem to be a table of counts: whole numbers that vary, on repeated scores.

    One weight for each class, as after down-sampling, does not vary in that sense.
    """
    if (weights % 1).any():
        return False
    varies = any(len(np.unique(weights[member])) > 1 for member in (labels, ~labels))
    return varies and len(np.unique(scores)) <= 0.8 * len(scores)
