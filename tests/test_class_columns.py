"""A column of scores for each class, through `Calibrator`, `fit`, `apply` and the saved file."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from class_scores import ANIMALS, logits_and_labels, probabilities_and_labels
from conftest import simulate
from score_files import run_fixture  # noqa: F401
from sklearn.base import clone
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.model_selection import GridSearchCV

from evenodds import Calibrator, EvenoddsError

pytestmark = pytest.mark.filterwarnings("error")

P, Y = probabilities_and_labels()
NAMES = ["p_cat", "p_dog", "p_fox"]
EXPECTED = Calibrator("vector").fit(P, Y).predict(P)


def fit(scores, labels, **options):
    return Calibrator("vector", **options).fit(scores, labels)


@pytest.mark.parametrize("score_type", ["probability", "margin"])
@pytest.mark.parametrize("method", ["auto", "temperature", "matrix", "isotonic"])
def test_several_classes_are_calibrated_saved_and_pickled(method, score_type, tmp_path):
    simulation = logits_and_labels if score_type == "margin" else probabilities_and_labels
    calibrator = Calibrator(method, score_type=score_type).fit(*simulation(1500))
    scores, labels = simulation(3000, seed=1)
    found = calibrator.predict(scores)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    before = brier_score_loss(labels, probabilities_and_labels(3000, seed=1)[0])
    assert -calibrator.score(scores, labels) == pytest.approx(brier_score_loss(labels, found))
    assert brier_score_loss(labels, found) < before
    calibrator.save(tmp_path / "c.json")
    for again in Calibrator.load(tmp_path / "c.json"), pickle.loads(pickle.dumps(calibrator)):
        assert again.predict_proba(scores).tobytes() == found.tobytes()
        assert (again.classes_.tolist(), again.explain()) == ([0, 1, 2], calibrator.explain())


@pytest.mark.parametrize(
    ("scores", "labels", "classes"),
    [
        (P.tolist(), ANIMALS[Y], ["cat", "dog", "fox"]),
        (P, Y + 1, [1, 2, 3]),
        (P, Y * 10.0, [0, 10, 20]),
        (P, np.eye(3)[Y], [0, 1, 2]),
        (P, pd.Series(ANIMALS[Y], dtype="category"), ["cat", "dog", "fox"]),
        (pd.DataFrame(P), Y + 1, [1, 2, 3]),
        (pl.DataFrame(P), pl.Series(ANIMALS[Y]), ["cat", "dog", "fox"]),
        (pd.DataFrame(P, columns=["p1", "p2", "p3"]), Y, [0, 1, 2]),
        (pd.DataFrame(P, columns=[7, 5, 6]), np.array([7, 5, 6])[Y], [7, 5, 6]),
        (pd.DataFrame(P, columns=["p10", "p12", "p11"]), np.array([10, 12, 11])[Y], [10, 12, 11]),
        (pl.DataFrame(P, ["p_fox", "p_dog", "p_cat"]), ANIMALS[2 - Y], ["fox", "dog", "cat"]),
        (pl.DataFrame(P, ["P(Fox)", "P(Dog)", "P(Cat)"]), ANIMALS[2 - Y], ["fox", "dog", "cat"]),
        (pl.DataFrame(P, ["fox p", "dog p", "cat p"]), ANIMALS[2 - Y], ["fox", "dog", "cat"]),
        (pl.DataFrame(P, ["pFox", "pDog", "pCat"]), ANIMALS[2 - Y], ["fox", "dog", "cat"]),
    ],
)
def test_columns_find_their_classes(scores, labels, classes):
    calibrator = fit(scores, labels)
    assert calibrator.classes_.tolist() == classes
    np.testing.assert_allclose(calibrator.predict(scores), EXPECTED, atol=1e-9)


@pytest.mark.parametrize("absent", range(3))
def test_a_class_may_have_no_rows(absent):
    p, y = P[absent != Y], Y[absent != Y]
    expected = fit(p, y).predict(P)
    for calibrator in (
        fit(p, ANIMALS[y], classes=ANIMALS),
        fit(pd.DataFrame(p, columns=NAMES), ANIMALS[y]),
    ):
        assert calibrator.classes_.tolist() == ["cat", "dog", "fox"]
        np.testing.assert_allclose(calibrator.predict(P), expected, atol=1e-9)
    with pytest.raises(EvenoddsError, match="which column is whose.*classes="):
        fit(p, ANIMALS[y])


def test_labels_may_number_the_named_classes():
    calibrator = fit(P, Y, classes=["fox", "cat", "dog"])
    assert calibrator.classes_.tolist() == ["fox", "cat", "dog"]
    np.testing.assert_allclose(calibrator.predict(P), EXPECTED, atol=1e-9)
    assert calibrator.score(P, Y) == calibrator.score(P, calibrator.classes_[Y])


def test_a_frame_is_put_in_the_order_of_the_fit(tmp_path):
    frame = pd.DataFrame(P, columns=["a", "b", "c"])
    fit(frame, Y).save(tmp_path / "c.json")
    calibrator = Calibrator.load(tmp_path / "c.json")
    np.testing.assert_allclose(calibrator.predict(frame[["c", "a", "b"]]), EXPECTED, atol=1e-9)
    with pytest.raises(EvenoddsError, match="was fitted to 'a', 'b', 'c'"):
        calibrator.predict(frame.set_axis(["b", "c", "d"], axis=1))
    numbered = pd.DataFrame(P)[[2, 0, 1]]
    np.testing.assert_allclose(fit(P, ANIMALS[Y]).predict(numbered), EXPECTED, atol=1e-9)
    named = pd.DataFrame(P, columns=NAMES)[NAMES[::-1]]
    np.testing.assert_allclose(fit(P, ANIMALS[Y]).predict(named), EXPECTED, atol=1e-9)


@pytest.mark.parametrize(
    ("scores", "labels", "options", "message"),
    [
        (P[:, [1, 2, 0]], ANIMALS[Y], {}, "another order.*classes="),
        (P[Y < 2], Y[Y < 2] + 1, {}, "another order.*classes="),
        (pd.DataFrame(P, columns=["p_dog", "p_fox", "p_kat"]), ANIMALS[Y], {}, "none after 'cat'"),
        (pd.DataFrame(P, columns=NAMES), ANIMALS[Y], {"classes": ANIMALS[::-1]}, "same order"),
        (P, ANIMALS[Y], {"classes": ["cat", "dog", "owl"]}, "'fox' is not among"),
        (P, Y, {"classes": [0, 1]}, "one distinct class for each"),
        (P, np.arange(len(Y)) % 4, {}, "4 values"),
        (P, [None, *ANIMALS[Y[1:]]], {}, "none missing"),
        (P, [np.nan, *Y[1:]], {}, "none missing"),
        (P, Y[1:], {}, "lengths differ"),
        (P, Y, {"pos_label": 1}, "none is positive"),
        (P[:, 0], Y == 0, {"classes": [0, 1]}, "only one"),
        (P, P, {}, "a single 1"),
        (P[:, 0], Y == 0, {}, "a column of scores for each class"),
    ],
)
def test_a_doubtful_match_is_refused(scores, labels, options, message):
    with pytest.raises(EvenoddsError, match=message):
        fit(scores, labels, **options)


def test_a_biased_model_is_not_taken_for_a_wrong_order():
    rng = np.random.default_rng(0)
    grade = rng.uniform(0, 4, 5000)
    labels = np.array(list("abcde"))[rng.normal(grade, 0.5).round().clip(0, 4).astype(int)]
    too_high = -((grade[:, None] + 1 - np.arange(5)) ** 2)
    assert fit(too_high, labels, score_type="margin").classes_.tolist() == list("abcde")


def test_a_stated_order_that_the_scores_belie_gets_a_warning():
    with pytest.warns(UserWarning, match="another order"):
        fit(P[:, [1, 2, 0]], ANIMALS[Y], classes=ANIMALS)


@pytest.mark.parametrize("method", ["auto", "histogram", "venn_abers"])
def test_two_columns_are_calibrated_as_the_positive_one(method, tmp_path):
    p, y = simulate(300)
    p = p.round(1).astype(np.float32)
    expected = Calibrator(method).fit(p, y).predict(p)
    frame = pl.DataFrame({"yes": p, "no": 1 - p})
    Calibrator(method).fit(frame, np.array(["no", "yes"])[y]).save(tmp_path / "c.json")
    found = Calibrator.load(tmp_path / "c.json").predict(frame)
    np.testing.assert_array_equal(found, np.column_stack([expected, 1 - expected]))


def test_two_logits_are_calibrated_as_their_difference():
    z, y = logits_and_labels(classes=2)
    one = Calibrator("platt", score_type="margin").fit(z[:, 1] - z[:, 0], y)
    two = Calibrator("platt", score_type="margin").fit(z, y)
    np.testing.assert_array_equal(two.predict(z)[:, 1], one.predict(z[:, 1] - z[:, 0]))
    with pytest.raises(EvenoddsError, match="takes logits"):
        two.predict(two.predict(z))
    with pytest.raises(EvenoddsError, match="a column for each class"):
        two.predict(z[:, 1])


def test_a_search_takes_several_classes():
    grid = {"method": ["uncalibrated", "temperature"]}
    search = GridSearchCV(Calibrator(), grid, cv=2, scoring="neg_log_loss").fit(P, ANIMALS[Y])
    assert search.best_params_ == {"method": "temperature"}
    assert log_loss(Y, search.predict(P)) < log_loss(Y, P)
    assert search.best_estimator_.keeps_top_class_
    assert clone(Calibrator(classes=[2, 1, 0])).classes == [2, 1, 0]


FIT = ("fit", "in", "--label", "y", "--method", "vector", "-o", "k.json")


def table(names=NAMES, labels=ANIMALS[Y]):
    return pl.DataFrame(P, names, orient="row").with_columns(y=labels)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_the_commands_add_a_column_for_each_class(run, ending):
    said = run(*FIT, "--score", "P *", content=table().write_csv()).out
    assert "cat (p_cat), dog (p_dog), fox (p_fox)" in said
    assert "Expect a gain" in said
    Path("in").write_text(table().write_ndjson())
    run("apply", "k.json", "in", "--score", *NAMES[::-1], "-o", f"out.{ending}")
    read = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[ending]
    found = read(f"out.{ending}")
    assert found.columns == [*NAMES, "y", *(f"calibrated_{name}" for name in ANIMALS)]
    np.testing.assert_allclose(found[:, 4:].to_numpy(), EXPECTED, atol=1e-9)


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (np.array(["2.0", "10.0", "30.0"])[Y], [], [2, 10, 30]),
        (np.array(["Mild", "None", "bad"])[Y], [], ["Mild", "None", "bad"]),
        (ANIMALS[2 - Y], ["--classes", "fox", "dog", "cat"], ["fox", "dog", "cat"]),
        (2 - Y, ["--classes", "2", "1", "0"], [2, 1, 0]),
    ],
)
def test_a_file_s_labels_keep_their_spelling_and_order(run, labels, options, classes):
    run(*FIT, "--score", "a", "b", "c", *options, content=table(list("abc"), labels).write_csv())
    assert json.loads(Path("k.json").read_text())["classes"] == classes
    np.testing.assert_allclose(Calibrator.load("k.json").predict(P), EXPECTED, atol=1e-9)


def test_logits_and_labels_from_numpy_files(run):
    z, y = logits_and_labels()
    np.save("z.npy", z)
    np.save("y.npy", y)
    np.savez("both.npz", z=z, y=y)
    expected = fit(z, y, score_type="margin").predict(z)
    for source in (["z.npy", "--score", "*", "--labels", "y.npy"], ["both.npz", "--score", "z.*"]):
        run("fit", *source, *FIT[2:], "--margin", "--force")
        np.testing.assert_allclose(Calibrator.load("k.json").predict(z), expected, atol=1e-9)


def test_apply_keeps_a_row_with_a_gap_and_refuses_other_columns(run):
    run(*FIT, "--score", *NAMES, content=table().write_csv())
    rows = "p_cat;p_dog;p_fox\n0,2;;0,5\n0,2;0,3;0,5\n"
    lines = run("apply", "k.json", "in", "-o", "-", "--keep-missing", content=rows).out.split()
    assert lines[1] == "0,2;;0,5;;;"
    assert sum(map(float, lines[2].replace(",", ".").split(";")[3:])) == pytest.approx(1)
    with pytest.raises(SystemExit, match="one for each of 3 classes"):
        run("apply", "k.json", "in", "-o", "-", "--score", "p_cat")


def test_a_row_that_does_not_add_up_is_named_as_in_the_file(run):
    good = table().write_csv()
    run(*FIT, "--score", *NAMES, content=good)
    for command in (*FIT, "--force", "--score", *NAMES), ("apply", "k.json", "in", "-o", "-"):
        with pytest.raises(SystemExit, match="in, row 602: the scores add up to 1.5"):
            run(*command, content=good + "0.5,0.5,0.5,cat\n")


def test_the_commands_take_two_columns(run):
    p, y = simulate(300)
    rows = pl.DataFrame({"p_ok": 1 - p, "p_bad": p, "y": np.array(["ok", "bad"])[y]}).write_csv()
    options = ("--method", "platt", "--positive", "bad", "--base-rate", "0.1")
    assert "positive class is bad" in run(*FIT, "--score", "p_*", *options, content=rows).out
    run("apply", "k.json", "in", "-o", "out.csv")
    expected = Calibrator("platt").fit(p, y).with_base_rate(0.1).predict(p)
    np.testing.assert_allclose(pl.read_csv("out.csv")["calibrated_bad"], expected)
