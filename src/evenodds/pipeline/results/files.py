"""The files in a reports folder, which later stages and `evenodds compare` read."""

import io
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, Floats, write_json
from evenodds.pipeline.parquet import write_table
from evenodds.pipeline.results.evaluation import FORMAT_VERSION, Evaluation, MethodResult

METRICS_FILE, EVALUATION, DRAWS = "metrics.json", "evaluation.json", "draws.parquet"
EXPLORATIONS, PROVENANCE = "explorations.json", "provenance.json"
SUMMARY, CURVES, FIGURES, REPORT = "summary.json", "curves", "figures", "report.html"

DRAWN = ("accuracy", "f1", "auc", "brier", "log_loss", "ece")

Metrics = dict[str, dict[str, dict[str, float | None]]]  # by model, method and metric


def rounded(content: Any, digits: int = 5) -> Any:
    """For JSON, with as many significant digits as a figure needs."""
    if isinstance(content, np.ndarray):
        content = content.tolist()
    if isinstance(content, dict):
        return {key: rounded(value, digits) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [rounded(value, digits) for value in content]
    if isinstance(content, float):
        if not math.isfinite(content):
            return None
        return int(content) if content.is_integer() else float(f"{content:.{digits}g}")
    return content


def stored_draws(draws: Floats, estimate: float | None) -> pl.Series:
    """Each draw's distance from the estimate, which keeps its meaning in 16 bits."""
    return pl.Series((draws - (estimate or 0)).astype(np.float16))


@dataclass(frozen=True)
class Results:
    metrics: Metrics
    evaluation: Evaluation
    table: pl.DataFrame

    @classmethod
    def read(cls, content: Callable[[str], bytes]) -> Self:
        """`content` gives the bytes of a file in the folder, wherever that is kept."""
        evaluation = json.loads(content(EVALUATION))
        if evaluation["version"] > FORMAT_VERSION:
            raise EvenoddsError("These reports are in a newer format. Upgrade evenodds.")
        return cls(
            json.loads(content(METRICS_FILE)),
            Evaluation.model_validate(evaluation),
            pl.read_parquet(io.BytesIO(content(DRAWS))),
        )

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        return cls.read(lambda name: (folder / name).read_bytes())

    def write(self, folder: Path) -> None:
        write_table(folder / DRAWS, self.table)
        write_json(folder / EVALUATION, rounded(self.evaluation.model_dump()))
        write_json(folder / METRICS_FILE, self.metrics)

    def has(self, model: str, *methods: str) -> bool:
        return model in self.metrics and all(method in self.metrics[model] for method in methods)

    def title(self, model: str) -> str:
        return self.evaluation.models[model].title

    def details(self, model: str, method: str) -> MethodResult:
        return self.evaluation.models[model].methods[method]

    def value(self, model: str, method: str, metric: str) -> float | None:
        return self.metrics[model][method][metric]

    def draws(self, model: str, method: str, metric: str) -> Floats:
        distances = self.table[f"{model}/{method}/{metric}"].to_numpy().astype(float)
        return np.asarray(distances + (self.value(model, method, metric) or 0))
