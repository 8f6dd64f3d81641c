"""A fitted calibrator: all that predicting needs, without scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, Rows, Scores, ScoreType, Strategy, as_scores
from evenodds.calibration._curves import BetaCurve, Bracket, Curve, Logistic

CHUNK = 1 << 16  # rows at a time, so that the temporaries stay in cache
TAKES = {"probability": "probabilities", "margin": "margins, such as log-odds"}
NOT_METHODS = {
    "shift": "a shift of the log-odds",
    "logistic": "a line in the log-odds",
    "long_tailed_spline": "a spline for long tails",
    "steps": "smoothed steps",
}
# For the chance that some margins would all lie in [0, 1].
DOUBTED_BELOW, REFUSED_BELOW, USUAL_UNIT_SHARE = 1e-3, 1e-9, 0.25


class Candidate(NamedTuple):
    """One of the curves that `auto` tried: its share of the blend, and its held-out losses."""

    name: str
    share: float
    log_loss: float
    brier: float


@dataclass(frozen=True)
class Fitted:
    """`unit_share` is the share of the fitted margins that lay in [0, 1], where that is known."""

    method: str
    score_type: ScoreType
    limits: tuple[float, float]
    curve: Curve
    candidates: tuple[Candidate, ...] = ()
    bins: int = 10
    strategy: Strategy = "uniform"
    unit_share: float | None = None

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

    def check_scale(self, scores: ArrayLike, stated: ScoreType | None = None) -> None:
        """Object to probabilities where margins are due, unless the user has `stated` the kind."""
        if stated not in (None, self.score_type):
            raise EvenoddsError(
                f"This calibrator takes {TAKES[self.score_type]}, and not a {stated}. Give it "
                "the kind of score that it was fitted to."
            )
        if stated or self.score_type != "margin":
            return
        x = as_scores(scores, "margin")
        if x[0] < 0 or x[0] > 1 or x.min() < 0 or x.max() > 1:
            return
        chance = (self.unit_share or USUAL_UNIT_SHARE) ** len(np.unique(x[:1000]))
        message = (
            "This calibrator takes margins or log-odds, but every score lies in [0, 1], as "
            "probabilities do. Give it the positive class's margins. If these are margins, "
            "say so with score_type='margin', or on the command line with --margin."
        )
        if chance < REFUSED_BELOW and self.unit_share:
            raise EvenoddsError(message)
        if chance < DOUBTED_BELOW:
            warnings.warn(message, stacklevel=3)

    def explain(self) -> str:
        """What was fitted, what it takes and, for `auto`, why."""
        ranking = "keeps" if self.curve.keeps_ranking else "may tie or change"
        closing = f"It takes {TAKES[self.score_type]}. It {ranking} the ranking of the scores."
        if not self.candidates:
            return f"Fitted with the method {self.method}{_formula(self.curve)}. {closing}"
        ranked = sorted(self.candidates, key=lambda each: (-each.share, each.log_loss))
        names = [NOT_METHODS.get(each.name, each.name) for each in ranked]
        used = [f"{name} ({c.share:.0%})" for name, c in zip(names, ranked, strict=True) if c.share]
        choice = f"blends {', '.join(used)}" if len(used) > 1 else f"chose {names[0]}"
        if len(used) == 1 and names[0] == "uncalibrated":
            choice = "leaves the scores as they are"
        lines = [
            f"auto {choice}. {closing}",
            "Shares follow the cross-validated log loss; uncalibrated has a head start.",
            f"{'candidate':<26}{'share':>6}{'log loss':>11}{'Brier':>10}",
            *(
                f"{name:<26}{c.share:>6.0%}{c.log_loss:>11.5f}{c.brier:>10.5f}"
                for name, c in zip(names, ranked, strict=True)
            ),
        ]
        return "\n".join(lines)


def unit_share(rows: Rows) -> float | None:
    """The share of margins in [0, 1], counting one more row inside and one more outside."""
    if rows.scores.score_type != "margin":
        return None
    is_inside = (rows.scores.score >= 0) & (rows.scores.score <= 1)
    inside = np.count_nonzero(is_inside) if rows.counts is None else rows.counts @ is_inside
    return float((inside + 1) / (rows.size + 2))


def _formula(curve: Curve) -> str:
    """The numbers of a curve that has only a few."""
    if isinstance(curve, BetaCurve):
        return f": log-odds = {curve.a:.4g} ln p - {curve.b:.4g} ln(1 - p) {curve.c:+.4g}"
    if isinstance(curve, Logistic) and len(curve.knots) == 1:
        x = "probability" if curve.axis == "probability" else "log-odds or margin"
        slope, intercept = curve.slopes[0], curve.log_odds(np.zeros(1))[0]
        return f": slope {slope:.4g} and intercept {intercept:z.4g}, from {x} to log-odds"
    return ""
