"""The default method for several classes: a blend of maps, weighted by cross-validation.

The candidates grow from the scores as they are, through two maps that keep the top class, to
corrections for each class. A richer set is used only if it clearly wins on held-out rows. The
constants were tuned on the development suite of benchmarks/classes_cases.py.
"""

import numpy as np

from evenodds._core import Floats, progress
from evenodds.calibration._classes.bending import Bending, to_log_probabilities
from evenodds.calibration._classes.folds import sort_into_folds
from evenodds.calibration._classes.maps import Bend, Chain, ClassMap, Mixture, Unchanged
from evenodds.calibration._classes.refining import refine
from evenodds.calibration._classes.regression import Singles, normalise
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._classes.sample import Sample, design_effect
from evenodds.calibration._classes.scaling import inverse_temperature, scaled, to_bounded_logs
from evenodds.calibration._classes.stacking import HeldOut, stack
from evenodds.calibration._fitted import Candidate

SHARED = ("uncalibrated", "temperature", "bend")
# In nats of total held-out log loss: the gain needed to change the scores, and the top class.
TO_CHANGE, TO_REORDER = 2.0, 0.5
# In rows: the probability that is spread evenly over the classes, after each stage.
FIRST_SPREAD, LAST_SPREAD = 0.3, 0.03
LEAST_FLOOR = 1e-15
ENOUGH_HELD_OUT = 50_000  # cases; further folds are not run


def blend(rows: ClassRows) -> tuple[ClassMap, tuple[Candidate, ...]]:
    sample, folds = sort_into_folds(rows)
    slope, width = inverse_temperature(sample), rows.scores.width
    sample = sample._replace(mass=sample.mass / design_effect(rows, scaled(slope, width)))
    tested = [fold for fold in folds if fold.start < ENOUGH_HELD_OUT]
    first_floor, floor = (
        max(spread / max(sample.size, 1) / width, LEAST_FLOOR)
        for spread in (FIRST_SPREAD, LAST_SPREAD)
    )

    bend, bent, shared = _fit_shared(sample, folds, len(tested), slope)
    maps: list[ClassMap] = [Unchanged(), scaled(slope, width), bend]
    held_out = dict(zip(SHARED, shared, strict=True))
    sample = sample._replace(logits=to_bounded_logs(bent, first_floor))
    for each in progress("candidates", iterable=refine(sample, tested)):
        maps.append(each.map)
        held_out[each.name] = each.held_out

    mass = sample.mass[: tested[-1].stop]
    chances, errors = np.stack(list(held_out.values()), axis=1)
    floors = np.full((len(maps), 1), floor)
    if rows.scores.score_type == "margin" or rows.scores.score.min() > 0:
        floors[0] = LEAST_FLOOR  # scores that are left alone need one only for exact zeros
    chances = floors + (1 - width * floors) * chances
    shares = _choose_shares(chances, mass)
    figures = np.column_stack([shares, -np.log(chances) @ mass, errors @ mass])
    figures[:, 1:] /= mass.sum()
    candidates = (
        Candidate(name, *row) for name, row in zip(held_out, figures.tolist(), strict=True)
    )
    floor = floors[shares > 0].max()
    return _assemble(shares, maps, Mixture(np.ones(1), (bend,), first_floor), floor), tuple(
        candidates
    )


def _fit_shared(
    sample: Sample, folds: list[slice], tested: int, slope: float
) -> tuple[Bend, Singles, list[HeldOut]]:
    """The bend; each case's probabilities from a bend fitted without it; and held-out losses."""
    bending = Bending(sample, slope)
    slopes = bending.solve(sample.mass)
    bent = np.empty_like(sample.logits)
    parts: list[list[HeldOut]] = []
    for index, fold in enumerate(folds):
        training = sample._replace(mass=sample.without(fold))
        logits, labels, _ = sample.take(fold)
        bend = bending.to_map(bending.solve(training.mass, slopes))
        bent[:, fold] = np.interp(to_log_probabilities(logits), bend.knots, bend.values)
        normalise(bent[:, fold])
        if index < tested:
            own_slope = np.float32(inverse_temperature(training, slope))
            predictions = (normalise(logits.copy()), normalise(logits * own_slope), bent[:, fold])
            parts.append([HeldOut.of(each, labels) for each in predictions])
    return bending.to_map(slopes), bent, [HeldOut.join(each) for each in zip(*parts, strict=True)]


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


def _assemble(shares: Floats, maps: list[ClassMap], first: ClassMap, floor: float) -> Mixture:
    """The refinements sit in one chain, so that the stage before them is computed once."""
    count = len(SHARED)
    if (rest := shares[count:].sum()) > 0:
        maps = [*maps[:count], Chain(first, _mix(shares[count:] / rest, maps[count:], 0.0))]
        shares = np.append(shares[:count], min(rest, 1))
    return _mix(shares, maps, float(floor))


def _mix(shares: Floats, maps: list[ClassMap], floor: float) -> Mixture:
    return Mixture(shares[shares > 0], tuple(maps[i] for i in np.flatnonzero(shares)), floor)
