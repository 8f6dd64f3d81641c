"""scikit-learn's way with several classes: a binary calibrator for each one against the rest."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, ScoreType
from evenodds.calibration import Calibrator


@dataclass(frozen=True)
class AgainstRest:
    """Each calibrator takes its class's column as it is. A class without one gets 0.

    A `Calibrator` of several classes would first turn margins into probabilities, by the softmax.
    """

    calibrators: dict[Any, Calibrator | None]
    score_type: ScoreType

    def predict(self, scores: ArrayLike) -> Floats:
        """The calibrators' probabilities over their sum; even chances where all are 0."""
        columns, count = np.asarray(scores), len(self.calibrators)
        if columns.shape[1:] != (count,):
            raise EvenoddsError(f"scores has shape {columns.shape}. Pass {count} columns.")
        chances = np.zeros(columns.shape)
        for place, calibrator in enumerate(self.calibrators.values()):
            if calibrator is not None:
                chances[:, place] = calibrator.fitted_.predict(columns[:, place])
        chances[~chances.any(axis=1)] = 1
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def save(self, *_: object, **__: object) -> NoReturn:
        """Refuse, since no calibrator file can hold these."""
        raise EvenoddsError(
            "With several classes, 'sigmoid' and 'isotonic' fit a calibrator for each, which "
            "cannot be saved or exported as one. Fit with 'auto', 'platt' or 'ovr_isotonic', or "
            "pickle the whole model."
        )

    to_onnx = save

    def explain(self) -> str:
        method = next(each.method for each in self.calibrators.values() if each is not None)
        return (
            f"Method: {method}, for each of {len(self.calibrators)} classes against the rest. Each "
            "row is then divided by its sum. The top class can change."
        )
