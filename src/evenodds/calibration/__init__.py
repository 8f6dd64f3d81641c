"""Scores to probabilities."""

from evenodds._errors import unknown
from evenodds.calibration import _auto, _binned, _isotonic, _parametric  # noqa: F401 (register)
from evenodds.calibration._binned import binned
from evenodds.calibration._fitted import Fitted
from evenodds.calibration._folds import out_of_fold
from evenodds.calibration._format import load, save
from evenodds.calibration._inputs import Bools, Floats, Indices, ScoreType
from evenodds.calibration._method import METHODS, Method
from evenodds.calibration._rows import Rows, logit, sigmoid
from evenodds.calibration._table import Strategy

__all__ = [
    "METHODS",
    "Bools",
    "Fitted",
    "Floats",
    "Indices",
    "Method",
    "Rows",
    "ScoreType",
    "Strategy",
    "binned",
    "load",
    "logit",
    "method_named",
    "out_of_fold",
    "save",
    "sigmoid",
]


def method_named(name: str, *, bins: int = 10, strategy: Strategy = "uniform") -> Method:
    if name not in METHODS:
        raise unknown("method", name, sorted(METHODS))
    return METHODS[name](bins=bins, strategy=strategy)
