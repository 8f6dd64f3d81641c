"""What evenodds needs from a model, whichever library it comes from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from evenodds._core import EvenoddsError, ScoreType
from evenodds.models._features import count_rows, take

Vector: TypeAlias = NDArray[Any]
OnProgress: TypeAlias = Callable[[float], None]

LARGEST = 1e300  # an infinite logit counts as this


class Prediction(NamedTuple):
    """The chance of the second class, and its log-odds or margin if the model can give them.

    For three or more classes, both have a column for each class, and the second holds logits.
    """

    probability: Vector
    log_odds: Vector | None = None

    @classmethod
    def from_log_odds(cls, log_odds: Vector) -> Self:
        margins = log_odds.astype(float)
        if margins.ndim == 1:
            return cls(expit(margins), margins)
        return cls(softmax(margins.clip(-LARGEST, LARGEST), axis=1), margins)

    def score(self, score_type: str) -> Vector:
        """What a calibrator of that score type takes."""
        is_margin = score_type == "margin"
        return self.log_odds if is_margin and self.log_odds is not None else self.probability

    def of_first_class(self) -> "Prediction":
        if self.log_odds is None:
            return Prediction(1 - self.probability)
        # Subtraction rounds a tiny chance to 0, so the margin gives it where the two agree. They
        # need not: a hinge loss or a vote has a margin that is not the probability's log-odds.
        rest, precise = 1 - self.probability, expit(-self.log_odds)
        return Prediction(np.where(np.abs(rest - precise) < 1e-15, precise, rest), -self.log_odds)


class Part(NamedTuple):
    """Labelled rows to train on, and the options of the training call for those rows."""

    features: Any
    labels: Vector
    weights: Vector | None
    options: dict[str, Any]


class Scorer(ABC):
    """A model that can score rows. It is all that calibrating a trained model takes.

    Attributes
    ----------
    score_type : {"probability", "margin"} or None
        How to read the model's output; None while that is left to us.
    kernel_columns : ndarray or None
        The columns of a precomputed kernel that a model trained on some of its rows takes.
    """

    # Whether the library's own labels are 0 and 1, so that its output is the chance of a 1.
    scores_label_one: ClassVar[bool] = False

    score_type: ScoreType | None = None
    kernel_columns: Vector | None = None

    def __init__(self, model: Any, *, score_type: ScoreType | None = None) -> None:
        self.model = model
        self.score_type = score_type

    @classmethod
    @abstractmethod
    def kind_for(cls, model: Any) -> "type[Scorer] | None":
        """The class that wraps that model, or None if this library's do not."""

    @abstractmethod
    def predict(self, features: Any) -> Prediction: ...

    def predict_for(self, features: Any, score_type: ScoreType) -> Prediction:
        """A prediction of which only that score will be used, so that the other can be spared."""
        return self.predict(features)

    @property
    def is_trained(self) -> bool:
        return True

    @property
    def classes(self) -> list[Any] | None:
        """The trained model's classes in order; None if it does not know their names."""
        return None

    @property
    def hides_margin(self) -> bool:
        """Whether scikit-learn would calibrate its probability, for want of a decision_function."""
        return False

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        """The order that named columns must have, if the model would not check it itself.

        `seen` are the names of the columns on which it was trained or calibrated.
        """
        return None

    def cloned_model(self) -> Any:
        """The model for a clone of the wrapper. One that `set_params` cannot change is shared."""
        return self.model


class Adapter(Scorer):
    """A model that can also be copied and trained, and the options of its training call."""

    # A library that keeps a server or a global state trains in the caller's process.
    trains_in_workers: ClassVar[bool] = False

    _classes: list[Any] | None = None

    def __init__(
        self,
        model: Any,
        fit_options: dict[str, Any] | None = None,
        *,
        score_type: ScoreType | None = None,
    ) -> None:
        super().__init__(model, score_type=score_type)
        self.fit_options = fit_options or {}

    @classmethod
    def session(cls) -> AbstractContextManager[None]:
        """Whatever must be running while the model is used."""
        return nullcontext()

    @classmethod
    @abstractmethod
    def build(cls, settings: dict[str, Any], seed: int) -> Self:
        """An untrained, seeded model from its YAML settings. Wrong settings fail here."""

    @abstractmethod
    def untrained(self, features: Any) -> Self:
        """A copy to train on those features: the same settings, and nothing that it will learn."""

    @property
    def classes(self) -> list[Any] | None:
        return self._classes

    def _numbered(self, labels: Vector) -> Vector:
        """Labels as 0, 1, ..., for a library that would not remember their names."""
        if self._classes is None:
            self._classes = np.unique(labels).tolist()
        return np.asarray(np.searchsorted(np.array(self._classes, labels.dtype), labels))

    def expect(self, classes: Vector) -> None:
        """Hear of all the classes before training on rows that may lack some."""

    @abstractmethod
    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        """Train, and pass on the share that is done where the library tells it."""

    @property
    def takes_weights(self) -> bool:
        return True

    @property
    def takes_groups(self) -> bool:
        return False

    @property
    def takes_kernel(self) -> bool:
        """Whether its features have one column for each training row."""
        return False

    def count_rows(self, features: Any) -> int:
        return count_rows(features)

    def take(self, features: Any, rows: Vector) -> Any:
        return take(features, rows)

    def fit_part(self, part: Part, hold_out: Callable[[], tuple[Part, Part]] | None) -> None:
        """Train on those rows. `hold_out` splits them, for a model that needs rows to stop by."""
        self.fit_options = part.options
        self.fit(part.features, part.labels, part.weights, lambda share: None)
        self.fit_options = {}  # they may hold rows, which have no place in a pickle

    def discard(self) -> None:
        """Free a copy that is no longer needed, where the garbage collector would not."""

    def losses(self) -> list[float]:
        """The training loss after each epoch, if the model has epochs."""
        return []

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...


def libraries_of(model: object) -> list[str]:
    """The packages that define the model's class and its bases, nearest first."""
    return list(dict.fromkeys(kind.__module__.partition(".")[0] for kind in type(model).__mro__))


def instantiate(description: dict[str, Any]) -> Any:
    """The object that a `_target_` block describes."""
    import hydra

    try:
        return hydra.utils.instantiate(description, _convert_="all")
    except hydra.errors.InstantiationException as error:
        raise EvenoddsError(" ".join(str(error).split())) from error
