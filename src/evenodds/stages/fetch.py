"""Stage: the data set as one table."""

from pathlib import Path

from evenodds.datasets.sources import read_dataset
from evenodds.workspace.parquet import write_table
from evenodds.workspace.paths import DATA, DATASET, store
from evenodds.workspace.settings import Settings, load_settings


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    write_table(data / DATASET, read_dataset(settings.dataset, store() / "downloads"))
