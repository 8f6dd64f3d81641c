"""The methods for several classes, against peers, closed forms and known truths."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.calibration import _TemperatureScaling
from sklearn.isotonic import IsotonicRegression

from evenodds import Calibrator, EvenoddsError
from evenodds.calibration._classes import (
    ClassRows,
    ClassScores,
    class_folds,
    fit_classes,
    out_of_fold_classes,
)
from evenodds.calibration._classes.centres import place_centres
from evenodds.calibration._classes.sample import Sample

METHODS = ["auto", "temperature", "vector", "matrix", "platt", "isotonic"]
SCALINGS = METHODS[:4]


def draw(rows, classes=4, seed=0, spread=2.0):
    """Logits that are exactly right, and labels drawn from them."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, spread, (rows, classes))
    return logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def distort(logits):
    return softmax(2 * logits + np.linspace(-1, 1, logits.shape[1]), axis=1)


def fit(method, scores, labels, *weights, **options):
    classes = range(np.shape(scores)[1])
    return fit_classes(
        method, ClassRows.from_arrays(scores, labels, *weights, classes=classes, **options)
    )


def excess(p, logits):
    """The expected log loss, less that of the truth."""
    return (softmax(logits, axis=1) * (log_softmax(logits, axis=1) - np.log(p))).sum(axis=1).mean()


def assert_rows_are_probabilities(p):
    assert (p >= 0).all()
    np.testing.assert_allclose(p.sum(axis=1), 1, atol=1e-12)


def test_temperature_is_scikit_learns():
    logits, labels = draw(800)
    expected = _TemperatureScaling().fit(3 * logits, labels).predict(3 * logits)
    fitted = fit("temperature", 3 * logits, labels, score_type="margin")
    np.testing.assert_allclose(fitted.predict(3 * logits), expected, atol=2e-6)


@pytest.mark.parametrize("method", ["vector", "matrix"])
def test_structured_scaling_minimises_the_published_objective(method):
    logits, labels = draw(300, 3)
    p, (n, k) = distort(logits), logits.shape
    tempered = _TemperatureScaling().fit(np.log(p), labels).predict(np.log(p))
    u = np.log((n * tempered + 1 / k) / (n + 1))
    off = (1 - np.eye(k)) * (method == "matrix")

    def predict(x):
        return log_softmax(u + x[:k] + u * x[k : 2 * k] + u @ (off * x[2 * k :].reshape(k, k)), 1)

    def objective(x):
        ridge = k / n * (x[: 2 * k] ** 2).sum() + k * (k - 1) / n * (x[2 * k :] ** 2).sum()
        return ridge - predict(x)[np.arange(n), labels].mean()

    expected = np.exp(predict(minimize(objective, np.zeros(k * (k + 2)), tol=1e-8).x))
    np.testing.assert_allclose(fit(method, p, labels).predict(p), expected, atol=2e-3)


def test_each_class_against_the_rest_is_scikit_learns_isotonic():
    logits, labels = draw(500)
    p = distort(logits)
    columns = [IsotonicRegression().fit_transform(p[:, j], labels == j) for j in range(4)]
    expected = np.transpose(columns / np.sum(columns, axis=0))
    np.testing.assert_allclose(fit("isotonic", p, labels).predict(p), expected, atol=1e-12)


def test_log_odds_stay_exact_where_the_top_probability_rounds_to_one():
    logits = np.array([[900.0, 0, -3], [1, 1, 1], [0, 60, 59]])
    expected = [[z[j] - logsumexp(np.delete(z, j)) for j in range(3)] for z in logits]
    np.testing.assert_allclose(ClassScores(logits, "margin").log_odds, expected)


@pytest.mark.parametrize("method", METHODS)
def test_logits_and_their_probabilities_give_the_same(method):
    logits, labels = draw(400)
    p = distort(logits)
    shifted = np.log(p) + logits[:, :1]
    from_logits = fit(method, shifted, labels, score_type="margin").predict(shifted)
    slack = 0.02 if method == "isotonic" else 1e-3  # it interpolates on another axis
    np.testing.assert_allclose(from_logits, fit(method, p, labels).predict(p), atol=slack)


def awkward():
    logits, labels = draw(120)
    p = softmax(logits, axis=1)
    yield "rounded", p.round(1), labels, "probability"
    yield "one-hot", np.eye(4)[p.argmax(axis=1)], labels, "probability"
    yield "half precision", distort(3 * logits).astype(np.float16), labels, "probability"
    yield "underflow", softmax(400 * logits, axis=1), labels, "probability"
    yield "constant", np.tile([0.4, 0.3, 0.2, 0.1], (120, 1)), labels, "probability"
    yield "even", np.full((120, 4), 0.25), labels, "probability"
    yield "all right", p, p.argmax(axis=1), "probability"
    yield "all wrong", p[:30], p[:30].argmin(axis=1), "probability"
    yield "two rows", p[:2], [0, 1], "probability"
    yield "two classes", softmax(logits[:, :2], axis=1), labels % 2, "probability"
    yield "huge", 1e300 * logits, labels, "margin"
    yield "tiny", 1e-9 * logits, labels, "margin"
    yield "masked", np.where(logits < -2, -3e38, logits), labels, "margin"


@pytest.mark.filterwarnings("ignore:The columns seem")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "scores", "labels", "kind"), [*awkward()], ids=lambda x: str(x)[:9]
)
def test_awkward_scores_give_rows_of_probabilities(name, scores, labels, kind):
    unseen = np.eye(scores.shape[1]) * (1e6 if kind == "margin" else 1)
    for method in METHODS:
        fitted = fit(method, scores, labels, score_type=kind)
        p = fitted.predict(np.concatenate([scores, unseen]))
        assert_rows_are_probabilities(p)
        assert method != "auto" or 0 < p.min() <= p.max() < 1


@pytest.mark.parametrize("scale", [1e-3, 1e3])
@pytest.mark.parametrize("method", SCALINGS)
def test_the_scale_of_the_logits_does_not_matter(method, scale):
    logits, labels = draw(600)
    fitted = fit(method, scale * logits, labels, score_type="margin")
    assert excess(fitted.predict(scale * logits), logits) < 0.02


@pytest.mark.parametrize("method", SCALINGS)
def test_a_label_at_a_masked_logit_does_not_flatten_the_rest(method):
    logits, labels = draw(600)
    masked = 2 * logits
    masked[0, labels[0]] = -1e9
    fitted = fit(method, masked, labels, score_type="margin")
    assert excess(fitted.predict(2 * logits), logits) < 0.05


def test_temperature_stays_finite_when_no_row_is_wrong():
    p = np.tile([[0.6, 0.4], [0.4, 0.6]], (10, 1))
    top = fit("temperature", p, [0, 1] * 10).predict(p).max(axis=1)
    np.testing.assert_allclose(top, 1 - 1 / 21, atol=1e-5)


@pytest.mark.parametrize("method", [*SCALINGS, "platt"])
def test_a_class_without_rows_can_still_be_predicted(method):
    logits, labels = draw(2000, 5, spread=4)
    p = softmax(2 * logits, axis=1)
    predicted = fit(method, p[labels != 3], labels[labels != 3]).predict(p)
    assert (predicted.argmax(axis=1) == 3)[p.argmax(axis=1) == 3].mean() > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_counts_are_repeated_rows_in_any_order(method):
    logits, labels = draw(150)
    p, rng = distort(logits), np.random.default_rng(1)
    counts = rng.integers(0, 5, 150)
    order = rng.permutation(np.arange(150).repeat(counts))
    repeated = fit(method, p[order], labels[order]).predict(p)
    slack = 0.01 if method == "auto" else 1e-4  # its fits stop early, each at a step of its own
    counted = fit(method, p, labels, counts=counts).predict(p)
    np.testing.assert_allclose(counted, repeated, atol=slack)


@pytest.mark.parametrize("method", ["auto", "vector", "matrix"])
def test_a_table_of_huge_counts_is_matched(method):
    truth = softmax(draw(12, 3, spread=1)[0], axis=1)
    p = distort(np.log(truth))
    counts = (1e9 * truth).round().ravel()
    fitted = fit(method, p.repeat(3, axis=0), np.tile([0, 1, 2], 12), counts=counts)
    np.testing.assert_allclose(fitted.predict(p), truth, atol=2e-3)


@pytest.mark.parametrize("method", ["auto", "vector", "matrix"])
def test_weights_undo_the_sampling_of_a_common_class(method):
    logits, _ = draw(60_000, 3, spread=1)
    logits[:, 0] += 6
    rng = np.random.default_rng(1)
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    p = softmax(logits + np.array([0, 1, -1]), axis=1)
    kept = (labels > 0) | (rng.random(len(labels)) < 0.01)
    fitted = fit(method, p[kept], labels[kept], np.where(labels[kept], 1, 100))
    assert excess(fitted.predict(p), logits) < excess(p, logits) / 4


def test_clusters_keep_copies_from_passing_as_evidence():
    logits, labels = draw(100)
    p, copies = softmax(logits, axis=1), np.arange(100).repeat(10)
    new, _ = draw(1000, seed=1)
    naive, told = (
        excess(fit("auto", p[copies], labels[copies], clusters=c).predict(softmax(new, 1)), new)
        for c in (None, copies)
    )
    assert told < 0.01 < 0.1 < naive
    folds = class_folds(ClassRows.from_arrays(p[copies], labels[copies], clusters=copies))
    assert (np.ptp(folds.reshape(100, 10), axis=1) == 0).all()


def test_auto_mostly_leaves_calibrated_scores_alone():
    left = 0
    for seed in range(20):
        logits, labels = draw(200, seed=seed)
        p = softmax(logits, axis=1)
        left += np.allclose(fit("auto", p, labels).predict(p), p, atol=1e-12)
    assert left >= 17


def test_auto_judges_rounded_scores_as_they_are():
    logits, labels = draw(400, 30, spread=3)
    p = softmax(logits, axis=1).round(2)
    brier = np.square(p / p.sum(axis=1, keepdims=True) - np.eye(30)[labels]).sum(axis=1).mean()
    fitted = fit("auto", p, labels)
    assert fitted.candidates[0].brier == pytest.approx(brier)
    assert excess(fitted.predict(p), logits) < 0.05


def test_auto_learns_what_no_matrix_can_and_improves_with_rows():
    def twist(logits):
        twisted = logits.copy()
        twisted[:, 0] += 2 * np.abs(logits[:, 1] - logits[:, 2])
        return softmax(twisted, axis=1)

    new, _ = draw(2000, 3, seed=1, spread=1)
    errors = {}
    for method, rows in [("matrix", 12_000), ("auto", 800), ("auto", 12_000)]:
        logits, labels = draw(rows, 3, spread=1)
        errors[method, rows] = excess(fit(method, twist(logits), labels).predict(twist(new)), new)
    assert errors["auto", 12_000] < errors["auto", 800] / 2
    assert errors["auto", 12_000] < errors["matrix", 12_000] / 3


@pytest.mark.parametrize(("rows", "copies"), [(4, 1), (12, 1), (200, 1), (40, 3)])
def test_each_centre_is_the_mean_of_five_rows_that_are_in_no_other(rows, copies):
    # Each row has a class of its own, so a centre shows which rows it was made of.
    logits = np.tile(np.eye(rows, dtype=np.float32) - 1, copies)
    sample = Sample(logits, np.zeros(rows * copies, int), np.ones(rows * copies))
    shares = place_centres(sample) + 1
    assert len(shares) >= rows // 6
    assert (np.isclose(shares, 0.2).sum(axis=1) == 5).all()
    assert (shares.sum(axis=0) < 0.21).all()


def test_a_saved_auto_holds_no_row(tmp_path):
    logits, labels = draw(3000)
    p = softmax(logits + 3 * np.sin(np.roll(logits, 1, axis=1)), axis=1)
    Calibrator().fit(p, labels).save(tmp_path / "auto.json")
    parts = Calibrator.load(tmp_path / "auto.json").fitted_.inner.map.parts
    kernels = [each for each in parts if getattr(each, "second", each).kind == "kernel"]
    assert kernels
    for chain in kernels:
        # A row's own log-probabilities would have exponentials that add up to 1; a mean's do not.
        centres = chain.second.centres.reshape(-1, p.shape[1])
        assert (np.exp(centres).sum(axis=1) < 1 - 1e-5).all()


def test_auto_works_with_more_classes_than_rows():
    logits, labels = draw(200, 300, spread=4)
    fitted = fit("auto", 2 * logits, labels, score_type="margin")
    assert excess(fitted.predict(2 * logits), logits) < 0.03


def test_what_is_said_of_the_top_class_is_true():
    new = softmax(draw(3000, seed=99, spread=5)[0], axis=1)
    said = set()
    for seed, method in enumerate([*METHODS, "uncalibrated", *["auto"] * 4]):
        logits, labels = draw(300, seed=seed)
        fitted = fit(method, softmax(2 * logits, axis=1) if seed else distort(logits), labels)
        is_kept = (fitted.predict(new).argmax(axis=1) == new.argmax(axis=1)).all()
        assert fitted.keeps_top_class == is_kept == ("never changes" in fitted.explain())
        said.add((method, fitted.keeps_top_class))
    assert {("auto", True), ("auto", False), ("temperature", True), ("matrix", False)} <= said


def test_out_of_fold_predictions_cannot_learn_noise():
    rng = np.random.default_rng(0)
    p, labels = rng.dirichlet(np.ones(3), 90), rng.integers(3, size=90)
    held = out_of_fold_classes("isotonic", ClassRows.from_arrays(p, labels))
    inside = fit("isotonic", p, labels).predict(p)
    errors = [np.square(each - np.eye(3)[labels]).sum(axis=1).mean() for each in (inside, held)]
    assert errors[0] < 2 / 3 < errors[1]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([[0.5, 0.5, 0.4], [0.2, 0.3, 0.5]], "Row 0 of scores sums to 1.4"),
        ([[0.2, 0.3, 0.5], [0, 0, 0]], "Row 1 of scores sums to 0"),
        ([[0.2, 0.3, 0.5], [0.213, 0.301, 0.4]], "Give a column for every class"),
        ([[20, 30, 50], [10, 10, 80]], r"scores\[0, 0\] is 20.0.*percentages"),
        ([[0.2, 0.3, 0.5], [0.5, np.nan, 0.5]], r"scores\[1, 1\] is NaN"),
        ([[0, -np.inf, -1], [0, -1, -1]], "pass the probabilities themselves"),
        ([[0.2, 0.8], [0.2, 0.3, 0.5]], "ragged"),
        ([["a", "b", "c"]] * 2, "must be numbers"),
        ([0.2, 0.3, 0.5], r"a single row as \[row\]"),
        (np.empty((0, 3)), "empty"),
    ],
)
def test_bad_scores_are_named(scores, message):
    with pytest.raises(EvenoddsError, match=message):
        ClassRows.from_arrays(scores, [0, 1])


def test_refusals_name_the_cure():
    logits, labels = draw(50)
    p = softmax(logits, axis=1)
    with pytest.raises(EvenoddsError, match="Did you mean 'matrix'"):
        fit("matrics", p, labels)
    with pytest.raises(EvenoddsError, match="Add rows of the other classes"):
        fit("auto", p, np.ones(50, int))
    with pytest.raises(EvenoddsError, match="Use 'auto' or 'vector'"):
        fit("matrix", np.eye(2, 1201), [0, 1])
    with pytest.raises(EvenoddsError, match="fitted to 4 classes"):
        fit("vector", p, labels).predict(np.eye(3))
    with pytest.raises(EvenoddsError, match="Give it the logits"):
        fit("vector", logits, labels, score_type="margin").check_scale(p)


def test_the_manual_runs_and_quotes_the_committed_losses():
    root = Path(__file__).parents[1]
    page = (root / "docs" / "classes.md").read_text()
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    losses = pl.read_csv(root / "benchmarks" / "results" / "classes-held_out.csv")
    for _, log_loss, brier in losses.group_by("method").agg(pl.mean("log_loss", "brier")).rows():
        assert f"| {log_loss:.4f} | {brier:.4f} |" in page
