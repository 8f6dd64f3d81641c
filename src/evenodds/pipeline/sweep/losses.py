"""A metric's noise on the validation rows, in a size that does not grow with them.

Rows, or whole groups, are dealt into blocks by their number. A row so lands in the same block in
every job, and the blocks' sums show how two jobs vary together, even if they share only some rows.
"""

from typing import NamedTuple

import numpy as np

from evenodds._core import Bools, Floats, Indices

BLOCKS = 512
COMPARED = {"brier": "Brier score", "log_loss": "log loss", "ece": "ECE"}
EPSILON = float(np.finfo(float).eps)
SURE = 2.5  # standard errors, beyond which the sign of a bin's gap is taken as known


class Design(NamedTuple):
    """The validation rows. A unit is a row, or a group if rows have groups.

    `shares` has each block's share of the rows, `rarer_units` counts those that hold the rarer
    class, and `step` is the share of the rows that one more outcome would stand for.
    """

    shares: Floats
    units: int
    rarer_units: int
    step: float


class Loss(NamedTuple):
    """A metric in which lower is better.

    `noise` has each block's part in its error. `flips` and `mean_flip` say the same of how a
    row's loss would change with the other outcome. ECE alone has a `bias` and a `doubt`: the mean
    and variance that noise may add in bins where the sign of the gap is unknown.
    """

    value: float
    noise: Floats
    flips: Floats
    mean_flip: float
    bias: float = 0.0
    doubt: float = 0.0


def summarise_losses(
    p: Floats, labels: Bools, units: Indices, bins: Indices
) -> tuple[Design, dict[str, Loss]]:
    """`units` number the rows, with one number for a whole group; `bins` give each row's bin."""
    size, blocks, y = len(p), units % BLOCKS, labels.astype(float)
    dense = np.unique(units, return_inverse=True)[1]
    counts = np.bincount(bins).clip(min=1)
    gaps = np.bincount(bins, y - p)
    residuals = y - p - (gaps / counts)[bins]
    # By how much groups multiply a sum's variance.
    effect = max(1.0, np.sum(np.bincount(dense, residuals) ** 2) / (residuals @ residuals or 1.0))

    def by_block(values: Floats) -> Floats:
        return np.bincount(blocks, values - values.mean(), BLOCKS) / size

    def loss(if_negative: Floats, if_positive: Floats) -> Loss:
        seen = np.where(labels, if_positive, if_negative)
        flips = if_negative + if_positive - 2 * seen
        return Loss(float(seen.mean()), by_block(seen), by_block(flips), float(flips.mean()))

    variances = np.maximum(np.bincount(bins, p - p * p), np.bincount(bins, residuals**2)) * effect
    doubts = np.sqrt(variances[gaps**2 < SURE**2 * variances]) / size
    # If a sign is wrong, noise that seems to cancel between two candidates counts twice instead.
    doubt = doubts @ doubts + 3 * doubts.max(initial=0) ** 2
    signs, clipped = np.sign(gaps)[bins], p.clip(EPSILON, 1 - EPSILON)
    losses = {
        "brier": loss(p**2, (1 - p) ** 2),
        "log_loss": loss(-np.log(1 - clipped), -np.log(clipped)),
        "ece": loss(-signs * p, signs * (1 - p))._replace(
            bias=float(np.sqrt(2 / np.pi) * doubts.sum()), doubt=float(doubt)
        ),
    }
    rarer = min(int(np.count_nonzero(np.bincount(dense, each))) for each in (y, 1 - y))
    shares = np.bincount(blocks, minlength=BLOCKS) / size
    return Design(shares, int(dense.max()) + 1, rarer, float(effect / size)), losses
