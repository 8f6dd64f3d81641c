"""One rising function of the log-probabilities, shared by all classes.

Temperature scaling is the case of a straight line. A forest is too timid near the top and too sure
of its zeros, and naive Bayes has tails far too long; no line mends those.
"""

import numpy as np

from evenodds._core import Floats
from evenodds.calibration._classes.maps import Bend
from evenodds.calibration._classes.regression import DEEPEST, Singles, normalise
from evenodds.calibration._classes.sample import Sample

PIECES = 8
STIFFNESS = 3.0  # the penalty on a change of slope between pieces
ANCHOR = 0.03  # the penalty on leaving the temperature's line, which keeps the fit finite
LEAST_SLOPE = 0.1  # times the temperature's; a flatter piece would hide scores from the kernels
OUTSIDE = 0.002  # the share of the doubt that lies beyond each end of the knots
MOST_SCORES = 4_000_000  # more would add nothing to so few parameters
MAX_STEPS, TOLERANCE = 30, 0.05


def to_log_probabilities(logits: Singles) -> Singles:
    """From logits whose top is 0."""
    return np.asarray(logits - np.log(np.exp(logits.clip(min=DEEPEST)).sum(axis=0)))


class Bending:
    """The problem on one sample, to be solved for several weightings of its cases."""

    def __init__(self, sample: Sample, slope: float) -> None:
        """`slope` is the sample's inverse temperature."""
        self.used = slice(None, None, sample.logits.size // MOST_SCORES + 1)
        sample = sample.take(self.used)
        u = to_log_probabilities(sample.logits)
        knots = _place_knots(u, sample, slope)
        widths = np.diff(knots)
        # The outer pieces run on, so that scores beyond the usual ones keep their order.
        knots[0], knots[-1] = min(knots[0] - 4 * widths[0], -np.log(len(u)) - 1), 0
        self.knots, self.labels = knots, sample.labels
        # In units of the temperature's logit, so that single precision suits any scale.
        self.slope, widths = slope, widths * slope
        ends = knots.astype(np.float32)[:, None, None]
        self.features = u.clip(ends[:-1], ends[1:])
        self.features -= ends[1:]
        self.features *= slope
        self.observed = self.features[:, sample.labels, np.arange(len(sample.labels))]
        spans = np.sqrt(widths[1:] * widths[:-1])
        changes = np.diff(np.eye(PIECES), axis=0) * np.minimum(spans, np.sqrt(spans))[:, None]
        self.penalty = STIFFNESS * changes.T @ changes + np.diag(ANCHOR * widths + 1e-6)

    def to_map(self, slopes: Floats) -> Bend:
        rises = self.slope * slopes * np.diff(self.knots)
        return Bend(self.knots, -np.append(np.cumsum(rises[::-1])[::-1], 0))

    def solve(self, mass: Floats, start: Floats | None = None) -> Floats:
        """Each piece's slope as a multiple of the temperature's, by projected Newton steps."""
        mass = mass[self.used]
        weight, least = mass.astype(np.float32), LEAST_SLOPE
        flat = self.features.reshape(PIECES, -1)

        def evaluate(b: Floats) -> tuple[float, Singles]:
            q = normalise((b.astype(np.float32) @ flat).reshape(self.features.shape[1:]))
            loss = -mass @ np.log(q[self.labels, np.arange(len(mass))])
            return float(loss + (b - 1) @ self.penalty @ (b - 1) / 2), q

        b = np.ones(PIECES) if start is None else start
        cost, q = evaluate(b)
        for _ in range(MAX_STEPS):
            means = np.einsum("skn,kn->sn", self.features, q)
            gradient = (means - self.observed) @ mass + self.penalty @ (b - 1)
            centred = self.features - means[:, None]
            centred *= np.sqrt(q * weight)
            centred = centred.reshape(PIECES, -1)
            hessian = centred @ centred.T + self.penalty
            hessian += np.diag(1e-5 * hessian.diagonal())
            free = (b > least) | (gradient < 0)
            step = np.zeros(PIECES)
            step[free] = -np.linalg.solve(hessian[free][:, free], gradient[free])
            gain = -gradient @ step
            if gain < 2 * TOLERANCE:
                return np.maximum(b + step, least)
            while (trial := evaluate(np.maximum(b + step, least)))[0] >= cost:
                step, gain = step / 3, gain / 3
                if gain < TOLERANCE:
                    return b
            b, (cost, q) = np.maximum(b + step, least), trial
        return b


def _place_knots(u: Singles, sample: Sample, slope: float) -> Floats:
    """Evenly on the asinh scale, over the scores that are in doubt and those of the labels."""
    q = normalise(u * np.float32(slope))
    doubt = (q * (1 - q) + 1e-20) * sample.mass
    x = np.arcsinh(u)
    low, high = _find_ends(x.ravel(), doubt.ravel())
    low = min(low, _find_ends(sample.at_labels(x), sample.mass)[0], high - 1e-3)
    return np.sinh(np.linspace(low, high, PIECES + 1))


def _find_ends(x: Singles, weight: Floats) -> tuple[float, float]:
    """Two weighted quantiles, read from a fine histogram, which needs no sort."""
    least, step = float(x.min()), max(float(np.ptp(x)), 1e-6) / 1024
    total = np.cumsum(np.bincount(((x - least) / step).astype(np.intp), weight))
    first, last = np.searchsorted(total, total[-1] * np.array([OUTSIDE, 1 - OUTSIDE]))
    return least + step * first, min(least + step * (last + 1), 0.0)
