"""Inputs that have broken calibration tools, each as a kind, for every method and metric."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import simulate

from evenodds import METHODS, METRICS, Calibrator, EvenoddsError, audit

pytestmark = pytest.mark.filterwarnings("error")

P, Y = simulate(300)
ROBUST = [method for method in METHODS if method not in ("uncalibrated", "binned_sigmoid")]
HARD_PROBABILITIES = {
    "tiny": ([1e-40, 1e-30, 1e-20, 1e-18], [0, 0, 1, 1]),
    "subnormal": ([5e-324, 1e-320, 2e-320, 3e-320, 0.5], [0, 1, 0, 1, 1]),
    "only subnormal": ([1e-320, 2e-320, 3e-320, 4e-320], [0, 0, 1, 1]),
    "reversed ties": ([0, 0, 0, 1], [1, 1, 1, 0]),
    "zeros and ones": ([0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]),
    "next to one": ([1 - 2e-16, 1 - 1e-16, 1, 1], [0, 1, 0, 1]),
    "one bit apart": ([0.3, np.nextafter(0.3, 1)] * 3, [0, 1, 1, 0, 0, 1]),
    "two rows": ([0.2, 0.7], [0, 1]),
    "one positive": (P, np.arange(300) == 7),
    "separated": (P, P > 0.5),
}
HARD_MARGINS = {
    "huge": ([-1e5] * 33 + [1e5] * 67, [0] * 33 + [1] * 67),
    "vast": ([-1.7e308, -1e300, 0, 1e300, 1.7e308], [0, 0, 1, 0, 1]),
    "offset": (1e9 + P, Y),
    "minute": (1e-200 * P, Y),
    "subnormal": ([1e-320, 2e-320, 3e-320, 4e-320], [0, 0, 1, 1]),
    "outlier": ([*P, 1e12], [*Y, 0]),
}
HARD = [("probability", *case) for case in HARD_PROBABILITIES.values()]
HARD += [("margin", *case) for case in HARD_MARGINS.values()]


@pytest.mark.parametrize(
    ("score_type", "scores", "labels"), HARD, ids=[*HARD_PROBABILITIES, *HARD_MARGINS]
)
@pytest.mark.parametrize("method", METHODS)
def test_hard_scores_give_probabilities_in_and_beyond_the_fitted_range(
    method, score_type, scores, labels, tmp_path
):
    calibrator, refusal = Calibrator(method, score_type=score_type), None
    try:
        calibrator.fit(scores, labels)
    except EvenoddsError as error:
        refusal = str(error)
    if refusal:
        assert "binned_sigmoid needs at least two" in refusal
        return
    beyond = [0, 1e-320, 0.5, 1] if score_type == "probability" else [-1e308, 0, 1e308]
    new = np.sort([*scores, *beyond])
    p = calibrator.predict(new)
    assert ((p > 0) & (p < 1) if method == "auto" else (p >= 0) & (p <= 1)).all()
    if method not in ("platt", "histogram", "binned_sigmoid"):
        assert np.diff(p).min() >= -1e-12
    calibrator.save(tmp_path / "c.json")
    np.testing.assert_array_equal(Calibrator.load(tmp_path / "c.json").predict(new), p)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("case", HARD_PROBABILITIES)
def test_hard_scores_give_finite_or_undefined_metrics(case, strategy):
    scores, labels = HARD_PROBABILITIES[case]
    result = audit(labels, scores, strategy=strategy)
    values = result.to_dict()
    assert all(value is None or np.isfinite(value) for value in values.values())
    assert values["brier"] == pytest.approx(np.mean((np.array(scores) - labels) ** 2))
    assert set(result.intervals(draws=30)) == set(METRICS)
    assert all(len(result.reliability(kind).forecast) for kind in ("binned", "corp"))


DESIGNS = {
    "plain": lambda n: {},
    "weights": lambda n: {"sample_weight": np.geomspace(1e80, 1e90, n)},
    "counts": lambda n: {"counts": np.arange(n) % 7 * 10**9 + 1},
    "clusters": lambda n: {"clusters": np.arange(n) % 6, "counts": np.full(n, 20)},
    "one cluster": lambda n: {"clusters": np.zeros(n)},
}
LOPSIDED = [([0.5], [1]), ([0, 0], [0, 0]), ([1, 1], [1, 1]), ([0, 1], [0, 1]), ([0.3] * 300, Y)]


@pytest.mark.parametrize("design", DESIGNS)
def test_hard_rows_get_a_verdict_and_intervals_that_hold_their_estimates(design):
    for score_type, scores, labels in HARD + [("probability", *case) for case in LOPSIDED]:
        result = audit(labels, scores, score_type=score_type, **DESIGNS[design](len(scores)))
        assert str(result.verdict()).casefold().startswith(result.verdict().status)
        assert result.p_value() is None or 0 <= result.p_value() <= 1
        json.dumps([result.to_dict(), result.verdict().to_dict()], allow_nan=False)
        for name, (estimate, low, high) in result.intervals(draws=5).items():
            assert (low is None) == bool(result.why_no_interval(name, draws=5))
            assert low is None or low <= estimate <= high, name
        json.dumps(result.difference(result, draws=5), allow_nan=False)
        assert all(len(result.reliability(kind).forecast) for kind in ("binned", "corp"))
        if result.rows.rarer_count:
            assert result["ici"] is not None
            assert np.isfinite(result.reliability("smooth").rate).all()


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_hard_rows_get_a_page(design):
    for score_type, scores, labels in HARD + [("probability", *case) for case in LOPSIDED]:
        result = audit(labels, scores, score_type=score_type, **DESIGNS[design](len(scores)))
        assert result.to_html().count("<img") == 2


def test_huge_margins_give_platts_targets():
    calibrator = Calibrator("platt", score_type="margin").fit(*HARD_MARGINS["huge"])
    np.testing.assert_allclose(calibrator.predict([-1e5, 1e5]), [1 / 35, 68 / 69])


@pytest.mark.parametrize(
    "method", ["platt", "isotonic", "spline", "quadratic", "centered_isotonic"]
)
@pytest.mark.parametrize("change", [lambda z: z + 1e9, lambda z: z * 1e-12, lambda z: z * 1e12])
def test_the_scale_of_margins_does_not_matter(method, change):
    z = np.log(P / (1 - P))
    plain, changed = (
        Calibrator(method, score_type="margin").fit(x, Y).predict(x) for x in (z, change(z))
    )
    np.testing.assert_allclose(changed, plain, atol=1e-3)


@pytest.mark.parametrize("case", ["tiny", "only subnormal"])
def test_isotonic_keeps_tiny_scores_apart(case):
    scores, labels = HARD_PROBABILITIES[case]
    assert Calibrator("isotonic").fit(scores, labels).predict(scores).tolist() == labels
    assert audit(labels, scores)["auc"] == 1


def test_isotonic_weighs_ties_by_their_number():
    calibrator = Calibrator("isotonic").fit(*HARD_PROBABILITIES["reversed ties"])
    assert calibrator.predict([0, 0.5, 1]).tolist() == [0.75] * 3


@pytest.mark.parametrize("method", ROBUST)
def test_separated_scores_give_an_ordered_fit(method):
    low, high = Calibrator(method).fit(P, P > 0.5).predict([0.05, 0.95])
    assert low < 0.1 < 0.9 < high


@pytest.mark.parametrize("score", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize("method", ROBUST)
def test_a_constant_score_gives_the_base_rate(method, score):
    calibrator = Calibrator(method).fit([score] * 100, [1] * 30 + [0] * 70)
    assert calibrator.predict([score])[0] == pytest.approx(0.3, abs=0.01)


def test_binned_sigmoid_names_the_cause_when_points_are_too_few():
    with pytest.raises(EvenoddsError, match="two distinct curve points.* 10 uniform bins give 1"):
        Calibrator("binned_sigmoid").fit([0.1, 0.5, 0.5, 0.9], [0, 0, 1, 1])


def test_a_score_of_one_is_in_the_last_bin():
    assert audit([1, 0], [0.95, 1.0])["ece"] == pytest.approx(0.475)


def test_tied_scores_share_an_equal_count_bin():
    result = audit([0, 0, 0, 1], [0.9] * 4, strategy="quantile")
    assert result["ece"] == pytest.approx(0.65)
    assert len(result.reliability().forecast) == 1


@pytest.mark.parametrize("method", METHODS)
def test_float32_scores_with_weights_of_one(method):
    scores = P.astype(np.float32)
    weighted = Calibrator(method).fit(scores, Y, np.ones(300)).predict(scores)
    np.testing.assert_array_equal(weighted, Calibrator(method).fit(scores, Y).predict(scores))


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        pl.Series,
        pd.DataFrame,
        lambda x: x[:, None],
        lambda x: pd.Series(x, index=range(300, 0, -1)),
        lambda x: pd.Series(x).convert_dtypes(),
        lambda x: pl.DataFrame({"a": x}),
    ],
)
@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (Y, None),
        (Y == 1, None),
        (2.0 * Y - 1, None),
        (np.where(Y, "Yes", "No"), None),
        (np.where(Y, "bad", "good"), "bad"),
        (1 - Y, 0),
    ],
)
def test_containers_and_labels(wrap, labels, positive):
    calibrator = Calibrator("platt", pos_label=positive).fit(wrap(P), wrap(labels))
    np.testing.assert_array_equal(
        calibrator.predict(wrap(P)), Calibrator("platt").fit(P, Y).predict(P)
    )
    assert audit(wrap(labels), wrap(P), pos_label=positive)["brier"] == audit(Y, P)["brier"]


@pytest.mark.parametrize(
    ("scores", "labels", "weights", "message"),
    [
        ([0.1, np.nan], [0, 1], None, r"\[1\] is NaN. Drop"),
        ([0.1, None], [0, 1], None, "NaN|missing"),
        (pl.Series([0.1, None]), [0, 1], None, "NaN"),
        (["low", "high"], [0, 1], None, "must be numbers"),
        ([0.1, 0.2], [0, np.nan], None, "none missing or NaN"),
        ([0.1, 0.2], [np.nan, np.nan], None, "none missing or NaN"),
        ([0.1, 0.2], ["yes", None], None, "none missing"),
        ([0.1, 0.2], pd.array([True, None]), None, "none missing"),
        ([0.1, 0.2, 0.3], [0, 1, 2], None, "two values"),
        ([0.1, 0.2], [1, 2], None, "pos_label"),
        ([0.1, 0.2, 0.3], [0, 1], None, "lengths differ: 3 scores, but 2"),
        ([], [], None, "empty"),
        ([[0.9, 0.3], [0.2, 0.8]], [0, 1], None, "sums to 1.2"),
        ([10, 85], [0, 1], None, r"\[0\] is 10.0.*Divide percentages"),
        ([0.1, 0.2], [0, 1], [1, -2], r"\[1\] is -2.0.*cannot be negative"),
        ([0.1, 0.2], [0, 1], [0, 0], "Every sample_weight is zero"),
        ([0.1, 0.2], [0, 1], [1], "lengths differ"),
    ],
)
def test_bad_input_says_what_to_do(scores, labels, weights, message):
    with pytest.raises(EvenoddsError, match=message):
        Calibrator().fit(scores, labels, weights)
    with pytest.raises(EvenoddsError, match=message):
        audit(labels, scores, sample_weight=weights)


def test_one_class_cannot_be_fitted_but_can_be_audited():
    with pytest.raises(EvenoddsError, match="one class"):
        Calibrator().fit([0.1, 0.2], [1, 0], [1, 0])
    values = audit([0, 0, 0], [0.1, 0.2, 0.3]).to_dict()
    assert {name for name, value in values.items() if value is None} == {
        "auc",
        "f1",
        "slope",
        "intercept",
        "calibration_in_the_large",
        *("ici", "e50", "e90", "emax"),
    }
    assert "undefined" in repr(audit([1], [0.5]))
