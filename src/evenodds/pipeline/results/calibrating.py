"""Calibrators fitted to a table of held-out predictions, and applied to its validation rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from evenodds._core import EvenoddsError, Floats, Rows, ScoreType, write_json
from evenodds.calibration import Fitted, Method, save
from evenodds.metrics import Audit
from evenodds.pipeline.parquet import read_table, write_table
from evenodds.pipeline.results.own_calibrators import OwnFit, OwnMethod, method_of
from evenodds.pipeline.results.predictions import Predictions, in_fold, scored_rows
from evenodds.pipeline.settings import Settings
from evenodds.pipeline.training.outputs import of_fold

BY = "by "  # begins the name of a calibrator's column
PROBABILITIES, INDEX = "probabilities.parquet", "index.json"  # beside a model's calibrators

Fits = dict[int | None, Fitted | OwnFit]  # by fold


@dataclass(frozen=True)
class Plan:
    """A method, and which of a model's scores it takes."""

    method: Method | OwnMethod
    source: str

    @classmethod
    def of(cls, settings: Settings, calibrator: str, model: Predictions) -> "Plan":
        method = method_of(settings, calibrator)
        usual = "probability" if method.prefers_probabilities else model.finest
        return cls(method, settings.calibrators[calibrator].scores.get(model.name, usual))

    @property
    def score_type(self) -> ScoreType:
        return "probability" if self.source in ("probability", "min_max") else "margin"

    def scores(self, rows: pl.DataFrame, fold: int | None = None) -> Floats:
        column = "probability" if self.source.startswith("probability") else "log_odds"
        scores: Floats = rows[of_fold(column, fold)].to_numpy()
        return (scores - scores.min()) / np.ptp(scores) if self.source == "min_max" else scores

    def fit(self, model: Predictions, rows: pl.DataFrame) -> Fits:
        """One calibrator for each fold. Leaving scores alone needs no folds."""
        folds = [None] if self.method.name == "uncalibrated" else model.folds
        parts = {fold: in_fold(rows, fold) for fold in folds}
        return {
            fold: self.method.fit(scored_rows(part, self.scores(part), self.score_type))
            for fold, part in parts.items()
        }

    def apply(self, model: Predictions, rows: pl.DataFrame) -> tuple[Fits, Floats]:
        """Fit to `rows`, and predict the validation rows and then those. No fit is made twice."""
        if (key := (self, rows["row"].to_numpy().tobytes())) not in model.fits:
            fitted = self.fit(model, rows)
            parts = [self.on_validation(model, fitted), self.in_sample(rows, fitted)]
            model.fits[key] = fitted, np.concatenate(parts)
        fitted, probabilities = model.fits[key]
        return fitted, probabilities

    def on_validation(self, model: Predictions, fitted: Fits) -> Floats:
        each = [
            calibrator.predict(self.scores(model.valid, fold))
            for fold, calibrator in fitted.items()
        ]
        return np.asarray(np.mean(each, axis=0))

    def in_sample(self, rows: pl.DataFrame, fitted: Fits) -> Floats:
        """The calibrators' predictions for the very rows that fitted them."""
        probabilities = np.empty(len(rows))
        for fold, calibrator in fitted.items():
            part = in_fold(rows.with_row_index(), fold)
            probabilities[part["index"].to_numpy()] = calibrator.predict(self.scores(part))
        return probabilities


class Index(BaseModel):
    """Which score each calibrator takes, or why it failed; and digests of what they came from."""

    sources: dict[str, str]
    failures: dict[str, str]
    predictions: str = ""
    settings: str | None = None


class Calibrated(NamedTuple):
    """A model's validation and calibration rows, with a column for each calibrator."""

    table: pl.DataFrame
    notes: Index
    calibrators: dict[str, Fitted | OwnFit]

    def write(self, folder: Path, *, predictions: str, settings: str) -> None:
        for stem, fitted in self.calibrators.items():
            if isinstance(fitted, OwnFit):
                column = "log_odds" if fitted.score_type == "margin" else "probability"
                fitted = fitted.tabulate(self.table[column].fill_null(0).to_numpy())
            save(fitted, folder / f"{stem}.json")
        write_table(folder / PROBABILITIES, self.table)
        made_from = {"predictions": predictions, "settings": settings}
        write_json(folder / INDEX, self.notes.model_dump() | made_from)

    def rows(self, split: str) -> dict[str, Rows]:
        """Each calibrator's probabilities for the rows of "valid" or "calib"."""
        table = self.table.filter(split=split)
        columns = (column for column in table if column.name.startswith(BY))
        return {column.name.removeprefix(BY): scored_rows(table, column) for column in columns}

    def audits(self, settings: Settings) -> dict[str, Audit]:
        """Each calibrator's, on the validation rows."""
        valid = self.rows("valid")
        return {name: Audit(rows, *settings.binning()) for name, rows in valid.items()}

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Without the calibrators, which evaluating does not need."""
        table = read_table(folder / PROBABILITIES)
        return cls(table, Index.model_validate_json((folder / INDEX).read_bytes()), {})


def calibrate(settings: Settings, model: Predictions) -> Calibrated:
    """A calibrator that cannot be fitted is recorded with its cause, and the others go on."""
    rows = model.calibration_rows(settings.calibration_rows, settings.seed)
    columns, sources, failures = {}, {}, {}
    calibrators: dict[str, Fitted | OwnFit] = {}
    for name in settings.calibrators:
        plan = Plan.of(settings, name, model)
        try:
            fitted, columns[BY + name] = plan.apply(model, rows)
        except EvenoddsError as error:
            failures[name] = str(error)
            continue
        sources[name] = plan.source
        calibrators |= {of_fold(name, fold): each for fold, each in fitted.items()}
    if not columns:
        raise EvenoddsError(
            f"No calibrator could be fitted for {model.name}: {' '.join(failures.values())}"
        )
    kept = pl.exclude("fold", "^.*_fold.*$")
    table = pl.concat([model.valid, rows]).select(kept).with_columns(**columns)
    return Calibrated(table, Index(sources=sources, failures=failures), calibrators)
