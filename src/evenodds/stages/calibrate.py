"""Stage: every calibrator fitted to every model's calibration rows."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from evenodds._errors import EvenoddsError
from evenodds._files import file_digest, replacing, write_json
from evenodds.calibration import save
from evenodds.stages._calibrating import Predictions, Recipe
from evenodds.stages._parquet import read_table, write_table
from evenodds.stages._settings import CALIBRATED, DATA, Settings, load_settings, predictions_path


def run(settings: Settings | None = None, data: Path = DATA) -> None:
    settings = settings or load_settings()
    with replacing(data / CALIBRATED) as folder:
        for name in settings.models:
            _calibrate(name, predictions_path(name, data), settings, folder / name)


def _calibrate(model_name: str, path: Path, settings: Settings, folder: Path) -> None:
    """A calibrator that cannot be fitted is recorded with its cause, and the others go on."""
    model = Predictions(model_name, read_table(path))
    rows = model.calibration_rows(settings.calibration_rows, settings.seed)
    columns, sources, failures = {}, {}, {}
    for name in settings.calibrators:
        recipe = Recipe.of(settings, name, model)
        try:
            fitted = recipe.fit(model, rows)
        except EvenoddsError as error:
            failures[name] = str(error)
            print(f"evenodds: no {name} for {model.name}: {error}", file=sys.stderr)
            continue
        sources[name] = recipe.source
        parts = [recipe.on_validation(model, fitted), recipe.in_sample(rows, fitted)]
        columns[f"by {name}"] = np.concatenate(parts)
        for fold, calibrator in fitted.items():
            save(calibrator, folder / f"{name}{model.suffixes.get(fold, '')}.json")
    if not columns:
        raise EvenoddsError(
            f"No calibrator could be fitted for {model.name}; see the causes above."
        )
    table = pl.concat([model.valid, rows]).select(
        "row", "split", "label", "probability", "log_odds"
    )
    write_table(folder / "probabilities.parquet", table.with_columns(**columns))
    write_json(
        folder / "index.json",
        {"predictions": file_digest(path), "sources": sources, "failures": failures},
    )
