"""Audits of several score columns and groups, judged together: all that a report tells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from evenodds._core import progress
from evenodds.metrics._audit import Audit, BaseAudit
from evenodds.metrics._auditing import verdicts
from evenodds.metrics._grades import Grade
from evenodds.metrics._interval import Interval
from evenodds.metrics._verdict import Conclusion, Verdict, tolerance_for

COMPARED = ("brier", "log_loss", "auc", "ece")
FEW_SCORES = 25  # so few distinct scores are rating grades
GRADE_ALPHA = 0.01  # low, since these tests come on top of the verdicts' 5%


class Finding(NamedTuple):
    audit: Audit
    verdict: Verdict

    def to_dict(self, draws: int) -> dict[str, Any]:
        rows = self.audit.rows
        counts = {"rows": rows.size, "events": rows.events, "clusters": rows.cluster_count}
        return counts | full_results(self.audit, self.verdict, draws)


def full_results(audit: BaseAudit, verdict: Conclusion, draws: int) -> dict[str, Any]:
    """The verdict and every interval, for JSON."""
    metrics = {
        name: ends._asdict() | {"no_interval": audit.why_no_interval(name, draws=draws)}
        for name, ends in audit.intervals(draws=draws).items()
    }
    return {"verdict": verdict.to_dict() | {"text": str(verdict)}, "metrics": metrics}


@dataclass(frozen=True)
class Review:
    """`overall` has a finding for each score column, and `groups` the same for each group.

    `grades` has a table for each column that has grades. `threshold` is the one for given costs.
    """

    overall: dict[str, Finding]
    groups: dict[str, dict[str, Finding]]
    grades: dict[str, list[Grade]] = field(default_factory=dict)
    threshold: float | None = None
    draws: int = 1000
    tolerance: float | None = None

    @property
    def is_miscalibrated(self) -> bool:
        """Whether any column is: overall, in any group or in any grade."""
        parts = (self.overall, *self.groups.values())
        statuses = (finding.verdict.status for part in parts for finding in part.values())
        return "miscalibrated" in statuses or any(map(self.failed_grades, self.grades))

    def failed_grades(self, column: str) -> list[Grade]:
        """Those with clearly more events than their probability and its tolerance allow."""
        return [
            grade
            for grade in self.grades[column]
            if grade.corrected_p_value is not None
            and grade.corrected_p_value < GRADE_ALPHA / len(self.grades)
            and grade.rate - grade.probability > self._tolerance_at(grade.probability)
        ]

    def _tolerance_at(self, p: float) -> float:
        return tolerance_for(min(p, 1 - p)) if self.tolerance is None else self.tolerance

    def differences(self) -> dict[tuple[str, str], dict[str, Interval]]:
        """Each column minus each later one."""
        pairs = list(combinations(self.overall, 2))
        return {
            (a, b): self.overall[a].audit.difference(
                self.overall[b].audit, metrics=COMPARED, draws=self.draws
            )
            for a, b in (progress("Comparing", iterable=pairs) if pairs else [])
        }

    def to_dict(self) -> dict[str, Any]:
        """For JSON: each column's counts, verdict and intervals, and the same for its groups."""
        found = {name: each.to_dict(self.draws) for name, each in self.overall.items()}
        for group, findings in progress("Groups", iterable=self.groups.items()):
            for name, each in findings.items():
                found[name].setdefault("groups", {})[group] = each.to_dict(self.draws)
        for (name, other), changes in self.differences().items():
            ends = {metric: change._asdict() for metric, change in changes.items()}
            found[name].setdefault("minus", {})[other] = ends
        for name, grades in self.grades.items():
            failed = self.failed_grades(name)
            found[name]["grades"] = [
                grade._asdict() | {"failed": grade in failed} for grade in grades
            ]
        if self.threshold is not None:
            for name, each in self.overall.items():
                benefit = each.audit.net_benefit(self.threshold)._asdict()
                found[name]["net_benefit"] = {key: float(x[0]) for key, x in benefit.items()}
        return found


def has_grades(audit: Audit) -> bool:
    return audit.distinct_scores <= min(FEW_SCORES, audit.rows.size / 10)


def review(
    overall: Mapping[str, Audit],
    groups: Mapping[str, Mapping[str, Audit]] | None = None,
    *,
    tolerance: float | None = None,
    grade_names: Any = None,
    threshold: float | None = None,
    draws: int = 1000,
) -> Review:
    parts = [overall, *(groups or {}).values()]
    judged = iter(verdicts((each for part in parts for each in part.values()), tolerance))
    whole, *by_group = (
        {name: Finding(each, next(judged)) for name, each in part.items()} for part in parts
    )
    grades = {
        name: each.grades(grade_names)
        for name, each in overall.items()
        if grade_names is not None or has_grades(each)
    }
    findings = dict(zip(groups or {}, by_group, strict=True))
    return Review(whole, findings, grades, threshold, draws, tolerance)
