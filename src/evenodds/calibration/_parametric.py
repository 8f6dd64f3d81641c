"""Methods that fit a smooth curve to the log-odds."""

from evenodds._core import Rows
from evenodds.calibration import _families as families
from evenodds.calibration._curves import Curve
from evenodds.calibration._method import Method


class Platt(Method):
    """Logistic regression on the log-odds or margin, with smoothed targets (Platt, 1999)."""

    name = "platt"

    def curve(self, rows: Rows) -> Curve:
        return families.line(families.smoothed(rows.table("log_odds")))


class Temperature(Method):
    """The log-odds divided by one positive number (Guo et al., 2017)."""

    name = "temperature"

    def curve(self, rows: Rows) -> Curve:
        return families.line_through_zero(families.finite(rows.table("log_odds")))


class Beta(Method):
    """Logistic regression on ln p and -ln(1 - p), kept rising (Kull et al., 2017)."""

    name = "beta"

    def curve(self, rows: Rows) -> Curve:
        return families.beta(families.finite(rows.table("log_odds")))


class Quadratic(Method):
    """Logistic regression on the log-odds and their square, kept rising; straight beyond them."""

    name = "quadratic"

    def curve(self, rows: Rows) -> Curve:
        return families.parabola(families.finite(rows.table("log_odds")))


class Spline(Method):
    """A rising, penalised spline from log-odds to log-odds, with Platt's targets."""

    name = "spline"

    def curve(self, rows: Rows) -> Curve:
        slots = families.coarsened(rows.table("log_odds"), rows.counts)
        return families.spline_fit(families.smoothed(slots)).curve
