"""Metrics against published values, peers and closed forms; intervals and tests by simulation."""

import csv

import numpy as np
import polars as pl
import pytest
from conftest import simulate
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from evenodds import METRICS, EvenoddsError, audit, plot_reliability
from evenodds.metrics import crossed_interval, roc, simultaneous_reach
from evenodds.metrics._interval import t_quantile
from evenodds.metrics._reliability import binomial_quantile

P, Y = simulate()
WEIGHTS = np.random.default_rng(0).integers(1, 5, len(P))


def test_every_published_value(reference_data):
    with (reference_data / "published_values.csv").open() as file:
        published = list(csv.DictReader(file))
    assert len(published) == 32
    for row in published:
        table = pl.read_csv(reference_data / row["file"])
        if row["filter"]:
            table = table.filter(**dict([row["filter"].split("==")]))
        uniform, quantile = (
            audit(table[:, -1], table[row["column"]], strategy=s) for s in ("uniform", "quantile")
        )
        ours = uniform.to_dict() | {
            "MCB": uniform["miscalibration"],
            "DSC": uniform["discrimination"],
            "UNC": uniform["uncertainty"],
            "spiegelhalter_p_two_sided": uniform.spiegelhalter().p_value,
            "ece_10_uniform": uniform["ece"],
            "mce_10_uniform": uniform["mce"],
            "hl_10_uniform": uniform["hosmer_lemeshow"],
            "hl_10_quantile": quantile["hosmer_lemeshow"],
            "hl_10_quantile_p_df8": quantile.hosmer_lemeshow(fitted_parameters=2).p_value,
            "cox_slope": uniform["slope"],
            "cox_intercept_joint": uniform["intercept"],
            "cox_slope_lo": uniform.slope_interval().low,
            "cox_slope_hi": uniform.slope_interval().high,
        }
        expected = pytest.approx(float(row["published"]), abs=float(row["tolerance"]))
        assert ours[row["metric"]] == expected, row


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("p", [P, P.round(1)], ids=["distinct", "tied"])
def test_scores_match_scikit_learn(p, weights):
    result = audit(Y, p, sample_weight=weights)
    for name, peer, given in [
        ("brier", sk.brier_score_loss, p),
        ("log_loss", sk.log_loss, p),
        ("auc", sk.roc_auc_score, p),
        ("accuracy", sk.accuracy_score, p >= 0.5),
        ("f1", sk.f1_score, p >= 0.5),
    ]:
        assert result[name] == pytest.approx(peer(Y, given, sample_weight=weights), rel=1e-10), name


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_corp_matches_model_diagnostics(weights):
    from model_diagnostics.scoring import SquaredError, decompose

    peer = decompose(Y, P, weights, scoring_function=SquaredError())
    for name in ("miscalibration", "discrimination", "uncertainty"):
        assert audit(Y, P, sample_weight=weights)[name] == pytest.approx(peer[name][0], rel=1e-9)


@pytest.mark.parametrize("stretch", [0.4, 1, 1.3])
def test_smooth_ece_matches_relplot(stretch):
    from relplot.metrics import smECE

    p, y = simulate(stretch=stretch, shift=0)
    assert audit(y, p)["smooth_ece"] == pytest.approx(smECE(p, y), abs=1e-3)


def test_smooth_ece_of_a_constant_score_is_its_gap():
    assert audit([1, 0, 0, 0], [1.0] * 4)["smooth_ece"] == pytest.approx(0.75)


@pytest.mark.parametrize("rows", [500, 20_000])
def test_slope_and_intercept_match_statsmodels(rows):
    import statsmodels.api as sm

    p, y = simulate(rows)
    peer, result = sm.Logit(y, sm.add_constant(logit(p))).fit(disp=0), audit(y, p)
    np.testing.assert_allclose([result["intercept"], result["slope"]], peer.params, atol=1e-8)
    np.testing.assert_allclose(result.slope_interval()[1:], peer.conf_int()[1], atol=1e-7)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("p", [P, P.round(2)], ids=["distinct", "on the edges"])
def test_the_binned_curve_matches_scikit_learn(p, strategy):
    curve = audit(Y, p, 10, strategy).reliability()
    np.testing.assert_allclose(
        [curve.rate, curve.forecast], calibration_curve(Y, p, n_bins=10, strategy=strategy)
    )
    assert curve.weight.sum() == len(Y)


def test_debiased_ece_by_hand_and_without_bias():
    # One bin of four rows: a gap of 0.65, and a variance of (1/4)(3/4)/3.
    assert audit([0, 0, 0, 1], [0.9] * 4)["ece_debiased"] == pytest.approx(
        np.sqrt(0.65**2 - 1 / 16)
    )
    calibrated = [audit(*simulate(500, seed, 1, 0)[::-1]) for seed in range(100)]
    assert sum(a["ece_debiased"] for a in calibrated) < 0.4 * sum(a["ece"] for a in calibrated)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_weights_act_as_repeats_in_means_but_add_no_evidence(strategy):
    weighted = audit(Y, P, strategy=strategy, sample_weight=WEIGHTS)
    repeated = audit(Y.repeat(WEIGHTS), P.repeat(WEIGHTS), strategy=strategy)
    plain, scaled = audit(Y, P), audit(Y, P, sample_weight=np.full(len(Y), 1000))
    for name in METRICS:
        assert scaled[name] == pytest.approx(plain[name], rel=1e-6), name
        if name in ("ici", "e50", "e90", "emax"):  # more evidence gives the curve more knots
            assert weighted[name] == pytest.approx(repeated[name], abs=0.015), name
        elif name not in ("spiegelhalter_z", "hosmer_lemeshow", "ece_debiased"):
            assert weighted[name] == pytest.approx(repeated[name], rel=1e-6), name


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_each_bootstrap_draw_is_the_audit_of_its_rows(weights, strategy):
    p = P.round(3).clip(0.001, 0.999)
    draws = audit(Y, p, strategy=strategy, sample_weight=weights).draws(METRICS, 3, seed=5)
    rng = np.random.default_rng(5)
    for draw in range(3):
        rows = rng.integers(len(Y), size=len(Y))
        expected = audit(
            Y[rows],
            p[rows],
            strategy=strategy,
            sample_weight=None if weights is None else weights[rows],
        )
        for name in METRICS:
            tolerance = 5e-4 if name in ("slope", "intercept") else 1e-9
            assert draws[name][draw] == pytest.approx(expected[name], abs=tolerance), name


def test_intervals_cover_93_to_97_percent():
    population = [simulate(1_000_000, 0, *form) for form in ((1.8, 0.3), (1, 0))]
    first, second = (np.mean((p - y) ** 2) for p, y in population)
    covered, options = [], {"metrics": ("brier",), "draws": 400}
    for seed in range(1, 1201):
        a, b = (audit(*simulate(400, seed, *form)[::-1]) for form in ((1.8, 0.3), (1, 0)))
        alone, paired = (
            a.intervals(**options, seed=seed)["brier"],
            a.difference(b, **options, seed=seed)["brier"],
        )
        covered.append([alone.low < first < alone.high, paired.low < first - second < paired.high])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.02)


@pytest.mark.parametrize("weighted", [False, True])
def test_tests_hold_their_size_and_have_power(weighted):
    weights = np.random.default_rng(0).lognormal(3, 0.5, 1000) if weighted else None

    def rejections(stretch, repeats):
        audits = (
            audit(*simulate(1000, seed, stretch, 0)[::-1], sample_weight=weights)
            for seed in range(repeats)
        )
        return np.mean(
            [
                np.array([a.spiegelhalter().p_value, a.hosmer_lemeshow().p_value, a.p_value()])
                < 0.05
                for a in audits
            ],
            axis=0,
        )

    np.testing.assert_allclose(rejections(1, 1500), 0.05, atol=0.015)
    assert rejections(1.6, 50).min() > 0.9


@pytest.mark.parametrize("centres", [[-6, 6], [-6]], ids=["confident", "rare"])
def test_hosmer_lemeshow_holds_its_size_with_sparse_bins(centres):
    rng = np.random.default_rng(0)
    forecasts = expit(rng.normal(0, 2, (1000, 500)) + rng.choice(centres, (1000, 500)))
    tests = [
        audit(rng.random(500) < p, p, strategy="quantile").hosmer_lemeshow() for p in forecasts
    ]
    assert 0.02 < np.mean([test.p_value < 0.05 for test in tests]) < 0.07


@pytest.mark.parametrize("kind", ["binned", "corp"])
def test_calibrated_curves_stay_in_their_band_and_others_leave_it(kind):
    def share_inside(stretch, seed):
        curve = audit(*simulate(1500, seed, stretch, 0)[::-1]).reliability(kind)
        rate = np.interp(curve.band_forecast, curve.forecast, curve.rate)
        return np.mean((curve.band_low - 1e-9 <= rate) & (rate <= curve.band_high + 1e-9))

    assert 0.9 < np.mean([share_inside(1, seed) for seed in range(25)]) < 0.99
    assert share_inside(3, 0) < 0.6


def test_paired_intervals_need_the_same_rows():
    with pytest.raises(EvenoddsError, match="same rows"):
        audit(Y, P).difference(audit(Y[::-1], P))
    with pytest.raises(EvenoddsError, match="same rows"):
        audit(Y, P).difference(audit(Y, P, sample_weight=WEIGHTS))


def test_simultaneous_reach_is_sidaks_for_independent_noise():
    draws = np.random.default_rng(0).normal(0, 2, (10, 20_000))
    np.testing.assert_allclose(
        simultaneous_reach(draws), 2 * stats.norm.isf((1 - 0.95**0.1) / 2), rtol=0.03
    )


def test_crossed_interval_of_one_repeat_is_the_usual_one():
    expected = stats.norm.interval(0.95, P.mean(), stats.sem(P))
    np.testing.assert_allclose(crossed_interval(P[None])[1:], expected)


def test_roc_points_enclose_the_auc():
    false, true = roc(audit(Y, P).rows)
    assert np.trapezoid(true, false) == pytest.approx(sk.roc_auc_score(Y, P), abs=2e-3)


@pytest.mark.parametrize(("kind", "scale"), [("binned", "linear"), ("corp", "log_odds")])
def test_plots_take_and_return_an_axes(kind, scale):
    from matplotlib.figure import Figure

    ax, result = Figure().subplots(), audit(Y, P)
    assert plot_reliability(result, kind=kind, scale=scale, ax=ax, label="mine") is ax
    ax.figure.draw_without_rendering()
    (line,) = (line for line in ax.lines if line.get_label() == "mine")
    np.testing.assert_allclose(line.get_ydata(), result.reliability(kind).rate, atol=1e-4)
    assert ax.get_xscale() == {"linear": "linear", "log_odds": "logit"}[scale]
    if kind == "binned":
        assert sum(int(text.get_text().replace(",", "")) for text in ax.texts) == len(Y)


def test_a_plot_of_rare_positives_zooms_in_until_a_curve_needs_more():
    from matplotlib.figure import Figure

    ax, rare = Figure().subplots(), np.linspace(0.001, 0.03, 2000)
    plot_reliability(audit(np.arange(2000) % 70 == 0, rare, strategy="quantile"), ax=ax)
    assert ax.get_xlim()[1] < 0.05
    assert plot_reliability(audit(Y, P), ax=ax).get_xlim()[1] > 1


@pytest.mark.parametrize("asked", ["intervals", "slope_interval", "reliability"])
def test_a_level_in_percent_is_refused(asked):
    scores, labels = simulate(50)
    with pytest.raises(EvenoddsError, match="level is 95"):
        getattr(audit(labels, scores), asked)(level=95)


@pytest.mark.parametrize("level", [0.1, 0.95, 0.9999, 1 - 1e-12])
def test_students_quantile_is_scipys(level):
    for freedom in (1, 30, 399, 400, 1600, 5200, 1e9, np.inf):
        expected = stats.t.ppf((1 + level) / 2, freedom)
        assert t_quantile(level, freedom) == pytest.approx(expected, rel=1e-12)


def test_the_binomial_quantile_is_scipys():
    rng, shares = np.random.default_rng(0), np.array([[0.025], [0.975]])
    rows = np.rint(10 ** rng.uniform(0, 9, 300))
    p = np.append(expit(rng.normal(0, 8, 298)), [0, 1])
    expected = stats.binom.ppf(shares, rows, p)
    np.testing.assert_array_equal(binomial_quantile(shares, rows, p), expected)
