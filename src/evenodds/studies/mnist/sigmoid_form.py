"""Why the study's sigmoid hurts: it differs from Platt's in its points and its axis. Undo each."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evenodds._core import EvenoddsError, Floats, Rows, logit, sigmoid
from evenodds._render import Block, Heading, TextTable, interval, span
from evenodds.calibration import binned, method_named
from evenodds.metrics import Interval, crossed_interval, direction
from evenodds.pipeline import HeldOut, Predictions, Run, read_predictions
from evenodds.studies.mnist.claims import H2O_NET, SIGMOID

BINS = 10
STUDYS, NEW_AXIS, NEW_POINTS, PLATTS = VARIANTS = (
    "points, probability",
    "points, log-odds",
    "rows, probability",
    "rows, log-odds",
)


class Forms(NamedTuple):
    """Each variant's change in Brier score; and of the study's, its range and its outer bins."""

    changes: dict[str, Interval]
    reach: Floats
    outer_rows: float
    outer_change: float


def vary_forms(run: Run) -> dict[str, Forms]:
    """For each model that the study's sigmoid can be fitted to."""
    found = {}
    for model in read_predictions(run.settings, run.workspace):
        with suppress(EvenoddsError):
            found[model.name] = _vary_form(model)
    return found


def _vary_form(model: Predictions) -> Forms:
    held, best = HeldOut.of(model, "probability"), HeldOut.of(model, model.finest)
    study, p = method_named(SIGMOID, bins=BINS).fit(held.calib), held.valid.scores.score
    points = binned(held.calib, BINS, "uniform")
    points = points.take((points.rate > 0) & (points.rate < 1))
    slope, level = np.polyfit(logit(points.x.clip(1e-15, 1 - 1e-15)), logit(points.rate), 1)
    as_margins = Rows.from_arrays(held.calib.scores.score, held.calib.labels, score_type="margin")
    variants = {
        STUDYS: held.errors(study.predict(p)),
        NEW_AXIS: held.errors(sigmoid(slope * held.valid.scores.log_odds + level)),
        NEW_POINTS: held.after("platt", as_margins),
        PLATTS: best.after("platt"),
    }
    raw, is_outer = held.errors(p), (p <= 1 / BINS) | (p > 1 - 1 / BINS)
    changes = {name: crossed_interval((errors - raw)[None]) for name, errors in variants.items()}
    outer_change = ((variants[STUDYS] - raw) * is_outer).mean()
    return Forms(changes, study.predict([0, 1]), is_outer.mean(), outer_change)


def summarise(run: Run, forms: dict[str, Forms]) -> Iterator[str]:
    if H2O_NET not in forms:
        return
    title, found = run.results.title(H2O_NET), forms[H2O_NET]
    if direction(found.changes[STUDYS]) <= 0:
        yield f"In this run the study's sigmoid does not clearly hurt the {title}."
        return
    yield (
        f"The study's sigmoid raises the {title}'s Brier score by "
        f"{found.changes[STUDYS].estimate:.4f}. Its output cannot leave {span(found.reach, 3)}, "
        f"while {found.outer_rows:.0%} of predictions lie in the two outer bins; those rows "
        f"account for {found.outer_change:+.4f}. With Platt scaling on log-odds the change is "
        f"{interval(found.changes[PLATTS], signed=True)}."
    )


def describe(run: Run, forms: dict[str, Forms]) -> Iterator[Block]:
    if not forms:
        return
    yield Heading("What the study's sigmoid does")
    yield (
        "It differs from Platt scaling in two ways. It is fitted to ten curve points at most, "
        "each counting the same however few rows it has, and not to the rows. And its line is in "
        "the probability, not in the log-odds, so it can never reach 0 or 1. The experiment "
        "undoes each difference alone, then both. The table gives the change in validation Brier "
        "score."
    )
    yield TextTable(
        ["Model", *(f"Fit to {variant}" for variant in VARIANTS), "The study's output range"],
        [
            [
                run.results.title(model),
                *(interval(change, 4, signed=True) for change in found.changes.values()),
                span(found.reach, 3),
            ]
            for model, found in forms.items()
        ],
    )
    if H2O_NET in forms and direction(forms[H2O_NET].changes[STUDYS]) > 0:
        harm, axis, rows, _ = (change.estimate or 0 for change in forms[H2O_NET].changes.values())
        yield (
            f"For the {run.results.title(H2O_NET)}, fitting to the rows alone removes "
            f"{1 - rows / harm:.0%} of the harm, and changing the axis alone removes "
            f"{1 - axis / harm:.0%}. Over 100% means a gain."
        )
    yield from run.figure(
        "sigmoid_fit",
        "How binned_sigmoid is fitted. Numbers count the calibration rows in each bin.",
    )
