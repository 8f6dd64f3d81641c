"""Runs of one study that differ only in their seed, and intervals over them."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from evenodds.metrics import Interval
from evenodds.pipeline.results.exploring import Learning
from evenodds.pipeline.results.files import Metrics


class Replicate(BaseModel):
    seed: int
    metrics: Metrics
    learning: dict[str, list[Learning]]


def mean_interval(values: Sequence[float], valid: float, level: float = 0.95) -> Interval:
    """The mean over seeds that each validate on the share `valid` of the same rows.

    More seeds do not average away the luck of those rows, which Nadeau and Bengio's term adds.
    """
    return _student(values, 1 / len(values) + valid / (1 - valid), level)


def prediction_interval(values: Sequence[float], level: float) -> Interval:
    """Where one more seed on the same rows would fall."""
    return _student(values, 1 + 1 / len(values), level)


def _student(values: Sequence[float], variances: float, level: float) -> Interval:
    from scipy.special import stdtrit

    mean = float(np.mean(values))
    if len(values) < 2:
        return Interval(mean, None, None)
    quantile = stdtrit(len(values) - 1, (1 + level) / 2)
    reach = float(quantile * np.std(values, ddof=1) * math.sqrt(variances))
    return Interval(mean, mean - reach, mean + reach)


def pool_learning(curves: Sequence[list[Learning]], valid: float) -> list[Learning]:
    """One model's learning curves, averaged over seeds."""
    pooled = []
    for rows in sorted({entry.rows for curve in curves for entry in curve}):
        entries = [entry for curve in curves for entry in curve if entry.rows == rows]
        fields: dict[str, object] = {"rows": rows, "subsets": sum(e.subsets for e in entries)}
        for name in Learning.model_fields.keys() - fields.keys():
            values = [getattr(entry, name) for entry in entries]
            if isinstance(values[0], Interval):
                fields[name] = mean_interval([each.estimate for each in values], valid)
            else:
                fields[name] = np.mean(values, axis=0).tolist()
        pooled.append(Learning.model_validate(fields))
    return pooled
