"""An audit of several classes and those of its groups, judged together: all that a report tells."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evenodds._core import progress
from evenodds.metrics._auditing import verdicts
from evenodds.metrics._class_audit import ClassAudit
from evenodds.metrics._class_verdict import ClassVerdict
from evenodds.metrics._review import full_results


class ClassFinding(NamedTuple):
    audit: ClassAudit
    verdict: ClassVerdict

    def to_dict(self, draws: int) -> dict[str, Any]:
        audit = self.audit
        return {
            "rows": audit.rows.size,
            "clusters": audit.top_label.rows.cluster_count,
            **full_results(audit, self.verdict, draws),
            "classes": class_entries(audit),
        }


def class_entries(audit: ClassAudit) -> dict[str, Any]:
    """Each class's point values, for JSON."""
    return {str(name): each._asdict() for name, each in audit.class_values().items()}


@dataclass(frozen=True)
class ClassReview:
    name: str
    overall: ClassFinding
    groups: dict[str, ClassFinding]
    draws: int

    @property
    def is_miscalibrated(self) -> bool:
        """Whether the scores are, overall or in any group."""
        findings = (self.overall, *self.groups.values())
        return any(each.verdict.status == "miscalibrated" for each in findings)

    def to_dict(self) -> dict[str, Any]:
        """For JSON: the counts, verdict and intervals, and the same for each group."""
        found = self.overall.to_dict(self.draws)
        for group, each in progress("Groups", iterable=self.groups.items()):
            found.setdefault("groups", {})[group] = each.to_dict(self.draws)
        return found


def review_classes(
    overall: ClassAudit,
    groups: Mapping[str, ClassAudit] | None = None,
    *,
    name: str,
    tolerance: float | None = None,
    draws: int = 1000,
) -> ClassReview:
    audits = [overall, *(groups or {}).values()]
    judged = verdicts(audits, tolerance) if groups else [overall.verdict(tolerance)]
    whole, *by_group = map(ClassFinding, audits, judged)
    return ClassReview(name, whole, dict(zip(groups or {}, by_group, strict=True)), draws)
