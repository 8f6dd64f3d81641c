"""Stage: metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from pathlib import Path

from evenodds._files import read_json, write_json
from evenodds.analysis.calibrating import Calibrated
from evenodds.analysis.evaluating import evaluate
from evenodds.analysis.results import DRAWS, EVALUATION, METRICS_FILE
from evenodds.workspace.parquet import read_table, write_table
from evenodds.workspace.paths import DATA, INDEX, PROBABILITIES, SPLIT, calibrated_folder
from evenodds.workspace.settings import Settings, load_settings


def run(settings: Settings | None = None, data: Path = DATA, reports: Path | None = None) -> None:
    settings = settings or load_settings()
    reports = reports or Path(settings.reports)
    folders = {name: calibrated_folder(name, data) for name in settings.models}
    models = {
        name: Calibrated(read_table(folder / PROBABILITIES), read_json(folder / INDEX))
        for name, folder in folders.items()
    }
    results = evaluate(settings, models, len(read_table(data / SPLIT).filter(split="train")))
    write_table(reports / DRAWS, results.table)
    write_json(reports / EVALUATION, results.evaluation)
    write_json(reports / METRICS_FILE, results.metrics)
