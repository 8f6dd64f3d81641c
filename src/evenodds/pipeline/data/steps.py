"""Fetching, balancing and splitting. Each table carries the key of all that made it."""

import shutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import polars as pl
from filelock import FileLock

from evenodds._core import EvenoddsError, replacing
from evenodds.pipeline.data.balancing import balance_rows
from evenodds.pipeline.data.features import LABEL, RESERVED, Fetched
from evenodds.pipeline.data.keys import READERS, dataset_key, rows_key
from evenodds.pipeline.data.settings import Dataset, DataSettings
from evenodds.pipeline.data.splitting import split_rows
from evenodds.pipeline.parquet import read_note, read_table, write_table
from evenodds.pipeline.workspace import BALANCED, DATASET, MAIN, SPLIT, store


def read_dataset(settings: Dataset, downloads: Path) -> Fetched:
    found: Fetched = import_module(READERS[settings.kind]).read(settings, downloads)
    return found


def fetch(settings: DataSettings, folder: Path) -> None:
    key = dataset_key(settings.dataset)
    rows, notations = read_dataset(settings.dataset, store() / "downloads")
    write_table(folder / DATASET, rows, "lz4", key=key, notations=notations)


def balance(settings: DataSettings, folder: Path) -> None:
    labels = _read_current(folder / DATASET, dataset_key(settings.dataset), [LABEL])[LABEL]
    kept = balance_rows(labels.to_numpy(), settings.balance, settings.seed)
    write_table(folder / BALANCED, kept, key=rows_key(settings, "balance"))


def split(settings: DataSettings, folder: Path) -> None:
    kept = _read_current(folder / BALANCED, rows_key(settings, "balance"))
    columns = _read_current(folder / DATASET, dataset_key(settings.dataset), list(RESERVED))
    rows = kept.hstack(columns[kept["row"]])
    parts = split_rows(rows, settings.split, settings.balance, settings.seed)
    write_table(folder / SPLIT, parts, key=rows_key(settings, "balance", "split"))


def _read_current(path: Path, key: str, columns: list[str] | None = None) -> pl.DataFrame:
    if read_note(path).get("key") != key:
        raise EvenoddsError(f"{path} is missing, damaged or out of date. Run `dvc repro`.")
    return read_table(path, columns)


def prepare_data(settings: DataSettings) -> Path:
    """A folder in the store with these settings' data set and split.

    The pipeline's own files are copied if they fit. They are never used in place, since another
    `dvc repro` may delete or replace them at any time.
    """
    keys = {DATASET: dataset_key(settings.dataset), SPLIT: rows_key(settings, "balance", "split")}

    def is_current(folder: Path) -> bool:
        return all(read_note(folder / name).get("key") == key for name, key in keys.items())

    folder = store() / "data" / keys[SPLIT]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if is_current(folder):
            return folder
        if is_current(MAIN.data):
            for name in keys:
                with suppress(FileNotFoundError), replacing(folder / name) as scratch:
                    shutil.copyfile(MAIN.data / name, scratch)
        if not is_current(folder):
            for step in (fetch, balance, split):
                step(settings, folder)
    return folder
