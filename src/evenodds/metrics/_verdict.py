"""The verdict: miscalibrated, calibrated within a tolerance, or undecided."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from evenodds._core import EvenoddsError
from evenodds.calibration import is_reversed
from evenodds.metrics._binned_errors import Gaps
from evenodds.metrics._estimates import Estimates, bounded
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._interval import Interval
from evenodds.metrics._significance import Tests, calibration_tests, holm
from evenodds.metrics._strips import equal_runs

ALPHA = 0.05
WIDEST_TOLERANCE, RELATIVE_TOLERANCE = 0.02, 0.1
MOST_GAP_BINS = 50
RARE = 0.1  # a class below this share has its errors told as ratios


Status: TypeAlias = Literal["miscalibrated", "calibrated", "undecided"]


@dataclass(frozen=True)
class Conclusion:
    """What every kind of verdict has. `str` gives it in words."""

    status: Status
    p_value: float | None

    def __str__(self) -> str:
        from evenodds._render import verdict_text

        return verdict_text(self)

    def to_dict(self) -> dict[str, Any]:
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, Conclusion):
        return value.to_dict()
    return value._asdict() if isinstance(value, Interval | Tests) else value


@dataclass(frozen=True)
class GapVerdict(Conclusion):
    """A test, and a gap that is held against a tolerance."""

    tests: Tests
    gap: Interval
    tolerance: float

    def corrected(self, p_value: float | None) -> Self:
        """The verdict with a p-value that allows for other tests."""
        return replace(self, p_value=p_value, status=status_of(p_value, self.gap, self.tolerance))


@dataclass(frozen=True)
class Verdict(GapVerdict):
    """What an audit concludes. `str` gives it in words.

    Attributes
    ----------
    status : {"miscalibrated", "calibrated", "undecided"}
    p_value : float or None
        Of "the probabilities are exactly calibrated", corrected for `family`.
    tests : (level, slope, shape)
        The uncorrected p-values of the test's parts.
    gap : Interval
        The mean distance between probability and true rate, without what noise adds to it. The
        interval holds for all of `family` at once.
    tolerance : float
        The mean gap that still counts as calibrated.
    level : {"too high", "too low", None}
    spread : {"reversed", "too wide", "too narrow", None}
        What is clearly wrong with miscalibrated scores, on average and in their slope.
    rare_class : {"positive", "negative", None}
        The class, if any, that is under a tenth of the rows or is forecast to be.
    observed, expected : float
        The (weighted) number of positives, or of negatives if those are the rare class.
    ratio, slope : Interval
        `observed` over `expected`, and the calibration slope.
    family : int
        How many verdicts were corrected together.
    """

    level: Literal["too high", "too low"] | None
    spread: Literal["reversed", "too wide", "too narrow"] | None
    rare_class: Literal["positive", "negative"] | None
    observed: float
    expected: float
    ratio: Interval
    slope: Interval
    family: int

    def corrected(self, p_value: float | None) -> Self:
        found = super().corrected(p_value)
        return found if found.status == "miscalibrated" else replace(found, level=None, spread=None)


def status_of(p_value: float | None, gap: Interval, tolerance: float) -> Status:
    if gap.high is not None and gap.high <= tolerance:
        return "calibrated"
    if p_value is not None and p_value < ALPHA and (gap.estimate or 0) > tolerance:
        return "miscalibrated"
    return "undecided"


def check_tolerance(tolerance: float | None) -> None:
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= float(tolerance) < 1):
        raise EvenoddsError(
            f"tolerance is {tolerance!r}. Give a mean gap in probability from 0 to below 1, such "
            "as 0.02 for two percentage points."
        )


def judge(audits: Sequence[Estimates], tolerance: float | None) -> list[Verdict]:
    """Verdicts whose chance of any false alarm, or of any false "calibrated", is at most 5%."""
    check_tolerance(tolerance)
    family = len(audits)
    alone = [
        examine(each, verdict_gaps(each.evidence), tolerance, 1 - ALPHA / family, family)
        for each in audits
    ]
    return list(map(Verdict.corrected, alone, holm([each.p_value for each in alone])))


def mean_doubt(evidence: Evidence) -> float:
    """The chance that the scores give to the less likely outcome."""
    return float(evidence.weight @ np.minimum(evidence.p, 1 - evidence.p) / evidence.total)


def tolerance_for(doubt: float) -> float:
    """Two points, or a tenth of the doubt."""
    return min(WIDEST_TOLERANCE, RELATIVE_TOLERANCE * doubt)


def verdict_gaps(evidence: Evidence) -> Gaps:
    """The gaps in bins that follow the rows and the doubt, and grow in number with the events."""
    strips = evidence.strips
    count = int(np.clip(round(2 * evidence.apart.class_sizes.min() ** 0.25), 2, MOST_GAP_BINS))
    starts = strips.starts
    if len(starts) > 2 * count:
        doubt = strips.weight * (strips.p * (1 - strips.p) + 1e-300)
        starts = starts[equal_runs(strips.weight / evidence.total + doubt / doubt.sum(), count)]
    return Gaps.of(evidence, starts)


def _negatives_ratio(evidence: Evidence, observed: float, expected: float) -> Interval:
    if expected < 1e-50 * evidence.total:
        return Interval(None, None, None)
    ratio = observed / expected
    outcomes = Outcomes.residuals(1 - ratio * (1 - evidence.p), -1 / expected)
    spread = evidence.spread(outcomes)
    interval, _ = bounded(
        ratio, lambda: spread.around(ratio, evidence.quantile(1 - ALPHA)), (0, np.inf)
    )
    return interval


def examine(
    estimates: Estimates,
    gaps: Gaps,
    tolerance: float | None,
    gap_level: float,
    family: int,
    rounding: float = 0.0,
) -> Verdict:
    """One verdict, whose p-value is not yet corrected for the others of its family."""
    evidence = estimates.evidence
    tolerance = tolerance_for(mean_doubt(evidence)) if tolerance is None else float(tolerance)
    gap = bounded(gaps.estimate(), lambda: gaps.mean_bounds(gap_level))[0]
    tests, slope = calibration_tests(evidence, rounding), estimates.interval("slope")[0]
    p_value = tests.combined()
    status = status_of(p_value, gap, tolerance)

    observed, expected = float(evidence.positives.sum()), float(evidence.weight @ evidence.p)
    is_low, rarer = observed > expected, RARE * evidence.total
    rare_class: Literal["positive", "negative"] | None = None
    if min(observed, expected) < rarer:
        rare_class = "positive"
    elif max(observed, expected) > evidence.total - rarer:
        rare_class = "negative"
    if rare_class == "negative":
        observed = float(evidence.negatives.sum())
        expected = float(evidence.weight @ (1 - evidence.p))
        ratio = _negatives_ratio(evidence, observed, expected)
    else:
        ratio = estimates.interval("observed_expected")[0]

    level: Literal["too high", "too low"] | None = None
    spread: Literal["reversed", "too wide", "too narrow"] | None = None
    if status == "miscalibrated":
        # Extreme scores can fail the test of level by their slope alone, so the ratio decides.
        if ratio.low is None or ratio.high is None or not ratio.low <= 1 <= ratio.high:
            level = "too low" if is_low else "too high"
        if estimates.value("auc") < 0.5 and is_reversed(evidence.rows):
            spread = "reversed"
        elif slope.high is not None and slope.high < 1:
            spread = "too wide"
        elif slope.low is not None and slope.low > 1:
            spread = "too narrow"
    return Verdict(
        status=status,
        p_value=p_value,
        tests=tests,
        gap=gap,
        tolerance=tolerance,
        level=level,
        spread=spread,
        rare_class=rare_class,
        observed=observed,
        expected=expected,
        ratio=ratio,
        slope=slope,
        family=family,
    )
