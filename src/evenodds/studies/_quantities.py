"""The quantities that claims speak of, and how each is measured in one run."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from evenodds.metrics import Audit, Interval, crossed_interval
from evenodds.pipeline import RAW, Intervals, Learning

# How a quantity reads. "percent" and "points" are a share and a change of one, times 100.
Scale = Literal["number", "change", "percent", "points", "ratio"]
WORDS = {"brier": "Brier score", "accuracy": "accuracy", "f1": "F1"}


class NotMeasuredError(LookupError):
    """The run lacks a model, a method or the calibration rows."""


class Evidence(NamedTuple):
    """One run."""

    intervals: Intervals
    learning: dict[str, list[Learning]]

    def audit(self, model: str, method: str) -> Audit:
        if not self.intervals.has(model, method):
            raise NotMeasuredError(model, method)
        return self.intervals.audits[model][method]


class Quantity(NamedTuple):
    """`measure` takes a run and a model, and gives a 95% interval from that run's rows."""

    name: str
    scale: Scale
    measure: Callable[[Evidence, str], Interval]


def _after(method: str) -> str:
    return "before calibration" if method == RAW else f"after {method}"


def score(metric: str, method: str) -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        return run.audit(model, method).intervals(metrics=(metric,))[metric]

    scale: Scale = "percent" if metric == "accuracy" else "number"
    return Quantity(f"{WORDS[metric]} {_after(method)}", scale, measure)


def in_sample_brier(method: str) -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        run.audit(model, method)
        if (rows := run.intervals.calibrated[model].rows("calib").get(method)) is None:
            raise NotMeasuredError(model, method)
        return Audit(rows).intervals(metrics=("brier",))["brier"]

    return Quantity(f"in-sample Brier score {_after(method)}", "number", measure)


def effect(method: str, base: str = RAW, metric: str = "brier") -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        ours, theirs = run.audit(model, method), run.audit(model, base)
        return ours.difference(theirs, metrics=(metric,))[metric]

    scale: Scale = "points" if metric == "accuracy" else "change"
    return Quantity(f"{WORDS[metric]}, {method} minus {base}", scale, measure)


def lead_over(others: list[str]) -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        worst = max((run.audit(other, RAW) for other in others), key=lambda a: a["brier"] or 0)
        return run.audit(model, RAW).difference(worst, metrics=("brier",))["brier"]

    return Quantity("Brier score minus the worst other model's", "change", measure)


def error_ratio(method: str) -> Quantity:
    """The errors that a model makes, over those that its own probabilities expect."""

    def measure(run: Evidence, model: str) -> Interval:
        rows = run.audit(model, method).rows
        p = rows.scores.probability
        made, expected = (p >= 0.5) != rows.labels, np.minimum(p, 1 - p)
        if not made.any() or not expected.any():
            return Interval(None, None, None)
        # Each row's part in the log of the ratio, to first order.
        parts = made / made.mean() - expected / expected.mean()
        logs = crossed_interval((np.log(made.sum() / expected.sum()) + parts)[None], rows.clusters)
        return exponential(logs)

    return Quantity(f"error ratio {_after(method)}", "ratio", measure)


def exponential(logs: Interval) -> Interval:
    return Interval(*(None if each is None else float(np.exp(each)) for each in logs))


def level(method: str) -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        rows = run.audit(model, method).rows
        return crossed_interval((rows.scores.probability - rows.labels)[None], rows.clusters)

    return Quantity(
        f"mean probability minus share of positives, {_after(method)}", "points", measure
    )


def extreme(end: Literal["lowest", "highest"], method: str) -> Quantity:
    def measure(run: Evidence, model: str) -> Interval:
        p = run.audit(model, method).rows.scores.probability
        return Interval(float(p.min() if end == "lowest" else p.max()), None, None)

    return Quantity(f"{end} probability {_after(method)}", "number", measure)


def isotonic_excess(rows: int, *, flattery: bool = False) -> Quantity:
    """Isotonic regression against Platt scaling, on that many calibration rows."""

    def measure(run: Evidence, model: str) -> Interval:
        for entry in run.learning.get(model, []):
            if entry.rows == rows:
                return entry.isotonic_flattery if flattery else entry.isotonic_excess
        raise NotMeasuredError(model, rows)

    what = "in-sample flattery" if flattery else "Brier score"
    return Quantity(f"{what} on {rows:,} rows, isotonic minus platt", "change", measure)
