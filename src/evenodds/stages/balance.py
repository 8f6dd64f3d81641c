"""Stage: the rows that are kept."""

from pathlib import Path

from evenodds.pipeline import (
    BALANCED,
    DATA,
    DATASET,
    LABEL,
    Settings,
    balance,
    load_settings,
    read_table,
    write_table,
)


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    labels = read_table(data / DATASET, [LABEL])[LABEL].to_numpy()
    write_table(data / BALANCED, balance(labels, settings.balance, settings.seed))
