"""The study's sigmoid differs from Platt's in its points and its axis. Undo each in turn."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from evenodds._core import EvenoddsError, Floats, Rows, Strategy, logit, sigmoid
from evenodds.calibration import Fitted, binned, method_named
from evenodds.metrics import Interval, Reliability
from evenodds.pipeline import HeldOut, Predictions, Settings, mean_interval
from evenodds.studies.mnist.claims import SIGMOID

STUDYS, NEW_POINTS, NEW_AXIS, PLATTS = VARIANTS = (
    "points, probability",
    "rows, probability",
    "points, log-odds",
    "rows, log-odds",
)


class Forms(BaseModel):
    """Each variant's change in Brier score, and more on the study's own.

    `reach` is its lowest and highest possible output. `beyond_rows` is the share of the model's
    predictions that lie beyond those, and `beyond_change` their part of the change.
    """

    changes: dict[str, Interval]
    reach: tuple[float, float]
    beyond_rows: float
    beyond_change: float


class Fits(NamedTuple):
    """A model's held-out probabilities and finest scores, with the sigmoid fitted to each."""

    held: HeldOut
    finest: HeldOut
    study: Fitted
    platt: Fitted
    bins: tuple[int, Strategy]

    def points(self) -> Reliability:
        """Those that the study's sigmoid is fitted to, without a band."""
        points, no_band = binned(self.held.calib, *self.bins), np.empty(0)
        return Reliability("binned", points.x, points.rate, points.weight, *[no_band] * 3)


def fit_both(settings: Settings, model: Predictions) -> Fits:
    rows = model.calibration_rows(settings.calibration_rows, settings.seed)
    held, finest = (HeldOut.of(model, column, rows) for column in ("probability", model.finest))
    study = method_named(SIGMOID, bins=settings.bins, strategy=settings.strategy)
    platt = method_named("platt").fit(finest.calib)
    return Fits(held, finest, study.fit(held.calib), platt, (settings.bins, settings.strategy))


def vary_forms(settings: Settings, models: list[Predictions]) -> dict[str, Forms]:
    """For each model that the study's sigmoid can be fitted to."""
    found = {}
    for model in models:
        with suppress(EvenoddsError):
            found[model.name] = _vary_form(fit_both(settings, model))
    return found


def _vary_form(fits: Fits) -> Forms:
    held, p = fits.held, fits.held.valid.scores.score
    points = binned(held.calib, *fits.bins)
    points = points.take((points.rate > 0) & (points.rate < 1))
    x, y = logit(points.x.clip(1e-15, 1 - 1e-15)), logit(points.rate)
    (slope, level), *_ = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)
    as_margins = Rows.from_arrays(held.calib.scores.score, held.calib.labels, score_type="margin")
    variants: dict[str, Floats] = {
        STUDYS: fits.study.predict(p),
        NEW_POINTS: method_named("platt").fit(as_margins).predict(p),
        NEW_AXIS: sigmoid(slope * held.valid.scores.log_odds + level),
        PLATTS: fits.platt.predict(fits.finest.valid.scores.score),
    }
    raw, (lowest, highest) = held.errors(p), np.sort(fits.study.predict([0, 1]))
    is_beyond = (p < lowest) | (p > highest)
    return Forms(
        changes={name: held.change(predicted) for name, predicted in variants.items()},
        reach=(lowest, highest),
        beyond_rows=is_beyond.mean(),
        beyond_change=((held.errors(variants[STUDYS]) - raw) * is_beyond).mean(),
    )


def pool_forms(runs: Sequence[dict[str, Forms]], settings: Settings) -> dict[str, Forms]:
    """The means over seeds."""
    pooled = {}
    for model in settings.models:
        if found := [run[model] for run in runs if model in run]:
            pooled[model] = Forms(
                changes={
                    name: mean_interval(
                        [each.changes[name].estimate or 0 for each in found], settings.split.valid
                    )
                    for name in VARIANTS
                },
                reach=np.mean([each.reach for each in found], axis=0).tolist(),
                beyond_rows=float(np.mean([each.beyond_rows for each in found])),
                beyond_change=float(np.mean([each.beyond_change for each in found])),
            )
    return pooled
