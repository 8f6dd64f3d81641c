"""The calibrator as a scikit-learn estimator."""

import warnings
from copy import copy
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import ClassifierTags

from evenodds._core import EvenoddsError, Floats, Rows, ScoreType, Strategy, as_labels
from evenodds.calibration._classes import ClassRows
from evenodds.calibration._columns import FittedColumns
from evenodds.calibration._exports import to_onnx, to_sql
from evenodds.calibration._fitted import Candidate, Fitted
from evenodds.calibration._fitting import (
    as_pair,
    binary_method,
    fit_binary,
    fit_columns,
    needs_columns,
)
from evenodds.calibration._format import load_any, save
from evenodds.calibration._matching import as_class_labels, column_names, has_columns
from evenodds.calibration._one_row import is_sequence
from evenodds.calibration._reversal import is_reversed

if TYPE_CHECKING:
    from onnx import ModelProto

REVERSED = (
    "The scores run the wrong way: higher ones have fewer positives. If they are the other "
    "class's, pass the right column or set pos_label."
)


class NotCalibratedError(EvenoddsError, NotFittedError):  # type: ignore[misc]
    """Something was asked of a calibrator before it was fitted."""


class Calibrator(BaseEstimator):  # type: ignore[misc]
    """Learn a map from a classifier's scores to probabilities.

    The scores are one column, for two classes, or a column for each of any number of classes.

    Parameters
    ----------
    method : str
        One of `evenodds.METHODS`. "auto" blends smooth curves by cross-validation. With a column
        for each class there are also "vector" and "matrix".
    score_type : {"probability", "margin"}
        Probabilities lie in [0, 1]. Margins are any finite numbers, such as log-odds or logits.
    bins, strategy : int, {"uniform", "quantile"}
        The bins of "histogram", "binned_sigmoid" and "binned_isotonic".
    pos_label : object
        The positive class. Not needed for 0/1, -1/1, true/false or yes/no.
    classes : sequence
        Each column's class, where neither the columns' names nor the labels settle that.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        Each column's class. For one column of scores, the two labels that `fit` saw, sorted.
    keeps_ranking_ : bool
        Whether a higher score always gets a higher probability, short of rounding.
    keeps_top_class_ : bool
        Whether the class with the highest score always stays on top.
    candidates_ : tuple of (name, share, log_loss, brier)
        For "auto", each curve's share of the blend and its cross-validated losses.

    Examples
    --------
    >>> scores, labels = [0.1, 0.1, 0.1, 0.1, 0.9, 0.9, 0.9, 0.9], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> Calibrator("isotonic").fit(scores, labels).predict([0.1, 0.5, 0.9])
    array([0.25, 0.5 , 0.75])
    >>> Calibrator("isotonic").fit(scores, labels).predict(0.9)
    0.75
    >>> rows = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8], [0.8, 0.1, 0.1]]
    >>> animals = Calibrator("temperature").fit(rows, ["cat", "dog", "fox", "dog"])
    >>> animals.classes_.tolist(), animals.predict(rows).shape
    (['cat', 'dog', 'fox'], (4, 3))
    """

    fitted_: Fitted | FittedColumns
    classes: ArrayLike | None = None  # older pickles lack it
    _is_reversed = _is_first_positive = False

    def __init__(
        self,
        method: str = "auto",
        *,
        score_type: ScoreType = "probability",
        bins: int = 10,
        strategy: Strategy = "uniform",
        pos_label: object = None,
        classes: ArrayLike | None = None,
    ) -> None:
        self.method = method
        self.score_type = score_type
        self.bins = bins
        self.strategy = strategy
        self.pos_label = pos_label
        self.classes = classes

    def fit(
        self,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        by: ArrayLike | None = None,
    ) -> Self:
        """Fit to rows that the classifier was not trained on. Scores have shape (n,) or (n, k).

        `sample_weight` holds sampling weights, `counts` how many identical rows each row stands
        for, and `clusters` a name shared by rows that belong together, such as one patient's.
        `by` holds each row's group, such as its hospital: each group then gets a calibrator that
        is shrunk towards the common one. Scores that run the wrong way get a warning.
        """
        design: dict[str, Any] = {
            "sample_weight": sample_weight,
            "counts": counts,
            "clusters": clusters,
            "score_type": self.score_type,
        }
        self._is_reversed = self._is_first_positive = False
        if has_columns(scores):
            rows = ClassRows.from_arrays(scores, labels, **design, classes=self.classes)
            self._keep(self._fit_columns(rows, scores, by))
        elif self.classes is not None:
            raise EvenoddsError(
                "classes names the columns of scores, but there is only one. Pass a column for "
                "each class, or name the positive class with pos_label."
            )
        else:
            binary = Rows.from_arrays(scores, labels, **design, pos_label=self.pos_label)
            self._keep(self._fit_binary(binary, by))
            self._name_classes(binary, labels)
        if self._is_reversed:
            warnings.warn(REVERSED, stacklevel=2)
        return self

    def _fit_binary(self, rows: Rows, by: ArrayLike | None) -> Fitted:
        name = getattr(by, "name", "")
        method = binary_method(self.method, self.bins, self.strategy)
        fitted = fit_binary(method, rows, by, name if isinstance(name, str) else "")
        self._is_reversed = is_reversed(rows)
        return fitted

    def _fit_columns(
        self, rows: ClassRows, scores: ArrayLike, by: ArrayLike | None
    ) -> FittedColumns:
        names = column_names(scores) or ()
        if len(rows.classes) == 2 and not needs_columns(self.method):
            pair, positive = as_pair(rows, scores, self.pos_label)
            return FittedColumns(self._fit_binary(pair, by), rows.classes, names, positive)
        if len(rows.classes) > 2 and self.pos_label is not None:
            raise EvenoddsError("Of several classes, none is positive. Leave out pos_label.")
        return fit_columns(
            self.method,
            rows,
            names,
            bins=self.bins,
            strategy=self.strategy,
            has_groups=by is not None,
        )

    def _keep(self, fitted: Fitted | FittedColumns) -> None:
        self.fitted_ = fitted
        if isinstance(fitted, FittedColumns):
            self.classes_ = np.array(fitted.classes)

    def _name_classes(self, rows: Rows, labels: ArrayLike) -> None:
        names = rows.align(np.ravel(labels))
        pair = names[[rows.labels.argmin(), rows.labels.argmax()]]
        # A number sorts before any text, where the two labels are one of each.
        negative, positive = ((isinstance(name, str), name) for name in pair)
        self._is_first_positive = bool(positive < negative)
        self.classes_ = pair[::-1] if self._is_first_positive else pair

    @overload
    def predict(
        self, scores: float, *, score_type: ScoreType | None = None, by: object = None
    ) -> float: ...

    @overload
    def predict(
        self, scores: ArrayLike, *, score_type: ScoreType | None = None, by: object = None
    ) -> Floats: ...

    def predict(
        self, scores: ArrayLike, *, score_type: ScoreType | None = None, by: Any = None
    ) -> Floats | float:
        """Probabilities in the scores' own shape: of the positive class, or of each of `classes_`.

        `by` holds each row's group, or one for all, if the calibrator was fitted by group. A
        calibrator of margins objects to scores that look like probabilities, unless `score_type`
        says that they are margins.
        """
        fitted = self._fitted()
        if isinstance(fitted, Fitted) and score_type in (None, fitted.score_type):
            if (one := fitted.predict_one(scores, by)) is not None:
                return np.array([one]) if is_sequence(scores) else one
            if not is_sequence(scores):
                return float(fitted.predict(np.reshape(scores, 1), by)[0])
        fitted.check_scale(scores, score_type)
        return fitted.predict(scores, by)

    def predict_proba(self, scores: ArrayLike, *, by: object = None) -> Floats:
        """Each class's probability, in the order of `classes_`, for scikit-learn's scorers."""
        p = self.predict(scores, by=by)
        if isinstance(self.fitted_, FittedColumns):
            return p
        columns = np.column_stack([1 - p, p])
        return columns[:, ::-1] if self._is_first_positive else columns

    def score(
        self,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        by: object = None,
    ) -> float:
        """The Brier score negated, so that a grid search takes the best calibrator.

        As in scikit-learn, it is summed over the classes if there are over two.
        """
        p = self.predict(scores, by=by)
        if isinstance(fitted := self.fitted_, FittedColumns):
            hits = as_class_labels(labels, fitted.classes)[:, None] == np.arange(p.shape[1])
            errors = ((p - hits) ** 2).sum(axis=1) / (2 if p.shape[1] == 2 else 1)
        else:
            errors = (p - as_labels(labels, self.pos_label)) ** 2
        weights = None if sample_weight is None else np.ravel(sample_weight)
        return -float(np.average(errors, weights=weights))

    def predict_interval(self, scores: ArrayLike) -> Floats:
        """The lower and upper Venn-Abers probabilities, of shape (n, 2)."""
        self._fitted().check_scale(scores)
        return self._fitted().predict_interval(scores)

    def with_base_rate(self, rate: Any, *, fitted_rate: Any = None) -> Self:
        """A copy for a population in which this share of the rows is positive.

        It corrects for down-sampling or a new prevalence, on the assumption that each class's
        scores are distributed as before. For several classes, give a rate for each: a list in the
        order of `classes_`, or a dictionary. `fitted_rate` is the rate among the rows that fitted
        the calibrator, which it knows unless it was saved by 0.2.0.

        >>> calibrator = Calibrator("isotonic").fit([0.1] * 4 + [0.9] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
        >>> calibrator.with_base_rate(0.1).predict([0.1, 0.9]).round(3)
        array([0.036, 0.25 ])
        """
        moved = copy(self)
        moved.fitted_ = self._fitted().with_base_rate(rate, fitted_rate)
        return moved

    def estimate_base_rate(self, scores: ArrayLike, *, fitted_rate: Any = None) -> Floats | float:
        """The likeliest base rate behind new scores without labels; for columns, each class's.

        It assumes that each class's scores are distributed as they were at the fit, and that only
        the classes' shares have changed. Any other drift is mistaken for a change of rate.
        """
        self._fitted().check_scale(scores)
        return self._fitted().estimate_base_rate(scores, fitted_rate)

    def to_sql(self, column: str, dialect: str = "duckdb", *, by: str | None = None) -> str:
        """One expression of the named column, for "duckdb", "postgresql", "spark" or "sqlite".

        `by` names the column of groups, if it is not named as it was at the fit.

        >>> import sqlite3
        >>> calibrator = Calibrator("isotonic").fit([0.1] * 4 + [0.9] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
        >>> query = f"SELECT {calibrator.to_sql('p', 'sqlite')} FROM (SELECT 0.5 AS p)"
        >>> sqlite3.connect(":memory:").execute(query).fetchall()
        [(0.5,)]
        """
        return to_sql(self._fitted(), column, dialect, by)

    def to_onnx(self) -> "ModelProto":
        """A model from the doubles `scores` to `probabilities`. It needs the extra `onnx`."""
        return to_onnx(self._fitted())

    def explain(self) -> str:
        """What was fitted and, for "auto", why."""
        text = self._fitted().explain()
        return f"{REVERSED}\n{text}" if self._is_reversed else text

    @property
    def keeps_ranking_(self) -> bool:
        fitted = self._fitted()
        inner = fitted.inner if isinstance(fitted, FittedColumns) else fitted
        return isinstance(inner, Fitted) and inner.keeps_ranking

    @property
    def keeps_top_class_(self) -> bool:
        return self._fitted().keeps_top_class

    @property
    def candidates_(self) -> tuple[Candidate, ...]:
        return self._fitted().candidates

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted calibrator as JSON, atomically."""
        save(self._fitted(), Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved calibrator. It predicts the same bits as the one that was saved."""
        fitted = load_any(Path(path))
        calibrator = cls(
            fitted.method, score_type=fitted.score_type, bins=fitted.bins, strategy=fitted.strategy
        )
        calibrator._keep(fitted)
        return calibrator

    def _fitted(self) -> Fitted | FittedColumns:
        if not hasattr(self, "fitted_"):
            raise NotCalibratedError("This Calibrator is not fitted. Call fit(scores, labels).")
        return self.fitted_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True
        tags.target_tags.required = True
        # So that a search stratifies its folds, and scorers of probabilities accept it.
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
