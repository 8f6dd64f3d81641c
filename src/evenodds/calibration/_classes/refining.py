"""Corrections that treat each class in its own way, on top of the bend that all of them share.

Each is a penalised softmax regression. It is fitted once without each fold, which gives held-out
predictions, and the mean of those fits is the one that is kept.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats
from evenodds.calibration._classes.maps import ClassMap, Kernel, Softmax, bumps
from evenodds.calibration._classes.regression import Regression, Singles
from evenodds.calibration._classes.sample import Sample
from evenodds.calibration._classes.stacking import HeldOut

# Each penalty is the precision of a normal prior, on the scale of the logits.
VECTOR = (2.0, 30.0)  # on a class's intercept, and on how far its slope is from the others'
BESIDE_OTHER_TERMS = (5.0, 100.0)
COMMON_SLOPE = 4.0
MATRIX = 5.0  # times the number of classes
KERNELS = {"smooth kernel": 1.0, "flexible kernel": 0.05}
SHARPNESS = 1.25  # over the log-probabilities' total variance
MOST_LINKED_CLASSES = 200  # beyond it, no class's score corrects another's
MOST_BUMPS, MOST_BUMP_VALUES = 256, 50_000_000
TOLERANCE, TOLERANCE_PER_ROW = 0.05, 1e-4  # in nats of total log loss


class Refinement(NamedTuple):
    name: str
    map: ClassMap
    held_out: HeldOut


def refine(sample: Sample, folds: list[slice]) -> Iterator[Refinement]:
    """`sample.logits` are the first stage's log-probabilities."""
    u, width = sample.logits, len(sample.logits)
    # Slopes turn about the even probability, so that they do not double as intercepts.
    pivot = np.log(width)
    own = (u + np.float32(pivot),)

    def fit(penalties: tuple[float, float], shared: Singles, ridge: float) -> tuple[Floats, ...]:
        penalty = np.tile([*penalties, *[ridge] * len(shared)], (width, 1))
        problem = Regression(u, own, shared, sample.labels, penalty, COMMON_SLOPE)
        b, held_out = _cross_fit(problem, sample, folds)
        return b[:, 0] + pivot * b[:, 1], 1 + b[:, 1], b[:, 2:].T, held_out

    intercepts, diagonal, _, held_out = fit(VECTOR, u[:0], 0)
    yield Refinement("vector", Softmax(intercepts, diagonal, np.empty(0)), held_out)
    if width > MOST_LINKED_CLASSES:
        return

    intercepts, diagonal, links, held_out = fit(
        BESIDE_OTHER_TERMS, u - u.mean(axis=0), MATRIX * width
    )
    matrix = (links - links.mean(axis=0)).ravel()
    yield Refinement("matrix", Softmax(intercepts, diagonal, matrix), held_out)

    centres, sharpness = _place_bumps(sample)
    features, to_heights = _whiten(
        bumps(u, centres.astype(np.float32), sharpness), centres, sharpness, sample
    )
    for name, ridge in KERNELS.items():
        intercepts, diagonal, b, held_out = fit(BESIDE_OTHER_TERMS, features, ridge)
        heights = (to_heights @ b).ravel()
        yield Refinement(
            name, Kernel(intercepts, diagonal, centres.ravel(), heights, sharpness), held_out
        )


def _cross_fit(problem: Regression, sample: Sample, folds: list[slice]) -> tuple[Floats, HeldOut]:
    tolerance = max(TOLERANCE, TOLERANCE_PER_ROW * sample.size)
    fits, parts = [], []
    for fold in folds:
        fits.append(problem.solve(sample.without(fold), tolerance))
        parts.append(HeldOut.of(problem.take(fold).probabilities(fits[-1]), sample.labels[fold]))
    return np.mean(fits, axis=0), HeldOut.join(parts)


def _place_bumps(sample: Sample) -> tuple[Floats, float]:
    """Centres on a spread of the cases, more often those in doubt; and the bumps' sharpness."""
    u, _, mass = sample
    count = int(min(1.5 * np.sqrt(sample.size) + 24, MOST_BUMPS, MOST_BUMP_VALUES / len(mass) + 8))
    total = np.cumsum(mass * (1.02 - np.exp(u.max(axis=0))))
    chosen = np.unique(np.searchsorted(total, total[-1] * (np.arange(count) + 0.5) / count))
    share = mass / sample.size
    variance = np.square(u - (u @ share)[:, None]).sum(axis=0) @ share
    return u[:, chosen].T.astype(float), float(SHARPNESS / max(variance, 1e-2))


def _whiten(
    values: Singles, centres: Floats, sharpness: float, sample: Sample
) -> tuple[Singles, Floats]:
    """Features on which a ridge is a Gaussian process's prior, and their matrix back to heights.

    This is Nyström's approximation. The features are then turned to be uncorrelated where the
    scores are in doubt, which leaves the ridge as it is and speeds up the fit.
    """
    spread, axes = np.linalg.eigh(bumps(centres.T, centres, sharpness))
    basis = axes[:, spread > 1e-3] / np.sqrt(spread[spread > 1e-3])
    doubt = sample.mass * (1.001 - np.exp(2 * sample.logits).sum(axis=0))
    doubt = (doubt / doubt.sum()).astype(np.float32)
    centred = values - (values @ doubt)[:, None]
    centred *= np.sqrt(doubt)
    basis = basis @ np.linalg.eigh(basis.T @ (centred @ centred.T) @ basis)[1]
    return basis.T.astype(np.float32) @ values, basis
