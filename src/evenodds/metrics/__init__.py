"""Scores, reliability curves, intervals and tests."""

from evenodds.metrics._audit import METRICS, Audit, audit, difference_interval
from evenodds.metrics._bootstrap import (
    Interval,
    bootstrap,
    direction,
    draw_counts,
    percentile_interval,
)
from evenodds.metrics._noise import (
    crossed_interval,
    mean_losses,
    normal_interval,
    simultaneous_reach,
)
from evenodds.metrics._reliability import Reliability
from evenodds.metrics._shapes import histogram, roc

__all__ = [
    "METRICS",
    "Audit",
    "Interval",
    "Reliability",
    "audit",
    "bootstrap",
    "crossed_interval",
    "difference_interval",
    "direction",
    "draw_counts",
    "histogram",
    "mean_losses",
    "normal_interval",
    "percentile_interval",
    "roc",
    "simultaneous_reach",
]
