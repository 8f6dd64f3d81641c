"""Stage: experiments on the number of bins, of calibration rows, and on the sigmoid's form."""

from pathlib import Path

from evenodds._core import write_json
from evenodds.pipeline import (
    DATA,
    EXPLORATIONS,
    Predictions,
    Settings,
    explore,
    load_settings,
    predictions_path,
    read_table,
    rounded,
)


def run(settings: Settings | None = None, data: Path = DATA, reports: Path | None = None) -> None:
    settings = settings or load_settings()
    models = [
        Predictions(name, read_table(predictions_path(name, data))) for name in settings.models
    ]
    write_json((reports or Path(settings.reports)) / EXPLORATIONS, rounded(explore(models)))
