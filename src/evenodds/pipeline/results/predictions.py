"""One model's held-out predictions: all that the steps after training read."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Rows, ScoreType
from evenodds.pipeline.parquet import read_note, read_table
from evenodds.pipeline.training.jobs import jobs_of
from evenodds.pipeline.training.records import require_current
from evenodds.pipeline.training.settings import TrainingSettings
from evenodds.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Predictions:
    """With folds, each fold has a model, and so a calibrator, of its own."""

    name: str
    table: pl.DataFrame
    training_rows: int
    losses: list[float]
    fits: dict[object, Any] = field(default_factory=dict)  # so that a sweep makes each only once

    @classmethod
    def read(cls, name: str, path: Path) -> Self:
        return cls(name, read_table(path), **read_note(path))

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


def scored_rows(
    table: pl.DataFrame, scores: ArrayLike, score_type: ScoreType = "probability"
) -> Rows:
    """Scores with the table's labels, and with its groups as clusters."""
    labels, groups = table["label"].cast(pl.Boolean), table.get_column("group", default=None)
    return Rows.from_arrays(scores, labels, clusters=groups, score_type=score_type)


def in_fold(rows: pl.DataFrame, fold: int | None) -> pl.DataFrame:
    return rows if fold is None else rows.filter(fold=fold)


def read_predictions(settings: TrainingSettings, workspace: Workspace) -> list[Predictions]:
    """Every model's, which must be those of these settings and this code."""
    require_current(workspace, jobs_of(settings), workspace.command)
    return [Predictions.read(name, workspace.predictions(name)) for name in settings.models]
