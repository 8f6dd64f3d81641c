"""How much a sum over the rows would vary in another sample, given their weights and clusters."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenodds._core import Floats, Indices, Rows, Strategy, chunks, sigmoid
from evenodds.metrics._interval import NoIntervalError, t_quantile
from evenodds.metrics._samples import Samples
from evenodds.metrics._strips import Strips, equal_runs

FEW_CLUSTERS = 5


class Outcomes(NamedTuple):
    """What a row adds to a sum for each unit of its weight, if negative and if positive."""

    negative: Floats
    positive: Floats

    @classmethod
    def residuals(cls, p: Floats, factor: Floats | float = 1.0) -> "Outcomes":
        """The factor times the outcome less `p`."""
        negative = -factor * p
        return cls(negative, negative + factor)

    def take(self, which: Indices | slice) -> "Outcomes":
        return Outcomes(self.negative[which], self.positive[which])

    def minus(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(self.negative - other.negative, self.positive - other.positive)


class Spread(NamedTuple):
    """A sum's variance and third cumulant, and how far one unseen outcome would move it."""

    variance: float
    skew: float
    fall: float
    rise: float

    def reaches(self, quantile: float) -> tuple[float, float]:
        """How far an interval reaches down and up.

        As in Wilson's interval, the variance is the one at the interval's end: a sum that is made
        of rare, large steps varies more if more of them are to be expected. One unseen step is
        counted with the seen ones, so that a sample without any still allows for some.
        """

        def reach(skew: float, step: float) -> float:
            growth = max(0.0, skew + step**3) / (self.variance + step**2 or 1.0)
            half = quantile**2 * growth / 2
            return float(half + np.sqrt(half**2 + quantile**2 * self.variance))

        return reach(-self.skew, self.fall), reach(self.skew, self.rise)

    def around(self, value: float, quantile: float) -> tuple[float, float]:
        """The ends of that interval."""
        down, up = self.reaches(quantile)
        return value - down, value + up


class Evidence:
    """Rows pooled by forecast, with the noise of sums over them.

    `apart` takes the rows as independent, which is all that a point value needs.
    """

    def __init__(self, rows: Rows, bins: int, strategy: Strategy) -> None:
        self.rows = rows
        self.apart = Samples.of(rows, bins, strategy)
        self.forecasts, self.p = self.apart.forecasts, self.apart.forecasts.p
        self.weight, self.positives = self.apart.weight[0], self.apart.positives[0]
        self.total = float(self.apart.total[0])
        self.is_plain = rows.weights is None and rows.clusters is None

    @cached_property
    def samples(self) -> Samples:
        """Unlike `apart`, with variances that allow for clusters."""
        if self.rows.clusters is None:
            return self.apart
        widening = (t_quantile(0.95, self.freedom) / t_quantile(0.95, np.inf)) ** 2
        return replace(self.apart, design_effect=self.design_effect * widening)

    @property
    def negatives(self) -> Floats:
        """Made anew each time, since it may be as long as the rows."""
        return np.asarray(self.weight - self.positives)

    @property
    def strips(self) -> Strips:
        return self.apart.strips[0]

    @cached_property
    def strip_weights(self) -> Floats:
        """The weight of a negative and of a positive in each strip: shape (2, strips)."""
        return np.asarray(self.apart.class_weights[0][:, self.strips.starts])

    def strip_variances(self, rate: Floats) -> Floats:
        """The variance of each strip's positives at that rate, if the rows are independent."""
        negative, positive = self.strip_weights
        typical: Floats = negative * rate + positive * (1 - rate)
        return self.strips.weight * rate * (1 - rate) * typical

    @cached_property
    def places(self) -> Indices:
        """Each row's place among the forecasts."""
        return np.unique(self.rows.scores.score, return_inverse=True)[1]

    def run_of(self, starts: Indices) -> Indices:
        """Which run each forecast is in, given where the runs start."""
        return np.repeat(np.arange(len(starts)), np.diff(starts, append=len(self.p)))

    def observed(self, outcomes: Outcomes) -> Floats:
        """Each row's value, from those at each forecast."""
        by_row = outcomes.take(self.places)
        return np.where(self.rows.labels, by_row.positive, by_row.negative)

    def squared(self, outcomes: Outcomes) -> Floats:
        """The sum of the rows' squared, weighted values at each forecast."""
        squares, sums = self.apart.class_squares, np.empty(len(self.p))
        for part in chunks(len(sums)):
            classes = (self.weight[part] - self.positives[part], self.positives[part])
            negatives, positives = classes if squares is None else squares[0][:, part]
            negative, positive = outcomes.take(part)
            sums[part] = negatives * negative**2 + positives * positive**2
        return sums

    def cluster_sums(self, outcomes: Outcomes, starts: Indices) -> Any:
        """A sparse array of each cluster's sum in each run of forecasts."""
        from scipy.sparse import csr_array

        places = (self.rows.clusters, self.run_of(starts)[self.places])
        values = self.rows.weighted(self.observed(outcomes))
        return csr_array((values, places), (self.rows.cluster_count, len(starts)))

    def run_variances(self, outcomes: Outcomes, starts: Indices) -> tuple[Floats, Floats]:
        """The sandwich variance of each run's sum: with the rows apart, and with their clusters."""
        apart = np.add.reduceat(self.squared(outcomes), starts)
        if self.rows.clusters is None:
            return apart, apart
        return apart, self.cluster_sums(outcomes, starts).power(2).sum(axis=0)

    @cached_property
    def _levelled(self) -> Floats:
        """The forecasts, shifted to expect as many positives as there are, if that can be done."""
        return sigmoid(self.forecasts.log_odds + np.nan_to_num(self.apart.shifts[0]))

    @cached_property
    def local_effect(self) -> float:
        """By how much clusters multiply the variance within a tenth of the rows."""
        if self.rows.clusters is None:
            return 1.0
        starts, rate = equal_runs(self.weight, 10), self._levelled
        if self.rows.rarer_count:  # an error that all clusters share is not noise
            gaps = np.add.reduceat(self.positives - self.weight * rate, starts)
            rate = rate + (gaps / np.add.reduceat(self.weight, starts))[self.run_of(starts)]
        apart, together = self.run_variances(Outcomes.residuals(rate), starts)
        return max(1.0, float(together.sum() / (apart.sum() or 1.0)))

    @cached_property
    def design_effect(self) -> float:
        """The most by which clusters multiply the variance of the level, the slope or a bin."""
        if self.rows.clusters is None:
            return 1.0
        level = self.observed(Outcomes.residuals(self._levelled))
        lean = self.p - self.weight @ self.p / self.total
        slope = level * lean[self.places]
        slope -= self.rows.weighted(slope).sum() / self.total
        return max(self.local_effect, *map(self.rows.design_effect, (level, slope)))

    @cached_property
    def freedom(self) -> float:
        """One less than the effective number of independent units: rows, or else clusters."""
        if self.rows.clusters is None:
            return float(self.apart.class_sizes[0].sum()) - 1
        mass = np.bincount(self.rows.clusters, self.rows.mass) / self.total
        return float(1 / (mass @ mass)) - 1

    @cached_property
    def rarer_size(self) -> float:
        """The effective number of independent rows, or clusters, that hold the rarer class."""
        sizes = self.apart.class_sizes[0]
        if self.rows.clusters is None or not sizes.all():
            return float(sizes.min())
        is_rarer = self.rows.labels == sizes.argmin()
        mass = np.bincount(self.rows.clusters, self.rows.weighted(is_rarer / self.total))
        return float(mass.sum() ** 2 / (mass @ mass))

    def quantile(self, level: float, *, by_class: bool = False) -> float:
        """Student's. A metric `by_class` is only as well known as its rarer class."""
        freedom = min(self.freedom, self.rarer_size - 1) if by_class else self.freedom
        quantile = t_quantile(level, freedom)
        if (self.rows.cluster_count or FEW_CLUSTERS) < FEW_CLUSTERS:
            raise NoIntervalError(f"It needs {FEW_CLUSTERS} clusters.")
        if self.rows.size < 2:
            raise NoIntervalError("It needs two rows.")
        return quantile

    @cached_property
    def step(self) -> float:
        """How far one more row, or cluster, of the rarer class would move a mean."""
        rarer = int(2 * self.positives.sum() < self.total)
        weight = self.strips.weight @ self.strip_weights[rarer] / self.total
        return float(weight * self.design_effect / self.total)

    def spread(self, outcomes: Outcomes) -> Spread:
        """Of a sum that is zero on these rows, from its values at each forecast."""
        if not self.is_plain:
            return self._spread_by_row(lambda part: outcomes.take(self.places[part]))
        variance, skew, effects = 0.0, 0.0, np.zeros(2)
        for part in chunks(len(self.p)):
            weight, positives, some = self.weight[part], self.positives[part], outcomes.take(part)
            for mass, values in zip((weight - positives, positives), some, strict=True):
                moment = mass * values
                variance += moment @ values
                moment *= values
                skew += moment @ values
            effects += _worse_effects(some, weight)
        return Spread(variance, skew, *self._steps(effects))

    def row_spread(self, outcomes: Outcomes) -> Spread:
        """The same, from its values for each row."""
        return self._spread_by_row(outcomes.take)

    def _spread_by_row(self, outcomes_of: Callable[[slice], Outcomes]) -> Spread:
        rows = self.rows
        variance, skew, effects, totals = 0.0, 0.0, np.zeros(2), np.empty(len(rows))
        for part in chunks(len(rows)):
            some = outcomes_of(part)
            single = np.where(rows.labels[part], some.positive, some.negative)
            mass = np.ones(len(single)) if rows.mass is None else rows.mass[part]
            totals[part] = mass * single
            if rows.weights is not None:
                single *= rows.weights[part]
                some = Outcomes(*(self.apart.class_weights[0][:, self.places[part]] * some))
            variance += float(totals[part] @ single)
            skew += float(totals[part] * single @ single)
            effects += _worse_effects(some, mass)
        if rows.clusters is not None:
            sums = np.bincount(rows.clusters, totals)
            together = sums @ sums * (1 + 1 / max(self.freedom, 1))
            if together > variance:
                variance, skew = float(together), float(sums**2 @ sums)
        return Spread(variance, skew, *self._steps(effects))

    def row_mean(self, values: Outcomes) -> float:
        """The mean of the values, which are for each row, of the outcomes that happened."""
        happened = np.where(self.rows.labels, values.positive, values.negative)
        return float(self.rows.weighted(happened).sum() / self.total)

    def mean_spread(self, values: Outcomes) -> Spread:
        """The noise of that mean."""
        mean = self.row_mean(values)
        return self.row_spread(Outcomes(*((each - mean) / self.total for each in values)))

    def _steps(self, effects: Floats) -> tuple[float, float]:
        """The root-mean-square, over the rows, of the worse outcome's effect in each direction."""
        fall, rise = np.sqrt(effects / self.total) * self.design_effect
        return float(fall), float(rise)


def _worse_effects(outcomes: Outcomes, weight: Floats) -> list[float]:
    """The weighted sum of the squares of the worse outcome's effect, downwards and upwards."""
    return [weight @ extreme(extreme(*outcomes), 0) ** 2 for extreme in (np.minimum, np.maximum)]
