"""The default method: a blend of rising curves, weighted by their losses on held-out rows.

Picking the one best curve is itself noisy, and blending averages that noise out. Lines held near
no change serve a few dozen rows, splines serve hundreds, and steps can follow any rising truth.
The constants were chosen on the development suite of benchmarks/cases.py.
"""

import numpy as np

from evenodds._core import PROBABILITY_LIMITS, Floats, Rows, Table, logit, sigmoid
from evenodds.calibration import _families as families
from evenodds.calibration._curves import Blend, Curve, Identity, Logistic, Polyline
from evenodds.calibration._families import Fit, smoothed
from evenodds.calibration._fitted import Candidate
from evenodds.calibration._held_out import HeldOutLosses
from evenodds.calibration._isotonic import venn_abers_polyline
from evenodds.calibration._method import Method
from evenodds.calibration._near_lines import Prior, fit_near_lines
from evenodds.calibration._strips import RowStrips, fine_strips

LINES = {
    "shift": Prior("log_odds", 0, 1.5),
    "temperature": Prior("log_odds", 1, 0),
    "logistic": Prior("log_odds", 1, 1.5),
    "long_tailed_line": Prior("asinh_log_odds", 1, 1.5),
    "bounded_shift": Prior("probability", 0, 1.5),
    "bounded_temperature": Prior("probability", 1, 0),
    "bounded_line": Prior("probability", 1, 1.5),
}
# Each candidate's share before any row is seen, in percent.
STARTING_SHARES = {
    "uncalibrated": 45,
    "shift": 2,
    "temperature": 17,
    "logistic": 2,
    "long_tailed_line": 2,
    "bounded_shift": 6,
    "bounded_temperature": 5,
    "bounded_line": 2,
    "beta": 4,
    "spline": 8,
    "long_tailed_spline": 2,
    "steps": 5,
}
SHARPNESS = 0.45  # a share falls by exp(-this) for each nat of total held-out log loss
DECISIVE, LEAST_DECISIVE = 0.67, 0.42  # the share at which no change takes all
LEAST_SHARE = 0.01
LIGHT_TARGETS = 0.3  # of Platt's smoothing, which in full flattens the fit to a few events
FLOOR = 0.01  # over the number of rows: they cannot vouch for a smaller probability
TIE_BREAK = 0.01  # over the root of the number of rows: a hundredth of their noise
LEAST_FLOOR, MOST_EVIDENCE = 1e-15, 1e15


class Auto(Method):
    name = "auto"

    def curve(self, rows: Rows) -> Curve:
        return self.explained(rows)[0]

    def explained(self, rows: Rows) -> tuple[Curve, tuple[Candidate, ...]]:
        fine = fine_strips(rows)
        if len(fine.x) == 1:  # scores that differ only beyond the limits of the log-odds
            return Blend(np.ones(1), (Polyline.flat(fine.table().base_rate),), LEAST_FLOOR), ()
        strips = fine.coarsened()
        design_effect = _design_effect(rows, strips)
        size = _evidence(strips) / design_effect
        scale, floor = size / strips.mass.sum(), max(FLOOR / size, LEAST_FLOOR)
        table = strips.table(scale)
        held_out = HeldOutLosses(rows, strips, scale, design_effect, floor)

        fits = _smooth_fits(table, strips.probability)
        found = {name: held_out.of_smooth(fit) for name, fit in fits.items()}
        found |= {"uncalibrated": held_out.of_no_change(), "steps": held_out.of_steps()}
        losses = np.array([found[name] for name in STARTING_SHARES])
        shares = _shares(losses[:, 2])
        figures = np.column_stack([shares, losses[:, :2] / size]).tolist()
        candidates = tuple(map(Candidate, STARTING_SHARES, *zip(*figures, strict=True)))

        if shares[0] == 1:
            has_certainty = rows.scores.limits != PROBABILITY_LIMITS  # margins, or exact 0 or 1
            floor = floor if has_certainty else LEAST_FLOOR
            return Blend(np.ones(1), (Identity(),), floor), candidates
        curves = {"uncalibrated": Identity()} | {name: fit.curve for name, fit in fits.items()}
        parts = [
            venn_abers_polyline(fine.table(scale)) if each.name == "steps" else curves[each.name]
            for each in candidates
            if each.share
        ]
        tie_break = TIE_BREAK / np.sqrt(size)
        shares = np.append(shares[shares > 0] * (1 - tie_break), tie_break)
        return Blend(shares, (*parts, _tie_breaker(table)), floor), candidates


def _smooth_fits(table: Table, probability: Floats) -> dict[str, Fit]:
    lines = fit_near_lines(list(LINES.values()), table, probability)
    light = smoothed(table, LIGHT_TARGETS)
    long_tailed = smoothed(table._replace(x=np.arcsinh(table.x)))  # as naive Bayes gives
    return dict(zip(LINES, lines, strict=True)) | {
        "beta": families.beta_fit(light),
        "spline": families.spline_fit(light),
        "long_tailed_spline": families.spline_fit(long_tailed, "asinh_log_odds"),
    }


def _shares(log_losses: Floats) -> Floats:
    shares = np.exp(-SHARPNESS * (log_losses - log_losses.min())) * list(STARTING_SHARES.values())
    # Rows that hold only a few nats of surprise have too few mistakes to learn from.
    decisive = max(DECISIVE - 1 / (1 + log_losses.min()), LEAST_DECISIVE)
    if shares[0] > decisive * shares.sum():
        shares[1:] = 0
    shares[shares < LEAST_SHARE * shares.sum()] = 0
    return np.asarray(shares / shares.sum())


def _tie_breaker(table: Table) -> Logistic:
    """A curve that rises everywhere, to keep the ranking where the others are flat or saturated."""
    middle = np.arcsinh(table.x[[len(table.x) // 2]])
    level = logit(np.array([smoothed(table).base_rate]))[0]
    return Logistic("asinh_log_odds", middle, np.ones(1), float(level))


def _evidence(strips: RowStrips) -> float:
    """How many unweighted rows would pin down the level of a curve as precisely."""
    mass, squares = strips.mass.sum(axis=1), strips.squares.sum(axis=1)
    shares = mass / mass.sum()
    return min(MOST_EVIDENCE, float(1 / (squares / mass**2).sum() / shares.prod()))


def _design_effect(rows: Rows, strips: RowStrips) -> float:
    if rows.clusters is None:
        return 1.0
    line = families.line(smoothed(strips.table()))
    return rows.design_effect(rows.labels - sigmoid(line.log_odds(rows.scores.log_odds)))
