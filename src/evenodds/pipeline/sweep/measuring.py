"""A worker's part: the pipeline's own steps, on predictions that are committed or stored."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from evenodds._core import (
    EvenoddsError,
    Floats,
    Indices,
    quantile_edges,
    uniform_edges,
    write_json,
    write_text,
)
from evenodds.metrics import Audit
from evenodds.pipeline.results.calibrating import Plan
from evenodds.pipeline.results.files import DRAWN
from evenodds.pipeline.results.predictions import Predictions, scored_rows
from evenodds.pipeline.sweep.losses import summarise_losses
from evenodds.pipeline.sweep.measurement import Measurement
from evenodds.pipeline.sweep.plan import Batch, Task, key_of_task
from evenodds.pipeline.training.jobs import Job
from evenodds.pipeline.training.records import find_predictions
from evenodds.pipeline.training.trainer import train_jobs

CHANGED = (
    "The worker sees other code than the command did. Edit nothing while a sweep runs, and give "
    "every worker the same packages."
)


def run_batch(batch: Batch, scratch: Path) -> None:
    """Put each task's measurement in the store, and the causes of any failures in `scratch`."""
    failures = {}
    with threadpool_limits(1):
        try:
            model = _predictions_of(batch.training, scratch)
        except Exception as error:  # the other batches must go on
            failures = dict.fromkeys((task.key for task in batch.tasks), _cause(error))
        else:
            for task in batch.tasks:
                try:
                    if key_of_task(batch.training, task.settings, task.calibrator) != task.key:
                        raise EvenoddsError(CHANGED)
                    _measure(task, model).write(task.key)
                except Exception as error:
                    failures[task.key] = _cause(error)
    if failures:
        write_json(scratch / f"{batch.tasks[0].key}.json", failures)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, EvenoddsError | OSError) else repr(error)


def _predictions_of(job: Job, scratch: Path) -> Predictions:
    """A model that failed to train is not tried again in the same sweep."""
    if (failure := scratch / f"{job.key}.txt").exists():
        raise EvenoddsError(failure.read_text("utf-8"))
    if (path := find_predictions(job)) is None:
        try:
            train_jobs([job], at_once=1)
        except EvenoddsError as error:
            write_text(failure, str(error))
            raise
        path = find_predictions(job)
    assert path is not None
    return Predictions.read(job.name, path)


def _measure(task: Task, model: Predictions) -> Measurement:
    settings, valid = task.settings, model.valid
    plan = Plan.of(settings, task.calibrator, model)
    rows = model.calibration_rows(settings.calibration_rows, settings.seed)
    _, probabilities = plan.apply(model, rows)
    p = probabilities[: len(valid)]
    audit = Audit(scored_rows(valid, p), *settings.binning())
    labels = audit.rows.labels
    bins = _locate_rows(audit)
    counts = np.bincount(bins)
    curve = np.array([np.bincount(bins, p), np.bincount(bins, labels), counts], dtype=float)
    curve = curve[:, counts > 0]
    curve[:2] /= curve[2]
    design, losses = summarise_losses(p, labels, _units(valid), bins)
    # In the order of the data set, since another split may hold the same rows in another order.
    order = np.argsort(valid["row"].to_numpy())
    return Measurement(
        metrics=audit.to_dict(),
        bounds={name: list(ends[1:]) for name, ends in audit.intervals(metrics=DRAWN).items()},
        binning="{} {}".format(*settings.binning()),
        rows=_digest(2.0 * valid["row"].to_numpy()[order] + labels[order]),
        predictions=_digest(p[order]),
        curve=curve,
        design=design,
        losses=losses,
    )


def _locate_rows(audit: Audit) -> Indices:
    """Each row's bin."""
    edges = uniform_edges(audit.bins)
    if audit.strategy == "quantile":
        edges = quantile_edges(*audit.rows.pooled("probability")[:2], audit.bins)
    return np.searchsorted(edges, audit.rows.scores.probability)


def _units(valid: pl.DataFrame) -> Indices:
    return valid["group" if "group" in valid.columns else "row"].to_numpy().astype(np.intp)


def _digest(values: Floats) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()[:32]
