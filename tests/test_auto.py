"""The default method on steps, on a few dozen rows, and on extreme scores."""

import tracemalloc

import numpy as np
import pytest
from conftest import simulate
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from evenodds import Calibrator
from evenodds._core import Rows, Table
from evenodds.calibration import _families as families
from evenodds.calibration._held_out import HeldOutLosses
from evenodds.calibration._near_lines import Prior, fit_near_lines
from evenodds.calibration._strips import FINE_STRIPS, fine_strips

RATES = np.array([0.02, 0.03, 0.2, 0.22, 0.25, 0.6, 0.61, 0.63, 0.95, 0.97])
CROWDED = np.array([0.01, 0.1, 0.2, 0.3, 0.4, 0.9, 0.9001, 0.9002, 0.9003, 0.99])
# From a uniform number to the score and its true probability.
STEPPED = {
    "one step": lambda u: (u, np.where(u > 0.8, 0.9, 0.1)),
    "ten levels": lambda u: ((np.floor(10 * u) + 0.5) / 10, RATES[(10 * u).astype(int)]),
    "crowded levels": lambda u: (CROWDED[(10 * u).astype(int)], RATES[(10 * u).astype(int)]),
}


def draw(shape, size, seed=0):
    rng = np.random.default_rng(seed)
    scores, truth = STEPPED[shape](rng.random(size))
    return scores, rng.random(size) < truth


@pytest.mark.parametrize("shape", STEPPED)
def test_auto_is_consistent_on_steps_and_still_keeps_the_ranking(shape):
    new, truth = STEPPED[shape](np.arange(0.5, 100_000) / 100_000)
    excess = []
    for size in (2000, 50_000, 500_000):
        calibrator = Calibrator().fit(*draw(shape, size))
        excess.append(np.mean((calibrator.predict(new) - truth) ** 2))
        p = calibrator.predict(np.unique([0, *new, 1]))
        assert calibrator.keeps_ranking_
        assert (np.diff([0, *p, 1]) > 0).all()
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(*draw(shape, 50_000)).predict(new)
    assert excess[1] < max(2 * np.mean((isotonic - truth) ** 2), 5e-5)
    assert excess[0] > 3 * excess[1] > 9 * excess[2]


@pytest.mark.filterwarnings("ignore:The scores run the wrong way")
def test_auto_beats_platt_on_twenty_overconfident_rows():
    new, errors = np.random.default_rng(0).normal(0, 1.5, 1000), []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        z = rng.normal(0, 1.5, 20)
        y = rng.random(20) < expit(z)
        fits = [Calibrator(method).fit(expit(3 * z), y) for method in ("auto", "platt")]
        errors.append([np.mean((fit.predict(expit(3 * new)) - expit(new)) ** 2) for fit in fits])
    auto, platt = np.mean(errors, axis=0)
    assert auto < platt


def test_down_sampled_rows_are_judged_by_their_case_control_likelihood():
    p = np.concatenate(
        [np.linspace(0.02, 0.4, 40), np.linspace(0.1, 0.4, 25), np.linspace(0.45, 0.7, 25)]
    )
    y = np.arange(90) >= 40
    rows = Rows.from_arrays(p, y, np.where(y, 1, 10))
    *_, evidence = HeldOutLosses(rows, fine_strips(rows), 1, 1, 1e-15).of_no_change()
    assert evidence == pytest.approx(log_loss(y, expit(logit(p) + np.log(10)), normalize=False))


def test_no_change_is_judged_by_the_scores_that_it_would_give():
    # Exact 0 and 1 have clipped log-odds, which here would look calibrated: 1/3 and 2/3.
    scores, labels = (
        np.repeat([0, 0, 1, 1], [200, 100, 100, 200]),
        np.repeat([0, 1] * 2, [200, 100, 100, 200]),
    )
    np.testing.assert_allclose(
        Calibrator().fit(scores, labels).predict([0, 1]), [1 / 3, 2 / 3], atol=0.02
    )


def test_a_line_is_the_most_probable_under_its_prior():
    from scipy.optimize import minimize

    p, y = simulate(40, stretch=3)

    def cost(draws):
        eta = np.exp(0.7 * draws[0]) * logit(p) + 1.5 * draws[1]
        return np.sum(np.logaddexp(0, eta) - y * eta) + draws @ draws / 2

    table = Table(logit(p), np.ones(40), y * 1.0)
    line, shift = fit_near_lines([Prior("log_odds", 0.7, 1.5), Prior("log_odds", 0, 1)], table, p)
    found = [np.log(line.curve.slopes[0]) / 0.7, line.curve.level / 1.5]
    np.testing.assert_allclose(found, minimize(cost, np.zeros(2)).x, atol=0.01)
    assert shift.curve.slopes[0] == 1


def test_the_held_out_loss_is_that_of_leaving_each_row_out():
    p, y = simulate(120)
    features = np.column_stack([np.log(p), -np.log1p(-p)])

    def loss(row):
        others = np.arange(120) != row
        model = LogisticRegression(C=np.inf, solver="newton-cholesky")
        return -model.fit(features[others], y[others]).predict_log_proba(features)[row, int(y[row])]

    rows = Rows.from_arrays(p, y)
    strips = fine_strips(rows)
    ours = HeldOutLosses(rows, strips, 1, 1, 1e-15).of_smooth(families.beta_fit(strips.table()))[0]
    assert ours == pytest.approx(sum(map(loss, range(120))), abs=0.2)  # in-sample it is 3 lower


def test_many_counted_rows_fall_into_the_strips_of_the_repeated_rows():
    p, y = simulate(50_000)
    p[:5000], counts = 0.7, np.random.default_rng(0).integers(1, 5, len(p))
    short = fine_strips(Rows.from_arrays(p, y, counts=counts))
    long = fine_strips(Rows.from_arrays(p.repeat(counts), y.repeat(counts)))
    assert long.counts.sum() > FINE_STRIPS
    assert long.counts.max() == counts[:5000].sum()
    for ours, theirs in zip(short, long, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1, 0), (50, 600), (1e20, 0), (1, -1e6)])
def test_margins_of_any_scale_are_calibrated(scale, offset):
    rng = np.random.default_rng(0)
    z, new = rng.normal(0, 1.5, 1000), np.linspace(-3, 3, 200)
    y = rng.random(1000) < expit(z)
    calibrator = Calibrator(score_type="margin").fit(scale * z + offset, y)
    p = calibrator.predict(scale * new + offset, score_type="margin")
    peer = LogisticRegression(C=np.inf).fit(z[:, None], y).predict_proba(new[:, None])[:, 1]
    assert np.abs(p - expit(new)).mean() < np.abs(peer - expit(new)).mean() + 0.005
    assert (np.diff(p) > 0).all()


@pytest.mark.parametrize(
    ("margins", "weights"), [([1e200, 1e300, 1e250], None), ([-1, 2, 1], [1, 1e-200, 1e-200])]
)
def test_extreme_margins_and_weights_give_probabilities(margins, weights):
    calibrator = Calibrator(score_type="margin").fit(margins, [0, 1, 1], weights)
    p = calibrator.predict(margins)
    assert ((p > 0) & (p < 1)).all()


def test_auto_holds_few_bytes_a_row():
    p, y = simulate(1_000_000)
    tracemalloc.start()
    Calibrator().fit(p, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 35 * len(p)
