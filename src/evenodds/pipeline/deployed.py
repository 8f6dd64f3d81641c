"""A model as the pipeline left it: its preprocessing, itself and its calibrator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, Floats, read_json, unknown
from evenodds.calibration import Fitted, load
from evenodds.models import Adapter
from evenodds.pipeline.data.features import Encoder
from evenodds.pipeline.paths import INDEX, calibrated_folder, model_folder
from evenodds.pipeline.settings import load_settings
from evenodds.pipeline.training.fitting import predict
from evenodds.pipeline.training.outputs import ENCODER, PREDICTIONS, member, of_fold
from evenodds.pipeline.training.quiet import quiet_adapter_class
from evenodds.pipeline.training.store import MANIFEST


@dataclass(frozen=True)
class Deployed:
    """With folds there are several members, whose predictions are averaged."""

    members: list[tuple[Encoder, Adapter, Fitted]]
    takes_log_odds: bool

    @property
    def is_numeric(self) -> dict[str, bool]:
        encoder = self.members[0][0]
        return dict.fromkeys(encoder.moments, True) | dict.fromkeys(encoder.levels, False)

    def predict(self, features: pl.DataFrame) -> Floats:
        score = "margin" if self.takes_log_odds else "probability"
        each = [
            calibrator.predict(predict(adapter, encoder, features).score(score))
            for encoder, adapter, calibrator in self.members
        ]
        return np.asarray(np.mean(each, axis=0))


@contextmanager
def deployed(name: str, method: str) -> Iterator[Deployed]:
    if name not in (models := load_settings().models):
        raise unknown("model", name, models)
    folder, calibrators = model_folder(name), calibrated_folder(name)
    try:
        manifest, index = read_json(folder / MANIFEST), read_json(calibrators / INDEX)
    except (OSError, ValueError):
        raise EvenoddsError(f"{name} is not trained and calibrated. Run `dvc repro`.") from None
    if index["predictions"] != manifest["files"][PREDICTIONS]:
        raise EvenoddsError(
            f"The calibrators of {name} belong to an earlier model. Run `dvc repro`."
        )
    usable = {key: source for key, source in index["sources"].items() if source != "min_max"}
    if method not in usable:
        raise unknown("fitted calibrator", method, usable)
    folds: list[int | None] = [None]
    if (folder / member(0)).exists() and not (calibrators / f"{method}.json").exists():
        folds = list(takewhile(lambda fold: (folder / member(fold)).exists(), count()))
    kind = quiet_adapter_class(manifest["library"])
    with kind.session():
        members = [
            (
                Encoder(**read_json(folder / member(fold) / ENCODER)),
                kind.load(folder / member(fold)),
                load(calibrators / f"{of_fold(method, fold)}.json"),
            )
            for fold in folds
        ]
        yield Deployed(members, usable[method] == "log_odds")
