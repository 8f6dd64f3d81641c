"""A fitted calibrator: all that predicting needs, without scikit-learn."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import (
    LONG_CHUNK,
    EvenoddsError,
    Floats,
    Rows,
    Scores,
    ScoreType,
    Strategy,
    as_scores,
    chunks,
)
from evenodds.calibration._base_rates import RateChange, check_rates, estimate_rates
from evenodds.calibration._curves import Bracket, Curve
from evenodds.calibration._explaining import explain_blend, spell_numbers
from evenodds.calibration._formulas import (
    Algebra,
    Axes,
    NoFormulaError,
    Value,
    formula_of,
    group_formula,
    scale_odds,
)
from evenodds.calibration._group_names import UNKNOWN, Groups, check_grouping, group_name
from evenodds.calibration._one_row import Numbers, lone_score

TAKES = {"probability": "probabilities", "margin": "margins, such as log-odds"}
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
    """A curve, then each group's adjustment, and then the change of base rate.

    `unit_share` is the share of the fitted margins that lay in [0, 1], and `base_rate` the share
    of positives among the fitted rows, where those are known. `column` names the scores in the
    file that fitted it.
    """

    method: str
    score_type: ScoreType
    limits: tuple[float, float]
    curve: Curve
    candidates: tuple[Candidate, ...] = ()
    bins: int = 10
    strategy: Strategy = "uniform"
    unit_share: float | None = None
    base_rate: float | None = None
    groups: Groups | None = None
    rate_change: RateChange | None = None
    column: str = ""

    def __post_init__(self) -> None:
        if self.rate_change and len(self.rate_change.new) != 1:
            raise ValueError("a binary calibrator has one base rate")

    @property
    def keeps_ranking(self) -> bool:
        """Among all rows, which two groups' adjustments do not."""
        return self.curve.keeps_ranking and not self.groups

    @property
    def keeps_top_class(self) -> bool:
        is_symmetric = self.method in ("temperature", "uncalibrated")
        return is_symmetric and not (self.groups or self.rate_change)

    def predict(self, scores: ArrayLike, by: ArrayLike | None = None) -> Floats:
        check_grouping(self.groups, has_groups=by is not None)
        return self._apply(self.curve, scores, by)

    def predict_one(self, scores: object, by: object = None) -> float | None:
        """The same for a lone plain score, many times sooner. None for any other input."""
        score = lone_score(scores, self.score_type)
        if score is None or (by is None) != (self.groups is None):
            return None
        code = UNKNOWN
        if self.groups:
            name = by[0] if type(by) is list and len(by) == 1 else by
            if not isinstance(name, str | int | float):
                return None
            code = self.groups.codes.get(group_name(name), UNKNOWN)
        return self._one_row(score, code)

    @cached_property
    def _one_row(self) -> Callable[[float, int], float | None]:
        algebra = Numbers(self.score_type, self.limits)
        try:
            formula = self.formula(algebra)
        except NoFormulaError:
            return lambda score, code: None
        return lambda score, code: formula(Axes(algebra, score), code)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_one_row"}

    def formula(self, algebra: Algebra) -> Callable[[Axes, Value], Value]:
        """From the score's axes and the group to the probability."""
        common = formula_of(self.curve, algebra)
        adjust = self.groups and group_formula(self.groups.adjustments, algebra)
        factor = self.rate_change and self.rate_change.odds_factor

        def calibrate(axes: Axes, group: Value) -> Value:
            p = adjust(common(axes), axes, group) if adjust else common(axes)
            return scale_odds(p, factor, algebra.greatest) if factor else p

        return calibrate

    def predict_interval(self, scores: ArrayLike) -> Floats:
        if not isinstance(self.curve, Bracket):
            raise EvenoddsError(f"{self.method!r} gives no interval. Use the method 'venn_abers'.")
        if self.groups:
            raise EvenoddsError("A calibrator with groups gives no interval. Fit it without by.")
        bounds = (self.curve.lower, self.curve.upper)
        return np.column_stack([self._apply(bound, scores) for bound in bounds])

    def _apply(self, curve: Curve, scores: ArrayLike, by: ArrayLike | None = None) -> Floats:
        x = as_scores(scores, self.score_type)
        codes = self.groups.find(by, len(x)) if self.groups and by is not None else None
        out = np.empty(len(x))
        for part in chunks(len(x), LONG_CHUNK):
            p = curve(chunk := Scores(x[part], self.score_type, self.limits))
            if self.groups and codes is not None:
                p = self.groups.adjustments.apply(p, chunk, codes[part])
            if self.rate_change:
                p = scale_odds(p, self.rate_change.odds_factor, np.maximum)
            out[part] = p
        return out

    def with_base_rate(self, rate: ArrayLike, fitted_rate: ArrayLike | None = None) -> Self:
        return replace(self, rate_change=RateChange(self._rate(fitted_rate), check_rates(rate, 1)))

    def estimate_base_rate(self, scores: ArrayLike, fitted_rate: ArrayLike | None = None) -> float:
        """From the common calibrator at the base rate of the fit."""
        (fitted,) = self._rate(fitted_rate)
        p = replace(self, groups=None, rate_change=None).predict(scores)
        return float(estimate_rates(np.column_stack([1 - p, p]), np.array([1 - fitted, fitted]))[1])

    def _rate(self, stated: ArrayLike | None) -> Floats:
        if stated is not None:
            return check_rates(stated, 1)
        if self.rate_change:
            return self.rate_change.fitted
        if self.base_rate is None:
            raise EvenoddsError(
                "This calibrator does not hold the base rate of the rows that fitted it. Give "
                "that rate as fitted_rate, or fit the calibrator again."
            )
        return np.array([self.base_rate])

    def check_scale(self, scores: ArrayLike, stated: ScoreType | None = None) -> None:
        """Object to probabilities where margins are due, unless the user has `stated` the kind."""
        check_stated(stated, self.score_type, TAKES[self.score_type])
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
        steps = [step.explain() for step in (self.groups, self.rate_change) if step]
        return "\n".join([self._explain_curve(), *steps])

    def _explain_curve(self) -> str:
        ranking = "keeps" if self.curve.keeps_ranking else "may tie or change"
        closing = f"It takes {TAKES[self.score_type]}. It {ranking} the ranking of the scores."
        if not self.candidates:
            return f"Fitted with the method {self.method}{spell_numbers(self.curve)}. {closing}"
        reason = "Shares follow the held-out log loss; the simplest curves have a head start."
        return explain_blend(self.candidates, closing, reason)


def check_stated(stated: ScoreType | None, score_type: ScoreType, in_words: str) -> None:
    """Refuse scores that the user has `stated` to be of another kind than the fitted ones."""
    if stated not in (None, score_type):
        raise EvenoddsError(
            f"This calibrator takes {in_words}, and not a {stated}. Give it the kind of score "
            "that it was fitted to."
        )


def unit_share(rows: Rows) -> float | None:
    """The share of margins in [0, 1], counting one more row inside and one more outside."""
    if rows.scores.score_type != "margin":
        return None
    is_inside = (rows.scores.score >= 0) & (rows.scores.score <= 1)
    inside = np.count_nonzero(is_inside) if rows.counts is None else rows.counts @ is_inside
    return float((inside + 1) / (rows.size + 2))
