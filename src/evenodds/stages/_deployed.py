"""A model as the pipeline left it: its preprocessing, itself and its calibrator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import polars as pl

from evenodds._errors import EvenoddsError, unknown
from evenodds._files import read_json
from evenodds.calibration import Fitted, Floats, load
from evenodds.datasets.features import Encoder
from evenodds.models._adapter import Adapter
from evenodds.stages._quiet import quiet_adapter_class
from evenodds.stages._settings import CALIBRATED, DATA, load_settings, model_folder
from evenodds.stages._store import MANIFEST, PREDICTIONS
from evenodds.stages._worker import predict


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
    folder, calibrators = model_folder(name), DATA / CALIBRATED / name
    try:
        manifest, index = read_json(folder / MANIFEST), read_json(calibrators / "index.json")
    except (OSError, ValueError):
        raise EvenoddsError(f"{name} is not trained and calibrated. Run `dvc repro`.") from None
    if index["predictions"] != manifest["files"][PREDICTIONS]:
        raise EvenoddsError(
            f"The calibrators of {name} belong to an earlier model. Run `dvc repro`."
        )
    usable = {key: source for key, source in index["sources"].items() if source != "min_max"}
    if method not in usable:
        raise unknown("fitted calibrator", method, usable)
    files = {
        path.name: calibrators / f"{method}_{path.name}.json"
        for path in sorted(folder.glob("fold*"))
    }
    if (single := calibrators / f"{method}.json").exists():
        files = {"model": single}
    kind = quiet_adapter_class(manifest["library"])
    with kind.session():
        members = [
            (
                Encoder(**read_json(folder / part / "encoder.json")),
                kind.load(folder / part),
                load(file),
            )
            for part, file in files.items()
        ]
        yield Deployed(members, usable[method] == "log_odds")
