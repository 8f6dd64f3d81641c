"""The audit: how good, and how well calibrated, some probabilities are."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import (
    EvenoddsError,
    Floats,
    Rows,
    Strategy,
    check_bins,
    sum_chunks,
    unknown,
    write_text,
)
from evenodds.metrics._bootstrap import bootstrap, check_draws
from evenodds.metrics._decisions import NetBenefit, net_benefit
from evenodds.metrics._estimates import Estimates
from evenodds.metrics._evidence import Evidence
from evenodds.metrics._glossary import MEANINGS
from evenodds.metrics._grades import Grade, grade_table, split_grades
from evenodds.metrics._interval import Interval, defined
from evenodds.metrics._reliability import (
    Reliability,
    binned_reliability,
    corp_reliability,
    smooth_reliability,
)
from evenodds.metrics._samples import merged_bins, spiegelhalter_sums
from evenodds.metrics._significance import calibration_tests
from evenodds.metrics._verdict import Conclusion, Verdict, judge

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

    from evenodds.metrics._class_review import ClassReview
    from evenodds.metrics._review import Review


class TestResult(NamedTuple):
    statistic: float | None
    p_value: float | None


class BaseAudit(ABC):
    """What the audits of two classes and of several do alike."""

    meanings: ClassVar[dict[str, str]]

    def __init__(self, rows: Any, bins: int = 10, strategy: Strategy = "uniform") -> None:
        check_bins(bins, strategy)
        self.rows, self.bins, self.strategy = rows, bins, strategy

    @property
    @abstractmethod
    def _estimates(self) -> Any:
        """An object with `value`, `interval` and `minus`."""

    @property
    @abstractmethod
    def _plotted(self) -> "Audit": ...

    @abstractmethod
    def _review(self, name: str, tolerance: float | None) -> "Review | ClassReview": ...

    @abstractmethod
    def verdict(self, tolerance: float | None = None) -> Conclusion: ...

    def _checked(self, metrics: tuple[str, ...] | None, draws: int = 0) -> tuple[str, ...]:
        """Those metrics, or all."""
        for metric in metrics or ():
            if metric not in self.meanings:
                raise unknown("metric", metric, self.meanings)
        if draws != 0:
            check_draws(draws)
        return tuple(self.meanings) if metrics is None else metrics

    def __getitem__(self, metric: str) -> float | None:
        """One metric, computed when it is first asked for."""
        self._checked((metric,))
        return defined(self._estimates.value(metric))

    def to_dict(self) -> dict[str, float | None]:
        """Every metric's point value."""
        return {metric: self[metric] for metric in self.meanings}

    def __repr__(self) -> str:
        lines = (
            f"{name:<25} {'undefined' if value is None else format(value, '.4g')}"
            for name, value in self.to_dict().items()
        )
        return "\n".join([str(self.verdict()), *lines])

    def intervals(
        self,
        *,
        metrics: tuple[str, ...] | None = None,
        draws: int = 1000,
        level: float = 0.95,
        seed: int = 0,
    ) -> dict[str, Interval]:
        """Each metric with its interval, whose ends are None where `why_no_interval` says why.

        Most are closed forms. `draws` and `seed` set the simulated noise behind those of
        smooth_ece, miscalibration, discrimination, ici, e50 and e90; 0 draws leaves those out.
        """
        metrics = self._checked(metrics, draws)
        return {name: self._estimates.interval(name, level, draws, seed)[0] for name in metrics}

    def why_no_interval(self, metric: str, *, draws: int = 1000) -> str | None:
        """Why the metric has no interval on these rows; None if it has one."""
        self._checked((metric,), draws)
        reason: str | None = self._estimates.interval(metric, draws=draws)[1]
        return reason

    def difference(
        self,
        other: Self,
        *,
        metrics: tuple[str, ...] | None = None,
        draws: int = 1000,
        level: float = 0.95,
        seed: int = 0,
    ) -> dict[str, Interval]:
        """This audit's metrics minus another's of the same rows, with paired intervals."""
        metrics = self._checked(metrics, draws)
        self._check_paired(other)
        return {
            name: self._estimates.minus(other._estimates, name, level, draws, seed)
            for name in metrics
        }

    def _check_paired(self, other: Self) -> None:
        if type(other) is not type(self):
            raise EvenoddsError("A paired interval needs two audits with the same classes.")
        for part in ("labels", "weights", "counts", "clusters"):
            if not np.array_equal(getattr(self.rows, part), getattr(other.rows, part)):
                raise EvenoddsError(
                    f"The two audits differ in their {part}. "
                    "A paired interval needs the same rows in the same order."
                )

    def to_frame(self, *, draws: int = 1000, level: float = 0.95, seed: int = 0) -> "pl.DataFrame":
        """A polars table: metric, estimate, low, high, meaning, and why it has no interval."""
        import polars as pl

        metrics = self._checked(None, draws)
        found = {name: self._estimates.interval(name, level, draws, seed) for name in metrics}
        numbers = dict.fromkeys(Interval._fields, pl.Float64)
        return pl.DataFrame(
            [(name, *ends, self.meanings[name], reason) for name, (ends, reason) in found.items()],
            {"metric": pl.String, **numbers, "meaning": pl.String, "no_interval": pl.String},
            orient="row",
        )

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the report's diagram, by default on pyplot's current axes."""
        from evenodds._render import plot_audit

        return plot_audit(self._plotted, ax, **style)

    def to_html(
        self,
        path: str | PathLike[str] | None = None,
        *,
        name: str = "the scores",
        tolerance: float | None = None,
    ) -> str:
        """The report as one self-contained page, which is also written to `path` if given."""
        from evenodds._render import audit_blocks, to_html

        page = to_html(audit_blocks(self._review(name, tolerance), figures=True))
        if path is not None:
            write_text(Path(path), page)
        return page

    def _repr_html_(self) -> str:
        from evenodds._render import audit_blocks, to_html_fragment

        return to_html_fragment(audit_blocks(self._review("the scores", None), figures=True))


class Audit(BaseAudit):
    """Metrics of one set of probabilities; see `audit`. An undefined value is None."""

    rows: Rows
    meanings = MEANINGS

    @property
    def _plotted(self) -> "Audit":
        return self

    def _review(self, name: str, tolerance: float | None) -> "Review":
        from evenodds.metrics._review import review

        return review({name: self}, tolerance=tolerance)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.rows, self.bins, self.strategy)

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._evidence)

    @cached_property
    def _z(self) -> float:
        """Spiegelhalter's z of plain rows is a sum, and quicker than sorting them for it."""
        rows = self.rows
        if rows.mass is not None or rows.clusters is not None:
            return self._estimates.value("spiegelhalter_z")
        sums = sum_chunks(spiegelhalter_sums, rows.scores.probability, rows.labels)
        return float(sums[0]) / math.sqrt(sums[1]) if sums[1] > 0 else float(sums[0]) * math.inf

    def __getitem__(self, metric: str) -> float | None:
        return defined(self._z) if metric == "spiegelhalter_z" else super().__getitem__(metric)

    def to_dict(self) -> dict[str, float | None]:
        """Every metric's point value, and the p-values of the two classical tests."""
        return super().to_dict() | {
            "spiegelhalter_p": self.spiegelhalter().p_value,
            "hosmer_lemeshow_p": self.hosmer_lemeshow().p_value,
        }

    def verdict(self, tolerance: float | None = None) -> Verdict:
        """Whether the probabilities are miscalibrated, calibrated, or the rows cannot tell.

        `tolerance` is the mean gap between probability and true rate that still counts as
        calibrated. By default it is 0.02, or a tenth of the mean of min(p, 1 - p) if that is less.

        Examples
        --------
        >>> from evenodds import audit
        >>> audit([1, 0], [0.01, 0.01], counts=[200, 9800]).verdict().status
        'miscalibrated'
        >>> audit([1, 0], [0.01, 0.01], counts=[2, 98]).verdict().status
        'undecided'
        """
        return judge([self._estimates], tolerance)[0]

    def p_value(self) -> float | None:
        """Of "the probabilities are exactly calibrated": in level, slope and shape."""
        return calibration_tests(self._evidence).combined()

    def spiegelhalter(self) -> TestResult:
        """Spiegelhalter's (1986) z and its two-sided p-value."""
        return TestResult(defined(self._z), defined(math.erfc(abs(self._z) / math.sqrt(2))))

    def hosmer_lemeshow(self, *, fitted_parameters: int = 0) -> TestResult:
        """The Hosmer-Lemeshow test over the audit's bins.

        On held-out rows each bin is a degree of freedom. The textbook's two fewer
        (`fitted_parameters=2`) are for a logistic model that was fitted to these very rows.
        Bins that expect next to no rows of a class are merged with their neighbours: the
        chi-squared distribution would otherwise reject confident models far too often.
        """
        from scipy.special import chdtrc

        if self._estimates.value("hosmer_lemeshow") == math.inf:  # the impossible has happened
            return TestResult(None, 0.0)
        gaps, variances = merged_bins(self._evidence.samples)
        statistic, freedom = float(np.sum(gaps**2 / variances)), len(gaps) - fitted_parameters
        return TestResult(statistic, float(chdtrc(freedom, statistic)) if freedom > 0 else None)

    def slope_interval(self, *, level: float = 0.95) -> Interval:
        """The calibration slope with its interval."""
        return self._estimates.interval("slope", level)[0]

    def draws(self, metrics: tuple[str, ...], draws: int, seed: int = 0) -> dict[str, Floats]:
        """Bootstrap draws. Those of two audits of the same rows pair up, given the same seed."""
        self._checked(metrics)
        return bootstrap(
            [self.rows], metrics, bins=self.bins, strategy=self.strategy, draws=draws, seed=seed
        )[0]

    def reliability(
        self, kind: Literal["binned", "corp", "smooth"] = "binned", *, level: float = 0.95
    ) -> Reliability:
        """The reliability curve and its band."""
        if kind == "binned":
            return binned_reliability(self._evidence.samples, level)
        if kind == "corp":
            return corp_reliability(self._evidence.samples, level)
        if kind == "smooth":
            return smooth_reliability(self._evidence, level)
        raise unknown("kind of reliability curve", kind, ["binned", "corp", "smooth"])

    def net_benefit(self, thresholds: ArrayLike | None = None) -> NetBenefit:
        """The decision curve; by default, over the range of the probabilities.

        Examples
        --------
        >>> from evenodds import audit
        >>> audit([0, 0, 1, 1], [0.1, 0.6, 0.7, 0.8]).net_benefit([0.5]).model
        array([0.25])
        """
        return net_benefit(self._evidence, thresholds)

    def grades(self, names: ArrayLike | None = None) -> list[Grade]:
        """A one-sided binomial test for each rating grade, from the lowest probability up.

        `names` gives each row's grade. By default each distinct probability is one.

        Examples
        --------
        >>> from evenodds import audit
        >>> (grade,) = audit([1, 0], [0.01, 0.01], counts=[4, 96]).grades()
        >>> grade.events, round(grade.p_value, 4)
        (4, 0.0184)
        """
        return grade_table(split_grades(self.rows, names))

    @property
    def distinct_scores(self) -> int:
        return len(self._evidence.p)
