"""XGBoost's trained `Booster`. Its estimators follow scikit-learn's conventions."""

import json
from typing import Any

from evenodds.models._adapter import Scorer
from evenodds.models._booster import BoosterScorer

LOGISTIC = {"binary:logistic", "reg:logistic", "multi:softprob"}


class XGBoostScorer(BoosterScorer):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        return cls if hasattr(model, "save_config") else None

    def margins(self, features: Any) -> Any:
        return self.model.predict(_matrix(features), output_margin=True)

    def probabilities(self, features: Any) -> Any:
        return self.model.predict(_matrix(features))

    @property
    def has_probabilities(self) -> bool:
        return json.loads(self.model.save_config())["learner"]["objective"]["name"] in LOGISTIC


def _matrix(features: Any) -> Any:
    from xgboost import DMatrix

    return features if isinstance(features, DMatrix) else DMatrix(features, enable_categorical=True)


ADAPTER = XGBoostScorer
