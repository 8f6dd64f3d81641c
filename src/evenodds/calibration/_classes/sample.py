"""Calibration rows in the form that the fits take."""

from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices
from evenodds.calibration._classes.maps import ClassMap
from evenodds.calibration._classes.regression import Singles
from evenodds.calibration._classes.rows import ClassRows


class Sample(NamedTuple):
    """Logits of shape (k, n) whose top is 0 in each column, and the cases' labels and weights."""

    logits: Singles
    labels: Indices
    mass: Floats

    @classmethod
    def from_rows(cls, rows: ClassRows) -> "Sample":
        """The weights add up to the number of rows."""
        scores = rows.scores
        logits = np.empty(scores.score.shape[::-1], np.float32)
        for part in scores.chunks():
            z = scores.take(part).log_probability.T
            logits[:, part] = z - z.max(axis=0)
        mass = np.ones(len(rows)) if rows.mass is None else rows.mass
        return cls(logits, rows.labels, mass * (rows.size / mass.sum()))

    @property
    def size(self) -> float:
        return float(self.mass.sum())

    def take(self, cases: Indices | slice) -> "Sample":
        logits = self.logits[:, cases] if isinstance(cases, slice) else self.logits.take(cases, 1)
        return Sample(logits, self.labels[cases], self.mass[cases])

    def without(self, fold: slice) -> Floats:
        """The weights, with those of the fold at zero."""
        mass = self.mass.copy()
        mass[fold] = 0
        return mass

    def at_labels(self, values: Singles) -> Singles:
        return values[self.labels, np.arange(len(self.labels))]


def scale_to_evidence(rows: ClassRows, fitted: ClassMap) -> float:
    """The factor that turns weights into independent, unweighted rows that would be as precise.

    It is the residuals' weighted sum of squares over the variance of their sum, as in a sandwich
    estimator. Kish's size would let one heavy class hide the evidence of the others.
    """
    if rows.weights is None and rows.clusters is None:
        return 1.0
    expected = np.empty(rows.scores.score.shape, np.float32, order="F")
    for part in rows.scores.chunks():
        expected[part] = fitted(rows.scores.take(part))
    design, squares, variance = rows.design, 0.0, 0.0
    for column in range(rows.scores.width):
        residuals = (rows.labels == column) - expected[:, column].astype(float)
        residuals -= np.average(residuals, weights=rows.mass)
        squares += design.weighted(residuals**2).sum()
        variance += design.weighted(residuals**2, 2).sum() * design.design_effect(residuals)
    # From the weights as given to those of a `Sample`, which average one.
    mean_weight = 1.0 if rows.mass is None else rows.mass.sum() / rows.size
    return float(mean_weight * squares / variance) if variance else 1.0
