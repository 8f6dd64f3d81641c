"""Every metric, for a batch of weightings of the same forecasts.

The data as they are make a batch of one, and bootstrap draws a larger one, so each formula stands
once. An undefined value is NaN here.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evenodds._core import (
    Floats,
    Indices,
    Scores,
    Solution,
    Strategy,
    Table,
    isotonic_blocks,
    quantile_edges,
    solve,
    uniform_edges,
)
from evenodds.calibration import line, separated
from evenodds.metrics._cells import Cells, pooled_cells, typical_weights
from evenodds.metrics._curve import SmoothCurve, level_shift, smooth_curve
from evenodds.metrics._keeping import kept_if_short
from evenodds.metrics._smooth_ece import smooth_ece

EPSILON = float(np.finfo(float).eps)
THRESHOLD = 0.5


class Forecasts:
    """Distinct scores in rising order, and what the metrics need of them in every draw."""

    def __init__(self, scores: Scores) -> None:
        self.scores, self.p = scores, scores.probability
        self.cox_start: Floats | None = None

    def __len__(self) -> int:
        return len(self.p)

    @cached_property
    def cut(self) -> int:
        return int(np.searchsorted(self.p, THRESHOLD))

    @kept_if_short
    def squared_errors(self) -> tuple[Floats, Floats]:
        return self.p**2, (1 - self.p) ** 2

    @kept_if_short
    def log_losses(self) -> tuple[Floats, Floats]:
        p = self.p.clip(EPSILON, 1 - EPSILON)  # as scikit-learn does
        losses = 1 - p, p
        for each in losses:
            np.negative(np.log(each, out=each), out=each)
        return losses

    @property
    def log_odds(self) -> Floats:
        return self.scores.log_odds

    @kept_if_short
    def cox_design(self) -> Floats:
        design = np.ones((2, len(self)))
        design[0] = self.log_odds
        return design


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


def sums_between(values: Floats, cuts: Indices) -> Floats:
    """Sum the last axis between the cuts, which may coincide."""
    bounds = np.concatenate([[0], cuts, [values.shape[-1]]])
    filled = bounds[:-1] < bounds[1:]
    sums = np.zeros((*values.shape[:-1], len(filled)))
    sums[..., filled] = np.add.reduceat(values, bounds[:-1][filled], axis=-1)
    return sums


def spiegelhalter_sums(p: Floats, gaps: Floats, squares: Floats | None) -> Floats:
    """Half of the Brier score's excess over its expectation, and the variance of that half.

    `gaps` are the positives less those expected. Without `squares`, each entry is one row.
    """
    lean, spread = 0.5 - p, 1 - p
    spread *= p
    spread *= lean
    return np.array([gaps @ lean, spread @ lean if squares is None else squares @ (spread * lean)])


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

    def __len__(self) -> int:
        return len(self.forecasts)

    def compute(self, names: tuple[str, ...]) -> dict[str, Floats]:
        with np.errstate(all="ignore"):
            return {name: getattr(self, name)() for name in names}

    @kept_if_short
    def negatives(self) -> Floats:
        return self.weight - self.positives

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.weight.sum(axis=1))

    @cached_property
    def total_positives(self) -> Floats:
        return np.asarray(self.positives.sum(axis=1))

    @kept_if_short
    def expected(self) -> Floats:
        return self.weight * self.forecasts.p

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of a negative and of a positive at each forecast: (draws, 2, forecasts)."""
        if self.class_squares is None:
            return np.broadcast_to(1.0, (len(self.weight), 2, len(self.forecasts.p)))
        mass = np.stack([self.negatives, self.positives], axis=1)
        return np.array(list(map(typical_weights, mass, self.class_squares)))

    @cached_property
    def squares(self) -> Floats:
        """What p (1 - p) is multiplied by to give the variance of calibrated positives."""
        squares = self.weight
        if self.class_squares is not None:
            p = self.forecasts.p
            squares = squares * (self.class_weights[:, 0] * p + self.class_weights[:, 1] * (1 - p))
        return squares if self.design_effect == 1 else squares * self.design_effect

    @cached_property
    def class_sizes(self) -> Floats:
        """Each class's effective number of rows: shape (draws, 2)."""
        mass = np.column_stack([self.negatives.sum(axis=1), self.total_positives])
        if self.class_squares is None:
            return mass
        return np.asarray(mass**2 / self.class_squares.sum(axis=2).clip(min=1e-300))

    def _mean(self, losses: tuple[Floats, Floats]) -> Floats:
        return (self.negatives @ losses[0] + self.positives @ losses[1]) / self.total

    def base_rate(self) -> Floats:
        return self.total_positives / self.total

    def mean_probability(self) -> Floats:
        return self.weight @ self.forecasts.p / self.total

    def accuracy(self) -> Floats:
        cut = self.forecasts.cut
        right = self.negatives[:, :cut].sum(axis=1) + self.positives[:, cut:].sum(axis=1)
        return np.asarray(right / self.total)

    def f1(self) -> Floats:
        cut = self.forecasts.cut
        hits, called = self.positives[:, cut:].sum(axis=1), self.weight[:, cut:].sum(axis=1)
        return np.asarray(2 * hits / (called + self.total_positives))

    def auc(self) -> Floats:
        up_to = np.cumsum(self.negatives, axis=1)
        wins = np.vecdot(self.positives, up_to) - np.vecdot(self.positives, self.negatives) / 2
        return np.asarray(wins / (self.total_positives * up_to[:, -1]))

    def brier(self) -> Floats:
        return self._mean(self.forecasts.squared_errors)

    def log_loss(self) -> Floats:
        return self._mean(self.forecasts.log_losses)

    def cuts(self, draw: int = 0) -> Indices:
        """How many forecasts lie below each bin but the first."""
        p = self.forecasts.p
        if self.strategy == "uniform":
            return np.searchsorted(p, uniform_edges(self.bins), side="right")
        return np.searchsorted(p, quantile_edges(p, self.weight[draw], self.bins), side="right")

    @cached_property
    def binned(self) -> Bins:
        columns = (self.weight, self.positives, self.expected, self.squares)
        if self.strategy == "uniform":
            return Bins(*(sums_between(column, self.cuts()) for column in columns))
        each = [self.cuts(draw) for draw in range(len(self.weight))]
        return Bins(*(np.array(list(map(sums_between, column, each))) for column in columns))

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
        def between(edges: Floats) -> Floats:
            cuts = np.searchsorted(self.forecasts.p, edges)
            return sums_between(self.positives - self.expected, cuts) / self.total[:, None]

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
    def cells(self) -> list[Cells]:
        found = []
        for weight, positives in zip(self.weight, self.positives, strict=True):
            drawn = slice(None) if weight.all() else weight > 0
            columns = (self.forecasts.log_odds, self.forecasts.p, weight, positives)
            found.append(pooled_cells(*(column[drawn] for column in columns)))
        return found

    @cached_property
    def shifts(self) -> Floats:
        """Solved on the cells first, which leaves a step or two on all the forecasts."""
        found = []
        for cells, weight, hits in zip(self.cells, self.weight, self.total_positives, strict=True):
            rough = level_shift(cells.log_odds, cells.weight, hits)
            found.append(level_shift(self.forecasts.log_odds, weight, hits, rough))
        return np.where(self.class_sizes.all(axis=1), found, np.nan)

    def calibration_in_the_large(self) -> Floats:
        return self.shifts

    @cached_property
    def curves(self) -> list[SmoothCurve | None]:
        """The smooth calibration curve, where there are rows of both classes."""
        found: list[SmoothCurve | None] = []
        for cells, weight, sizes in zip(self.cells, self.weight, self.class_sizes, strict=True):
            ends = self.forecasts.log_odds[np.flatnonzero(weight)[[0, -1]]]
            found.append(smooth_curve(cells, sizes.min(), ends) if sizes.all() else None)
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
        gaps = self.positives - self.expected
        excess, variance = spiegelhalter_sums(self.forecasts.p, gaps, self.squares)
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
