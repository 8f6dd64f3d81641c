"""Calibration rows in the form that the fits take."""

from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices
from evenodds.calibration._classes.maps import ClassMap
from evenodds.calibration._classes.regression import Singles
from evenodds.calibration._classes.rows import ClassRows

MOST_EVIDENCE = 1e12


class Sample(NamedTuple):
    """Logits of shape (k, n) whose top is 0 in each column, and the cases' labels and weights."""

    logits: Singles
    labels: Indices
    mass: Floats

    @classmethod
    def from_rows(cls, rows: ClassRows) -> "Sample":
        """The weights add up to the number of unweighted rows that would be as precise."""
        scores = rows.scores
        logits = np.empty(scores.score.shape[::-1], np.float32)
        for part in scores.chunks():
            z = scores.take(part).log_probability.T
            logits[:, part] = z - z.max(axis=0)
        mass = np.ones(len(rows)) if rows.mass is None else rows.mass
        return cls(logits, rows.labels, mass * (_weighted_size(rows) / mass.sum()))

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


def _weighted_size(rows: ClassRows) -> float:
    """The harmonic mean, over the classes, of the evidence on each against the rest.

    Kish's size over all rows would let one heavy class hide the evidence of the others.
    """
    present = np.bincount(rows.labels) > 0
    if rows.weights is None or present.sum() < 2:
        return float(rows.size)
    ones = np.ones(len(rows))
    mass, squares = (
        np.bincount(rows.labels, rows.design.weighted(ones, power))[present] for power in (1, 2)
    )
    share, squares = mass / mass.sum(), squares / mass.sum() ** 2
    rest = np.maximum(1 - share, 1e-15)
    variance = rest * squares / share + share * (squares.sum() - squares) / rest
    return float(np.clip(1 / variance.mean(), 1, MOST_EVIDENCE))


def design_effect(rows: ClassRows, fitted: ClassMap) -> float:
    """By how much clusters multiply the variance of the classes' residuals; at least 1."""
    if rows.clusters is None:
        return 1.0
    expected = np.empty(rows.scores.score.shape, np.float32, order="F")
    for part in rows.scores.chunks():
        expected[part] = fitted(rows.scores.take(part))
    together = apart = 0.0
    for column in range(rows.scores.width):
        residuals = (rows.labels == column) - expected[:, column].astype(float)
        residuals -= np.average(residuals, weights=rows.mass)
        variance = rows.design.weighted(residuals**2, 2).sum()
        together += variance * rows.design.design_effect(residuals)
        apart += variance
    return together / apart if apart else 1.0
