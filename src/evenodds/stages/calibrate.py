"""Stage: every calibrator fitted to every model's calibration rows."""

from pathlib import Path

from evenodds._files import file_digest, replacing, write_json
from evenodds.analysis.calibrating import Predictions, calibrate
from evenodds.calibration import save
from evenodds.workspace.parquet import read_table, write_table
from evenodds.workspace.paths import CALIBRATED, DATA, INDEX, PROBABILITIES, predictions_path
from evenodds.workspace.settings import Settings, load_settings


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
