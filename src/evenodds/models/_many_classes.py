"""Three or more classes, and which of them each of a model's outputs speaks of."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp

from evenodds._core import Bools, EvenoddsError, Floats, Indices
from evenodds.calibration import match_classes
from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._classes import Classes, distinct, number_labels, places_of

# A class that a fold's model never saw gets this share of an even chance. An infinitely low logit
# would let one row of that class decide the calibrator.
UNSEEN_SHARE = 1e-3


@dataclass(frozen=True)
class ManyClasses:
    """The labels, in the order of the columns of `predict_proba`."""

    labels: Vector
    pos_label = None

    @classmethod
    def of_model(cls, scorer: Scorer, prediction: Prediction, labels: Vector | None) -> Self:
        """A trained model's classes, spelt as in `labels`, which need not hold them all."""
        own, width = scorer.classes, prediction.probability.shape[1]
        if labels is None:
            return cls(np.arange(width) if own is None else np.unique(own))
        found = distinct(labels)
        if own is None:
            own = _match_outputs(prediction, labels)
        places = places_of(own, found.tolist())
        absent = np.array([name for name, at in zip(own, places, strict=True) if at is None])
        if len(own) - len(absent) < len(found):
            raise _other_labels(own, found)
        if absent.dtype.kind == "U" and found.dtype.kind in "iuf":  # H2O keeps numbers as text
            with suppress(ValueError):
                absent = absent.astype(found.dtype)
        return cls(np.union1d(found, absent) if len(absent) else found)

    def targets(self, labels: Vector) -> Indices:
        """Each row's class, as the number of its column."""
        return number_labels(labels, self.labels)

    def known_to(self, scorer: Scorer) -> Bools:
        """Which classes the model was trained on."""
        return np.isin(np.arange(len(self.labels)), self._places(scorer))

    def align(self, scorer: Scorer, prediction: Prediction) -> Prediction:
        """The prediction with a column for each class, in order."""
        places, (probability, logits) = self._places(scorer), prediction
        if probability.ndim == 1:
            probability = np.column_stack([1 - probability, probability])
            logits = None if logits is None else np.column_stack([-logits, logits]) / 2
        if probability.shape[1] != len(places):
            raise EvenoddsError(
                f"The model scores {probability.shape[1]} classes, but there are {len(places)}. "
                "Give it one output for each class."
            )
        if places == list(range(len(self.labels))):
            return Prediction(probability, logits)
        shape = (len(probability), len(self.labels))
        chances = np.zeros(shape)
        chances[:, places] = probability
        if logits is None:
            return Prediction(chances)
        margins = np.full(shape, np.log(UNSEEN_SHARE / shape[1]))
        margins += logsumexp(logits, axis=1, keepdims=True)
        margins[:, places] = logits
        return Prediction(chances, margins)

    def columns(self, chance: Floats) -> Floats:
        return chance

    def decide(self, chance: Floats) -> Vector:
        return np.asarray(self.labels[chance.argmax(axis=1)])

    def _places(self, scorer: Scorer) -> list[int]:
        if (own := scorer.classes) is None:
            return list(range(len(self.labels)))
        places = [place for place in places_of(own, self.labels.tolist()) if place is not None]
        if len(places) < len(own):
            raise _other_labels(own, self.labels)
        return places


AnyClasses = Classes | ManyClasses


def classes_in(labels: Vector, pos_label: object) -> AnyClasses:
    """The classes that occur among the labels."""
    found = distinct(labels)
    if len(found) <= 2:
        return Classes.choose(found, pos_label)
    _refuse_positive(pos_label, len(found))
    return ManyClasses(found)


def classes_of(
    scorer: Scorer, prediction: Prediction, labels: Vector | None, pos_label: object
) -> AnyClasses:
    """Those of a model that the user trained, as its prediction and any labels show them."""
    if prediction.probability.ndim == 2:
        _refuse_positive(pos_label, prediction.probability.shape[1])
        return ManyClasses.of_model(scorer, prediction, labels)
    found = np.empty(0) if labels is None else distinct(labels)
    if len(found) > 2:
        raise EvenoddsError(
            f"The model scores two classes, but y holds {len(found)}. Give it one output for each "
            "class, or use the labels that it was trained on."
        )
    if len(found) == 2:
        return Classes.choose(found, pos_label)
    own = scorer.classes
    return Classes(np.array([0, 1]), 1) if own is None else Classes.choose(np.array(own), pos_label)


def _refuse_positive(pos_label: object, count: int) -> None:
    if pos_label is not None:
        raise EvenoddsError(
            f"pos_label is {pos_label!r}, but of {count} classes none is the positive one. Leave "
            "it out, or merge the classes into two."
        )


def _match_outputs(prediction: Prediction, labels: Vector) -> list[Any]:
    """The class of each output of a model that has no names for them."""
    found, width = distinct(labels), prediction.probability.shape[1]
    try:
        matched = match_classes(np.nan_to_num(prediction.probability), labels)
    except EvenoddsError as error:
        cause = str(error).partition(". ")[0]  # the cure is another here
        raise EvenoddsError(
            f"{cause}. The model has no classes_, so give y as the number of each row's output, "
            f"from 0 to {width - 1}."
        ) from None
    return found.tolist() if len(found) == width else list(matched.classes)


def _other_labels(own: list[Any], found: Vector) -> EvenoddsError:
    return EvenoddsError(
        f"The model was trained on the classes {own}, but y holds {found.tolist()}. "
        "Use the same labels."
    )
