"""Long input is worked on in chunks: in few bytes a row, and with the same results."""

import tracemalloc

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.special import expit

from evenodds import METHODS, Calibrator, audit
from evenodds._core import Rows, Table, chunking, isotonic_blocks, sum_runs

ROWS = 500_000
# The most bytes a row, beside the input: for distinct scores, for some ties, and with weights.
FITS = {
    "platt": (28, 28, 28),
    "temperature": (24, 24, 24),
    "beta": (24, 24, 24),
    "quadratic": (24, 24, 24),
    "spline": (24, 24, 24),
    "isotonic": (24, 36, 32),
    "centered_isotonic": (24, 36, 32),
    "venn_abers": (44, 52, 52),
    "histogram": (16, 16, 16),
    "binned_sigmoid": (16, 16, 16),
    "binned_isotonic": (16, 16, 16),
    "auto": (40, 40, 48),
}
AUDITS = {
    "brier log_loss auc accuracy f1 smooth_ece": (20, 36, 52),
    "ece mce hosmer_lemeshow": (20, 36, 68),
    "miscalibration discrimination": (24, 36, 52),
    "slope intercept": (32, 40, 56),
    "ici e90 calibration_in_the_large": (36, 44, 60),
}


def sample(rows, shape):
    rng = np.random.default_rng(0)
    z = rng.normal(0, 1.5, rows)
    p = expit(1.8 * z + 0.3)
    if shape == "ties":
        p[::10] = p[1::10]
    weights = rng.uniform(1, 5, rows) if shape == "weights" else None
    return p, rng.random(rows) < expit(z), weights


@pytest.fixture(scope="module", params=enumerate(["distinct", "ties", "weights"]), ids=str)
def long(request):
    column, shape = request.param
    return column, sample(ROWS, shape)


def bytes_a_row(job, data):
    job(*sample(500, "weights"))  # so that no import is counted
    tracemalloc.start()
    job(*data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / len(data[0])


@pytest.mark.parametrize("method", FITS)
def test_a_fit_holds_few_bytes_a_row(method, long):
    column, data = long
    found = bytes_a_row(lambda p, y, w: Calibrator(method).fit(p, y, w).predict(p), data)
    assert found < FITS[method][column]


@pytest.mark.parametrize("metrics", AUDITS)
def test_an_audit_holds_few_bytes_a_row(metrics, long):
    def job(p, y, weights):
        found = audit(y, p, sample_weight=weights)
        return [found[name] for name in metrics.split()]

    column, data = long
    assert bytes_a_row(job, data) < AUDITS[metrics][column]


def test_intervals_hold_few_bytes_a_row():
    def job(p, y, weights):
        return audit(y, p).intervals(draws=5)

    assert bytes_a_row(job, sample(ROWS, "distinct")) < 75


@pytest.mark.parametrize("shape", ["distinct", "ties", "weights"])
def test_the_size_of_a_chunk_changes_no_result(shape, monkeypatch):
    p, y, weights = sample(5000, shape)

    def results():
        fits = [Calibrator(name).fit(p, y, weights).predict(p[:50]) for name in METHODS]
        audits = [audit(y, p, 7, each, sample_weight=weights) for each in ("uniform", "quantile")]
        return np.concatenate([*fits, *(list(each.to_dict().values()) for each in audits)])

    whole = results()
    monkeypatch.setattr(chunking, "CHUNK", 333)
    monkeypatch.setattr("evenodds._core.table.LONG_CHUNK", 333)
    np.testing.assert_allclose(results(), whole, rtol=1e-9, atol=1e-12)


def test_runs_are_summed_across_chunks(monkeypatch):
    monkeypatch.setattr(chunking, "CHUNK", 4)
    values = np.arange(46.0).reshape(2, 23)
    for starts in ([0], [0, 4, 8], [0, 3, 5, 17, 22], range(23)):
        expected = np.add.reduceat(values**2, starts, axis=1)
        np.testing.assert_array_equal(sum_runs(np.square, np.array(starts), values), expected)


@pytest.mark.parametrize(
    "values",
    [
        [0.0, -0.0, 5e-324, 0.25, np.nextafter(0.25, 1), 1e308],
        [-1e308, -2.0, -5e-324, -0.0, 0.0, 2.0],
        [-3.0, -1.0],
    ],
)
def test_pooling_keeps_every_bit_of_a_score(values):
    rng = np.random.default_rng(0)
    x, y = rng.choice(values, 200), rng.random(200) < 0.4
    pooled = Rows.from_arrays(x, y, score_type="margin").pooled("score")
    distinct, places = np.unique(x, return_inverse=True)
    np.testing.assert_array_equal(pooled, [distinct, np.bincount(places), np.bincount(places, y)])


@pytest.mark.parametrize("rates", ["noise", "rising", "a late fall", "falling", "equal"])
def test_isotonic_blocks_are_scipys_across_chunks(rates):
    rng, x = np.random.default_rng(0), np.linspace(0.01, 0.99, 40_000)
    weight = rng.uniform(1, 5, len(x))
    y = {
        "noise": rng.random(len(x)) < x,
        "rising": x,
        "a late fall": np.where(x < 0.9, x, 0),
        "falling": 1 - x,
        "equal": np.full(len(x), 0.3),
    }[rates]
    bounds, found = isotonic_blocks(Table(x, weight, weight * y))
    expected = isotonic_regression(y, weights=weight).x
    np.testing.assert_allclose(found.repeat(np.diff(bounds)), expected, atol=1e-12)
    assert (np.diff(found) > 0).all()
