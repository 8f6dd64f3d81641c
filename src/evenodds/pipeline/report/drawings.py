"""Which figures a run gets."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evenodds._core import Floats, logit, replacing
from evenodds._render import Figure, png
from evenodds.calibration import load
from evenodds.pipeline.data.images import validation_images
from evenodds.pipeline.data.settings import Idx
from evenodds.pipeline.report import (
    effect_figures,
    exploration_figures,
    image_figures,
    study_figures,
)
from evenodds.pipeline.report.pooling import pool_curve
from evenodds.pipeline.report.run import NARROW, Run
from evenodds.pipeline.results.exploring import HeldOut
from evenodds.pipeline.results.files import FIGURES
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.settings import RAW
from evenodds.pipeline.training.outputs import of_fold
from evenodds.pipeline.workspace import CALIBRATED

IMAGES, ERRORS = 8, 10
GRID = np.linspace(0.001, 0.999, 250)

Drawings = dict[str, Callable[[], Figure]]


def with_narrow(name: str, draw: Callable[..., Figure], *arguments: object) -> Drawings:
    """A figure, and its layout for phones."""
    return {name: partial(draw, *arguments), name + NARROW: partial(draw, *arguments, narrow=True)}


def list_drawings(run: Run) -> Drawings:
    models, metrics = run.results.evaluation.models, run.results.metrics
    shown = run.settings.headline_calibrators()
    readings = _take_readings(run), f"validation rows{run.own_seed}"
    drawings: Drawings = {
        **with_narrow("before_after", effect_figures.draw_before_after, models, *readings),
        **with_narrow("learning", exploration_figures.draw_learning, models, run.learning),
        "reliability": partial(study_figures.draw_reliability, models, metrics, shown),
        "corp": partial(study_figures.draw_corp, models),
        "scores": partial(study_figures.draw_scores, models, shown[0]),
        "roc": partial(study_figures.draw_roc, models),
        "bins": partial(exploration_figures.draw_bins, models, run.explorations),
    }
    if any(run.changes.values()):
        before = {model: run.mean(model, RAW) or 0 for model in models}
        changes = (models, run.methods, run.changes, before)
        drawings |= with_narrow("methods", effect_figures.draw_methods, *changes)
    for name, model in models.items():
        methods = [method for method in run.settings.featured_pair() if method in model.methods]
        maps = {method: trace_calibrator(run, name, method) for method in methods}
        draw = partial(study_figures.draw_panels, model, metrics[name], GRID, maps)
        drawings[f"model_{name}"] = draw
    if isinstance(run.settings.dataset, Idx):
        drawings |= _list_images(run, run.settings.dataset)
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


def _take_readings(run: Run) -> dict[str, dict[str, effect_figures.Reading]]:
    methods = {"Before": RAW} | ({f"After {run.featured}": run.featured} if run.featured else {})
    return {
        step: {
            model: effect_figures.Reading(pool_curve(audit.rows), audit["brier"] or 0)
            for model, audits in run.intervals.audits.items()
            if (audit := audits.get(method))
        }
        for step, method in methods.items()
    }


def _list_images(run: Run, dataset: Idx) -> Drawings:
    models, valid = run.results.evaluation.models, run.predictions[run.models[0]].valid
    images, labels = validation_images(run.settings, valid), valid["label"].to_numpy()
    samples = {dataset.names[label]: images[labels == label][:IMAGES] for label in (1, 0)}
    chances = {
        name: model.valid["probability"].head(IMAGES).to_numpy()
        for name, model in run.predictions.items()
    }
    shown = (images[:IMAGES], labels[:IMAGES], chances, models, dataset.names[1])
    truths = [(dataset.digit_names or "0123456789")[digit] for digit in valid["digit"]]
    errors = {model: _find_errors(run, model, images, truths) for model in models}
    return {
        "samples": partial(image_figures.draw_samples, samples),
        "predictions": partial(image_figures.draw_predictions, *shown),
        **with_narrow("errors", image_figures.draw_errors, models, errors),
    }


def _find_errors(
    run: Run, model: str, images: np.ndarray, truths: list[str]
) -> image_figures.Errors:
    """The model's most confident errors, in the order of its finest scores."""
    found, audits = run.predictions[model], run.intervals.audits[model]
    labels = audits[RAW].rows.labels
    log_odds = HeldOut.of(found, found.finest).valid.scores.log_odds
    order = np.argsort(np.where(labels, log_odds, -log_odds), kind="stable")[:ERRORS]
    order = order[(audits[RAW].rows.scores.probability >= 0.5)[order] != labels[order]]

    def wrong_chance(method: str) -> Floats:
        return np.asarray(abs(audits[method].rows.scores.probability - labels)[order])

    after = wrong_chance(run.featured) if run.featured in audits else None
    return image_figures.Errors(images[order], [truths[i] for i in order], wrong_chance(RAW), after)
