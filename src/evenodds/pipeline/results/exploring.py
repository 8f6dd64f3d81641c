"""Experiments on the number of bins and of calibration rows."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Self, get_args

import numpy as np
import polars as pl
from pydantic import BaseModel, TypeAdapter

from evenodds._core import EvenoddsError, Floats, Rows, ScoreType, Strategy
from evenodds.calibration import method_named
from evenodds.metrics import Audit, Interval, crossed_interval
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.results.predictions import Predictions, in_fold, scored_rows
from evenodds.pipeline.training.outputs import of_fold

BIN_COUNTS = (2, 3, 5, 10, 20, 50, 100)
SMALLEST, REPEATS = 32, 30
BAND = (0.1, 0.9)  # quantiles of the subsets


class Binning(BaseModel):
    """The ECE as trained, and the Brier score after each binned method that can be fitted."""

    strategy: Strategy
    bins: int
    ece: float | None
    binned_sigmoid: float | None = None
    binned_isotonic: float | None = None


class Learning(BaseModel):
    """Mean validation Brier scores after fitting to subsets of some size.

    A band holds the middle 80% of the subsets. `platt_change` is against the model as trained.
    The excess and the flattery of scoring in-sample are isotonic's less Platt's.
    """

    rows: int
    subsets: int
    as_trained: float
    platt: float
    isotonic: float
    platt_band: tuple[float, float]
    isotonic_band: tuple[float, float]
    platt_change: Interval
    isotonic_excess: Interval
    isotonic_flattery: Interval


class Exploration(BaseModel):
    bins: list[Binning]
    learning: list[Learning]


Explorations = TypeAdapter(dict[str, Exploration])


class HeldOut(NamedTuple):
    calib: Rows
    valid: Rows

    @classmethod
    def of(cls, model: Predictions, column: str, calib: pl.DataFrame | None = None) -> Self:
        """With folds, the first fold's model stands for all. `calib` picks calibration rows."""
        fold = model.folds[0]
        calib = in_fold(model.calib if calib is None else calib, fold)
        kind: ScoreType = "margin" if column == "log_odds" else "probability"
        return cls(
            scored_rows(calib, calib[column], kind),
            scored_rows(model.valid, model.valid[of_fold(column, fold)], kind),
        )

    def errors(self, predicted: Floats) -> Floats:
        return np.asarray((predicted - self.valid.labels) ** 2)

    def change(self, predicted: Floats) -> Interval:
        """In Brier score from the model's own probabilities, as the main results measure it."""
        ours, own = (
            Audit(Rows.from_arrays(each, self.valid.labels, clusters=self.valid.clusters))
            for each in (predicted, self.valid.scores.probability)
        )
        return ours.difference(own, metrics=("brier",))["brier"]

    def after(self, method: str, calib: Rows | None = None, **options: Any) -> Floats:
        """Each validation row's squared error after calibration."""
        fitted = method_named(method, **options).fit(calib or self.calib)
        return self.errors(fitted.predict(self.valid.scores.score))


def explore(models: list[Predictions]) -> dict[str, Exploration]:
    tasks = [
        partial(_explore, HeldOut.of(model, "probability"), HeldOut.of(model, model.finest))
        for model in models
    ]
    return dict(zip((model.name for model in models), in_parallel(tasks), strict=True))


def trace_learning(models: list[Predictions], repeats: int) -> dict[str, list[Learning]]:
    tasks = [partial(_vary_rows, HeldOut.of(model, model.finest), repeats) for model in models]
    return dict(zip((model.name for model in models), in_parallel(tasks), strict=True))


def _explore(probabilities: HeldOut, best: HeldOut) -> Exploration:
    return Exploration(bins=_vary_bins(probabilities), learning=_vary_rows(best, REPEATS))


def _vary_bins(held: HeldOut) -> list[Binning]:
    found = []
    for strategy in get_args(Strategy):
        for bins in BIN_COUNTS:
            briers = {}
            for method in ("binned_sigmoid", "binned_isotonic"):
                with suppress(EvenoddsError):
                    briers[method] = held.after(method, bins=bins, strategy=strategy).mean()
            ece = Audit(held.valid, bins, strategy)["ece"]
            found.append(Binning(strategy=strategy, bins=bins, ece=ece, **briers))
    return found


def _vary_rows(held: HeldOut, repeats: int) -> list[Learning]:
    """Platt against isotonic on random subsets of the calibration rows that hold both classes."""
    rng, total = np.random.RandomState(0), len(held.calib)
    sizes = [size for power in range(12) if (size := SMALLEST << power) < 0.8 * total]
    as_trained, found = held.errors(held.valid.scores.probability), []
    for size in [*sizes, total]:
        subsets = [
            held.calib.take(rng.permutation(total)[:size])
            for _ in range(repeats if size < total else 1)
        ]
        subsets = [rows for rows in subsets if rows.rarer_count]
        if not subsets:
            continue
        errors, in_sample = {}, {}
        for method in ("platt", "isotonic"):
            fits = [method_named(method).fit(rows) for rows in subsets]
            errors[method] = np.array(
                [held.errors(fit.predict(held.valid.scores.score)) for fit in fits]
            )
            in_sample[method] = np.array(
                [
                    [np.mean((fit.predict(rows.scores.score) - rows.labels) ** 2)]
                    for fit, rows in zip(fits, subsets, strict=True)
                ]
            )
        platt_change = crossed_interval(errors["platt"] - as_trained, held.valid.clusters)
        if size == total:
            fitted = method_named("platt").fit(held.calib)
            platt_change = held.change(fitted.predict(held.valid.scores.score))
        excess = errors["isotonic"] - errors["platt"]
        flattery = excess - in_sample["isotonic"] + in_sample["platt"]
        found.append(
            Learning(
                rows=size,
                subsets=len(subsets),
                as_trained=as_trained.mean(),
                platt=errors["platt"].mean(),
                isotonic=errors["isotonic"].mean(),
                platt_band=np.quantile(errors["platt"].mean(axis=1), BAND).tolist(),
                isotonic_band=np.quantile(errors["isotonic"].mean(axis=1), BAND).tolist(),
                platt_change=platt_change,
                isotonic_excess=crossed_interval(excess, held.valid.clusters),
                isotonic_flattery=crossed_interval(flattery, held.valid.clusters),
            )
        )
    return found
