"""Stage: the figures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from evenodds._core import logit, read_json, replacing
from evenodds._render import Figure, png
from evenodds.calibration import load
from evenodds.pipeline import (
    DATA,
    DATASET,
    EVALUATION,
    EXPLORATIONS,
    LABEL,
    METRICS_FILE,
    PROBABILITIES,
    Idx,
    Settings,
    calibrated_folder,
    in_parallel,
    load_settings,
    of_fold,
    read_table,
)
from evenodds.pipeline.report import exploration_figures, image_figures, study_figures

IMAGES = 8
GRID = np.linspace(0.001, 0.999, 250)

Drawings = dict[str, Callable[[], Figure]]


def run() -> None:
    settings = load_settings()
    reports = Path(settings.reports)
    models, metrics = read_json(reports / EVALUATION)["models"], read_json(reports / METRICS_FILE)
    explorations = read_json(reports / EXPLORATIONS)
    pair = settings.featured_pair()
    shown = [m for m in dict.fromkeys(["uncalibrated", *pair, "auto"]) if m in settings.calibrators]
    drawings: Drawings = {
        "reliability": partial(study_figures.reliability, models, metrics, shown or pair),
        "corp": partial(study_figures.corp, models),
        "scores": partial(study_figures.scores, models, (shown or pair)[0]),
        "roc": partial(study_figures.roc, models),
        "bins": partial(exploration_figures.bins, models, explorations),
        "learning": partial(exploration_figures.learning, models, explorations),
    }
    for name, model in models.items():
        maps = {method: _map(name, method, model) for method in pair if method in model["methods"]}
        drawings[f"model_{name}"] = partial(study_figures.panels, model, metrics[name], GRID, maps)
        # The fit is shown on the forest, as in the study, or else on the first model that has one.
        if "binned_sigmoid" in maps and (name == "random_forest" or "sigmoid_fit" not in drawings):
            drawings["sigmoid_fit"] = partial(
                study_figures.sigmoid_fit, model, GRID, maps["binned_sigmoid"]
            )
    if isinstance(settings.dataset, Idx):
        drawings |= _images(settings, settings.dataset.class_names, models)

    images = in_parallel([partial(_render, draw) for draw in drawings.values()])
    with replacing(reports / "figures") as folder:
        folder.mkdir()
        for name, image in zip(drawings, images, strict=True):
            (folder / f"{name}.png").write_bytes(image)


def _render(draw: Callable[[], Figure]) -> bytes:
    return png(draw())


def _map(name: str, method: str, model: dict[str, Any]) -> np.ndarray:
    """A calibrator over the model's own probabilities; with folds, the first fold's."""
    files = [calibrated_folder(name) / f"{of_fold(method, fold)}.json" for fold in (None, 0)]
    fitted = load(next(file for file in files if file.exists()))
    return fitted.predict(logit(GRID) if model["sources"][method] == "log_odds" else GRID)


def _images(settings: Settings, class_names: list[str], models: dict[str, Any]) -> Drawings:
    tables = {
        name: read_table(calibrated_folder(name) / PROBABILITIES).filter(split="valid")
        for name in settings.models
    }
    valid, dataset = next(iter(tables.values())), read_table(DATA / DATASET).drop(LABEL)

    def first(rows: pl.DataFrame) -> np.ndarray:
        return dataset[rows["row"].head(IMAGES)].to_numpy()

    samples = {class_names[label]: first(valid.filter(label=label)) for label in (1, 0)}
    chances = {name: table["probability"].head(IMAGES).to_numpy() for name, table in tables.items()}
    labels = valid["label"].head(IMAGES).to_numpy()
    return {
        "samples": partial(image_figures.samples, samples),
        "predictions": partial(
            image_figures.predictions, first(valid), labels, chances, models, class_names[1]
        ),
    }
