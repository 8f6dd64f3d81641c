"""The default method for several classes: a blend of maps, weighted by cross-validation.

The candidates grow from the scores as they are, through two maps that keep the top class, to
corrections for each class. A richer set is used only if it clearly wins on held-out rows. The
constants were tuned on the development suite of benchmarks/classes_cases.py.
"""

from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, progress
from evenodds.calibration._classes.bending import Bending, to_log_probabilities
from evenodds.calibration._classes.folds import sort_into_folds
from evenodds.calibration._classes.maps import Chain, ClassMap, Mixture, Unchanged
from evenodds.calibration._classes.refining import refine_bent, refine_tempered
from evenodds.calibration._classes.regression import Singles, normalise
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._classes.sample import Sample, scale_to_evidence
from evenodds.calibration._classes.scaling import inverse_temperature, scaled, to_bounded_logs
from evenodds.calibration._classes.stacking import Contender, FoldResults, stack
from evenodds.calibration._fitted import Candidate

SHARED = ("uncalibrated", "temperature", "bend")
# In nats of total held-out log loss: the gain needed to change the scores, and then the top class.
TO_CHANGE, TO_REORDER = 2.5, 0.5
SPREAD = 0.3  # rows' worth of probability that is spread evenly over the classes, after each stage
LEAST_FLOOR = 1e-15
ENOUGH_HELD_OUT = 8000  # rows; once that many have been held out, the other folds are skipped


class _Stage(NamedTuple):
    """A map that all classes share, and each case's probabilities from a fit without it."""

    map: ClassMap
    probabilities: Singles


def blend(rows: ClassRows) -> tuple[ClassMap, tuple[Candidate, ...]]:
    sample, folds, origins = sort_into_folds(rows)
    slope, width = inverse_temperature(sample), rows.scores.width
    sample = sample._replace(mass=sample.mass * scale_to_evidence(rows, scaled(slope, width)))
    floor = max(SPREAD / max(sample.size, 1) / width, LEAST_FLOOR)
    tested = [
        fold for fold in folds if min(fold.start, sample.mass[: fold.start].sum()) < ENOUGH_HELD_OUT
    ]
    held = slice(tested[-1].stop)

    tempered, bent = _fit_temperature(sample, folds, slope), _fit_bend(sample, folds, slope)
    # From the rows themselves, since the sample's logits have raised the exact zeros.
    unchanged = rows.scores.take(origins[held]).probability.T.astype(np.float32)
    stages = (_Stage(Unchanged(), unchanged), tempered, bent)
    contenders = [
        Contender(
            name, stage.map, FoldResults.of(stage.probabilities[:, held], sample.labels[held])
        )
        for name, stage in zip(SHARED, stages, strict=True)
    ]
    for stage, refine in ((tempered, refine_tempered), (bent, refine_bent)):
        first = Mixture(np.ones(1), (stage.map,), floor)
        bounded = sample._replace(logits=to_bounded_logs(stage.probabilities, floor))
        for contender in progress("candidates", iterable=refine(bounded, tested)):
            contenders.append(contender._replace(map=Chain(first, contender.map)))

    floors = np.full((len(contenders), 1), floor)
    if rows.scores.score_type == "margin" or rows.scores.score.min() > 0:
        floors[0] = LEAST_FLOOR  # scores that are left alone need a floor only for exact zeros
    return _weigh(contenders, sample.mass[held], floors, width)


def _fit_temperature(sample: Sample, folds: list[slice], slope: float) -> _Stage:
    logits = sample.logits.copy()
    for fold in folds:
        logits[:, fold] *= inverse_temperature(sample._replace(mass=sample.without(fold)), slope)
    return _Stage(scaled(slope, len(logits)), normalise(logits))


def _fit_bend(sample: Sample, folds: list[slice], slope: float) -> _Stage:
    bending = Bending(sample, slope)
    slopes = bending.solve(sample.mass)
    logits = to_log_probabilities(sample.logits)
    for fold in folds:
        bend = bending.to_map(bending.solve(sample.without(fold), slopes))
        logits[:, fold] = np.interp(logits[:, fold], bend.knots, bend.values)
    return _Stage(bending.to_map(slopes), normalise(logits))


def _weigh(
    contenders: list[Contender], mass: Floats, floors: Floats, width: int
) -> tuple[Mixture, tuple[Candidate, ...]]:
    """The blend of the contenders, each of which needs its floor, and the figures behind it."""
    chances, errors = np.stack([contender.held_out for contender in contenders], axis=1)
    chances = floors + (1 - width * floors) * chances
    shares = _choose_shares(chances, mass)
    losses = np.column_stack([-np.log(chances) @ mass, errors @ mass]) / mass.sum()
    figures = zip(contenders, np.column_stack([shares, losses]).tolist(), strict=True)
    used = np.flatnonzero(shares)
    fitted = Mixture(
        shares[used], tuple(contenders[i].map for i in used), float(floors[used].max())
    )
    return fitted, tuple(Candidate(contender.name, *row) for contender, row in figures)


def _choose_shares(chances: Floats, mass: Floats) -> Floats:
    """Blend the first candidate alone, those that keep the top class, or all of them."""
    options = []
    for count, handicap in (
        (1, 0),
        (len(SHARED), TO_CHANGE),
        (len(chances), TO_CHANGE + TO_REORDER),
    ):
        shares = np.zeros(len(chances))
        shares[:count] = stack(chances[:count], mass)
        options.append((handicap - np.log(shares @ chances) @ mass, shares))
    return min(options, key=lambda option: option[0])[1]
