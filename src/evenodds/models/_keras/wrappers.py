"""The classifier of `keras.wrappers`, whose `decision_function` is its network's raw output."""

from typing import Any

from evenodds._core import ScoreType
from evenodds.models._adapter import OnProgress, Prediction, Vector
from evenodds.models._keras.adapter import KerasAdapter
from evenodds.models._sklearn.adapter import SklearnAdapter


class WrapperAdapter(SklearnAdapter):
    trains_in_workers = False

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        settings = self.model.fit_kwargs
        self.model.fit_kwargs = {"verbose": 0} | (settings or {})  # its fit adds the options here
        super().fit(features, labels, weights, on_progress)
        self.model.fit_kwargs = settings

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        return seen

    def predict(self, features: Any) -> Prediction:
        network = KerasAdapter(self.model.model_, score_type=self.score_type)
        return network.predict(features)

    def predict_for(self, features: Any, score_type: ScoreType) -> Prediction:
        return self.predict(features)
