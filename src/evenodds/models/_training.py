"""Copies of a model, trained on all of the rows or on each fold's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from evenodds._core import EvenoddsError, Indices, ScoreType, progress
from evenodds.models._adapter import Adapter, Part, Prediction, Scorer, Vector
from evenodds.models._features import take, take_columns
from evenodds.models._many_classes import AnyClasses
from evenodds.models._splits import Split, validation_split

# Options that describe columns or other rows, and have the rows' length only by chance.
NOT_BY_ROW = ("eval_", "validation_", "feature", "callbacks")


class Fold(NamedTuple):
    """A fold's model, if it is kept, and its prediction for the rows that it did not see."""

    adapter: Adapter | None
    prediction: Prediction  # of the positive class, or of each of several


@dataclass(frozen=True)
class Trainer:
    """The user's model, and all that is needed to train a copy of it on some of the rows."""

    given: Adapter
    whole: Part
    classes: AnyClasses
    groups: Vector | None
    validation_fraction: float | None
    forward: bool = False  # the rows are a time series

    def __post_init__(self) -> None:
        rows = len(self.whole.labels)
        if (count := self.given.count_rows(self.whole.features)) != rows:
            raise EvenoddsError(
                f"The lengths differ: X has {count} rows, but y has {rows}. Pass one label a row."
            )
        if self.given.takes_kernel and np.shape(self.whole.features) != (rows, rows):
            raise EvenoddsError(
                f"A precomputed kernel must be a square matrix, but X has shape "
                f"{np.shape(self.whole.features)}. Pass one column for each row."
            )

    def train(self, rows: Indices | None = None) -> Adapter:
        """A copy that is trained on those rows, or on all."""
        part, groups = self.whole, self.groups
        if rows is not None:
            part, groups = self._cut(part, rows), None if groups is None else groups[rows]
        columns = rows if self.given.takes_kernel else None
        if columns is not None:
            part = part._replace(features=take_columns(part.features, columns))
        adapter = self.given.untrained(part.features)
        adapter.kernel_columns = columns
        adapter.expect(self.classes.labels)
        fraction = self.validation_fraction
        hold_out = None if fraction is None else partial(self._hold_out, part, fraction, groups)
        adapter.fit_part(part, hold_out)
        return adapter

    def cross_validate(
        self, splits: list[Split], score_type: ScoreType, n_jobs: int | None, *, keep: bool
    ) -> list[Fold]:
        """Train on each fold, and score its held-out rows. Without `keep`, models are let go."""
        for number, split in enumerate(splits, 1):
            labels = self.whole.labels[split.training]
            if not len(labels) or (labels == labels[0]).all():
                raise EvenoddsError(
                    f"Fold {number} would train on only one class. Pass a stratified splitter as "
                    "cv, or one with larger training parts."
                )
        parallel = Parallel(n_jobs if self.given.trains_in_workers else 1, return_as="generator")
        folds = parallel(delayed(self._fold)(split, score_type, keep) for split in splits)
        return list(progress("Training folds", iterable=folds, total=len(splits), unit="fold"))

    def _fold(self, split: Split, score_type: ScoreType, keep: bool) -> Fold:
        adapter = self.train(split.training)
        features = self.given.take(self.whole.features, split.held_out)
        prediction = self.classes.align(adapter, own_prediction(adapter, features, score_type))
        if not keep:
            adapter.discard()
        return Fold(adapter if keep else None, prediction)

    def _hold_out(self, part: Part, fraction: float, groups: Vector | None) -> tuple[Part, Part]:
        split = validation_split(part.labels, fraction, groups, forward=self.forward)
        return self._cut(part, split.training), self._cut(part, split.held_out)

    def _cut(self, part: Part, rows: Indices) -> Part:
        features, labels, weights, options = part
        return Part(
            self.given.take(features, rows),
            labels[rows],
            None if weights is None else weights[rows],
            {
                name: take(value, rows) if _is_by_row(name, value, len(labels)) else value
                for name, value in options.items()
            },
        )


def own_prediction(
    scorer: Scorer, features: Any, score_type: ScoreType | None = None
) -> Prediction:
    """The model's prediction for its own classes, in its own order."""
    if scorer.kernel_columns is not None:
        features = take_columns(features, scorer.kernel_columns)
    if score_type is None:
        return scorer.predict(features)
    return scorer.predict_for(features, score_type)


def _is_by_row(name: str, value: Any, rows: int) -> bool:
    if isinstance(value, str | bytes | Mapping) or any(word in name for word in NOT_BY_ROW):
        return False
    if (shape := getattr(value, "shape", None)) is not None:
        return bool(len(shape) and shape[0] == rows)
    return isinstance(value, list | tuple | range) and len(value) == rows
