"""The images behind a table of predictions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenodds.pipeline.data.settings import DataSettings
from evenodds.pipeline.data.shifting import shift_images
from evenodds.pipeline.data.steps import prepare_data
from evenodds.pipeline.parquet import read_table
from evenodds.pipeline.workspace import DATASET


def validation_images(settings: DataSettings, valid: pl.DataFrame) -> NDArray[np.uint8]:
    """A row of pixels for each validation row, as the models saw it. Pass all of them, in order."""
    rows = read_table(prepare_data(settings) / DATASET)[valid["row"]]
    return shift_images(rows, settings.shift, settings.seed).to_numpy()
