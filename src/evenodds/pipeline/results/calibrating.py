"""Calibrators fitted to a table of held-out predictions, and applied to its validation rows."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evenodds._core import Bools, EvenoddsError, Floats, Rows, ScoreType
from evenodds.calibration import Fitted, Method, method_named
from evenodds.pipeline.settings import Settings
from evenodds.pipeline.training.outputs import of_fold

BY = "by "  # begins the name of a calibrator's column


@dataclass(frozen=True)
class Predictions:
    """One model's table. With folds, each fold has a model, and so a calibrator, of its own."""

    name: str
    table: pl.DataFrame

    @cached_property
    def valid(self) -> pl.DataFrame:
        return self.table.filter(split="valid")

    @cached_property
    def calib(self) -> pl.DataFrame:
        return self.table.filter(split="calib")

    @cached_property
    def folds(self) -> list[int | None]:
        return self.calib["fold"].unique().sort().to_list()

    @cached_property
    def finest(self) -> str:
        """The column that keeps the most scores apart: the log-odds, if the model gives them."""
        return "probability" if self.table["log_odds"].has_nulls() else "log_odds"

    def calibration_rows(self, count: int | None, seed: int) -> pl.DataFrame:
        if count is None:
            return self.calib
        if count > len(self.calib):
            raise EvenoddsError(
                f"calibration_rows is {count}, but the split has only {len(self.calib)}. "
                "Lower it, or raise split.calib."
            )
        return self.calib[np.random.RandomState([seed, 4]).permutation(len(self.calib))[:count]]


def labels_of(rows: pl.DataFrame) -> Bools:
    return rows["label"].cast(pl.Boolean).to_numpy()


@dataclass(frozen=True)
class Plan:
    """A method, and which of a model's scores it takes."""

    method: Method
    source: str

    @classmethod
    def of(cls, settings: Settings, calibrator: str, model: Predictions) -> "Plan":
        entry = settings.calibrators[calibrator]
        method = method_named(entry.method)
        if method.uses_bins:
            method = method_named(entry.method, bins=settings.bins, strategy=settings.strategy)
        usual = "probability" if method.prefers_probabilities else model.finest
        return cls(method, entry.scores.get(model.name, usual))

    @property
    def score_type(self) -> ScoreType:
        return "probability" if self.source in ("probability", "min_max") else "margin"

    def scores(self, rows: pl.DataFrame, fold: int | None = None) -> Floats:
        column = "probability" if self.source.startswith("probability") else "log_odds"
        scores: Floats = rows[of_fold(column, fold)].to_numpy()
        return (scores - scores.min()) / np.ptp(scores) if self.source == "min_max" else scores

    def fit(self, model: Predictions, rows: pl.DataFrame) -> dict[int | None, Fitted]:
        """One calibrator for each fold. Leaving scores alone needs no folds."""
        folds = [None] if self.method.name == "uncalibrated" else model.folds
        parts = {fold: in_fold(rows, fold) for fold in folds}
        return {
            fold: self.method.fit(
                Rows.from_arrays(self.scores(part), labels_of(part), score_type=self.score_type)
            )
            for fold, part in parts.items()
        }

    def on_validation(self, model: Predictions, fitted: dict[int | None, Fitted]) -> Floats:
        each = [
            calibrator.predict(self.scores(model.valid, fold))
            for fold, calibrator in fitted.items()
        ]
        return np.asarray(np.mean(each, axis=0))

    def in_sample(self, rows: pl.DataFrame, fitted: dict[int | None, Fitted]) -> Floats:
        """The calibrators' predictions for the very rows that fitted them."""
        probabilities = np.empty(len(rows))
        for fold, calibrator in fitted.items():
            part = in_fold(rows.with_row_index(), fold)
            probabilities[part["index"].to_numpy()] = calibrator.predict(self.scores(part))
        return probabilities


def in_fold(rows: pl.DataFrame, fold: int | None) -> pl.DataFrame:
    return rows if fold is None else rows.filter(fold=fold)


class Calibrated(NamedTuple):
    """A model's rows with a column for each calibrator, and what each took or why it failed."""

    table: pl.DataFrame
    notes: dict[str, Any]


def calibrate(settings: Settings, model: Predictions) -> tuple[Calibrated, dict[str, Fitted]]:
    """A calibrator that cannot be fitted is recorded with its cause, and the others go on."""
    rows = model.calibration_rows(settings.calibration_rows, settings.seed)
    columns, sources, failures = {}, {}, {}
    calibrators: dict[str, Fitted] = {}
    for name in settings.calibrators:
        plan = Plan.of(settings, name, model)
        try:
            fitted = plan.fit(model, rows)
        except EvenoddsError as error:
            failures[name] = str(error)
            print(f"evenodds: no {name} for {model.name}: {error}", file=sys.stderr)
            continue
        sources[name] = plan.source
        parts = [plan.on_validation(model, fitted), plan.in_sample(rows, fitted)]
        columns[BY + name] = np.concatenate(parts)
        calibrators |= {of_fold(name, fold): each for fold, each in fitted.items()}
    if not columns:
        raise EvenoddsError(
            f"No calibrator could be fitted for {model.name}; see the causes above."
        )
    table = pl.concat([model.valid, rows]).select(
        "row", "split", "label", "probability", "log_odds"
    )
    notes = {"sources": sources, "failures": failures}
    return Calibrated(table.with_columns(**columns), notes), calibrators
