"""Stage: metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from pathlib import Path

from evenodds._core import read_json, write_json
from evenodds.pipeline import (
    DATA,
    DRAWS,
    EVALUATION,
    INDEX,
    METRICS_FILE,
    PROBABILITIES,
    SPLIT,
    Calibrated,
    Settings,
    calibrated_folder,
    evaluate,
    load_settings,
    read_table,
    write_table,
)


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
