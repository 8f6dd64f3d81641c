"""A fitted calibrator of several classes: all that predicting needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, ScoreType, Strategy
from evenodds.calibration._classes.maps import ClassMap, EachClass, Softmax
from evenodds.calibration._classes.scores import SUM_SLACK, ClassScores, as_class_scores
from evenodds.calibration._explaining import explain_blend
from evenodds.calibration._fitted import Candidate, check_stated
from evenodds.calibration._matching import Label
from evenodds.calibration._validation import require

TAKES = {"probability": "probabilities", "margin": "logits"}


@dataclass(frozen=True)
class FittedClasses:
    """`classes` name the columns. Probabilities below `least` are raised to it before a log."""

    method: str
    score_type: ScoreType
    classes: tuple[Label, ...]
    least: float
    map: ClassMap
    candidates: tuple[Candidate, ...] = ()
    bins: int = 10
    strategy: Strategy = "uniform"

    def __post_init__(self) -> None:
        width = len(self.classes)
        require(len(set(self.classes)) == width > 1, "the classes are too few, or repeat")
        require(self.map.takes(width), "the map is for another number of classes")
        require(0 < self.least < 1, "the least probability lies outside (0, 1)")

    @property
    def keeps_top_class(self) -> bool:
        return self.map.keeps_top_class

    def predict(self, scores: ArrayLike) -> Floats:
        """Each class's probability, in the order of `classes`."""
        x = as_class_scores(scores, self.score_type)
        if x.shape[1] != len(self.classes):
            raise EvenoddsError(
                f"scores has {x.shape[1]} columns, but this calibrator was fitted to "
                f"{len(self.classes)} classes. Give a column for each, in the same order."
            )
        checked, out = ClassScores(x, self.score_type, self.least), np.empty(x.shape)
        for part in checked.chunks():
            out[part] = self.map(checked.take(part))
        return out

    def check_scale(self, scores: ArrayLike, stated: ScoreType | None = None) -> None:
        """Refuse probabilities where logits are due, unless the user has `stated` the kind."""
        check_stated(stated, self.score_type, TAKES[self.score_type])
        if stated or self.score_type != "margin":
            return
        x = as_class_scores(scores, "margin")
        if x.min() >= 0 and np.abs(x.sum(axis=1) - 1).max() <= SUM_SLACK:
            raise EvenoddsError(
                "This calibrator takes logits, but every row sums to 1 and has no negative score, "
                "as probabilities do. Give it the logits. If these are logits, say so with "
                "score_type='margin', or on the command line with --margin."
            )

    def explain(self) -> str:
        """What was fitted, what it takes, whether the top class can change and, for `auto`, why."""
        top = "never changes" if self.keeps_top_class else "can change"
        closing = (
            f"It takes {TAKES[self.score_type]} of {len(self.classes)} classes. "
            f"It {top} which class is on top."
        )
        if not self.candidates:
            return f"Fitted with the method {self.method}{_detail(self.map)}. {closing}"
        reason = (
            "The shares are those that did best on held-out rows; uncalibrated has a head start."
        )
        return explain_blend(self.candidates, closing, reason)


def _detail(fitted: ClassMap) -> str:
    if isinstance(fitted, EachClass):
        return ", for each class against the rest"
    if isinstance(fitted, Softmax) and fitted.keeps_top_class:
        return f": the logits are divided by {1 / fitted.diagonal[0]:.4g}"
    return ""
