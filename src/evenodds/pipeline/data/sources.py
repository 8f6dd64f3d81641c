"""Any configured data set as one table: its features, and whether each row is positive."""

from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.features import LABEL
from evenodds.pipeline.data.idx import read_idx
from evenodds.pipeline.data.settings import Dataset, Idx, OpenML, Simulated


def read_dataset(settings: Dataset, downloads: Path) -> pl.DataFrame:
    if isinstance(settings, Idx):
        return read_idx(settings, downloads)
    if isinstance(settings, Simulated):
        return _simulate(settings)
    from evenodds.pipeline.data import own

    if isinstance(settings, OpenML):
        return own.read_openml(settings, downloads)
    return own.read_own(settings)


def _simulate(settings: Simulated) -> pl.DataFrame:
    from sklearn.datasets import make_classification

    try:
        features, labels = make_classification(**{"random_state": 0} | settings.arguments)
    except (TypeError, ValueError) as error:
        raise EvenoddsError(f"dataset.arguments: {error}") from error
    names = [f"x{number}" for number in range(features.shape[1])]
    return pl.from_numpy(features, names, orient="row").with_columns(pl.Series(LABEL, labels == 1))
