"""Stage: the rows that are kept."""

from pathlib import Path

from evenodds.datasets.balancing import balance
from evenodds.datasets.features import LABEL
from evenodds.workspace.parquet import read_table, write_table
from evenodds.workspace.paths import BALANCED, DATA, DATASET
from evenodds.workspace.settings import Settings, load_settings


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    labels = read_table(data / DATASET, [LABEL])[LABEL].to_numpy()
    write_table(data / BALANCED, balance(labels, settings.balance, settings.seed))
