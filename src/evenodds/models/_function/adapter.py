"""Any function from rows to scores."""

from typing import Any

from evenodds.models._adapter import Prediction, Scorer
from evenodds.models._outputs import as_columns, infer_score_type, read


class FunctionScorer(Scorer):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        return cls if callable(model) else None

    def predict(self, features: Any) -> Prediction:
        columns = as_columns(self.model(features))
        self.score_type = self.score_type or infer_score_type(columns)
        return read(columns, self.score_type)


ADAPTER = FunctionScorer
