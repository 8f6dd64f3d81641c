"""Any classifier, with a calibrator behind it."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from evenodds._core import (
    EvenoddsError,
    Floats,
    as_labels,
    as_weights,
    positive_class,
    same_length,
    spelling,
)
from evenodds.calibration import Calibrator, NotCalibratedError, method_named
from evenodds.metrics import Audit, audit
from evenodds.models._adapter import Adapter, Prediction, Vector
from evenodds.models._folds import take, unshuffled_folds
from evenodds.models._register import adapter_class, library_of


class CalibratedModel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn, H2O or Keras classifier whose probabilities are calibrated.

    Either `calibrate` a trained model on held-out rows (after `train`, if it is untrained), or
    `fit`, which does both by cross-validation. Training always works on a copy of the model.

    Parameters
    ----------
    model : classifier
        Trained or not. A Keras network ends in one unit, or in two.
    method : str
        One of `evenodds.METHODS`.
    cv : int
        The folds of `fit`.
    pos_label : object
        The positive class. Not needed for 0/1, -1/1, true/false or yes/no.
    fit_options : dict
        Passed to the library's training call, such as `{"epochs": 10}` for Keras.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels in sorted order, as the columns of `predict_proba` are.
    calibrators_ : list of Calibrator
        One after `calibrate`; one for each fold after `fit`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.svm import LinearSVC
    >>> X, y = make_classification(300, random_state=0)
    >>> CalibratedModel(LinearSVC()).fit(X, y).predict_proba(X[:3]).shape
    (3, 2)
    """

    def __init__(
        self,
        model: Any,
        method: str = "auto",
        *,
        cv: int = 5,
        pos_label: object = None,
        fit_options: dict[str, Any] | None = None,
    ) -> None:
        library_of(model)
        self.model = model
        self.method = method
        self.cv = cv
        self.pos_label = pos_label
        self.fit_options = fit_options

    def train(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Train a copy of the model. Any earlier calibration is dropped."""
        labels, weights = self._labelled(X, y, sample_weight)
        self.adapters_ = [self._trained(X, labels, weights)]
        self.calibrators_: list[Calibrator] = []
        return self

    def calibrate(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Fit the calibrator on rows that the model was not trained on."""
        adapters = self._adapters()
        labels, weights = self._labelled(X, y, sample_weight)
        self.calibrators_ = [self._calibrator(each, X, labels, weights) for each in adapters]
        self.adapters_ = adapters
        return self

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Train a copy on all folds but one and calibrate it on that one; average the copies."""
        labels, weights = self._labelled(X, y, sample_weight)
        folds = unshuffled_folds(labels, self.cv)

        def part(member: Vector) -> tuple[Any, Vector, Vector | None]:
            rows = np.flatnonzero(member)
            return take(X, rows), labels[rows], None if weights is None else weights[rows]

        self.adapters_ = [self._trained(*part(folds != fold)) for fold in range(self.cv)]
        self.calibrators_ = [
            self._calibrator(adapter, *part(folds == fold))
            for fold, adapter in enumerate(self.adapters_)
        ]
        return self

    def predict_proba(self, X: Any, *, calibrated: bool = True) -> Floats:  # noqa: N803
        """Each class's probability, of shape (n, 2). A raw margin is read as log-odds."""
        positive = self._chance(X, calibrated)
        columns = np.column_stack([1 - positive, positive])
        return columns[:, ::-1] if self._first_is_positive() else columns

    def predict(self, X: Any, *, calibrated: bool = True) -> Vector:  # noqa: N803
        """The positive label where its probability is 0.5 or above, and the other elsewhere."""
        is_second = (self._chance(X, calibrated) >= 0.5) != self._first_is_positive()
        classes = getattr(self, "classes_", None)
        if classes is None:
            classes = np.array(self._adapters()[0].classes or [0, 1])
        return np.asarray(classes[is_second.astype(int)])

    def audit(
        self,
        X: Any,  # noqa: N803
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        calibrated: bool = True,
    ) -> Audit:
        """All metrics, on rows that were used for neither training nor calibration."""
        chance = self._chance(X, calibrated)
        return audit(_column(y), chance, sample_weight=sample_weight, pos_label=self.pos_label)

    def _given(self) -> Adapter:
        return adapter_class(library_of(self.model))(self.model, self.fit_options)

    def _adapters(self) -> list[Adapter]:
        adapters = getattr(self, "adapters_", None) or [self._given()]
        if not adapters[0].is_trained:
            raise NotCalibratedError("The model is not trained. Call train(X, y) or fit(X, y).")
        return adapters

    def _labelled(self, features: Any, y: Any, weights: Any) -> tuple[Vector, Vector | None]:
        method_named(self.method)
        labels = _column(y)
        is_positive = as_labels(labels, self.pos_label)
        same_length(
            features.shape[0] if hasattr(features, "shape") else len(features), is_positive, "y"
        )
        if is_positive.all() or not is_positive.any():
            raise EvenoddsError("y holds only one class. Add rows of the other class.")
        self.classes_ = np.unique(labels)
        return np.ravel(labels), as_weights(weights, len(is_positive))

    def _first_is_positive(self) -> bool:
        if not hasattr(self, "classes_"):
            return False
        classes = self.classes_.tolist()
        return bool(positive_class(classes, self.pos_label) == classes[0])

    def _trained(self, features: Any, labels: Vector, weights: Vector | None) -> Adapter:
        adapter = self._given().untrained()
        adapter.fit(features, labels, weights, lambda share: None)
        return adapter

    def _raw(self, adapter: Adapter, features: Any) -> Prediction:
        """The model's prediction for the positive class, wherever it keeps that class."""
        prediction = adapter.predict(features)
        if not hasattr(self, "classes_") or adapter.classes is None:
            return prediction
        ours, theirs = _words(self.classes_.tolist()), _words(adapter.classes)
        if sorted(ours) != sorted(theirs):
            raise EvenoddsError(
                f"The model was trained on the classes {adapter.classes}, but y holds "
                f"{self.classes_.tolist()}. Use the same labels."
            )
        positive = ours[0 if self._first_is_positive() else 1]
        return prediction.of_first_class() if positive == theirs[0] else prediction

    def _calibrator(
        self, adapter: Adapter, features: Any, labels: Vector, weights: Vector | None
    ) -> Calibrator:
        probability, log_odds = self._raw(adapter, features)
        calibrator = Calibrator(self.method, pos_label=self.pos_label)
        if log_odds is None or method_named(self.method).prefers_probabilities:
            return calibrator.fit(probability, labels, weights)
        calibrator.score_type = "margin"
        return calibrator.fit(log_odds, labels, weights)

    def _chance(self, features: Any, calibrated: bool) -> Floats:
        if calibrated and not getattr(self, "calibrators_", None):
            raise NotCalibratedError(
                "The model is not calibrated. Call calibrate(X, y) on held-out rows or fit(X, y), "
                "or ask for raw predictions with calibrated=False."
            )
        raw = [self._raw(adapter, features) for adapter in self._adapters()]
        chances = [prediction.probability for prediction in raw]
        if calibrated:
            chances = [
                calibrator.predict(prediction.score(calibrator.score_type))
                for calibrator, prediction in zip(self.calibrators_, raw, strict=True)
            ]
        return np.asarray(np.mean(chances, axis=0))


def _column(y: Any) -> Vector:
    if hasattr(y, "frame_id"):
        return np.array([row[0] for row in y.as_data_frame(use_pandas=False, header=False)])
    return np.asarray(y)


def _words(classes: list[Any]) -> list[str]:
    """Labels as text, since H2O keeps them so, with booleans as the numbers they equal."""
    return [{"false": "0", "true": "1"}.get(word, word) for word in map(spelling, classes)]
