"""Stage: which rows train, which calibrate and which validate."""

from pathlib import Path

from evenodds.pipeline import (
    BALANCED,
    DATA,
    DATASET,
    GROUP,
    LABEL,
    SPLIT,
    TIME,
    Settings,
    load_settings,
    read_table,
    split,
    write_table,
)


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    kept = read_table(data / BALANCED)
    rows = kept.hstack(read_table(data / DATASET, [LABEL, GROUP, TIME])[kept["row"]])
    write_table(data / SPLIT, split(rows, settings.split, settings.balance, settings.seed))
