"""A fitted calibrator that takes a column of scores for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenodds._core import EvenoddsError, Floats, ScoreType, Strategy
from evenodds.calibration._base_rates import RateChange, check_rates, estimate_rates
from evenodds.calibration._classes import FittedClasses, Unchanged
from evenodds.calibration._classes.scores import LARGEST_LOGIT, LEAST, as_class_scores
from evenodds.calibration._fitted import Candidate, Fitted
from evenodds.calibration._group_names import Groups, check_grouping
from evenodds.calibration._matching import Label, as_class_labels, column_names, column_order


@dataclass(frozen=True)
class FittedColumns:
    """`classes` are in the columns' order, and `names` are those columns' own, if they had any.

    For two classes `inner` may be a binary calibrator, of the class in the column `positive`. That
    one holds its own base rates.
    """

    inner: Fitted | FittedClasses
    classes: tuple[Label, ...]
    names: tuple[str, ...] = ()
    positive: int = 1
    base_rates: Floats | None = None
    rate_change: RateChange | None = None

    def __post_init__(self) -> None:
        width = len(set(self.classes))
        lengths = {width, len(self.classes), len(self.names) or width}
        if isinstance(self.inner, Fitted):
            lengths.add(2)
        if self.rate_change:
            lengths.add(len(self.rate_change.new))
        if len(lengths) > 1 or self.positive not in (0, 1):
            raise ValueError("the classes do not match their columns")

    @property
    def method(self) -> str:
        return self.inner.method

    @property
    def score_type(self) -> ScoreType:
        return self.inner.score_type

    @property
    def bins(self) -> int:
        return self.inner.bins

    @property
    def strategy(self) -> Strategy:
        return self.inner.strategy

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.inner.candidates

    @property
    def groups(self) -> Groups | None:
        return self.inner.groups if isinstance(self.inner, Fitted) else None

    @property
    def keeps_top_class(self) -> bool:
        return self.inner.keeps_top_class and not self.rate_change

    def predict(self, scores: ArrayLike, by: ArrayLike | None = None) -> Floats:
        """Each class's probability, in the order of `classes`."""
        if isinstance(self.inner, Fitted):
            p = self.inner.predict(self.as_one_column(scores), by)
            return np.column_stack([1 - p, p] if self.positive else [p, 1 - p])
        check_grouping(None, has_groups=by is not None)
        p = self.inner.predict(self._in_order(scores))
        return self.rate_change.reweigh(p) if self.rate_change else p

    def predict_interval(self, scores: ArrayLike) -> Floats:
        """Of the positive one of two classes."""
        if not isinstance(self.inner, Fitted):
            raise EvenoddsError("Only a calibrator of two classes gives an interval.")
        return self.inner.predict_interval(self.as_one_column(scores))

    def check_scale(self, scores: ArrayLike, stated: ScoreType | None = None) -> None:
        inner = self.inner
        if isinstance(inner, Fitted):  # two columns show their scale as any number of them do
            inner = FittedClasses(self.method, self.score_type, self.classes, LEAST, Unchanged())
        inner.check_scale(scores, stated)

    def explain(self) -> str:
        pairs = zip(self.names or self.classes, self.classes, strict=True)
        shown = [str(c) if str(name) == str(c) else f"{c} ({name})" for name, c in pairs]
        listed = ", ".join(shown if len(shown) <= 20 else [*shown[:10], "...", shown[-1]])
        lines = [self.inner.explain(), f"The columns are those of the classes {listed}."]
        if isinstance(self.inner, Fitted):
            lines[-1] += f" The positive class is {self.classes[self.positive]}."
        if self.rate_change:
            lines.append(self.rate_change.explain())
        return "\n".join(lines)

    def with_base_rate(self, rate: Any, fitted_rate: Any = None) -> Self:
        new = self._read_rates(rate)
        if isinstance(self.inner, Fitted):
            return replace(self, inner=self.inner.with_base_rate(new, self._stated(fitted_rate)))
        return replace(self, rate_change=RateChange(self._fitted_rates(fitted_rate), new))

    def estimate_base_rate(self, scores: ArrayLike, fitted_rate: Any = None) -> Floats:
        if isinstance(self.inner, Fitted):
            one = self.as_one_column(scores)
            rate = self.inner.estimate_base_rate(one, self._stated(fitted_rate))
            return np.array([1 - rate, rate] if self.positive else [rate, 1 - rate])
        probabilities = self.inner.predict(self._in_order(scores))
        return estimate_rates(probabilities, self._fitted_rates(fitted_rate))

    def as_one_column(self, scores: ArrayLike) -> NDArray[Any]:
        return positive_scores(self._in_order(scores), self.score_type, self.positive)

    def _in_order(self, scores: ArrayLike) -> ArrayLike:
        if (given := column_names(scores)) is None:
            return scores
        return np.asarray(scores)[:, column_order(given, self.classes, self.names)]

    def _stated(self, rates: Any) -> Floats | None:
        return None if rates is None else self._read_rates(rates)

    def _fitted_rates(self, stated: Any) -> Floats:
        if stated is not None:
            return self._read_rates(stated)
        if self.rate_change:
            return self.rate_change.fitted
        if self.base_rates is None:
            raise EvenoddsError("The file has lost its base rates. Give them as fitted_rate.")
        return self.base_rates

    def _read_rates(self, rates: Any) -> Floats:
        """As `inner` needs them, from a list in the classes' order or a mapping from classes."""
        if hasattr(rates, "items"):  # a dictionary, or pandas' value_counts
            rates = _by_class(dict(rates.items()), self.classes)
        if not isinstance(self.inner, Fitted):
            return check_rates(rates, len(self.classes))
        if np.size(rates) == 2:
            return check_rates(rates, 2)[[self.positive]]
        return check_rates(rates, 1)


def _by_class(rates: dict[Any, Any], classes: Sequence[Label]) -> list[Any]:
    found = dict(zip(as_class_labels(list(rates), classes).tolist(), rates.values(), strict=True))
    return [found.get(column) for column in range(len(classes))]


def positive_scores(scores: ArrayLike, score_type: ScoreType, positive: int) -> NDArray[Any]:
    """From two columns, the positive class's probability, or its logit less the other's."""
    checked = as_class_scores(scores, score_type)
    if checked.shape[1] != 2:
        raise EvenoddsError(
            f"scores has {checked.shape[1]} columns, but this calibrator was fitted to 2 classes. "
            "Give a column for each, in the same order."
        )
    if score_type == "probability":
        return np.asarray(scores)[:, positive]  # in its own type, whose rounding is then undone
    logits = checked.clip(-LARGEST_LOGIT, LARGEST_LOGIT)
    return np.asarray(logits[:, positive] - logits[:, 1 - positive])
