"""The calibrator as a scikit-learn estimator."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import ClassifierTags

from evenodds._core import EvenoddsError, Floats, Rows, ScoreType, Strategy, as_labels
from evenodds.calibration._fitted import Candidate, Fitted
from evenodds.calibration._format import load, save
from evenodds.calibration._register import method_named
from evenodds.calibration._reversal import is_reversed

REVERSED = (
    "The scores run the wrong way: higher ones have fewer positives. If they are the other "
    "class's, pass the right column or set pos_label."
)


class NotCalibratedError(EvenoddsError, NotFittedError):  # type: ignore[misc]
    """Something was asked of a calibrator before it was fitted."""


class Calibrator(BaseEstimator):  # type: ignore[misc]
    """Learn a map from a classifier's scores to probabilities.

    Parameters
    ----------
    method : str
        One of `evenodds.METHODS`. "auto" blends smooth curves by cross-validation.
    score_type : {"probability", "margin"}
        Probabilities lie in [0, 1]. Margins are any finite numbers, such as log-odds.
    bins, strategy : int, {"uniform", "quantile"}
        The bins of "histogram", "binned_sigmoid" and "binned_isotonic".
    pos_label : object
        The positive class. Not needed for 0/1, -1/1, true/false or yes/no.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels that `fit` saw, sorted.
    keeps_ranking_ : bool
        Whether a higher score always gets a higher probability, short of rounding.
    candidates_ : tuple of (name, share, log_loss, brier)
        For "auto", each curve's share of the blend and its cross-validated losses.

    Examples
    --------
    >>> scores, labels = [0.1, 0.1, 0.1, 0.1, 0.9, 0.9, 0.9, 0.9], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> Calibrator("isotonic").fit(scores, labels).predict([0.1, 0.5, 0.9])
    array([0.25, 0.5 , 0.75])
    """

    fitted_: Fitted
    _is_reversed = _is_first_positive = False

    def __init__(
        self,
        method: str = "auto",
        *,
        score_type: ScoreType = "probability",
        bins: int = 10,
        strategy: Strategy = "uniform",
        pos_label: object = None,
    ) -> None:
        self.method = method
        self.score_type = score_type
        self.bins = bins
        self.strategy = strategy
        self.pos_label = pos_label

    def fit(
        self,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
    ) -> Self:
        """Fit to rows that the classifier was not trained on. Each has shape (n,) or (n, 1).

        `sample_weight` holds sampling weights, `counts` how many identical rows each row stands
        for, and `clusters` a name shared by rows that belong together, such as one patient's.
        Scores that run the wrong way get a warning.
        """
        method = method_named(self.method, bins=self.bins, strategy=self.strategy)
        rows = Rows.from_arrays(
            scores,
            labels,
            sample_weight,
            counts=counts,
            clusters=clusters,
            score_type=self.score_type,
            pos_label=self.pos_label,
        )
        self.fitted_ = method.fit(rows)
        names = np.ravel(labels) if rows.kept is None else np.ravel(labels)[rows.kept]
        pair = names[[rows.labels.argmin(), rows.labels.argmax()]]
        negative, positive = ((isinstance(name, str), name) for name in pair)  # they may be mixed
        self._is_first_positive = bool(positive < negative)
        self.classes_ = pair[::-1] if self._is_first_positive else pair
        self._is_reversed = is_reversed(rows)
        if self._is_reversed:
            warnings.warn(REVERSED, stacklevel=2)
        return self

    def predict(self, scores: ArrayLike, *, score_type: ScoreType | None = None) -> Floats:
        """The probability of the positive class, of shape (n,).

        A calibrator of margins objects to scores that look like probabilities, unless
        `score_type` says that they are margins.
        """
        self._fitted().check_scale(scores, score_type)
        return self._fitted().predict(scores)

    def predict_proba(self, scores: ArrayLike) -> Floats:
        """Each class's probability, in the order of `classes_`, for scikit-learn's scorers."""
        positive = self.predict(scores)
        columns = np.column_stack([1 - positive, positive])
        return columns[:, ::-1] if self._is_first_positive else columns

    def score(
        self, scores: ArrayLike, labels: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """The Brier score negated, so that a grid search takes the best calibrator."""
        errors = self.predict(scores) - as_labels(labels, self.pos_label)
        return -float(
            np.average(
                errors**2, weights=np.ravel(sample_weight) if sample_weight is not None else None
            )
        )

    def predict_interval(self, scores: ArrayLike) -> Floats:
        """The lower and upper Venn-Abers probabilities, of shape (n, 2)."""
        self._fitted().check_scale(scores)
        return self._fitted().predict_interval(scores)

    def explain(self) -> str:
        """What was fitted and, for "auto", why."""
        text = self._fitted().explain()
        return f"{REVERSED}\n{text}" if self._is_reversed else text

    @property
    def keeps_ranking_(self) -> bool:
        return self._fitted().curve.keeps_ranking

    @property
    def candidates_(self) -> tuple[Candidate, ...]:
        return self._fitted().candidates

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted calibrator as JSON, atomically."""
        save(self._fitted(), Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved calibrator. It predicts the same bits as the one that was saved."""
        fitted = load(Path(path))
        calibrator = cls(
            fitted.method, score_type=fitted.score_type, bins=fitted.bins, strategy=fitted.strategy
        )
        calibrator.fitted_ = fitted
        return calibrator

    def _fitted(self) -> Fitted:
        if not hasattr(self, "fitted_"):
            raise NotCalibratedError("This Calibrator is not fitted. Call fit(scores, labels).")
        return self.fitted_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        # So that a search stratifies its folds, and scorers of probabilities accept it.
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_class=False)
        return tags
