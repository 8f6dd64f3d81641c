"""Probability calibration for binary classifiers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evenodds._errors import EvenoddsError
    from evenodds.calibration import METHODS
    from evenodds.calibration._estimator import Calibrator
    from evenodds.metrics import METRICS, Audit, Interval, Reliability, audit
    from evenodds.models._calibrated import CalibratedModel
    from evenodds.reporting._diagram import plot_reliability

__all__ = [
    "METHODS",
    "METRICS",
    "Audit",
    "CalibratedModel",
    "Calibrator",
    "EvenoddsError",
    "Interval",
    "Reliability",
    "audit",
    "plot_reliability",
]

# Names load on first use, so that a command or a stage imports only what it runs.
_HOMES = {
    "_errors": ["EvenoddsError"],
    "calibration": ["METHODS"],
    "calibration._estimator": ["Calibrator"],
    "metrics": ["METRICS", "Audit", "Interval", "Reliability", "audit"],
    "models._calibrated": ["CalibratedModel"],
    "reporting._diagram": ["plot_reliability"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"evenodds.{module}"), name))
    raise AttributeError(f"module 'evenodds' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
