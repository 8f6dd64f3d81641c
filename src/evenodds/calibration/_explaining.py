"""What was fitted, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from evenodds.calibration._curves import BetaCurve, Curve, Logistic

if TYPE_CHECKING:
    from evenodds.calibration._fitted import Candidate

# The binary candidates of `auto` that are no methods, so that their names would mean little.
DESCRIPTIONS = {
    "shift": "a shift of the log-odds",
    "logistic": "a line in the log-odds",
    "long_tailed_spline": "a spline for long tails",
    "long_tailed_line": "a line for long tails",
    "bounded_shift": "a bounded shift",
    "bounded_temperature": "a bounded temperature",
    "bounded_line": "a bounded line",
    "steps": "smoothed steps",
}


def explain_blend(candidates: Sequence["Candidate"], closing: str, reason: str) -> str:
    """What `auto` chose and then `closing`; the `reason` for the shares, and their table."""
    ranked = [
        each._replace(name=DESCRIPTIONS.get(each.name, each.name))
        for each in sorted(candidates, key=lambda each: (-each.share, each.log_loss))
    ]
    used = [f"{each.name} ({each.share:.0%})" for each in ranked if each.share]
    if len(used) > 1:
        choice = f"blends {', '.join(used)}"
    elif ranked[0].name == "uncalibrated":
        choice = "leaves the scores as they are"
    else:
        choice = f"chose {ranked[0].name}"
    lines = [
        f"auto {choice}. {closing}",
        reason,
        f"{'candidate':<26}{'share':>6}{'log loss':>11}{'Brier':>10}",
        *(f"{c.name:<26}{c.share:>6.0%}{c.log_loss:>11.5f}{c.brier:>10.5f}" for c in ranked),
    ]
    return "\n".join(lines)


def spell_numbers(curve: Curve) -> str:
    """The numbers of a curve that has only a few, after a colon; for any other, nothing."""
    if isinstance(curve, BetaCurve):
        return f": log-odds = {curve.a:.4g} ln p - {curve.b:.4g} ln(1 - p) {curve.c:+.4g}"
    if isinstance(curve, Logistic) and len(curve.knots) == 1:
        x = "probability" if curve.axis == "probability" else "log-odds or margin"
        slope, intercept = curve.slopes[0], curve.log_odds(np.zeros(1))[0]
        return f": slope {slope:.4g} and intercept {intercept:z.4g}, from {x} to log-odds"
    return ""
