"""Smooth ECE (Błasiok and Nakkiran, 2023)."""

from collections.abc import Callable

import numpy as np

from evenodds.calibration import Floats

CELLS = 1024
LEAST_WIDTH = 1e-3  # about one cell
HALVINGS = 6


def smooth_ece(residuals_between: Callable[[Floats], Floats]) -> Floats:
    """The mean absolute residual after smoothing with a kernel as wide as that mean itself.

    `residuals_between(edges)` gives each draw's residuals, summed between the edges and divided by
    the total weight. The kernel is a Gaussian reflected at 0 and 1, which the cosine transform
    diagonalises.
    """
    from scipy.fft import dct, idct

    spectrum = dct(residuals_between(np.arange(1, CELLS) / CELLS))
    decay = -0.5 * (np.pi * np.arange(CELLS)) ** 2

    def error(width: Floats) -> Floats:
        kept = min(CELLS, int(3 / width.min()) + 1)  # the rest are damped below 1e-19
        damped = spectrum[:, :kept] * np.exp(width[:, None] ** 2 * decay[:kept])
        return np.asarray(np.abs(idct(damped, n=CELLS)).sum(axis=1))

    # The error falls as the width grows, so a width and its error bracket the fixed point.
    low = np.full(len(spectrum), LEAST_WIDTH)
    unsmoothed = error(low)
    high = unsmoothed.clip(min=LEAST_WIDTH)
    for _ in range(HALVINGS):
        width = np.sqrt(low * high)
        at_width = error(width)
        low = np.maximum(low, np.minimum(width, at_width))
        high = np.minimum(high, np.maximum(width, at_width))
    return np.asarray(np.minimum((low + high) / 2, unsmoothed))
