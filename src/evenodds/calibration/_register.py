"""Every method by name."""

from evenodds._core import Strategy, unknown
from evenodds.calibration import _auto, _binned, _isotonic, _parametric  # noqa: F401 (register)
from evenodds.calibration._method import METHODS, Method

__all__ = ["METHODS", "method_named"]

ALIASES = {"sigmoid": "platt"}  # scikit-learn's name


def method_named(name: str, *, bins: int = 10, strategy: Strategy = "uniform") -> Method:
    name = ALIASES.get(name, name)
    if name not in METHODS:
        raise unknown("method", name, sorted(METHODS))
    return METHODS[name](bins=bins, strategy=strategy)
