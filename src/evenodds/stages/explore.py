"""Stage: experiments on the number of bins, of calibration rows, and on the sigmoid's form."""

from pathlib import Path

from evenodds._files import write_json
from evenodds.analysis.calibrating import Predictions
from evenodds.analysis.exploring import explore
from evenodds.analysis.results import EXPLORATIONS, rounded
from evenodds.workspace.parquet import read_table
from evenodds.workspace.paths import DATA, predictions_path
from evenodds.workspace.settings import Settings, load_settings


def run(settings: Settings | None = None, data: Path = DATA, reports: Path | None = None) -> None:
    settings = settings or load_settings()
    models = [
        Predictions(name, read_table(predictions_path(name, data))) for name in settings.models
    ]
    write_json((reports or Path(settings.reports)) / EXPLORATIONS, rounded(explore(models)))
