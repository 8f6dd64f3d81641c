"""Counts, sampling weights and clusters."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from conftest import simulate
from scipy.special import expit

from evenodds import METHODS, Calibrator, EvenoddsError, audit
from evenodds._core import Rows
from evenodds.calibration import method_named
from evenodds.calibration._folds import shuffled_folds
from evenodds.metrics import crossed_interval, expected_gain

P, Y = simulate(700)
RNG = np.random.default_rng(0)
COUNTS = RNG.integers(0, 6, len(P))
EXTRAS = [{}, {"sample_weight": RNG.uniform(0.1, 1, 700)}, {"clusters": RNG.integers(90, size=700)}]


def expanded(options):
    return {name: values.repeat(COUNTS) for name, values in options.items()}


def numbers(values):
    return np.array(list(values), float)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("options", EXTRAS)
def test_counts_give_the_audit_of_the_expanded_rows(options, strategy):
    def results(each, other):
        verdict = each.verdict()
        return [
            numbers(each.to_dict().values()),
            numbers(each.intervals(draws=50).values()),
            numbers(each.difference(other, draws=50).values()),
            numbers([*verdict.tests, *verdict.gap, *verdict.ratio, each.rows.size]),
            numbers(each.net_benefit()),
            *(each.reliability(kind).band_high for kind in ("binned", "corp", "smooth")),
        ]

    short = [audit(Y, p, 10, strategy, counts=COUNTS, **options) for p in (P, P**2)]
    y, scores = Y.repeat(COUNTS), P.repeat(COUNTS)
    long = [audit(y, p, 10, strategy, **expanded(options)) for p in (scores, scores**2)]
    for ours, theirs in zip(results(*short), results(*long), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("options", EXTRAS)
@pytest.mark.parametrize("method", METHODS)
def test_counts_give_the_fit_of_the_expanded_rows(method, options):
    short = Calibrator(method).fit(P, Y, counts=COUNTS, **options)
    long = Calibrator(method).fit(P.repeat(COUNTS), Y.repeat(COUNTS), **expanded(options))
    np.testing.assert_allclose(short.predict(P), long.predict(P), atol=1e-7)


def test_counts_give_the_gain_of_the_expanded_rows():
    short, long = Rows.from_arrays(P, Y, counts=COUNTS), (P.repeat(COUNTS), Y.repeat(COUNTS))
    platt = method_named("platt")
    assert expected_gain(platt, short) == expected_gain(platt, Rows.from_arrays(*long))


def test_a_trillion_counted_rows_are_not_expanded():
    p = np.geomspace(0.002, 0.1, 10)
    scores, labels = np.tile(p, 2), np.repeat([1, 0], 10)
    counts = np.round(1e11 * np.append(2 * p, 1 - 2 * p))
    result = audit(labels, scores, counts=counts)
    assert result.verdict().ratio == pytest.approx((2, 2, 2), rel=1e-4)
    assert result.draws(("base_rate",), 5)["base_rate"] == pytest.approx(2 * p.mean(), rel=1e-4)
    fitted = Calibrator().fit(scores, labels, counts=counts)
    assert fitted.predict(p) == pytest.approx(2 * p, rel=0.01)


def test_down_sampled_negatives_leave_the_evidence_of_the_positives():
    rng = np.random.default_rng(0)
    s = rng.normal(-4.9, 0.8, 50_000)
    y = rng.random(len(s)) < expit(s)
    kept = y | (rng.random(len(s)) < 0.01)
    p, weights = 2 * expit(s), np.where(y, 1, 100)[kept]
    result = audit(y[kept], p[kept], sample_weight=weights)
    assert result.verdict().level == "too high"
    assert max(result.spiegelhalter().p_value, result.hosmer_lemeshow().p_value) < 1e-6
    assert 0.08 < np.ptp(result.slope_interval()) / 3.92 < 0.15  # it varies by 0.12 over samples
    auto, platt = (Calibrator(m).fit(p[kept], y[kept], weights) for m in ("auto", "platt"))
    assert auto.predict(p).mean() == pytest.approx(platt.predict(p).mean(), rel=0.03)
    assert auto.predict(p).mean() == pytest.approx(y.mean(), rel=0.2)  # three standard errors


def test_copies_within_clusters_add_no_evidence():
    def widths(result):
        found = result.intervals(metrics=("brier", "auc", "slope", "observed_expected", "ece"))
        bands = (result.reliability(kind) for kind in ("binned", "corp", "smooth"))
        return numbers(
            [*map(np.ptp, found.values()), *(np.mean(b.band_high - b.band_low) for b in bands)]
        )

    p, y = simulate(700, stretch=1.1, shift=0.1)
    once, copied = audit(y, p), audit(y.repeat(9), p.repeat(9), clusters=np.arange(6300) // 9)
    *ratios, smooth = widths(copied) / widths(once)
    np.testing.assert_allclose(ratios, 1, atol=0.1)
    assert 1 < smooth < 1.6  # more rows give the spline more knots
    assert copied.p_value() == pytest.approx(once.p_value(), rel=0.5)
    spreads = [each.draws(("brier",), 400)["brier"].std() for each in (once, copied)]
    assert spreads[1] == pytest.approx(spreads[0], rel=1e-6)
    assert crossed_interval(p.repeat(9)[None], copied.rows.clusters) == pytest.approx(
        crossed_interval(p[None]), rel=1e-3
    )


def test_auto_does_not_take_copies_for_evidence():
    def moved(p, y, **options):
        return np.abs(Calibrator().fit(p.repeat(20), y.repeat(20), **options).predict(p) - p).mean()

    samples = [simulate(100, seed, 1, 0) for seed in range(5)]
    clustered = np.mean([moved(*each, clusters=np.arange(2000) // 20) for each in samples])
    assert clustered < np.mean([moved(*each) for each in samples]) / 3


def test_folds_keep_clusters_whole_and_share_out_the_events():
    clusters = np.arange(1000) // 10
    rows = Rows.from_arrays(RNG.random(1000), clusters < 5, clusters=clusters.astype(str))
    (folds,) = shuffled_folds(rows)
    assert (np.ptp(folds.reshape(100, 10), axis=1) == 0).all()
    assert np.bincount(folds, rows.labels).tolist() == [10] * 5
    with pytest.raises(EvenoddsError, match="one cluster"):
        Calibrator().fit(P, Y, clusters=np.zeros(700))


def test_grades_skip_rows_with_a_count_of_zero():
    result = audit([1, 0, 1, 0], [0.1, 0.1, 0.2, 0.2], counts=[0, 50, 5, 5])
    assert [grade[:3] for grade in result.grades(list("BBAA"))] == [("B", 50, 0), ("A", 10, 5)]


def test_many_bins_and_draws_take_little_memory():
    result = audit(Y[:20], P[:20], bins=10_000)
    tracemalloc.start()
    result.draws(("ece",), 2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": [1, 2.5]}, r"counts\[1\] is 2.5.*whole number"),
        ({"counts": [1, -1]}, "between 0 and"),
        ({"counts": [0, 0]}, "Every count is zero"),
        ({"counts": [1]}, "lengths differ"),
        ({"counts": [1, 0], "sample_weight": [0, 1]}, "Every sample_weight is zero"),
        ({"clusters": ["a", None]}, "none missing"),
        ({"clusters": [None, None]}, "none missing"),
        ({"clusters": [1, np.nan]}, "none missing"),
        ({"clusters": pd.array(["a", None])}, "none missing"),
        ({"clusters": [1]}, "lengths differ"),
    ],
)
def test_bad_counts_and_clusters_say_what_to_do(options, message):
    with pytest.raises(EvenoddsError, match=message):
        audit([0, 1], [0.1, 0.2], **options)
    with pytest.raises(EvenoddsError, match=message):
        Calibrator().fit([0.1, 0.2], [0, 1], **options)
