"""A trained `CatBoost` model. `CatBoostClassifier` follows scikit-learn's conventions."""

from typing import Any

from evenodds.models._adapter import Scorer
from evenodds.models._booster import BoosterScorer


class CatBoostScorer(BoosterScorer):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        from catboost import CatBoost

        return cls if type(model) is CatBoost else None

    @property
    def is_trained(self) -> bool:
        return bool(self.model.is_fitted())

    @property
    def classes(self) -> list[Any] | None:
        return list(self.model.classes_.tolist()) or None

    def margins(self, features: Any) -> Any:
        return self.model.predict(features, prediction_type="RawFormulaVal")

    def probabilities(self, features: Any) -> Any:
        return self.model.predict(features, prediction_type="Probability")

    @property
    def has_probabilities(self) -> bool:
        return True

    def cloned_model(self) -> Any:
        return self.model.copy()


ADAPTER = CatBoostScorer
