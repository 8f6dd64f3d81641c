"""A calibrator of the user's own, which conf/ names by `_target_`."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from evenodds._core import Axis, EvenoddsError, Floats, Rows, Scores, ScoreType, sigmoid
from evenodds.calibration import Fitted, Method, Polyline, method_named
from evenodds.pipeline.settings import OwnCalibration, Settings

TOLERANCE = 1e-7  # of the saved table, from the calibrator itself
MAX_KNOTS, MAX_ROUNDS = 200_000, 60


@contextmanager
def _blaming(target: str) -> Iterator[None]:
    """Whatever the user's code raises is a fault of that calibrator, and the others go on."""
    try:
        yield
    except Exception as error:
        cause = error.__cause__ or error
        words = " ".join(str(cause).split())
        raise EvenoddsError(f"{target} raised {type(cause).__name__}: {words}") from error


@dataclass(frozen=True)
class OwnMethod:
    """`description` is the `_target_` block as YAML, so that equal ones can share a fit."""

    name: str
    description: str
    axis: Axis
    seed: int

    @property
    def prefers_probabilities(self) -> bool:
        return self.axis == "probability"

    def build(self) -> Any:
        from hydra.utils import instantiate

        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        with _blaming(self.name):
            built = instantiate(yaml.safe_load(self.description), _convert_="all")
        can_predict = hasattr(built, "predict") or hasattr(built, "predict_proba")
        if not (isinstance(built, Method) or (hasattr(built, "fit") and can_predict)):
            raise EvenoddsError(
                f"{self.name} is not a calibrator. Give it the methods fit(scores, labels) and "
                "predict(scores)."
            )
        return built

    def fit(self, rows: Rows) -> "Fitted | OwnFit":
        # So that one that draws from the global generators gives the same fit in every run.
        random.seed(self.seed)
        np.random.seed(self.seed)  # noqa: NPY002
        built, scores = self.build(), rows.scores
        with _blaming(self.name):
            if isinstance(built, Method):
                return built.fit(rows)
            if getattr(built, "random_state", self.seed) is None:
                built.random_state = self.seed
            built.fit(_shaped(built, scores.on(self.axis)), rows.labels.astype(int))
        return OwnFit(self, built, scores.score_type, scores.limits)


def method_of(settings: Settings, calibrator: str) -> Method | OwnMethod:
    """Ours or the user's, with only those of the settings that it is given."""
    entry = settings.calibrators[calibrator]
    if isinstance(entry, OwnCalibration):
        description = entry.description()
        axis: Axis = "log_odds" if entry.takes_log_odds else "probability"
        text = yaml.safe_dump(description, sort_keys=False)
        return OwnMethod(str(description["_target_"]), text, axis, settings.seed)
    if settings.uses_bins(calibrator):
        return method_named(entry.method, bins=settings.bins, strategy=settings.strategy)
    return method_named(entry.method)


def check_calibrators(settings: Settings) -> None:
    """Build each of the user's own, which finds a misspelt class or parameter."""
    for name in settings.calibrators:
        if isinstance(method := method_of(settings, name), OwnMethod):
            try:
                method.build()
            except EvenoddsError as error:
                raise EvenoddsError(f"Correct calibrators.{name} in conf/: {error}") from None


def _shaped(calibrator: Any, scores: Floats) -> Floats:
    """A copy of the scores: as a column for scikit-learn's classifiers and regressors."""
    if hasattr(calibrator, "__sklearn_tags__"):
        from sklearn.base import BaseEstimator

        tags = calibrator.__sklearn_tags__() if isinstance(calibrator, BaseEstimator) else None
        if tags and tags.estimator_type and not tags.input_tags.one_d_array:
            return scores[:, None].copy()
    return scores.copy()


@dataclass(frozen=True)
class OwnFit:
    """The user's fitted object. Metrics come from it, and files from `tabulate`."""

    method: OwnMethod
    calibrator: Any
    score_type: ScoreType
    limits: tuple[float, float]

    def predict(self, scores: Floats) -> Floats:
        found = self._call(self._on_axis(scores))
        if not (is_valid := (found >= 0) & (found <= 1)).all():
            first = is_valid.argmin()
            raise EvenoddsError(
                f"{self.method.name} predicts {found[first]:g} for the score {scores[first]:g}. "
                "Make it return a probability, from 0 to 1, for every score."
            )
        return found

    def _on_axis(self, scores: Floats) -> Floats:
        return Scores(scores, self.score_type, self.limits).on(self.method.axis)

    def _call(self, x: Floats) -> Floats:
        predict = getattr(self.calibrator, "predict_proba", None) or self.calibrator.predict
        with _blaming(self.method.name):
            found = np.array(predict(_shaped(self.calibrator, x)), dtype=float)
        if found.shape not in ((len(x),), (len(x), 1), (len(x), 2)):
            raise EvenoddsError(
                f"{self.method.name} returns the shape {found.shape} for {len(x)} scores. "
                "Make it return one probability for each."
            )
        return found if found.ndim == 1 else np.ascontiguousarray(found[:, -1])

    def tabulate(self, scores: Floats) -> Fitted:
        """Its curve as straight lines between knots, which can be saved without any code.

        Knots are added wherever a line misses the curve: at one of `scores`, or halfway along.
        """
        seen, grid = np.unique(self._on_axis(scores)), np.linspace(-40, 40, 801)
        if self.method.axis == "probability":
            grid = np.concatenate([sigmoid(grid), np.linspace(0, 1, 1001)])
        knots, values = self._defined_at(np.union1d(grid, seen[[0, -1]]))
        seen, wanted = self._defined_at(seen)
        for _ in range(MAX_ROUNDS):
            x, y = self._defined_at(knots[:-1] + np.diff(knots) / 2)
            x, y = np.append(x, seen), np.append(y, wanted)
            missed = np.abs(np.interp(x, knots, values) - y) > TOLERANCE
            if not missed.any() or len(knots) > MAX_KNOTS:
                break
            # The worst miss between two knots is often enough to mend the others there.
            order = np.flatnonzero(missed)
            order = order[np.argsort(-np.abs(np.interp(x[order], knots, values) - y[order]))]
            added = order[np.unique(np.searchsorted(knots, x[order]), return_index=True)[1]]
            knots, first = np.unique(np.append(knots, x[added]), return_index=True)
            values = np.append(values, y[added])[first]
        curve = Polyline(self.method.axis, knots, values)
        table = Fitted(self.method.name, self.score_type, self.limits, curve)
        if (gap := np.abs(table.predict(scores) - self.predict(scores)).max()) > 1e-4:
            raise EvenoddsError(
                f"{self.method.name} cannot be saved as a curve, which would miss it by {gap:.2g}. "
                "Make its prediction for a row depend on that row's score alone."
            )
        return table

    def _defined_at(self, x: Floats) -> tuple[Floats, Floats]:
        """Those of `x` that it gives a probability for, and those probabilities."""
        with np.errstate(all="ignore"):
            found = self._call(x)
        is_valid = (found >= 0) & (found <= 1)
        return x[is_valid], found[is_valid]
