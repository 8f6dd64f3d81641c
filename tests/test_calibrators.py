"""Each method against a peer or a closed form, and properties that all must have."""

import numpy as np
import pytest
from conftest import simulate
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.calibration import _SigmoidCalibration, _TemperatureScaling, calibration_curve
from sklearn.exceptions import NotFittedError
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from evenodds import METHODS, Calibrator, EvenoddsError
from evenodds._core.table import locate

P, Y = simulate()
NEW = simulate(500, seed=1)[0]
FITTED = [method for method in METHODS if method != "uncalibrated"]
RISING = [method for method in METHODS if method != "histogram"]


def fit(method, p=P, y=Y, weights=None, **options):
    return Calibrator(method, **options).fit(p, y, weights)


@pytest.mark.parametrize("rows", [300, 20_000])  # the larger takes the warm start
@pytest.mark.parametrize("weighted", [False, True])
def test_platt_and_isotonic_match_scikit_learn(rows, weighted):
    p, y = simulate(rows)
    p = p.round(3).clip(0.001, 0.999)
    weights = np.random.default_rng(0).uniform(0.5, 3, rows) if weighted else None
    platt = _SigmoidCalibration().fit(logit(p), y, weights).predict(logit(NEW))
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(p, y, weights).predict(NEW)
    np.testing.assert_allclose(fit("platt", p, y, weights).predict(NEW), platt, atol=1e-5)
    np.testing.assert_allclose(fit("isotonic", p, y, weights).predict(NEW), isotonic, atol=1e-12)


def test_temperature_matches_scikit_learn():
    peer = _TemperatureScaling().fit(logit(P)[:, None], Y).predict(logit(NEW)[:, None])[:, 1]
    np.testing.assert_allclose(fit("temperature").predict(NEW), peer, atol=1e-6)


def test_beta_matches_betacal():
    from betacal import BetaCalibration

    np.testing.assert_allclose(
        fit("beta").predict(NEW), BetaCalibration().fit(P, Y).predict(NEW), atol=1e-3
    )


def test_quadratic_is_logistic_regression_on_log_odds_and_their_square():
    features = np.column_stack([logit(P), logit(P) ** 2])
    peer = LogisticRegression(C=np.inf, tol=1e-12).fit(features, Y).predict_proba(features)[:, 1]
    np.testing.assert_allclose(fit("quadratic").predict(P), peer, atol=1e-6)


def test_quadratic_at_its_bound_is_the_best_rising_parabola():
    from scipy.optimize import minimize

    rng = np.random.default_rng(0)
    z = rng.normal(0, 2, 3000)
    y = rng.random(3000) < expit(0.4 * z**2 + 0.5 * z - 1)

    def loss(b):
        eta = b[0] + b[1] * z + b[2] * z**2
        return np.mean(np.logaddexp(0, eta) - y * eta)

    ends = {"type": "ineq", "fun": lambda b: b[1] + 2 * b[2] * np.array([z.min(), z.max()])}
    b = minimize(loss, np.zeros(3), constraints=ends, tol=1e-12).x
    ours = fit("quadratic", z, y, score_type="margin").predict(z)
    np.testing.assert_allclose(ours, expit(b[0] + b[1] * z + b[2] * z**2), atol=1e-4)


def test_spline_recovers_a_curve_that_platt_cannot():
    rng = np.random.default_rng(0)
    z = rng.normal(0, 2, 50_000)
    truth = expit(np.where(z > 0, 0.2 * z, 1.5 * z))
    y = rng.random(len(z)) < truth
    error = {
        m: np.abs(fit(m, expit(z), y).predict(expit(z)) - truth).mean() for m in ("spline", "platt")
    }
    assert error["spline"] < 0.01 < 0.05 < error["platt"]


def test_centered_isotonic_joins_the_centres_of_blocks():
    # Blocks {0.1}, {0.2, 0.4} and {0.9}, with rates 0, 1/2 and 1.
    calibrator = fit("centered_isotonic", [0.1, 0.2, 0.4, 0.9], [0, 1, 0, 1])
    np.testing.assert_allclose(calibrator.predict([0, 0.2, 0.3, 0.6, 1]), [0, 0.25, 0.5, 0.75, 1])


@pytest.mark.parametrize("seed", range(12))
def test_venn_abers_equals_its_definition(seed):
    p, y = simulate(40, seed)
    p, weights = (
        p.round(1 + seed % 2),
        np.random.default_rng(seed).uniform(0.3, 3, 40) if seed % 3 else np.ones(40),
    )
    new = np.concatenate([p[:8], NEW[:8], [0, 1]])
    expected = [
        [
            IsotonicRegression().fit([*p, s], [*y, label], [*weights, 1]).predict([s])[0]
            for label in (0, 1)
        ]
        for s in new
    ]
    np.testing.assert_allclose(
        fit("venn_abers", p, y, weights).predict_interval(new), expected, atol=1e-12
    )


def test_venn_abers_matches_its_package():
    from venn_abers import VennAbers

    peer = VennAbers()
    peer.fit(np.column_stack([1 - P, P]), Y)
    merged, _ = peer.predict_proba(np.column_stack([1 - NEW, NEW]))
    np.testing.assert_allclose(fit("venn_abers").predict(NEW), merged[:, 1], atol=1e-9)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("bins", [5, 10, 33])
def test_binned_methods_follow_the_studys_recipe(bins, strategy):
    share, mean = calibration_curve(Y, P, n_bins=bins, strategy=strategy)
    inner = (share > 0) & (share < 1)
    expected = {
        "binned_sigmoid": expit(np.polyval(np.polyfit(mean[inner], logit(share[inner]), 1), NEW)),
        "binned_isotonic": IsotonicRegression(out_of_bounds="clip").fit(mean, share).predict(NEW),
    }
    for method, values in expected.items():
        np.testing.assert_allclose(
            fit(method, bins=bins, strategy=strategy).predict(NEW), values, atol=1e-10
        )
    np.testing.assert_allclose(fit("histogram", bins=bins, strategy=strategy).predict(mean), share)


@pytest.mark.parametrize("method", [m for m in FITTED if m != "auto"])
def test_whole_weights_equal_repeated_rows(method):
    weights = np.random.default_rng(0).integers(0, 4, len(P))
    options = {"strategy": "quantile"}
    repeated = fit(method, P.repeat(weights), Y.repeat(weights), **options).predict(NEW)
    tolerance = 0.01 if method == "spline" else 1e-7  # its cells are centred on the rows' median
    np.testing.assert_allclose(
        fit(method, P, Y, weights, **options).predict(NEW), repeated, atol=tolerance
    )


@pytest.mark.parametrize("method", FITTED)
def test_weights_that_sum_to_one_do_not_count_as_one_row(method):
    np.testing.assert_allclose(
        fit(method, weights=np.full(len(P), 1 / len(P))).predict(NEW),
        fit(method).predict(NEW),
        atol=1e-6,
    )


@pytest.mark.parametrize("method", FITTED)
def test_weights_move_the_fit(method):
    if method != "temperature":  # it has no intercept
        assert (
            fit(method, weights=1 + 4 * Y).predict(NEW).mean()
            > fit(method).predict(NEW).mean() + 0.15
        )


@pytest.mark.parametrize("score_type", ["probability", "margin"])
@pytest.mark.parametrize("method", FITTED)
def test_every_method_improves_overconfident_scores_on_new_rows(method, score_type):
    (p, y), (new, outcomes) = simulate(5000, 2, stretch=3), simulate(20_000, 3, stretch=3)
    form = logit if score_type == "margin" else np.asarray
    after = fit(method, form(p), y, score_type=score_type).predict(form(new))
    assert brier_score_loss(outcomes, after) < brier_score_loss(outcomes, new) - 0.01


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", RISING)
def test_curves_rise_and_say_truly_whether_they_keep_the_ranking(method, seed):
    calibrator = fit(method, *simulate(150, seed))
    steps = np.diff(calibrator.predict(np.linspace(0.001, 0.999, 2000)))
    assert steps.min() >= 0
    assert calibrator.keeps_ranking_ == (steps.min() > 0)


def test_a_reversed_platt_fit_does_not_claim_to_keep_the_ranking():
    with pytest.warns(UserWarning, match="wrong way"):
        calibrator = fit("platt", P, 1 - Y)
    assert not calibrator.keeps_ranking_
    assert "wrong way" in calibrator.explain()
    assert "wrong way" not in calibrator.fit(P, Y).explain()


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_does_not_matter(method):
    order = np.random.default_rng(0).permutation(1000)
    shuffled = fit(method, P[order], Y[order]).predict(NEW)
    np.testing.assert_allclose(shuffled, fit(method, P[:1000], Y[:1000]).predict(NEW), atol=1e-7)


def test_auto_leaves_calibrated_scores_alone_and_says_so():
    fits = [fit("auto", *simulate(3000, seed, stretch=1, shift=0)) for seed in range(10)]
    alone = [each for each in fits if "leaves the scores as they are" in each.explain()]
    assert max(np.abs(each.predict(NEW) - NEW).mean() for each in fits) < 0.01
    np.testing.assert_allclose(alone[0].predict(NEW), NEW, atol=1e-14)


def test_auto_tells_what_it_blended_and_why():
    calibrator = fit("auto")
    losses = {c.name: c.log_loss for c in calibrator.candidates_}
    best = max(calibrator.candidates_, key=lambda c: c.share)
    assert best.log_loss < min(losses.values()) + 0.001 < losses["uncalibrated"]
    assert sum(c.share for c in calibrator.candidates_) == pytest.approx(1)
    assert best.name in calibrator.explain().splitlines()[0]


def test_estimator_conventions():
    calibrator = fit("histogram", bins=7)
    copy = clone(calibrator)
    assert copy.get_params() == calibrator.get_params()
    with pytest.raises(NotFittedError, match="Call fit"):
        copy.predict(NEW)
    assert len(set(copy.set_params(bins=3).fit(P, Y).predict(NEW))) == 3
    with pytest.raises(EvenoddsError, match="Did you mean 'isotonic'"):
        fit("isotonik")
    with pytest.raises(EvenoddsError, match="venn_abers"):
        calibrator.predict_interval(NEW)


@pytest.mark.parametrize("edges", [3, 12, 500])
def test_locate_is_searchsorted(edges):
    rng = np.random.default_rng(edges)
    knots = np.sort(rng.standard_cauchy(edges))
    x = np.concatenate([rng.standard_cauchy(50_000), knots, np.nextafter(knots, np.inf)])
    np.testing.assert_array_equal(locate(knots, x), np.searchsorted(knots, x))
