"""LightGBM's trained `Booster`. Its estimators follow scikit-learn's conventions."""

from typing import Any

from evenodds.models._adapter import Scorer
from evenodds.models._booster import BoosterScorer

LOGISTIC = {"binary", "cross_entropy", "multiclass", "multiclassova"}


class LightGBMScorer(BoosterScorer):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        return cls if hasattr(model, "dump_model") else None

    def margins(self, features: Any) -> Any:
        return self.model.predict(features, raw_score=True)

    def probabilities(self, features: Any) -> Any:
        return self.model.predict(features)

    @property
    def has_probabilities(self) -> bool:
        objective = self.model.dump_model(num_iteration=1).get("objective", "custom")
        return objective.split()[0] in LOGISTIC

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        names: list[str] = self.model.feature_name()
        return seen if names[0] == "Column_0" else names  # its name for a column that had none


ADAPTER = LightGBMScorer
