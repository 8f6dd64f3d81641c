"""Which figures a run gets."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from evenodds._core import Floats, logit, replacing
from evenodds._render import Figure, png
from evenodds.calibration import load
from evenodds.pipeline.data.images import validation_images
from evenodds.pipeline.data.settings import Idx
from evenodds.pipeline.report import exploration_figures, image_figures, study_figures
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.files import FIGURES
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.results.predictions import read_predictions
from evenodds.pipeline.training.outputs import of_fold
from evenodds.pipeline.workspace import CALIBRATED

IMAGES = 8
GRID = np.linspace(0.001, 0.999, 250)

Drawings = dict[str, Callable[[], Figure]]


def list_drawings(run: Run) -> Drawings:
    models, metrics = run.results.evaluation.models, run.results.metrics
    shown = run.settings.headline_calibrators()
    drawings: Drawings = {
        "reliability": partial(study_figures.draw_reliability, models, metrics, shown),
        "corp": partial(study_figures.draw_corp, models),
        "scores": partial(study_figures.draw_scores, models, shown[0]),
        "roc": partial(study_figures.draw_roc, models),
        "bins": partial(exploration_figures.draw_bins, models, run.explorations),
        "learning": partial(exploration_figures.draw_learning, models, run.explorations),
    }
    for name, model in models.items():
        methods = [method for method in run.settings.featured_pair() if method in model.methods]
        maps = {method: trace_calibrator(run, name, method) for method in methods}
        draw = partial(study_figures.draw_panels, model, metrics[name], GRID, maps)
        drawings[f"model_{name}"] = draw
    if isinstance(run.settings.dataset, Idx):
        drawings |= _list_images(run, run.settings.dataset.names)
    return drawings


def write_figures(run: Run, drawings: Drawings) -> None:
    def render(draw: Callable[[], Figure]) -> bytes:
        return png(draw())

    images = in_parallel([partial(render, draw) for draw in drawings.values()])
    with replacing(run.workspace.reports / FIGURES) as folder:
        folder.mkdir()
        for name, image in zip(drawings, images, strict=True):
            (folder / f"{name}.png").write_bytes(image)


def trace_calibrator(run: Run, model: str, method: str) -> Floats:
    """A calibrator's output for the probabilities of GRID; with folds, the first fold's."""
    folder = run.workspace.data / CALIBRATED / model
    files = [folder / f"{of_fold(method, fold)}.json" for fold in (None, 0)]
    fitted = load(next(file for file in files if file.exists()))
    takes_log_odds = run.results.evaluation.models[model].sources[method] == "log_odds"
    return fitted.predict(logit(GRID) if takes_log_odds else GRID)


def _list_images(run: Run, class_names: list[str]) -> Drawings:
    models = read_predictions(run.settings, run.workspace)
    valid = models[0].valid.with_row_index()
    images = validation_images(run.settings, valid)

    def first(rows: pl.DataFrame) -> np.ndarray:
        return images[rows["index"].head(IMAGES).to_numpy()]

    samples = {class_names[label]: first(valid.filter(label=label)) for label in (1, 0)}
    chances = {model.name: model.valid["probability"].head(IMAGES).to_numpy() for model in models}
    shown = (first(valid), valid["label"].head(IMAGES).to_numpy(), chances)
    return {
        "samples": partial(image_figures.draw_samples, samples),
        "predictions": partial(
            image_figures.draw_predictions, *shown, run.results.evaluation.models, class_names[1]
        ),
    }
