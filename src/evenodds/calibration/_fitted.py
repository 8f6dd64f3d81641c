"""A fitted calibrator: all that predicting needs, without scikit-learn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, Scores, ScoreType, as_scores
from evenodds.calibration._curves import Bracket, Curve

CHUNK = 1 << 16  # rows at a time, so that the temporaries stay in cache


class Candidate(NamedTuple):
    """One of the curves that `auto` tried: its share of the blend, and its held-out losses."""

    name: str
    share: float
    log_loss: float
    brier: float


@dataclass(frozen=True)
class Fitted:
    method: str
    score_type: ScoreType
    limits: tuple[float, float]
    curve: Curve
    candidates: tuple[Candidate, ...] = ()

    def predict(self, scores: ArrayLike) -> Floats:
        return self._apply(self.curve, scores)

    def predict_interval(self, scores: ArrayLike) -> Floats:
        if not isinstance(self.curve, Bracket):
            raise EvenoddsError(f"{self.method!r} gives no interval. Use the method 'venn_abers'.")
        bounds = (self.curve.lower, self.curve.upper)
        return np.column_stack([self._apply(bound, scores) for bound in bounds])

    def _apply(self, curve: Curve, scores: ArrayLike) -> Floats:
        x = as_scores(scores, self.score_type)
        out = np.empty(len(x))
        for first in range(0, len(x), CHUNK):
            part = slice(first, first + CHUNK)
            out[part] = curve(Scores(x[part], self.score_type, self.limits))
        return out

    def explain(self) -> str:
        """What was fitted and, for `auto`, why."""
        ranking = "keeps" if self.curve.keeps_ranking else "may tie or change"
        closing = f"It {ranking} the ranking of the scores."
        if not self.candidates:
            return f"Fitted with the method {self.method}. {closing}"
        ranked = sorted(
            self.candidates, key=lambda candidate: (-candidate.share, candidate.log_loss)
        )
        used = [f"{c.name} ({c.share:.0%})" for c in ranked if c.share]
        choice = f"blends {', '.join(used)}" if len(used) > 1 else f"chose {ranked[0].name}"
        if len(used) == 1 and ranked[0].name == "uncalibrated":
            choice = "leaves the scores as they are"
        lines = [
            f"auto {choice}. {closing}",
            "Shares follow the cross-validated log loss; uncalibrated has a head start.",
            f"{'candidate':<20}{'share':>6}{'log loss':>11}{'Brier':>10}",
            *(f"{c.name:<20}{c.share:>6.0%}{c.log_loss:>11.5f}{c.brier:>10.5f}" for c in ranked),
        ]
        return "\n".join(lines)
