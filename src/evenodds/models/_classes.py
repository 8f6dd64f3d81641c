"""Labels, and two classes: which is positive, and which of them a model's output speaks of."""

from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from evenodds._core import Bools, EvenoddsError, Floats, Indices, positive_class, spelling
from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._features import is_h2o_frame

WRONG_WAY = -4  # standard errors of the correlation between scores and labels


def as_column(y: Any) -> Vector:
    """Labels as a vector."""
    if y is None:
        raise EvenoddsError("This requires y to be passed, but the target y is None. Pass labels.")
    if is_h2o_frame(y):
        labels = np.array([row[0] for row in y.as_data_frame(use_pandas=False, header=False)])
    else:
        labels = np.asarray(y.cpu() if hasattr(y, "detach") else y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or not labels.size or np.ma.is_masked(y):
        raise EvenoddsError(
            f"y has shape {labels.shape}, but must hold one label for each row, with none masked. "
            "Pass a vector; from one-hot labels, y.argmax(axis=1)."
        )
    if labels.dtype.kind == "c":
        raise EvenoddsError("Complex data not supported as labels. Pass classes.")
    if labels.dtype == object and all(isinstance(label, Real | np.bool_) for label in labels):
        return np.array(labels.tolist())  # scikit-learn takes numbers only in their own type
    return labels


def distinct(labels: Vector) -> Vector:
    """The classes among the labels, in sorted order."""
    try:
        others = labels[labels != labels[0]]
        is_binary = (others == others[:1]).all()  # then there is no need to sort them all
        classes = np.unique(np.concatenate([labels[:1], others[:1]]) if is_binary else labels)
        is_missing = any(label is None or label != label for label in classes.tolist())
    except TypeError:  # None and pandas' NA will not be compared
        is_missing = True
    if is_missing or (labels.dtype.kind == "f" and np.isinf(classes).any()):
        raise EvenoddsError(
            "y holds NaN, infinity, missing labels or a mix of types. Drop rows without a label."
        )
    if len(classes) > 2 and labels.dtype.kind == "f" and (classes % 1).any():
        raise EvenoddsError(
            f"Unknown label type: y holds {len(classes)} continuous values. Pass each row's class."
        )
    return classes


def number_labels(labels: Vector, classes: Vector) -> Indices:
    """Each label's place among the classes."""
    found = distinct(labels)
    if None in (places := places_of(found.tolist(), classes.tolist())):
        raise EvenoddsError(
            f"y holds {found.tolist()[places.index(None)]!r}, but the model's classes are "
            f"{classes.tolist()}. Use the same labels."
        )
    return np.array(places, np.intp)[np.searchsorted(found, labels)]


@dataclass(frozen=True)
class Classes:
    """Two labels, in the order of the columns of `predict_proba`."""

    labels: Vector
    positive: int  # its place among the labels
    is_guess: bool = False  # nothing said which is positive
    is_recoded: bool = False  # pos_label is none of these labels

    @classmethod
    def choose(cls, labels: Vector, pos_label: object) -> Self:
        """The positive class is the one named, or the usual one, or else the second."""
        if len(labels) < 2:
            raise EvenoddsError("y holds only one class. Add rows of the other class.")
        names = labels.tolist()
        if pos_label is not None:
            if (place := places_of([pos_label], names)[0]) is not None:
                return cls(labels, place)
            # scikit-learn's meta-estimators recode the labels as 0 and 1 before we see them.
            if names == [0, 1]:
                return cls(labels, 1, is_recoded=True)
            positive_class(names, pos_label)  # which says what is wrong
        try:
            return cls(labels, names.index(positive_class(names)))
        except EvenoddsError:
            return cls(labels, 1, is_guess=True)

    @property
    def pos_label(self) -> Any:
        return self.labels.tolist()[self.positive]

    def targets(self, labels: Vector) -> Bools:
        """Which rows are positive."""
        return np.asarray(number_labels(labels, self.labels) == self.positive)

    def align(self, scorer: Scorer, prediction: Prediction) -> Prediction:
        """The prediction for the positive class, wherever the model keeps that class."""
        if prediction.probability.ndim == 2:
            raise EvenoddsError(
                f"The model has {prediction.probability.shape[1]} outputs for each row, but y "
                "holds two classes. Give it one, or one for each class."
            )
        return prediction.of_first_class() if self.is_scored_negative(scorer) else prediction

    def columns(self, chance: Floats) -> Floats:
        """Both classes' probabilities, from the positive one's."""
        columns = [1 - chance, chance]
        return np.column_stack(columns if self.positive else columns[::-1])

    def decide(self, chance: Floats) -> Vector:
        return self.labels[np.where(chance >= 0.5, self.positive, 1 - self.positive)]

    def is_scored_negative(self, scorer: Scorer) -> bool:
        """Whether the model's last output is the negative class's."""
        theirs = self._known_to(scorer)
        if theirs is None:
            if self.is_guess:
                raise EvenoddsError(
                    f"The labels are {self.labels.tolist()}, and the model has no classes_ to say "
                    "which of them it scores. Name that one with pos_label."
                )
            return False
        places = places_of(theirs, self.labels.tolist())
        if places not in ([0, 1], [1, 0]):
            raise EvenoddsError(
                f"The model was trained on the classes {theirs}, but y holds "
                f"{self.labels.tolist()}. Use the same labels."
            )
        return places[0] == self.positive

    def check_direction(self, scorer: Scorer, prediction: Prediction, is_positive: Bools) -> None:
        """Refuse a model without names for its classes that plainly scores the negative one.

        That is a ready mistake where the positive class sorts first, as most libraries score the
        class that sorts last.
        """
        chance = prediction.probability
        is_in_doubt = self.positive == 0 or self.is_recoded
        if not is_in_doubt or self._known_to(scorer) is not None or not np.ptp(chance) > 0:
            return
        if np.corrcoef(chance, is_positive)[0, 1] * np.sqrt(len(chance)) < WRONG_WAY:
            other = self.labels.tolist()[1 - self.positive]
            raise EvenoddsError(
                f"The model has no classes_, so its last output is taken for {self.pos_label!r}, "
                f"but it runs the wrong way. Pass pos_label={other!r}, or wrap "
                f"the model in a function that scores {self.pos_label!r}."
            )

    def _known_to(self, scorer: Scorer) -> list[Any] | None:
        is_numbered = set(map(_word, self.labels.tolist())) == {"0", "1"}
        return scorer.classes or ([0, 1] if scorer.scores_label_one and is_numbered else None)


def places_of(labels: list[Any], among: list[Any]) -> list[int | None]:
    """Where each label is among others: as it is, or else however it is spelt."""
    exact = {other: place for place, other in enumerate(among)}
    if all(label in exact for label in labels):
        return [exact[label] for label in labels]
    words = list(map(_word, among))
    uses = Counter(words)
    spelt = {word: place for place, word in enumerate(words) if uses[word] == 1}
    return [exact.get(label, spelt.get(_word(label))) for label in labels]


def _word(label: object) -> str:
    """A label as text, since H2O keeps it so, with a boolean as the number that it equals."""
    word = spelling(label)
    return {"false": "0", "true": "1"}.get(word, word)
