"""Stage: every calibrator fitted to every model's calibration rows."""

from pathlib import Path

from evenodds._core import file_digest, replacing, write_json
from evenodds.calibration import save
from evenodds.pipeline import (
    CALIBRATED,
    DATA,
    INDEX,
    PROBABILITIES,
    Predictions,
    Settings,
    calibrate,
    load_settings,
    predictions_path,
    read_table,
    write_table,
)


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    with replacing(data / CALIBRATED) as folder:
        for name in settings.models:
            path = predictions_path(name, data)
            (table, notes), calibrators = calibrate(settings, Predictions(name, read_table(path)))
            for stem, fitted in calibrators.items():
                save(fitted, folder / name / f"{stem}.json")
            write_table(folder / name / PROBABILITIES, table)
            write_json(folder / name / INDEX, {"predictions": file_digest(path)} | notes)
