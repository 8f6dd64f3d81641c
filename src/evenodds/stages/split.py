"""Stage: which rows train, which calibrate and which validate."""

from pathlib import Path

from evenodds.datasets.features import GROUP, LABEL, TIME
from evenodds.datasets.splitting import split
from evenodds.workspace.parquet import read_table, write_table
from evenodds.workspace.paths import BALANCED, DATA, DATASET, SPLIT
from evenodds.workspace.settings import Settings, load_settings


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    kept = read_table(data / BALANCED)
    rows = kept.hstack(read_table(data / DATASET, [LABEL, GROUP, TIME])[kept["row"]])
    write_table(data / SPLIT, split(rows, settings.split, settings.balance, settings.seed))
