"""Smooth ECE (Błasiok and Nakkiran, 2023)."""

from collections.abc import Callable

import numpy as np

from evenodds._core import Floats

SLOTS = 1024
LEAST_WIDTH = 1e-3  # about one slot
STEPS = 4


def smooth_ece(residuals_between: Callable[[Floats], Floats]) -> Floats:
    """The mean absolute residual after smoothing with a kernel as wide as that mean itself.

    `residuals_between(edges)` gives each draw's residuals, summed between the edges and divided by
    the total weight. The kernel is a Gaussian reflected at 0 and 1, which the cosine transform
    diagonalises.
    """
    from scipy.fft import dct, idct

    spectrum = dct(residuals_between(np.arange(1, SLOTS) / SLOTS))
    decay = -0.5 * (np.pi * np.arange(SLOTS)) ** 2

    def error(width: Floats) -> Floats:
        kept = min(SLOTS, int(3 / width.min()) + 1)  # the rest are damped below 1e-19
        damped = spectrum[:, :kept] * np.exp(width[:, None] ** 2 * decay[:kept])
        return np.asarray(np.abs(idct(damped, n=SLOTS)).sum(axis=1))

    def excess(log_width: Floats) -> Floats:
        return np.asarray(np.log(error(np.exp(log_width)) + 1e-12) - log_width)

    # The error falls about as a power of the width, so on log scales false position is quick.
    low = np.full(len(spectrum), np.log(LEAST_WIDTH))
    at_low = excess(low)
    unsmoothed = low + at_low
    high = np.maximum(unsmoothed, low)
    at_high = excess(high)

    def crossing() -> Floats:
        share = at_low / np.maximum(at_low - at_high, 1e-15)
        return np.asarray(low + (high - low) * share.clip(0, 1))

    for _ in range(STEPS):
        middle = crossing()
        at_middle = excess(middle)
        is_low = at_middle > 0
        low, at_low = np.where(is_low, [middle, at_middle], [low, at_low])
        high, at_high = np.where(is_low, [high, at_high], [middle, at_middle])
    return np.asarray(np.exp(np.minimum(crossing(), unsmoothed)))
