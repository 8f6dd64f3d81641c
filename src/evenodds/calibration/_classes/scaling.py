"""Temperature scaling (Guo et al., 2017), and structured scaling (Berta et al., 2026)."""

import numpy as np

from evenodds._core import EvenoddsError
from evenodds.calibration._classes.maps import Chain, ClassMap, Mixture, Softmax
from evenodds.calibration._classes.regression import DEEPEST, Regression, Singles, normalise
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._classes.sample import Sample, scale_to_evidence

MOST_MATRIX_CLASSES = 1200  # the saved matrix is then about 30 MB
MASKED = 1000  # usual leads below the top
TOLERANCE = 1e-3  # in nats of total log loss


def temperature(rows: ClassRows) -> ClassMap:
    return scaled(inverse_temperature(Sample.from_rows(rows)), rows.scores.width)


def vector(rows: ClassRows) -> ClassMap:
    return _structured(rows, has_matrix=False)


def matrix(rows: ClassRows) -> ClassMap:
    if rows.scores.width > MOST_MATRIX_CLASSES:
        raise EvenoddsError(
            f"The method 'matrix' takes up to {MOST_MATRIX_CLASSES:,} classes, and there are "
            f"{rows.scores.width:,}. Use 'auto' or 'vector'."
        )
    return _structured(rows, has_matrix=True)


def scaled(slope: float, width: int) -> Softmax:
    return Softmax(np.zeros(width), np.full(width, slope), np.empty(0))


def to_bounded_logs(probabilities: Singles, floor: float) -> Singles:
    """In place, the logarithms of what a `Mixture` with this floor makes of the probabilities."""
    probabilities *= 1 - len(probabilities) * floor
    probabilities += floor
    return np.log(probabilities, out=probabilities)


def inverse_temperature(sample: Sample, start: float = 1.0) -> float:
    """The positive slope with the least log loss.

    If no row is wrong, the loss falls for ever as the slope grows. One more row is then imagined,
    whose label is a typical runner-up. A row whose label was masked, with a logit such as -1e9, is
    left out: it alone would flatten all the others.
    """
    gaps = -sample.at_labels(sample.logits)
    if gaps.max() > MASKED and (is_masked := gaps > MASKED * _find_usual_lead(sample)).any():
        sample = sample._replace(mass=np.where(is_masked, 0, sample.mass))
    shortfall = float(sample.mass @ gaps)
    if not shortfall:
        shortfall = _find_usual_lead(sample) * sample.size / (sample.size + 1)
    return _match_shortfall(sample, shortfall, start) if shortfall else 1.0


def _find_usual_lead(sample: Sample) -> float:
    """The median gap between the top two logits where they do not tie; 0 if they always do."""
    leads = -np.partition(sample.logits, -2, axis=0)[-2]
    weights = sample.mass * (leads > 0)
    if not weights.any():
        return 0.0
    return float(np.quantile(leads, 0.5, weights=weights, method="inverted_cdf"))


def _match_shortfall(sample: Sample, shortfall: float, start: float) -> float:
    """The slope at which the label's logit is expected to fall as far below the top as it does.

    The logarithm of that expectation is nearly a line in the slope's, so Newton's method on the
    two needs few steps. Bisection catches those that overshoot.
    """
    logits, _, mass = sample
    low, high, at = -80.0, 18.0, float(np.log(start))
    for _ in range(100):
        z = logits * np.float32(np.exp(at))
        np.maximum(z, DEEPEST, out=z)
        q = np.exp(z)
        total = q.sum(axis=0)
        q *= z
        mean = q.sum(axis=0) / total
        q *= z
        expected, variance = -mass @ mean, mass @ (q.sum(axis=0) / total - mean**2)
        excess = np.log(max(expected, 1e-300) / shortfall) - at
        low, high = (at, high) if excess > 0 else (low, at)
        step = np.clip(excess * expected / max(variance, 1e-300), -3, 3)
        if abs(step) < 1e-3 or high - low < 1e-6:
            return float(np.exp(np.clip(at + step, low, high)))
        at = at + step if low < at + step < high else (low + high) / 2
    return float(np.exp(at))


def _structured(rows: ClassRows, *, has_matrix: bool) -> ClassMap:
    """Temperature scaling, then a softmax regression that is penalised for leaving it.

    On the mean log loss, the ridge is k / n for the intercepts and the diagonal, and k (k - 1) / n
    off it. In between, one row's worth of probability is spread evenly, which bounds the features.
    """
    sample, width = Sample.from_rows(rows), rows.scores.width
    slope = inverse_temperature(sample)
    u = normalise(np.multiply(sample.logits, np.float32(slope), out=sample.logits))
    mass = sample.mass * scale_to_evidence(rows, scaled(slope, width))
    floor = float(1 / (mass.sum() + 1) / width)
    u = to_bounded_logs(u, floor)

    shared = u if has_matrix else u[:0]
    across = np.full((width, len(shared)), 2.0 * width * (width - 1))
    np.fill_diagonal(across, np.inf)
    penalty = np.column_stack([np.full((width, 2), 2.0 * width), across])
    b = Regression(u, (u,), shared, sample.labels, penalty).solve(mass, TOLERANCE)
    first = Mixture(np.ones(1), (scaled(slope, width),), floor)
    return Chain(first, Softmax(b[:, 0].copy(), 1 + b[:, 1], b[:, 2:].T.ravel()))
