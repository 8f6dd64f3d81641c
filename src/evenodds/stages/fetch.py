"""Stage: the data set as one table."""

from pathlib import Path

from evenodds.pipeline import (
    DATA,
    DATASET,
    Settings,
    load_settings,
    read_dataset,
    store,
    write_table,
)


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    write_table(data / DATASET, read_dataset(settings.dataset, store() / "downloads"))
