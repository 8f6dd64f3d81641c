"""Validation images as they might arrive later: rotated, or noisy."""

import numpy as np
import polars as pl

from evenodds.pipeline.data.features import RESERVED
from evenodds.pipeline.data.settings import Shift

WHITE = 255


def shift_images(rows: pl.DataFrame, shift: Shift, seed: int) -> pl.DataFrame:
    """The pixels of square images, rotated about their centre and then given Gaussian noise.

    They are rounded and clipped to bytes again. The noise follows the order of the rows.
    """
    pixels = rows.drop(RESERVED, strict=False)
    if not shift:
        return pixels
    side = round(pixels.width**0.5)
    images = pixels.to_numpy().reshape(-1, side, side).astype(float)
    if shift.rotation:
        from scipy.ndimage import rotate

        images = rotate(images, shift.rotation, (1, 2), reshape=False, order=1)
    if shift.noise:
        images += np.random.RandomState([seed, 5]).normal(0, WHITE * shift.noise, images.shape)
    flat = images.round().clip(0, WHITE).astype(np.uint8).reshape(len(rows), -1)
    return pl.from_numpy(flat, pixels.columns, orient="row")
