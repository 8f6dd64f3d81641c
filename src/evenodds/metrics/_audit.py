"""The audit: how good, and how well calibrated, some probabilities are."""

import math
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, Rows, Strategy, check_bins, sigmoid, unknown
from evenodds.metrics._bootstrap import Interval, Resampler, bootstrap, defined, percentile_interval
from evenodds.metrics._noise import normal_interval
from evenodds.metrics._reliability import Reliability, binned_reliability, corp_reliability
from evenodds.metrics._samples import Forecasts, Samples, merged_bins, spiegelhalter_sums

CHUNK = 1 << 13  # rows at a time, so that the temporaries stay in cache
METRICS = (
    "accuracy",
    "f1",
    "auc",
    "brier",
    "log_loss",
    "ece",
    "ece_debiased",
    "mce",
    "smooth_ece",
    "miscalibration",
    "discrimination",
    "uncertainty",
    "slope",
    "intercept",
    "spiegelhalter_z",
    "hosmer_lemeshow",
    "base_rate",
    "mean_probability",
)


class TestResult(NamedTuple):
    statistic: float | None
    p_value: float | None


class Audit:
    """Metrics of one set of probabilities; see `audit`. An undefined value is None."""

    def __init__(self, rows: Rows, bins: int = 10, strategy: Strategy = "uniform") -> None:
        check_bins(bins, strategy)
        self.rows, self.bins, self.strategy = rows, bins, strategy
        self._values: dict[str, float] = {}

    @cached_property
    def _samples(self) -> Samples:
        if self.rows.weights is not None:
            return Resampler(self.rows, self.bins, self.strategy)(np.ones((1, len(self.rows))))
        p, weight, positives = self.rows.pooled("score")
        sums = (weight[None], positives[None], weight[None])
        return Samples(Forecasts(p), *sums, self.bins, self.strategy)

    def _unsorted_z(self) -> float:
        """Spiegelhalter's z is a plain sum over the rows, and quicker than sorting them for it."""
        rows, sums = self.rows, np.zeros(2)
        for first in range(0, len(rows), CHUNK):
            part = slice(first, first + CHUNK)
            p = rows.scores.score[part]
            gaps, squares = rows.labels[part] - p, None
            if rows.weights is not None:
                gaps, squares = gaps * rows.weights[part], rows.weights[part] ** 2
            sums += spiegelhalter_sums(p, gaps, squares)
        with np.errstate(all="ignore"):
            return float(sums[0] / np.sqrt(sums[1]))

    def _value(self, metric: str) -> float:
        if metric not in self._values:
            self._values[metric] = (
                self._unsorted_z()
                if metric == "spiegelhalter_z"
                else self._samples.compute(_known((metric,)))[metric][0]
            )
        return self._values[metric]

    def __getitem__(self, metric: str) -> float | None:
        """One metric, computed when it is first asked for."""
        return defined(self._value(metric))

    def to_dict(self) -> dict[str, float | None]:
        """Every metric's point value, and the p-values of the two tests."""
        return {metric: self[metric] for metric in METRICS} | {
            "spiegelhalter_p": self.spiegelhalter().p_value,
            "hosmer_lemeshow_p": self.hosmer_lemeshow().p_value,
        }

    def __repr__(self) -> str:
        return "\n".join(
            f"{name:<18} {'undefined' if value is None else format(value, '.4g')}"
            for name, value in self.to_dict().items()
        )

    def spiegelhalter(self) -> TestResult:
        """Spiegelhalter's (1986) z and its two-sided p-value."""
        z = self._value("spiegelhalter_z")
        return TestResult(defined(z), defined(math.erfc(abs(z) / math.sqrt(2))))

    def hosmer_lemeshow(self, *, fitted_parameters: int = 0) -> TestResult:
        """The Hosmer-Lemeshow test over the audit's bins.

        On held-out rows each bin is a degree of freedom. The textbook's two fewer
        (`fitted_parameters=2`) are for a logistic model that was fitted to these very rows.
        Bins that expect next to no rows of a class are merged with their neighbours: the
        chi-squared distribution would otherwise reject confident models far too often.
        """
        from scipy.special import chdtrc

        if self._value("hosmer_lemeshow") == math.inf:  # something impossible has happened
            return TestResult(None, 0.0)
        gaps, variances = merged_bins(self._samples)
        statistic, freedom = float(np.sum(gaps**2 / variances)), len(gaps) - fitted_parameters
        return TestResult(statistic, float(chdtrc(freedom, statistic)) if freedom > 0 else None)

    def p_value(self) -> float | None:
        """One p-value for "the probabilities are calibrated": both tests, by Bonferroni's rule."""
        tests = (self.spiegelhalter(), self.hosmer_lemeshow())
        values = [test.p_value for test in tests if test.p_value is not None]
        return min(1.0, len(values) * min(values)) if values else None

    def slope_interval(self, *, level: float = 0.95) -> Interval:
        """The calibration slope with its Wald interval, which needs no resampling."""
        samples, slope = self._samples, self["slope"]
        if slope is None or (fit := samples.cox[0]) is None:
            return Interval(None, None, None)
        design = samples.forecasts.cox_design
        p = sigmoid(fit.coefficients @ design)
        bread = np.linalg.pinv(fit.hessian)[0] @ design
        error = math.sqrt(bread**2 @ (samples.squares[0] * p * (1 - p)))
        return normal_interval(slope, error, level)

    def draws(self, metrics: tuple[str, ...], draws: int, seed: int = 0) -> dict[str, Floats]:
        """Bootstrap draws. Those of two audits of the same rows pair up, given the same seed."""
        return bootstrap(
            [self.rows],
            _known(metrics),
            bins=self.bins,
            strategy=self.strategy,
            draws=draws,
            seed=seed,
        )[0]

    def intervals(
        self,
        *,
        metrics: tuple[str, ...] = METRICS,
        draws: int = 1000,
        level: float = 0.95,
        seed: int = 0,
    ) -> dict[str, Interval]:
        """Percentile bootstrap intervals. Those of ECE and its kin lie too high near zero."""
        drawn = self.draws(metrics, draws, seed)
        return {name: percentile_interval(self[name], drawn[name], level) for name in metrics}

    def difference(
        self,
        other: "Audit",
        *,
        metrics: tuple[str, ...] = METRICS,
        draws: int = 1000,
        level: float = 0.95,
        seed: int = 0,
    ) -> dict[str, Interval]:
        """This audit's metrics minus another's of the same rows, with paired intervals."""
        ours, theirs = self.rows, other.rows
        same_weights = np.array_equal(np.asarray(ours.weights), np.asarray(theirs.weights))
        if not (np.array_equal(ours.labels, theirs.labels) and same_weights):
            raise EvenoddsError(
                "The two audits differ in their labels or weights. "
                "A paired interval needs the same rows in the same order."
            )
        first, second = (each.draws(metrics, draws, seed) for each in (self, other))
        return {
            name: difference_interval(self[name], other[name], first[name], second[name], level)
            for name in metrics
        }

    def reliability(
        self, kind: Literal["binned", "corp"] = "binned", *, level: float = 0.95
    ) -> Reliability:
        """The reliability curve and its consistency band."""
        if kind == "binned":
            return binned_reliability(self._samples, level)
        if kind == "corp":
            return corp_reliability(self.rows, level)
        raise unknown("kind of reliability curve", kind, ["binned", "corp"])


def difference_interval(
    first: float | None,
    second: float | None,
    first_draws: Floats,
    second_draws: Floats,
    level: float = 0.95,
) -> Interval:
    estimate = None if first is None or second is None else first - second
    with np.errstate(invalid="ignore"):
        return percentile_interval(estimate, first_draws - second_draws, level)


def _known(metrics: tuple[str, ...]) -> tuple[str, ...]:
    for metric in metrics:
        if metric not in METRICS:
            raise unknown("metric", metric, METRICS)
    return metrics


def audit(
    labels: ArrayLike,
    probabilities: ArrayLike,
    bins: int = 10,
    strategy: Strategy = "uniform",
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: object = None,
) -> Audit:
    """Measure probabilities against outcomes.

    Parameters
    ----------
    labels, probabilities : array-like of shape (n,) or (n, 1)
        The outcomes, and each row's probability of the positive class.
    bins, strategy : int, {"uniform", "quantile"}
        Equal-width or equal-count bins, for ECE, MCE, Hosmer-Lemeshow and the binned curve.
    sample_weight : array-like of shape (n,)
        Weights of the means. Tests and intervals still count each row as one observation.
    pos_label : object
        The positive class. Not needed for 0/1, -1/1, true/false or yes/no.

    Examples
    --------
    >>> found = audit([0, 0, 1, 1], [0.25, 0.5, 0.5, 0.75])
    >>> found["brier"], found["auc"]
    (0.15625, 0.875)
    """
    rows = Rows.from_arrays(probabilities, labels, sample_weight, pos_label=pos_label)
    return Audit(rows, bins, strategy)
