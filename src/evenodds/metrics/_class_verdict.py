"""The verdict on several classes: on the top label, on all classes together, and on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evenodds._core import progress
from evenodds.metrics._binned_errors import ClassGaps
from evenodds.metrics._class_estimates import ClassEstimates
from evenodds.metrics._estimates import bounded
from evenodds.metrics._significance import Tests, holm, pooled_tests
from evenodds.metrics._verdict import (
    ALPHA,
    Conclusion,
    GapVerdict,
    Status,
    Verdict,
    check_tolerance,
    examine,
    mean_doubt,
    status_of,
    tolerance_for,
    verdict_gaps,
)

# Of the chance of a false alarm. The single classes divide theirs equally.
TOP_SHARE, CLASSWISE_SHARE, SINGLE_SHARE = 0.5, 0.25, 0.25
MOST_ROUNDING = 0.005  # that of two decimals


@dataclass(frozen=True)
class ClassVerdict(Conclusion):
    """What an audit of several classes concludes. `str` gives it in words.

    Attributes
    ----------
    status : {"miscalibrated", "calibrated", "undecided"}
        Miscalibrated if any part is. Calibrated if `top_label` and `classwise` both are.
    p_value : float or None
        The least of the parts' p-values, all of which are corrected together.
    top_label : Verdict
        On the highest probability of each row, as the chance that its class is right.
    classwise : (status, p_value, tests, gap, tolerance)
        On all classes together. Its gap is half the sum of the classes' gaps: the share of the
        probability that lies on the wrong classes.
    classes : dict of Verdict
        On each class against the rest.
    """

    top_label: Verdict
    classwise: GapVerdict
    classes: dict[Any, Verdict]

    @property
    def miscalibrated_classes(self) -> list[Any]:
        """Their names, from the largest gap down."""
        names = [name for name, each in self.classes.items() if each.status == "miscalibrated"]
        return sorted(names, key=lambda name: -(self.classes[name].gap.estimate or 0))


def judge_classes(audits: Sequence[ClassEstimates], tolerance: float | None) -> list[ClassVerdict]:
    """Verdicts whose chance of any false alarm, in any part of any of them, is at most 5%."""
    check_tolerance(tolerance)
    family = sum(len(each.rows.classes) + 2 for each in audits)
    alone = [
        _examine_parts(each, tolerance, ALPHA / len(audits), family)
        for each in progress("Verdicts", iterable=audits, disable=len(audits) == 1)
    ]
    shares = [share for each in audits for share in _shares(len(each.rows.classes))]
    adjusted = iter(holm([part.p_value for parts in alone for part in parts], shares))
    return [
        _joined(each.rows.classes, *(part.corrected(next(adjusted)) for part in parts))
        for each, parts in zip(audits, alone, strict=True)
    ]


def _shares(count: int) -> list[float]:
    return [TOP_SHARE, CLASSWISE_SHARE, *[SINGLE_SHARE / count] * count]


def _examine_parts(
    estimates: ClassEstimates, tolerance: float | None, alpha: float, family: int
) -> list[Any]:
    """The top label's verdict, the classwise one and each class's, all still uncorrected."""
    top, shares = estimates.top, _shares(len(estimates.rows.classes))
    top_level, classwise_level, *levels = (1 - alpha * share for share in shares)
    # Among many small probabilities, some that were rounded to 0 are bound to come true.
    rounding = min(estimates.rows.scores.least, MOST_ROUNDING)
    singles, summed, doubt = [], ClassGaps(), 0.0
    for each, level in zip(estimates.each_class(), levels, strict=True):
        # A gap is a mean over all rows, so a class that is seldom predicted gets less of one.
        own = tolerance and tolerance * min(1, 2 * each.value("mean_probability"))
        gaps = verdict_gaps(each.evidence)
        singles.append(examine(each, gaps, own, level, family, rounding))
        summed.add(gaps)
        doubt += mean_doubt(each.evidence)

    tests = Tests(None, None, None)
    if estimates.rows.clusters is None:  # a cluster's shock could move any number of classes
        tests = pooled_tests([each.tests for each in singles])
    gap, _ = bounded(
        summed.estimate() / 2, lambda: summed.bounds(top.evidence, classwise_level) / 2
    )
    allowed = tolerance_for(doubt / 2) if tolerance is None else float(tolerance)
    p_value = tests.combined()
    return [
        examine(top, verdict_gaps(top.evidence), tolerance, top_level, family, rounding),
        GapVerdict(status_of(p_value, gap, allowed), p_value, tests, gap, allowed),
        *singles,
    ]


def _joined(
    names: Sequence[Any], top: Verdict, classwise: GapVerdict, *singles: Verdict
) -> ClassVerdict:
    parts = (top, classwise, *singles)
    status: Status = "undecided"
    if any(part.status == "miscalibrated" for part in parts):
        status = "miscalibrated"
    elif top.status == classwise.status == "calibrated":
        status = "calibrated"
    p_value = min((part.p_value for part in parts if part.p_value is not None), default=None)
    return ClassVerdict(status, p_value, top, classwise, dict(zip(names, singles, strict=True)))
