"""Each curve's losses on rows that it was not fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evenodds._core import Floats, Rows, Scores, Table, sigmoid
from evenodds.calibration._families import Fit
from evenodds.calibration._folds import FOLDS, fold_sums
from evenodds.calibration._isotonic import venn_abers_polyline
from evenodds.calibration._strips import RowStrips

REPEATED_BELOW = 600  # rows; fewer are cross-validated twice
MOST_LEVERAGE = 0.95


@dataclass(frozen=True)
class HeldOutLosses:
    """Each method gives three totals: log loss, squared error, and log loss as evidence.

    The last sets the shares, and differs from the first only if the rows have sampling weights.
    A unit of weight counts as `scale` independent rows, after clusters have divided it by
    `design_effect`. Probabilities are kept `floor` away from 0 and 1.
    """

    rows: Rows
    strips: RowStrips
    scale: float
    design_effect: float
    floor: float

    def of_no_change(self) -> Floats:
        return self._losses(self.strips.probability, self.strips.mass)

    def of_smooth(self, fit: Fit) -> Floats:
        """Leave out each row in turn, by one Newton step from the fit (Pregibon, 1981)."""
        p = sigmoid(fit.log_odds)
        mass, squares = self.strips.mass, self.strips.squares
        row_weight = squares / np.where(mass > 0, mass, 1) * (self.scale * self.design_effect)
        reach = row_weight * fit.variance
        leverage = np.minimum(reach * p * (1 - p), MOST_LEVERAGE)
        residuals = np.array([-p, 1 - p])
        return self._losses(sigmoid(fit.log_odds - reach * residuals / (1 - leverage)), mass)

    def of_steps(self) -> Floats:
        """Cross-validate, since a row can move a step further than a derivative shows."""
        x, repeats = self.strips.x, 2 if self.rows.size < REPEATED_BELOW else 1
        losses = np.zeros(3)
        for folds in self._folds(repeats):
            predicted = np.full((FOLDS, len(x)), 0.5)
            for fold in range(FOLDS):
                negatives, positives = np.delete(folds, fold, axis=1).sum(axis=1) * self.scale
                training = Table(x, negatives + positives, positives)
                training = training.take(training.weight > 0)
                if len(training.x):
                    predicted[fold] = venn_abers_polyline(training)(Scores(x, "margin"))
            losses += self._losses(predicted, folds)
        return losses / repeats

    def _folds(self, repeats: int) -> Iterator[Floats]:
        """For each repeat, the strips' mass, of shape (classes, folds, strips)."""
        rows, mass = self.rows, self.strips.mass
        if rows.clusters is not None:
            table = rows.table("log_odds")
            strip = np.searchsorted(self.strips.lowest, table.x, side="right") - 1
            for weight, positives in fold_sums(rows, table, strip, repeats):
                yield np.array([np.maximum(weight - positives, 0), positives])
            return
        # A strip's rows of one class are alike, so only their number in each fold is drawn. With
        # weights it is their effective number, which the nudge keeps from rounding by chance.
        effective = mass**2 / np.maximum(self.strips.squares, 1e-300)
        sizes = np.maximum(np.rint(effective + 1e-6), mass > 0).astype(np.int64)
        rng = np.random.default_rng(0)
        for _ in range(repeats):
            dealt = rng.multinomial(sizes, [1 / FOLDS] * FOLDS).transpose(0, 2, 1)
            yield dealt * (mass / np.maximum(sizes, 1))[:, None]

    def _losses(self, p: Floats, mass: Floats) -> Floats:
        """`p` is for both classes, or has a row for each as `mass` has."""
        p = np.broadcast_to(self.floor + (1 - 2 * self.floor) * p, mass.shape)
        right = np.array([1 - p[0], p[1]])
        log_loss, squared_error = -np.vdot(np.log(right), mass), np.vdot((1 - right) ** 2, mass)
        if self.rows.weights is None:
            return np.asarray(self.scale * np.array([log_loss, squared_error, log_loss]))
        # Heavy negatives would make a run of light positives look like strong evidence. So each
        # class counts by its effective size, and the odds are tilted to match.
        worth = self.strips.mass.sum(axis=1) / self.strips.squares.sum(axis=1)
        tilt = np.array([worth[1] / worth[0], worth[0] / worth[1]])
        evidence = sum(
            worth[k] * np.vdot(np.log1p(tilt[k] * (1 - right[k]) / right[k]), mass[k])
            for k in (0, 1)
        )
        return np.array(
            [self.scale * log_loss, self.scale * squared_error, evidence / self.design_effect]
        )
