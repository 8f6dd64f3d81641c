"""Shares for a blend, from each candidate's predictions for rows that it was not fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices
from evenodds.calibration._classes.maps import ClassMap
from evenodds.calibration._classes.regression import Singles

PRIOR_ROWS = 0.2  # imagined for each candidate, which only that one predicts
LEAST_SHARE = 0.02
MAX_STEPS = 50


class FoldResults(NamedTuple):
    """For each held-out case, the probability of its label and the squared error."""

    chances: Floats
    errors: Floats

    @classmethod
    def of(cls, probabilities: Singles, labels: Indices) -> "FoldResults":
        chances = probabilities[labels, np.arange(len(labels))].astype(float)
        return cls(chances, (1 - 2 * chances + np.square(probabilities).sum(axis=0)).clip(min=0))

    @classmethod
    def join(cls, parts: Sequence["FoldResults"]) -> "FoldResults":
        return cls(*np.concatenate(parts, axis=1))


class Contender(NamedTuple):
    """A candidate for the blend."""

    name: str
    map: ClassMap
    held_out: FoldResults


def stack(chances: Floats, mass: Floats) -> Floats:
    """The shares whose blend has the least log loss; `chances` has a row for each candidate.

    The prior is a barrier that keeps the shares positive, so Newton's method needs no bounds.
    """
    shares = np.full(len(chances), 1 / len(chances))
    for _ in range(MAX_STEPS):
        ratios = chances / (shares @ chances)
        gradient = ratios @ mass + PRIOR_ROWS / shares
        hessian = (ratios * mass) @ ratios.T + np.diag(PRIOR_ROWS / shares**2)
        hessian += np.diag(1e-12 * hessian.diagonal())  # candidates may be equal
        ascent, across = np.linalg.solve(hessian, np.array([gradient, np.ones(len(shares))]).T).T
        step = ascent - across * ascent.sum() / across.sum()
        shares = shares + step / max(1, (-step / shares).max() / 0.8)
        if step @ hessian @ step < 1e-4:
            break
    shares[shares < LEAST_SHARE] = 0
    return np.asarray(shares / shares.sum())
