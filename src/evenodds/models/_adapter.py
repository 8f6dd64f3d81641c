"""What evenodds needs from a model, whichever library it comes from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from evenodds._core import EvenoddsError

Vector: TypeAlias = NDArray[Any]
OnProgress: TypeAlias = Callable[[float], None]


class Prediction(NamedTuple):
    """The chance of the second class, and its log-odds or margin if the model can give them."""

    probability: Vector
    log_odds: Vector | None = None

    @classmethod
    def from_log_odds(cls, log_odds: Vector) -> Self:
        return cls(expit(log_odds.astype(float)), log_odds.astype(float))

    def score(self, score_type: str) -> Vector:
        """What a calibrator of that score type takes."""
        is_margin = score_type == "margin"
        return self.log_odds if is_margin and self.log_odds is not None else self.probability

    def of_first_class(self) -> "Prediction":
        if self.log_odds is None:
            return Prediction(1 - self.probability)
        return Prediction.from_log_odds(-self.log_odds)


class Adapter(ABC):
    """A model, and the options that its library's training call takes."""

    _classes: list[Any] | None = None

    def __init__(self, model: Any, fit_options: dict[str, Any] | None = None) -> None:
        self.model = model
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
    def untrained(self) -> Self:
        """A copy with the same settings and nothing learnt."""

    @property
    @abstractmethod
    def is_trained(self) -> bool: ...

    @property
    def classes(self) -> list[Any] | None:
        """The trained model's classes in order; None if it knows them only as 0 and 1."""
        return self._classes

    def _numbered(self, labels: Vector) -> Vector:
        """Labels as 0 and 1, for a library that would not remember their names."""
        classes, target = np.unique(labels, return_inverse=True)
        self._classes = classes.tolist()
        return target

    @abstractmethod
    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        """Train, and pass on the share that is done where the library tells it."""

    @abstractmethod
    def predict(self, features: Any) -> Prediction: ...

    def losses(self) -> list[float]:
        """The training loss after each epoch, if the model has epochs."""
        return []

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...


def instantiate(description: dict[str, Any]) -> Any:
    """The object that a `_target_` block describes."""
    import hydra

    try:
        return hydra.utils.instantiate(description, _convert_="all")
    except hydra.errors.InstantiationException as error:
        raise EvenoddsError(" ".join(str(error).split())) from error
