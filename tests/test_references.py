"""The audit beside R's rms, sandwich and survey, and dcurves. See fixtures/references/make.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from evenodds import audit

THRESHOLDS = [0.05, 0.1, 0.25, 0.5]


def sample():
    """1,000 visits of 250 patients. The legacy generator's stream is frozen across releases."""
    rng = np.random.RandomState(0)
    cluster = np.arange(1000) // 4
    s = rng.normal(-1.8, 1, 250)[cluster] + rng.normal(0, 0.4, 1000)
    y = rng.random_sample(250)[cluster] < expit(0.8 * s - 0.1)
    weight = np.where(y, 1, 5) * rng.uniform(1, 2, 1000)
    grade = np.array(list("ABCD"))[np.searchsorted([-3, -2, -1], s)]
    return {"y": y.astype(int), "p": expit(s), "weight": weight, "cluster": cluster, "grade": grade}


D = sample()
PLAIN = audit(D["y"], D["p"])


@pytest.fixture(scope="module")
def theirs():
    return json.loads((Path(__file__).parent / "fixtures/references/values.json").read_text())


def test_point_values_match_val_prob(theirs):
    names = {"auc": "C (ROC)", "brier": "Brier", "intercept": "Intercept", "slope": "Slope"}
    for ours, name in (names | {"spiegelhalter_z": "S:z"}).items():
        assert PLAIN[ours] == pytest.approx(theirs["val.prob"][name], abs=1e-6), ours
    assert PLAIN["observed_expected"] == pytest.approx(theirs["observed_expected"])
    assert PLAIN["calibration_in_the_large"] == pytest.approx(theirs["calibration_in_the_large"][0])
    assert PLAIN.slope_interval() == pytest.approx(theirs["slope"], abs=1e-6)


def test_distances_match_a_restricted_cubic_spline(theirs):
    for name, value in theirs["spline"].items():
        assert PLAIN[name] == pytest.approx(value, abs=2e-4), name


def test_distances_are_near_those_of_lowess_where_rows_are_many():
    from statsmodels.nonparametric.smoothers_lowess import lowess

    rng = np.random.default_rng(0)
    s = rng.normal(0, 1.5, 20_000)
    p, y = expit(s), rng.random(len(s)) < expit(0.7 * s + 0.3)
    distances = np.abs(lowess(y, p, 0.2, it=0, delta=0.01, return_sorted=False) - p)
    found = audit(y, p)
    assert [found["ici"], found["e50"], found["e90"]] == pytest.approx(
        [distances.mean(), *np.quantile(distances, [0.5, 0.9])], abs=0.006
    )


def test_the_band_matches_that_of_the_spline(theirs):
    curve, band = PLAIN.reliability("smooth"), theirs["band"]
    for ours, side in ((curve.band_low, "low"), (curve.band_high, "high")):
        assert np.interp(band["at"], curve.forecast, ours) == pytest.approx(band[side], abs=2e-3)


@pytest.mark.parametrize(
    ("name", "metric", "options"),
    [
        ("calibration_in_the_large", "calibration_in_the_large", {}),
        ("weighted_slope", "slope", {"sample_weight": D["weight"]}),
        ("weighted_observed_expected", "observed_expected", {"sample_weight": D["weight"]}),
        ("clustered_slope", "slope", {"clusters": D["cluster"]}),
        ("clustered_brier", "brier", {"clusters": D["cluster"]}),
    ],
)
def test_intervals_are_the_usual_ones_with_a_little_room_for_skew(theirs, name, metric, options):
    ours = audit(D["y"], D["p"], **options).intervals(metrics=(metric,))[metric]
    estimate, low, high = theirs[name]
    assert ours.estimate == pytest.approx(estimate, rel=1e-5)
    assert 0.99 < (ours.high - ours.low) / (high - low) < 1.13


def test_net_benefit_matches_dcurves(theirs):
    ours = PLAIN.net_benefit(THRESHOLDS)
    assert ours.model == pytest.approx(theirs["net_benefit"]["p"])
    assert ours.everyone == pytest.approx(theirs["net_benefit"]["all"])


def test_grades_match_the_exact_binomial_test(theirs):
    ours = {grade.name: grade.p_value for grade in PLAIN.grades(D["grade"])}
    assert ours == pytest.approx(theirs["grades"], rel=1e-6)
    clustered = audit(D["y"], D["p"], clusters=D["cluster"]).grades(D["grade"])
    assert min(grade.p_value for grade in clustered) > min(ours.values())
