"""scikit-learn classifiers, and any that follow its conventions."""

from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Adapter, OnProgress, Prediction, Vector, instantiate


class SklearnAdapter(Adapter):
    @classmethod
    def build(cls, settings: dict[str, Any], seed: int) -> Self:
        model = instantiate(settings["estimator"])
        params = model.get_params()
        unseeded = [k for k, v in params.items() if k.endswith("random_state") and v is None]
        model.set_params(**dict.fromkeys(unseeded, seed))
        for part in (model, *params.values()):
            if hasattr(part, "_parameter_constraints"):
                part._validate_params()
        return cls(model, settings["fit"])

    def untrained(self) -> Self:
        return type(self)(clone(self.model), self.fit_options)

    @property
    def is_trained(self) -> bool:
        return hasattr(self.model, "classes_")

    @property
    def classes(self) -> list[Any]:
        return list(np.asarray(self.model.classes_).tolist())

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        options = dict(self.fit_options)
        if weights is not None:
            step = f"{self.model.steps[-1][0]}__" if isinstance(self.model, Pipeline) else ""
            options[f"{step}sample_weight"] = weights
        self.model.fit(features, labels, **options)

    def predict(self, features: Any) -> Prediction:
        model = self.model
        if len(self.classes) != 2:
            raise EvenoddsError(f"The model has {len(self.classes)} classes. Train it on two.")
        margin = None
        if hasattr(model, "decision_function"):
            margin = np.ravel(model.decision_function(features)).astype(float)
        elif hasattr(model, "predict_joint_log_proba"):
            margin = np.diff(model.predict_joint_log_proba(features)).ravel()
        if margin is not None and not hasattr(model, "predict_proba"):
            return Prediction.from_log_odds(margin)
        return Prediction(model.predict_proba(features)[:, 1].astype(float), margin)

    def losses(self) -> list[float]:
        return list(getattr(self.model, "loss_curve_", []))

    def save(self, folder: Path) -> None:
        joblib.dump(self.model, folder / "model.joblib", compress=1)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(joblib.load(folder / "model.joblib"))


ADAPTER = SklearnAdapter
