"""What the trained boosters of every library of boosted trees have in common."""

from abc import abstractmethod
from typing import Any

from evenodds._core import ScoreType
from evenodds.models._adapter import Prediction, Scorer
from evenodds.models._outputs import as_columns, probability_of, read


class BoosterScorer(Scorer):
    """A booster always has a margin. It has a probability only if it knows its loss's link."""

    scores_label_one = True

    @abstractmethod
    def margins(self, features: Any) -> Any: ...

    @abstractmethod
    def probabilities(self, features: Any) -> Any: ...

    @property
    @abstractmethod
    def has_probabilities(self) -> bool: ...

    def predict(self, features: Any) -> Prediction:
        prediction = self.predict_for(features, "margin")
        if prediction.log_odds is None or not self.has_probabilities:
            return prediction
        own = probability_of(as_columns(self.probabilities(features)))
        return Prediction(own, prediction.log_odds)

    def predict_for(self, features: Any, score_type: ScoreType) -> Prediction:
        wants_probability = score_type == "probability" and self.has_probabilities
        if wants_probability or self.score_type == "probability":
            return read(as_columns(self.probabilities(features)), "probability")
        return read(as_columns(self.margins(features)), "margin")
