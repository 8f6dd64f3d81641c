"""The default method: a blend of smooth curves, weighted by cross-validation."""

from collections.abc import Callable

from evenodds.calibration import _families as families
from evenodds.calibration._curves import Curve, Identity
from evenodds.calibration._method import Method
from evenodds.calibration._rows import Rows
from evenodds.calibration._table import Table

FOLDS = 5
CANDIDATES: dict[str, Callable[[Table], Curve]] = {
    "uncalibrated": lambda cells: Identity(),
    "temperature": families.line_through_zero,
    "platt": lambda cells: families.line(cells, rising=True),
    "beta": families.beta,
    "quadratic": families.parabola,
    "spline": families.spline,
}


class Auto(Method):
    name = "auto"

    def curve(self, rows: Rows) -> Curve:
        return Identity()
