"""Where the kernels' bumps lie.

The centres are saved with the calibrator, so none may give away a calibration row. Each is the mean
of several rows with different scores, and no row is in two, so that no sum of centres isolates one.
"""

import numpy as np

from evenodds._core import Floats
from evenodds.calibration._classes.sample import Sample

ROWS_IN_A_CENTRE = 5
CHOICE = 3  # times as many cases as the centres use, so that each finds near ones
MOST_BUMPS, MOST_BUMP_VALUES = 192, 50_000_000


def place_centres(sample: Sample) -> Floats:
    """A row for each centre. There is none if the cases have too few different scores."""
    wanted = int(
        min(1.5 * np.sqrt(sample.size) + 24, MOST_BUMPS, MOST_BUMP_VALUES / len(sample.mass) + 8)
    )
    points = np.unique(_spread_cases(sample, wanted * ROWS_IN_A_CENTRE * CHOICE), axis=0)
    seeds = _spread_cases(sample, min(wanted, len(points) // ROWS_IN_A_CENTRE))
    # The squared distances, less each seed's own square, which does not change their order.
    distances = np.square(points).sum(axis=1) - 2 * seeds @ points.T
    centres, is_used = np.empty(seeds.shape), np.zeros(len(points), bool)
    for centre, from_seed in zip(centres, distances, strict=True):
        from_seed[is_used] = np.inf
        nearest = np.argpartition(from_seed, ROWS_IN_A_CENTRE - 1)[:ROWS_IN_A_CENTRE]
        centre[:], is_used[nearest] = points[nearest].mean(axis=0), True
    return centres


def _spread_cases(sample: Sample, count: int) -> Floats:
    """The logits of up to so many cases, as rows, more often of those in doubt."""
    total = np.cumsum(sample.mass * (1.02 - np.exp(sample.logits.max(axis=0))))
    marks = total[-1] * (np.arange(count) + 0.5) / max(count, 1)
    return sample.logits[:, np.unique(np.searchsorted(total, marks))].T.astype(float)
