"""A model as the pipeline left it: its preprocessing, itself and its calibrator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, Floats, read_json, unknown
from evenodds.calibration import Fitted, load
from evenodds.pipeline.fingerprints import calibration_digest
from evenodds.pipeline.results.calibrating import INDEX, Index
from evenodds.pipeline.staleness import require_composed, stale
from evenodds.pipeline.training.fitting import Trained
from evenodds.pipeline.training.outputs import HELD_OUT, NOTATIONS, member, of_fold
from evenodds.pipeline.training.quiet import quiet_adapter_class
from evenodds.pipeline.training.store import read_manifest
from evenodds.pipeline.workspace import CALIBRATED, MAIN, MODELS


@dataclass(frozen=True)
class Deployed:
    """With folds there are several members, whose predictions are averaged."""

    members: list[tuple[Trained, Fitted]]
    takes_log_odds: bool
    notations: dict[str, Any]  # how the training table wrote its numbers

    @property
    def is_numeric(self) -> dict[str, bool]:
        encoder = self.members[0][0].encoder
        return dict.fromkeys(encoder.moments, True) | dict.fromkeys(encoder.levels, False)

    def predict(self, features: pl.DataFrame) -> Floats:
        score = "margin" if self.takes_log_odds else "probability"
        each = [
            calibrator.predict(model.predict(features).score(score))
            for model, calibrator in self.members
        ]
        return np.asarray(np.mean(each, axis=0))


@contextmanager
def deployed(name: str, method: str) -> Iterator[Deployed]:
    settings = require_composed()
    if name not in settings.models:
        raise unknown("model", name, settings.models)
    folder, calibrators = MAIN.data / MODELS / name, MAIN.data / CALIBRATED / name
    if (manifest := read_manifest(folder)) is None:
        raise EvenoddsError(
            f"{folder} is missing, or damaged: it must match its manifest. Run `dvc repro`."
        )
    try:
        index = Index.model_validate_json((calibrators / INDEX).read_bytes())
    except (OSError, ValueError):
        raise EvenoddsError(f"{name} is not calibrated. Run `dvc repro`.") from None
    if index.predictions != manifest.files[HELD_OUT]:
        raise EvenoddsError(
            f"The calibrators of {name} belong to an earlier model. Run `dvc repro`."
        )
    if index.settings not in (None, calibration_digest(settings, name)):
        raise stale(MAIN, "branch, its settings, or a module or library of the model")
    usable = {key: source for key, source in index.sources.items() if source != "min_max"}
    if method not in usable:
        raise unknown("fitted calibrator", method, usable)
    folds: list[int | None] = [None]
    if (folder / member(0)).exists() and not (calibrators / f"{method}.json").exists():
        folds = list(takewhile(lambda fold: (folder / member(fold)).exists(), count()))
    kind = quiet_adapter_class(manifest.library)
    with kind.session():
        members = []
        for fold in folds:
            calibrator = load(calibrators / f"{of_fold(method, fold)}.json")
            members.append((Trained.load(kind, folder / member(fold)), calibrator))
        notations = read_json(folder / NOTATIONS) if NOTATIONS in manifest.files else {}
        yield Deployed(members, usable[method] == "log_odds", notations)
