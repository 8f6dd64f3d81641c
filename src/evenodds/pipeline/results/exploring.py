"""Experiments on the number of bins, of calibration rows, and on the sigmoid's form."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np

from evenodds._core import EvenoddsError, Floats, Rows, Strategy, logit, sigmoid
from evenodds.calibration import binned, method_named
from evenodds.metrics import Audit, crossed_interval
from evenodds.pipeline.results.calibrating import Predictions, in_fold, labels_of
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.training.outputs import of_fold

BIN_COUNTS = (2, 3, 5, 10, 20, 50, 100)
SMALLEST, REPEATS = 32, 30
STUDY_BINS = 10


class HeldOut(NamedTuple):
    calib: Rows
    valid: Rows

    def errors(self, predicted: Floats) -> Floats:
        return np.asarray((predicted - self.valid.labels) ** 2)

    def after(self, method: str, calib: Rows | None = None, **options: Any) -> Floats:
        """Each validation row's squared error after calibration."""
        fitted = method_named(method, **options).fit(calib or self.calib)
        return self.errors(fitted.predict(self.valid.scores.score))


def explore(models: list[Predictions]) -> dict[str, Any]:
    tasks = [
        partial(_explore, _held_out(model, "probability"), _held_out(model, model.finest))
        for model in models
    ]
    return dict(zip((model.name for model in models), in_parallel(tasks), strict=True))


def _held_out(model: Predictions, column: str) -> HeldOut:
    """With folds, the first fold's model stands for all."""
    fold = model.folds[0]
    calib = in_fold(model.calib, fold)
    rows = partial(Rows.from_arrays, score_type="margin" if column == "log_odds" else "probability")
    return HeldOut(
        rows(calib[column], labels_of(calib)),
        rows(model.valid[of_fold(column, fold)], labels_of(model.valid)),
    )


def _explore(probabilities: HeldOut, best: HeldOut) -> dict[str, Any]:
    return {
        "bins": _bins(probabilities),
        "learning": _learning(best),
        "sigmoid": _sigmoid(probabilities, best),
    }


def _bins(held: HeldOut) -> list[dict[str, Any]]:
    found = []
    for strategy in get_args(Strategy):
        for bins in BIN_COUNTS:
            entry = {
                "strategy": strategy,
                "bins": bins,
                "ece": Audit(held.valid, bins, strategy)["ece"],
            }
            for method in ("binned_sigmoid", "binned_isotonic"):
                entry[method] = None
                with suppress(EvenoddsError):
                    entry[method] = held.after(method, bins=bins, strategy=strategy).mean()
            found.append(entry)
    return found


def _learning(held: HeldOut) -> list[dict[str, Any]]:
    """Platt against isotonic on random subsets of the calibration rows that hold both classes."""
    rng, total = np.random.RandomState(0), len(held.calib)
    sizes = [size for power in range(12) if (size := SMALLEST << power) < 0.8 * total]
    found = []
    for size in [*sizes, total]:
        subsets = [
            held.calib.take(rng.permutation(total)[:size])
            for _ in range(REPEATS if size < total else 1)
        ]
        subsets = [rows for rows in subsets if rows.rarer_count]
        if not subsets:
            continue
        errors, in_sample = {}, {}
        for method in ("platt", "isotonic"):
            fits = [method_named(method).fit(rows) for rows in subsets]
            errors[method] = np.array(
                [held.errors(fit.predict(held.valid.scores.score)) for fit in fits]
            )
            in_sample[method] = np.array(
                [
                    [np.mean((fit.predict(rows.scores.score) - rows.labels) ** 2)]
                    for fit, rows in zip(fits, subsets, strict=True)
                ]
            )
        excess = errors["isotonic"] - errors["platt"]
        found.append(
            {
                "rows": size,
                "subsets": len(subsets),
                **{method: values.mean() for method, values in errors.items()},
                "isotonic_excess": crossed_interval(excess),
                "isotonic_flattery": crossed_interval(
                    excess - in_sample["isotonic"] + in_sample["platt"]
                ),
            }
        )
    return found


def _sigmoid(held: HeldOut, best: HeldOut) -> dict[str, Any] | None:
    """The study's sigmoid differs from Platt's in two ways: its points, and its axis. Undo each."""
    try:
        study = method_named("binned_sigmoid", bins=STUDY_BINS).fit(held.calib)
    except EvenoddsError:
        return None
    p = held.valid.scores.score
    points = binned(held.calib, STUDY_BINS, "uniform")
    points = points.take((points.rate > 0) & (points.rate < 1))
    on_log_odds = held.valid.scores.log_odds
    line = np.polyfit(logit(points.x.clip(1e-15, 1 - 1e-15)), logit(points.rate), 1)
    as_margins = Rows.from_arrays(held.calib.scores.score, held.calib.labels, score_type="margin")
    variants = {
        "points, probability": held.errors(study.predict(p)),
        "points, log-odds": held.errors(sigmoid(line[0] * on_log_odds + line[1])),
        "rows, probability": held.after("platt", as_margins),
        "rows, log-odds": best.after("platt"),
    }
    raw, is_outer = held.errors(p), (p <= 1 / STUDY_BINS) | (p > 1 - 1 / STUDY_BINS)
    change = variants["points, probability"] - raw
    return {
        "changes": {
            name: crossed_interval((errors - raw)[None]) for name, errors in variants.items()
        },
        "reach": study.predict([0, 1]),
        "points": len(points.x),
        "outer_rows": is_outer.mean(),
        "outer_change": (change * is_outer).mean(),
    }
