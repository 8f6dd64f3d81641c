"""Corrections that treat each class in its own way, on top of a stage that all of them share.

Each is a penalised softmax regression. It is fitted once without each fold, which gives held-out
predictions, and the mean of those fits is the one that is kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats
from evenodds.calibration._classes.centres import place_centres
from evenodds.calibration._classes.maps import Kernel, Softmax, bumps
from evenodds.calibration._classes.regression import Regression, Singles
from evenodds.calibration._classes.sample import Sample
from evenodds.calibration._classes.stacking import Contender, FoldResults

# Each penalty is the precision of a normal prior, on the scale of the logits.
VECTOR = (2.0, 30.0)  # on a class's intercept, and on how far its slope is from the others'
BESIDE_OTHER_TERMS = (5.0, 100.0)
COMMON_SLOPE = 4.0
MATRIX = 5.0  # times the number of classes
KERNELS = {"smooth kernel": 1.0, "flexible kernel": 0.05}
SHARPNESS = 1.25  # over the log-probabilities' total variance
MOST_LINKED_CLASSES = 200  # beyond it, no class's score corrects another's
TOLERANCE = 0.02  # in nats of total log loss, times the root of the number of rows


class _Fits(NamedTuple):
    """One regression's coefficients without each fold, and its predictions for those folds."""

    by_fold: list[Floats]
    held_out: FoldResults

    def average(self) -> tuple[Floats, Floats, Floats]:
        """The intercepts, the diagonal, and a row of coefficients for each shared feature."""
        b = np.mean(self.by_fold, axis=0)
        return b[:, 0] + np.log(len(b)) * b[:, 1], 1 + b[:, 1], b[:, 2:].T


def refine_tempered(sample: Sample, folds: list[slice]) -> Iterator[Contender]:
    """Corrections to temperature scaling, whose log-probabilities are the sample's logits."""
    yield _fit_vector("vector", sample, folds)
    if len(sample.logits) <= MOST_LINKED_CLASSES:
        yield _fit_matrix(sample, folds)


def refine_bent(sample: Sample, folds: list[slice]) -> Iterator[Contender]:
    """Corrections to the bend, whose log-probabilities are the sample's logits."""
    yield _fit_vector("bent vector", sample, folds)
    if len(sample.logits) <= MOST_LINKED_CLASSES:
        yield from _fit_kernels(sample, folds)


def _fit_vector(name: str, sample: Sample, folds: list[slice]) -> Contender:
    fits = _cross_fit(_pose(sample, VECTOR, sample.logits[:0], 0), sample, folds)
    intercepts, diagonal, _ = fits.average()
    return Contender(name, Softmax(intercepts, diagonal, np.empty(0)), fits.held_out)


def _fit_matrix(sample: Sample, folds: list[slice]) -> Contender:
    centred = sample.logits - sample.logits.mean(axis=0)
    problem = _pose(sample, BESIDE_OTHER_TERMS, centred, MATRIX * len(centred))
    fits = _cross_fit(problem, sample, folds)
    intercepts, diagonal, links = fits.average()
    matrix = (links - links.mean(axis=0)).ravel()  # the centring, folded into the matrix
    return Contender("matrix", Softmax(intercepts, diagonal, matrix), fits.held_out)


def _fit_kernels(sample: Sample, folds: list[slice]) -> Iterator[Contender]:
    """Each kernel starts from the fits of the smoother one before it."""
    centres, sharpness = place_centres(sample), _find_sharpness(sample)
    if not len(centres):
        return
    features, to_heights = _whiten(sample, centres, sharpness)
    starts = None
    for name, ridge in KERNELS.items():
        fits = _cross_fit(_pose(sample, BESIDE_OTHER_TERMS, features, ridge), sample, folds, starts)
        starts = fits.by_fold
        intercepts, diagonal, b = fits.average()
        kernel = Kernel(intercepts, diagonal, centres.ravel(), (to_heights @ b).ravel(), sharpness)
        yield Contender(name, kernel, fits.held_out)


def _pose(sample: Sample, own: tuple[float, float], shared: Singles, ridge: float) -> Regression:
    """Slopes turn about the even probability, so that they do not double as intercepts."""
    u, width = sample.logits, len(sample.logits)
    penalty = np.tile([*own, *[ridge] * len(shared)], (width, 1))
    lead = u + np.float32(np.log(width))
    return Regression(u, (lead,), shared, sample.labels, penalty, COMMON_SLOPE)


def _cross_fit(
    problem: Regression, sample: Sample, folds: list[slice], starts: list[Floats] | None = None
) -> _Fits:
    tolerance = TOLERANCE * np.sqrt(sample.size)
    fits, parts = [], []
    for index, fold in enumerate(folds):
        fits.append(
            problem.solve(sample.without(fold), tolerance, starts[index] if starts else None)
        )
        parts.append(
            FoldResults.of(problem.take(fold).probabilities(fits[-1]), sample.labels[fold])
        )
    return _Fits(fits, FoldResults.join(parts))


def _find_sharpness(sample: Sample) -> float:
    u, share = sample.logits, sample.mass / sample.size
    variance = np.square(u - (u @ share)[:, None]).sum(axis=0) @ share
    return float(SHARPNESS / max(variance, 1e-2))


def _whiten(sample: Sample, centres: Floats, sharpness: float) -> tuple[Singles, Floats]:
    """Features on which a ridge is a Gaussian process's prior, and their matrix back to heights.

    This is Nyström's approximation. The features are then turned to be uncorrelated where the
    scores are in doubt, which leaves the ridge as it is and speeds up the fit.
    """
    spread, axes = np.linalg.eigh(bumps(centres.T, centres, sharpness))
    basis = axes[:, spread > 1e-3] / np.sqrt(spread[spread > 1e-3])
    values = bumps(sample.logits, centres.astype(np.float32), sharpness)
    doubt = sample.mass * (1.001 - np.exp(2 * sample.logits).sum(axis=0))
    doubt = (doubt / doubt.sum()).astype(np.float32)
    centred = values - (values @ doubt)[:, None]
    centred *= np.sqrt(doubt)
    basis = basis @ np.linalg.eigh(basis.T @ (centred @ centred.T) @ basis)[1]
    return basis.T.astype(np.float32) @ values, basis
