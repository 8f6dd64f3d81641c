"""The audit of probabilities for three or more classes."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from evenodds._core import EvenoddsError
from evenodds.calibration import ClassRows, as_class_labels
from evenodds.metrics._audit import Audit, BaseAudit
from evenodds.metrics._class_estimates import ClassEstimates
from evenodds.metrics._class_verdict import ClassVerdict, judge_classes
from evenodds.metrics._glossary import CLASS_MEANINGS
from evenodds.metrics._reliability import Reliability

if TYPE_CHECKING:
    import polars as pl

    from evenodds.metrics._class_review import ClassReview


class ClassValues(NamedTuple):
    """One class's rows, its share of all rows as observed and as predicted, and its ECE."""

    rows: int
    base_rate: float
    mean_probability: float
    ece: float


class ClassAudit(BaseAudit):
    """Metrics of probabilities for several classes; see `audit`. An undefined value is None.

    Examples
    --------
    >>> from evenodds import audit
    >>> found = audit([0, 1, 2], [[0.9, 0.05, 0.05]] * 3, counts=[700, 50, 250])
    >>> round(found["top_label_ece"], 3), found.verdict().miscalibrated_classes
    (0.2, [0, 2])
    >>> round(found.against_rest(2)["observed_expected"], 3)
    5.0
    """

    rows: ClassRows
    meanings = CLASS_MEANINGS

    @property
    def classes(self) -> tuple[Any, ...]:
        """Each column's class."""
        return self.rows.classes

    @cached_property
    def top_label(self) -> Audit:
        """The audit of each row's highest probability, as the chance that its class is right."""
        return Audit(self.rows.top_label(), self.bins, self.strategy)

    def against_rest(self, name: object) -> Audit:
        """The audit of one class's probability, as the chance that a row is of that class."""
        column = int(as_class_labels(np.array([name]), self.classes)[0])
        return Audit(self.rows.against_rest(column), self.bins, self.strategy)

    @cached_property
    def _estimates(self) -> ClassEstimates:
        return ClassEstimates(self.rows, self.top_label._estimates)

    @property
    def _plotted(self) -> Audit:
        return self.top_label

    def _review(self, name: str, tolerance: float | None) -> "ClassReview":
        from evenodds.metrics._class_review import review_classes

        return review_classes(self, name=name, tolerance=tolerance)

    def _check_paired(self, other: Self) -> None:
        super()._check_paired(other)
        if self.classes != other.classes:
            raise EvenoddsError("A paired interval needs the same classes in the same order.")

    def verdict(self, tolerance: float | None = None) -> ClassVerdict:
        """Whether the probabilities are miscalibrated, calibrated, or the rows cannot tell.

        `tolerance` is the mean gap that still counts as calibrated, for the top label and for all
        classes together. By default it is 0.02, and less for a confident model.
        """
        return self._default_verdict if tolerance is None else self._judge(tolerance)

    @cached_property
    def _default_verdict(self) -> ClassVerdict:
        return self._judge(None)

    def _judge(self, tolerance: float | None) -> ClassVerdict:
        return judge_classes([self._estimates], tolerance)[0]

    def p_value(self) -> float | None:
        """Of "the top label's probability and each class's are exactly calibrated"."""
        return self.verdict().p_value

    def reliability(
        self, kind: Literal["binned", "corp", "smooth"] = "binned", *, level: float = 0.95
    ) -> Reliability:
        """The top label's reliability curve and its band."""
        return self.top_label.reliability(kind, level=level)

    def class_values(self) -> dict[Any, ClassValues]:
        """The point values of each class."""
        rows, count = self.rows, len(self.classes)
        mass = np.ones(len(rows.labels)) if rows.mass is None else rows.mass
        columns = (
            np.bincount(rows.labels, rows.counts, count).astype(int).tolist(),
            (np.bincount(rows.labels, mass, count) / mass.sum()).tolist(),
            (mass @ rows.scores.probability / mass.sum()).tolist(),
            self._estimates.class_gaps.each,
        )
        return dict(zip(self.classes, map(ClassValues, *columns), strict=True))

    def by_class(self, tolerance: float | None = None) -> "pl.DataFrame":
        """A polars table with a row for each class: its values, and its verdict with the gap."""
        import polars as pl

        verdicts = self.verdict(tolerance).classes
        numbers = (*ClassValues._fields[1:], "slope", "gap", "gap_low", "gap_high", "p_value")
        return pl.DataFrame(
            [
                (str(name), *values, each.slope.estimate, *each.gap, each.p_value, each.status)
                for name, values in self.class_values().items()
                for each in [verdicts[name]]
            ],
            {"class": pl.String, "rows": pl.Int64}
            | dict.fromkeys(numbers, pl.Float64)
            | {"status": pl.String},
            orient="row",
        )
