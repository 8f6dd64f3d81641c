"""Every metric, for a batch of weightings of the same forecasts.

The data as they are make a batch of one, and bootstrap draws a larger one, so each formula stands
once. An undefined value is NaN here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from evenodds._core import (
    Bools,
    Floats,
    Indices,
    Rows,
    Scores,
    Solution,
    Strategy,
    Table,
    chunks,
    isotonic_blocks,
    quantile_edges,
    solve,
    sum_chunks,
    sum_runs,
    uniform_edges,
)
from evenodds.calibration import line, separated
from evenodds.metrics._curve import SmoothCurve, level_shift, smooth_curve
from evenodds.metrics._smooth_ece import smooth_ece
from evenodds.metrics._strips import Strips, pooled_strips
from evenodds.metrics._typical_weights import typical_weights

EPSILON = float(np.finfo(float).eps)
THRESHOLD = 0.5

Loss: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]


def squared_errors(p: Floats) -> tuple[Floats, Floats]:
    """The loss of a negative, and of a positive."""
    return p**2, (1 - p) ** 2


def log_losses(p: Floats) -> tuple[Floats, Floats]:
    """The loss of a negative, and of a positive."""
    p = p.clip(EPSILON, 1 - EPSILON)  # as scikit-learn does
    losses = 1 - p, p
    for each in losses:
        np.negative(np.log(each, out=each), out=each)
    return losses


class Forecasts:
    """Distinct scores in rising order, and what the metrics need of them in every draw.

    If they are resampled, arrays that the draws or the metrics share are kept, which is faster.
    Otherwise those are made a chunk at a time, which takes less memory.
    """

    def __init__(self, scores: Scores, *, is_resampled: bool = True) -> None:
        self.scores, self.p, self.is_resampled = scores, scores.probability, is_resampled
        self.cox_start: Floats | None = None
        self._losses: dict[Loss, tuple[Floats, Floats]] = {}

    def __len__(self) -> int:
        return len(self.p)

    @cached_property
    def cut(self) -> int:
        """How many forecasts lie below the threshold."""
        return int(np.searchsorted(self.p, THRESHOLD))

    @property
    def log_odds(self) -> Floats:
        return self.scores.log_odds

    def losses(self, loss: Loss, part: slice) -> tuple[Floats, Floats]:
        if not self.is_resampled:
            return loss(self.p[part])
        if loss not in self._losses:
            self._losses[loss] = loss(self.p)
        of_negatives, of_positives = self._losses[loss]
        return of_negatives[part], of_positives[part]

    def cox_design(self, part: slice) -> Floats:
        log_odds = self.log_odds[part]
        return np.array([log_odds, np.ones(len(log_odds))])


class Bins(NamedTuple):
    """Sums in each bin, of shape (draws, bins)."""

    weight: Floats
    positives: Floats
    expected: Floats
    squares: Floats

    def filled(self) -> "Bins":
        """The first draw's bins that hold rows, of shape (bins,)."""
        used = self.weight[0] > 0
        return Bins(*(column[0, used] for column in self))


def sums_between(
    cuts: Indices, *columns: Floats, formula: Callable[..., Floats] | None = None
) -> Floats:
    """Sum one column, or a formula of several, along the last axis. The cuts may coincide."""
    bounds = np.concatenate([[0], cuts, [columns[0].shape[-1]]])
    filled = bounds[:-1] < bounds[1:]
    if formula is None:
        found = np.add.reduceat(columns[0], bounds[:-1][filled], axis=-1)
    else:
        found = sum_runs(formula, bounds[:-1][filled], *columns)
    sums = np.zeros((*found.shape[:-1], len(filled)))
    sums[..., filled] = found
    return sums


def spiegelhalter_sums(
    p: Floats,
    positives: Floats | Bools,
    weight: Floats | None = None,
    squares: Floats | None = None,
) -> Floats:
    """Half of the Brier score's excess over its expectation, and the variance of that half.

    Without `weight` and `squares`, each entry is one row.
    """
    lean, spread = 0.5 - p, 1 - p
    spread *= p
    spread *= lean
    if weight is None or squares is None:
        return np.array([(positives - p) @ lean, spread @ lean])
    return np.array([(positives - weight * p) @ lean, squares @ (spread * lean)])


@dataclass(frozen=True)
class Samples:
    """At each forecast: the rows' weight and that of the positives, of shape (draws, forecasts).

    With sampling weights, `class_squares` sums their squares for each class, and has shape
    (draws, 2, forecasts). `design_effect` is the factor by which clusters raise variances.
    """

    forecasts: Forecasts
    weight: Floats
    positives: Floats
    class_squares: Floats | None
    bins: int
    strategy: Strategy
    design_effect: float = 1.0

    @classmethod
    def of(cls, rows: Rows, bins: int, strategy: Strategy) -> "Samples":
        """The rows as they are, as a batch of one."""
        (x, weight, positives), by_class = rows.pooled_with_squares("score")
        squares = None if by_class is None else by_class[None]
        forecasts = Forecasts(Scores(x, rows.scores.score_type), is_resampled=False)
        return cls(forecasts, weight[None], positives[None], squares, bins, strategy)

    def __len__(self) -> int:
        return len(self.forecasts)

    def compute(self, names: tuple[str, ...]) -> dict[str, Floats]:
        with np.errstate(all="ignore"):
            return {name: getattr(self, name)() for name in names}

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.weight.sum(axis=1))

    @cached_property
    def total_positives(self) -> Floats:
        return np.asarray(self.positives.sum(axis=1))

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of a negative and of a positive at each forecast: (draws, 2, forecasts)."""
        if self.class_squares is None:
            return np.broadcast_to(1.0, (len(self.weight), 2, len(self.forecasts.p)))
        found = list(map(typical_weights, self.weight, self.positives, self.class_squares))
        return found[0][None] if len(found) == 1 else np.array(found)  # one needs no copy

    @cached_property
    def squares(self) -> Floats:
        """What p (1 - p) is multiplied by to give the variance of calibrated positives."""
        if self.class_squares is None:
            return self.weight if self.design_effect == 1 else self.weight * self.design_effect
        squares = np.empty(self.weight.shape)
        for part in chunks(len(self)):
            p, typical = self.forecasts.p[part], self.class_weights[..., part]
            mixed = typical[:, 0] * p + typical[:, 1] * (1 - p)
            squares[:, part] = self.weight[:, part] * mixed * self.design_effect
        return squares

    @cached_property
    def class_sizes(self) -> Floats:
        """Each class's effective number of rows: shape (draws, 2)."""
        mass = np.column_stack([self._negatives_below(len(self)), self.total_positives])
        if self.class_squares is None:
            return mass
        return np.asarray(mass**2 / self.class_squares.sum(axis=2).clip(min=1e-300))

    @cached_property
    def _all_negatives(self) -> Floats:
        return self.weight - self.positives

    def _classes(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Runs of the forecasts, each with its negatives and its positives."""
        if self.forecasts.is_resampled:
            yield slice(0, len(self)), self._all_negatives, self.positives
            return
        for part in chunks(len(self)):
            yield part, self.weight[:, part] - self.positives[:, part], self.positives[:, part]

    def _negatives_below(self, cut: int) -> Floats:
        """Not a difference of two totals, in which heavy positives could round them away."""
        sums = np.zeros(len(self.weight))
        for part, negatives, _ in self._classes():
            if part.start >= cut:
                break
            sums += negatives[:, : cut - part.start].sum(axis=1)
        return sums

    def _mean(self, loss: Loss) -> Floats:
        sums = np.zeros(len(self.weight))
        for part, negatives, positives in self._classes():
            of_negatives, of_positives = self.forecasts.losses(loss, part)
            sums += negatives @ of_negatives + positives @ of_positives
        return sums / self.total

    def base_rate(self) -> Floats:
        return self.total_positives / self.total

    def mean_probability(self) -> Floats:
        return self.weight @ self.forecasts.p / self.total

    def accuracy(self) -> Floats:
        cut = self.forecasts.cut
        right = self._negatives_below(cut) + self.positives[:, cut:].sum(axis=1)
        return np.asarray(right / self.total)

    def f1(self) -> Floats:
        cut = self.forecasts.cut
        hits, called = self.positives[:, cut:].sum(axis=1), self.weight[:, cut:].sum(axis=1)
        return np.asarray(2 * hits / (called + self.total_positives))

    def auc(self) -> Floats:
        wins, below = np.zeros((2, len(self.weight)))
        for _, negatives, positives in self._classes():
            up_to = np.cumsum(negatives, axis=1)
            if below.any():
                up_to += below[:, None]
            wins += np.vecdot(positives, up_to) - np.vecdot(positives, negatives) / 2
            below = up_to[:, -1]
        return np.asarray(wins / (self.total_positives * below))

    def brier(self) -> Floats:
        return self._mean(squared_errors)

    def log_loss(self) -> Floats:
        return self._mean(log_losses)

    def cuts(self, draw: int = 0) -> Indices:
        """How many forecasts lie below each bin but the first."""
        p = self.forecasts.p
        if self.strategy == "uniform":
            return np.searchsorted(p, uniform_edges(self.bins), side="right")
        return np.searchsorted(p, quantile_edges(p, self.weight[draw], self.bins), side="right")

    @cached_property
    def binned(self) -> Bins:
        p = self.forecasts.p

        def sums(cuts: Indices, weight: Floats, positives: Floats, squares: Floats) -> Bins:
            return Bins(
                weight=sums_between(cuts, weight),
                positives=sums_between(cuts, positives),
                expected=sums_between(cuts, weight, p, formula=np.multiply),
                squares=sums_between(cuts, squares),
            )

        columns = (self.weight, self.positives, self.squares)
        if self.strategy == "uniform":
            return sums(self.cuts(), *columns)
        draws = enumerate(zip(*columns, strict=True))
        return Bins(*np.stack([sums(self.cuts(draw), *each) for draw, each in draws], axis=1))

    def ece(self) -> Floats:
        return np.asarray(np.abs(self.binned.positives - self.binned.expected).sum(1) / self.total)

    def mce(self) -> Floats:
        weight, positives, expected, _ = self.binned
        return np.asarray(np.nanmax(np.abs(positives - expected) / weight, axis=1))

    def ece_debiased(self) -> Floats:
        """The root-mean-square gap, less its sampling noise (Kumar, Liang and Ma, 2019)."""
        weight, positives, expected, squares = self.binned
        rate, rows = positives / weight, weight**2 / squares
        excess = (rate - expected / weight) ** 2 - rate * (1 - rate) / (rows - 1)
        mean = np.where(rows > 1 + 1e-9, weight * excess, 0).sum(axis=1) / self.total
        return np.asarray(np.sqrt(mean.clip(min=0)))

    def smooth_ece(self) -> Floats:
        p = self.forecasts.p

        def between(edges: Floats) -> Floats:
            cuts, columns = np.searchsorted(p, edges), (p, self.weight, self.positives)
            gaps = sums_between(cuts, *columns, formula=lambda p, weight, hits: hits - weight * p)
            return gaps / self.total[:, None]

        return smooth_ece(between)

    def uncertainty(self) -> Floats:
        return self.base_rate() * (1 - self.base_rate())

    @cached_property
    def isotonic(self) -> list[tuple[Indices, Floats, Floats]]:
        """The isotonic fit's blocks of drawn forecasts: their bounds, rates and positives."""
        fits = []
        for weight, positives in zip(self.weight, self.positives, strict=True):
            table = Table(self.forecasts.p, weight, positives)
            if not weight.all():
                table = table.take(np.flatnonzero(weight > 0))
            bounds, rates = isotonic_blocks(table)
            fits.append((bounds, rates, np.add.reduceat(table.positives, bounds[:-1])))
        return fits

    @cached_property
    def recalibrated_brier(self) -> Floats:
        """The Brier score after isotonic regression on these same rows, as CORP defines it."""
        return np.array([hits @ (1 - rates) for _, rates, hits in self.isotonic]) / self.total

    def miscalibration(self) -> Floats:
        return (self.brier() - self.recalibrated_brier).clip(min=0)

    def discrimination(self) -> Floats:
        return (self.uncertainty() - self.recalibrated_brier).clip(min=0)

    @cached_property
    def cox(self) -> list[Solution | None]:
        """The joint logistic fit of the outcome on the log-odds (Cox, 1958), where it is finite."""
        forecasts = self.forecasts
        fits: list[Solution | None] = []
        for weight, positives in zip(self.weight, self.positives, strict=True):
            table = Table(forecasts.log_odds, weight, positives)
            if separated(table):
                fits.append(None)
                continue
            if forecasts.cox_start is None:
                fit = line(table)
                forecasts.cox_start = np.append(fit.slopes, fit.log_odds(np.zeros(1)))
            # Within a hundredth of a standard error after the last step, as a draw needs.
            enough = 0.1 / self.class_sizes[0].sum()
            start = forecasts.cox_start
            fits.append(solve(forecasts.cox_design, weight, positives, start, tolerance=enough))
        return fits

    def slope(self) -> Floats:
        return np.array([fit.coefficients[0] if fit else np.nan for fit in self.cox])

    def intercept(self) -> Floats:
        return np.array([fit.coefficients[1] if fit else np.nan for fit in self.cox])

    def observed_expected(self) -> Floats:
        return self.base_rate() / self.mean_probability()

    @cached_property
    def strips(self) -> list[Strips]:
        found = []
        for weight, positives in zip(self.weight, self.positives, strict=True):
            drawn = slice(None) if weight.all() else weight > 0
            columns = (self.forecasts.log_odds, self.forecasts.p, weight, positives)
            found.append(pooled_strips(*(column[drawn] for column in columns)))
        return found

    @cached_property
    def shifts(self) -> Floats:
        """Solved on the strips first, which leaves a step or two on all the forecasts."""
        found = []
        for strips, weight, hits in zip(
            self.strips, self.weight, self.total_positives, strict=True
        ):
            rough = level_shift(strips.log_odds, strips.weight, hits)
            found.append(level_shift(self.forecasts.log_odds, weight, hits, rough))
        return np.where(self.class_sizes.all(axis=1), found, np.nan)

    def calibration_in_the_large(self) -> Floats:
        return self.shifts

    @cached_property
    def curves(self) -> list[SmoothCurve | None]:
        """The smooth calibration curve, where there are rows of both classes."""
        found: list[SmoothCurve | None] = []
        for strips, weight, sizes in zip(self.strips, self.weight, self.class_sizes, strict=True):
            is_drawn = weight > 0
            ends = self.forecasts.log_odds[[is_drawn.argmax(), -1 - is_drawn[::-1].argmax()]]
            found.append(smooth_curve(strips, sizes.min(), ends) if sizes.all() else None)
        return found

    def ici(self) -> Floats:
        return np.array([curve.mean_distance() if curve else np.nan for curve in self.curves])

    def _distance_quantile(self, share: float) -> Floats:
        pairs = zip(self.curves, self.class_sizes.sum(axis=1), strict=True)
        return np.array([c.distance_quantile(share, size) if c else np.nan for c, size in pairs])

    def e50(self) -> Floats:
        return self._distance_quantile(0.5)

    def e90(self) -> Floats:
        return self._distance_quantile(0.9)

    def emax(self) -> Floats:
        return np.array([curve.greatest_distance() if curve else np.nan for curve in self.curves])

    def spiegelhalter_z(self) -> Floats:
        columns = self.forecasts.p, self.positives, self.weight, self.squares
        excess, variance = sum_chunks(spiegelhalter_sums, *columns)
        return np.asarray(excess / np.sqrt(variance))

    def hosmer_lemeshow(self) -> Floats:
        weight, positives, expected, squares = self.binned
        mean = expected / weight
        terms = (positives - expected) ** 2 / (squares * mean * (1 - mean))
        return np.asarray(np.where(positives == expected, 0, terms).sum(axis=1))


def merged_bins(samples: Samples) -> tuple[Floats, Floats]:
    """The first draw's gaps and their variances, in runs of bins with a row's worth of variance."""
    weight, positives, expected, squares = samples.binned.filled()
    spread = (expected / weight * (1 - expected / weight)).clip(min=0)
    starts, gathered = [0], 0.0
    for index, rows in enumerate(weight**2 / squares * spread):
        gathered += rows
        if gathered >= 1:
            starts.append(index + 1)
            gathered = 0.0
    # What remains after the last full run joins it.
    gaps, variances = (
        np.add.reduceat(x, starts[:-1] or [0]) for x in (positives - expected, squares * spread)
    )
    return gaps[variances > 0], variances[variances > 0]
