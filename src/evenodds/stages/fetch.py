"""Stage: the data set as one table."""

from pathlib import Path

from evenodds.datasets.sources import read_dataset
from evenodds.stages._parquet import write_table
from evenodds.stages._settings import DATA, DATASET, Settings, load_settings
from evenodds.stages._workspace import store


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    write_table(data / DATASET, read_dataset(settings.dataset, store() / "downloads"))
