"""What DVC's own views show: a few numbers, and curves as data."""

from pathlib import Path

import polars as pl

from evenodds._core import replacing, write_json, write_text
from evenodds.pipeline.results.files import CURVES, SUMMARY, Results, rounded
from evenodds.pipeline.results.predictions import Predictions
from evenodds.pipeline.settings import RAW, Settings


def write_summary(settings: Settings, results: Results, folder: Path) -> None:
    """Write each model's accuracy and Brier scores, and its ECE if no other shows the bins."""
    shown = settings.headline_calibrators()
    shows_bins = any(map(settings.uses_bins, shown))
    first = ("accuracy", "brier") if shows_bins else ("accuracy", "ece", "brier")
    summary = {
        model: {
            metric if method == RAW else f"{metric}_{method}": methods[method][metric]
            for method in shown
            if method in methods
            for metric in (first if method == shown[0] else ["brier"])
        }
        for model, methods in results.metrics.items()
    }
    write_json(folder / SUMMARY, rounded(summary, digits=6))


def write_curves(
    settings: Settings, results: Results, models: list[Predictions], folder: Path
) -> None:
    tables = {}
    for model in models:
        if model.losses:
            epochs = range(1, len(model.losses) + 1)
            tables[f"loss/{model.name}"] = pl.DataFrame({"epoch": epochs, "loss": model.losses})
        for method, result in results.evaluation.models[model.name].methods.items():
            if method in settings.headline_calibrators():
                points = {"predicted": result.curve.forecast, "observed": result.curve.rate}
                table = pl.DataFrame(rounded(points), schema=dict.fromkeys(points, pl.Float64))
                tables[f"reliability/{model.name}.{method}"] = table
    with replacing(folder / CURVES) as scratch:
        (scratch / "reliability").mkdir(parents=True)
        for name, table in tables.items():
            write_text(scratch / f"{name}.csv", table.write_csv())
