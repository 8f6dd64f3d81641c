"""scikit-learn classifiers, and any that follow its conventions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
from scipy.special import log_softmax
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from evenodds._core import EvenoddsError, ScoreType
from evenodds.models._adapter import (
    Adapter,
    OnProgress,
    Part,
    Prediction,
    Scorer,
    Vector,
    instantiate,
    libraries_of,
)
from evenodds.models._lightgbm.adapter import LightGBMScorer
from evenodds.models._outputs import as_columns, is_distribution, own_scores, probability_of, read
from evenodds.models._sklearn.boosting import (
    boosting_library,
    has_margins_for_probabilities,
    number_eval_labels,
)
from evenodds.models._sklearn.nesting import final_estimator, is_search, unfitted, weight_keyword
from evenodds.models._sklearn.stopping import fit_with_validation, needs_validation


class SklearnAdapter(Adapter):
    trains_in_workers = True

    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        # An unfitted stack has neither method until it has chosen its default final estimator.
        methods = ("predict_proba", "decision_function", "stack_method")
        return cls if any(hasattr(model, name) for name in methods) else None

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

    def untrained(self, features: Any) -> Self:
        if not hasattr(self.model, "fit"):
            raise EvenoddsError(
                f"{type(self.model).__name__} has no fit method, so it cannot be trained. "
                "Call calibrate(X, y) on rows that it was not trained on."
            )
        return type(self)(unfitted(self.model), self.fit_options, score_type=self.score_type)

    def cloned_model(self) -> Any:
        return unfitted(self.model)

    @property
    def is_trained(self) -> bool:
        """An object that follows no convention for saying so is taken at its user's word."""
        if self.classes is not None:
            return True
        if callable(getattr(self.model, "is_fitted", None)):
            return bool(self.model.is_fitted())
        if not isinstance(self.model, BaseEstimator) or not hasattr(self.model, "fit"):
            return True
        try:
            check_is_fitted(self.model)
        except NotFittedError:
            return False
        return True

    @property
    def classes(self) -> list[Any] | None:
        if self._classes is not None:
            return self._classes
        own = getattr(self.model, "classes_", None)
        return None if own is None else list(np.asarray(own).tolist()) or None

    @property
    def takes_weights(self) -> bool:
        return hasattr(self.model, "fit") and weight_keyword(self.model) is not None

    @property
    def takes_groups(self) -> bool:
        if is_search(self.model):
            return bool(get_routing_for_object(self.model.cv).consumes("split", ["groups"]))
        return bool(has_fit_parameter(self.model, "groups"))

    @property
    def takes_kernel(self) -> bool:
        return isinstance(self.model, BaseEstimator) and get_tags(self.model).input_tags.pairwise

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        if boosting_library(self.model) != "lightgbm":
            return None
        return LightGBMScorer(self.model.booster_).column_order(seen)

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        part = self._as_taken(Part(features, labels, weights, self.fit_options))
        self.model.fit(features, part.labels, **part.options)
        if self.classes is None:
            self._classes = np.unique(labels).tolist()

    def fit_part(self, part: Part, hold_out: Callable[[], tuple[Part, Part]] | None) -> None:
        if hold_out is not None and needs_validation(self.model, part.options):
            fit_with_validation(self.model, *map(self._as_taken, hold_out()))
        else:
            super().fit_part(part, hold_out)

    def _as_taken(self, part: Part) -> Part:
        """The labels as the model takes them, and the weights among the options."""
        features, labels, weights, options = part
        if boosting_library(final_estimator(self.model)) == "xgboost":
            labels = self._numbered(labels)
            options = number_eval_labels(options, self._classes or [])
        if weights is not None:
            if (keyword := weight_keyword(self.model)) is None:
                raise EvenoddsError(f"{type(self.model).__name__} takes no weights. Pass none.")
            options = {keyword: weights} | options
        return Part(features, labels, None, options)

    @property
    def hides_margin(self) -> bool:
        return not hasattr(self.model, "decision_function") and self._has_probability

    @property
    def _has_probability(self) -> bool:
        if not hasattr(self.model, "predict_proba"):
            return False
        if self.score_type == "margin" and not hasattr(self.model, "decision_function"):
            return False
        return not has_margins_for_probabilities(final_estimator(self.model))

    def predict(self, features: Any) -> Prediction:
        prediction = self.predict_for(features, "margin")
        if prediction.log_odds is None or not self._has_probability:
            return prediction
        return Prediction(self._probability(features), prediction.log_odds)

    def predict_for(self, features: Any, score_type: ScoreType) -> Prediction:
        model, has_probability = self.model, self._has_probability
        if (classes := self.classes) is not None and len(classes) < 2:
            raise EvenoddsError("The model has only one class. Train it on two or more.")
        if has_probability and "probability" in (score_type, self.score_type):
            return Prediction(self._probability(features))
        if hasattr(model, "decision_function"):
            self._refuse_pairs()
            columns = as_columns(model.decision_function(features))
            # Keras's wrapper returns whatever its network does.
            is_keras = "keras" in libraries_of(final_estimator(model))
            is_softmax = is_keras and is_distribution(columns)
            return read(columns, self.score_type or ("probability" if is_softmax else "margin"))
        if not has_probability:
            return Prediction.from_log_odds(own_scores(as_columns(model.predict_proba(features))))
        if hasattr(model, "predict_joint_log_proba"):
            joint = model.predict_joint_log_proba(features)
            log_odds = np.diff(joint).ravel() if joint.shape[1] == 2 else log_softmax(joint, axis=1)
            return Prediction.from_log_odds(log_odds)._replace(log_odds=log_odds)
        return Prediction(self._probability(features))

    def _refuse_pairs(self) -> None:
        shape = getattr(final_estimator(self.model), "decision_function_shape", None)
        if shape == "ovo" and len(self.classes or ()) > 2:
            raise EvenoddsError(
                "The model scores pairs of classes, and not each class. Set its "
                "decision_function_shape to 'ovr'; it need not be trained again."
            )

    def _probability(self, features: Any) -> Vector:
        return probability_of(as_columns(self.model.predict_proba(features)), "predict_proba")

    def losses(self) -> list[float]:
        return list(getattr(self.model, "loss_curve_", []))

    def save(self, folder: Path) -> None:
        joblib.dump(self.model, folder / "model.joblib", compress=1)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(joblib.load(folder / "model.joblib"))


ADAPTER = SklearnAdapter
