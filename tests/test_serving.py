"""One row at a time, groups by name, and other base rates."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from class_scores import sites
from conftest import simulate
from scipy.special import expit, logit, softmax
from score_files import COLUMNS, run_fixture  # noqa: F401
from test_docs import python_of

from evenodds import METHODS, Calibrator, EvenoddsError

pytestmark = pytest.mark.filterwarnings("error")

P, Y = simulate(400)
SCORES, LABELS, SITES = sites()


@pytest.mark.parametrize("score_type", ["probability", "margin"])
@pytest.mark.parametrize("method", METHODS)
def test_one_row_gets_the_same_bits_as_many(method, score_type):
    scores, ends = (logit(P), [-1e300, -710, 1e30]) if score_type == "margin" else (P, [5e-324])
    calibrator = Calibrator(method, score_type=score_type).fit(scores, Y)
    new = np.concatenate([scores, ends, np.linspace(0, 1, 11), [1 - 1e-16, 1 + 1e-7]])
    for each in (calibrator, calibrator.with_base_rate(0.01)):
        assert list(map(each.predict, new.tolist())) == each.predict(new).tolist()
    assert pickle.loads(pickle.dumps(calibrator)).predict(0.3) == calibrator.predict(0.3)


def test_one_row_keeps_its_shape_and_its_checks():
    calibrator = Calibrator("histogram").fit(P, Y)
    expected = calibrator.predict([0.1, 0.5])[0]
    for score in (0.1, np.float32(0.1), np.float16(0.1), np.array(0.1)):
        assert (type(found := calibrator.predict(score)), found) == (float, expected)
    for row in ([0.1], [[0.1]], (0.1,), np.float32([0.1]), pd.Series([0.1]), pl.Series([0.1])):
        assert calibrator.predict(row).tolist() == [expected]
    narrow = np.float32([*P, *np.arange(1000) / 1000])
    smooth = Calibrator("platt").fit(P, Y)
    assert list(map(smooth.predict, narrow)) == smooth.predict(narrow).tolist()
    for wrong in (1.5, -1, np.nan, None, "high", [np.inf], [[[0.1]]], np.ma.array([0.1], mask=1)):
        with pytest.raises(EvenoddsError):
            calibrator.predict(wrong)


def test_groups_get_their_own_answers_and_a_new_one_the_common(tmp_path):
    calibrator = Calibrator().fit(SCORES, LABELS, by=SITES)
    common = Calibrator().fit(SCORES, LABELS)
    scores, labels, site = sites(seed=1)
    found = calibrator.predict(scores, by=site)
    assert calibrator.score(scores, labels, by=site) > common.score(scores, labels) + 0.01
    assert calibrator.predict(0.5, by="south") == pytest.approx(expit(1.5), abs=0.05)
    assert (calibrator.predict(scores, by="west") == common.predict(scores)).all()
    one_by_one = [calibrator.predict(x, by=name) for x, name in zip(scores, site, strict=True)]
    assert one_by_one == found.tolist()
    calibrator.save(tmp_path / "c.json")
    assert (Calibrator.load(tmp_path / "c.json").predict(scores, by=site) == found).all()
    for call, message in [
        (lambda: calibrator.predict(0.5), "differs by group"),
        (lambda: common.predict(0.5, by="south"), "has no groups"),
        (lambda: calibrator.predict(scores, by=site[:5]), "one group for each"),
        (lambda: Calibrator().fit(scores, labels, by="site"), "Pass the column"),
        (lambda: Calibrator().fit(np.eye(3), [0, 1, 2], by=[0, 0, 1]), "Groups are for two"),
    ]:
        with pytest.raises(EvenoddsError, match=message):
            call()


@pytest.mark.parametrize(
    ("fitted", "later"),
    [
        ([1, 2, 3], [["1", " 2", "3.0"], [1.0, 2.0, 3.0], pl.Series([1, 2, 3], dtype=pl.UInt8)]),
        ([1, 2, None], [[1, 2, np.nan], pd.Series([1, 2, None], dtype="Int64"), ["1", "2", ""]]),
        ([True, False, None], [["TRUE", "false", None]]),
        (["2024-01-01", "2024-02-01", ""], [pd.to_datetime(["2024-01-01", "2024-02-01", None])]),
    ],
)
def test_a_group_is_the_same_however_it_is_held(fitted, later):
    scores, labels, site = sites(600, names=fitted)
    calibrator = Calibrator("platt").fit(scores, labels, by=site)
    expected = calibrator.predict([0.4] * 3, by=fitted).tolist()
    assert len({*expected, calibrator.predict(0.4, by="new")}) == 4
    for by in later:
        assert calibrator.predict([0.4] * 3, by=by).tolist() == expected


def test_rows_without_weight_leave_the_groups_in_line():
    kept = np.arange(len(SCORES)) % 3 > 0
    weighted = Calibrator("platt").fit(SCORES, LABELS, kept * 1.0, by=SITES)
    plain = Calibrator("platt").fit(SCORES[kept], LABELS[kept], by=SITES[kept])
    np.testing.assert_allclose(weighted.predict(SCORES, by=SITES), plain.predict(SCORES, by=SITES))


def test_the_commands_fit_and_apply_by_group(run):
    rows = pl.DataFrame({"score": SCORES, "label": LABELS, "site": SITES}).write_csv()
    fit = ("fit", "in", *COLUMNS, "--method", "platt", "--by", "site", "-o", "k.json")
    said = run(*fit, content=rows).out
    assert "each of 3 groups of site" in said
    before, after = map(float, re.search(r"brier +(\S+) +(\S+)", said).groups())
    assert after < before - 0.015  # which the common calibrator alone does not reach
    new = "score,site,ward\n0.4,south,east\n,south,east\n0.4,west,east\n"
    said = run("apply", "k.json", "in", "-o", "out.csv", "--keep-missing", content=new).err
    assert "1 rows of new groups got the common calibrator: 'west'." in said
    calibrator = Calibrator("platt").fit(SCORES, LABELS, by=SITES)
    south, west, east = calibrator.predict([0.4] * 3, by=["south", "west", "east"])
    assert pl.read_csv("out.csv")["calibrated"].to_list() == pytest.approx([south, None, west])
    run("apply", "k.json", "in", "-o", "ward.csv", "--keep-missing", "--by", "ward")
    assert pl.read_csv("ward.csv")["calibrated"][0] == pytest.approx(east)
    with pytest.raises(SystemExit, match="no column 'site'"):
        run("apply", "k.json", "in", "-o", "-", content="score\n0.4\n")


def population(rows, rates, seed=0):
    """Logits whose classes are normal, as a model of equally common classes would give them."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(rates), rows, p=rates)
    return 1.5 * (rng.normal(size=(rows, len(rates))) + 1.5 * np.eye(len(rates))[labels]), labels


def margins(rows, rate, seed=0):
    z, labels = population(rows, [1 - rate, rate], seed)
    return z[:, 1] - z[:, 0], labels


def test_a_new_base_rate_gives_bayes_answer(tmp_path):
    calibrator = Calibrator("platt", score_type="margin").fit(*margins(50_000, 0.5))
    before, new = calibrator.predict(2.0), np.array([-3.0, 0, 2, 6])
    moved = calibrator.with_base_rate(0.3).with_base_rate(0.01)
    np.testing.assert_allclose(moved.predict(new), expit(new + logit(0.01)), rtol=0.06)
    assert calibrator.predict(2.0) == before
    calibrator.save(tmp_path / "plain.json")
    Calibrator.load(tmp_path / "plain.json").with_base_rate(0.01).save(tmp_path / "moved.json")
    loaded = Calibrator.load(tmp_path / "moved.json")
    assert (loaded.predict(new) == moved.predict(new)).all()
    assert "to 0.01." in loaded.explain()


def test_a_new_base_rate_is_as_weights_would_have_it():
    levels, weights = (P > 0.5) * 0.5 + 0.25, np.where(Y, 1, 20)
    rate = np.average(Y, weights=weights)
    weighted = Calibrator("isotonic").fit(levels, Y, weights)
    moved = Calibrator("isotonic").fit(levels, Y).with_base_rate(rate)
    for each in (moved, weighted.with_base_rate(rate)):
        np.testing.assert_allclose(each.predict([0.25, 0.75]), weighted.predict([0.25, 0.75]))
    venn = Calibrator("venn_abers").fit(P, Y).with_base_rate(0.01)
    low, high = venn.predict_interval(P).T
    assert ((low <= venn.predict(P)) & (venn.predict(P) <= high)).all()


def test_an_old_file_needs_its_own_base_rate():
    old = Calibrator.load(Path(__file__).parent / "fixtures/calibrators-v1/uncalibrated.json")
    with pytest.raises(EvenoddsError, match="fitted_rate"):
        old.with_base_rate(0.1)
    assert old.with_base_rate(0.1, fitted_rate=0.5).predict(0.5) == pytest.approx(0.1)


@pytest.mark.parametrize("rate", [0, 1, 2, -0.1, np.nan, "few", None, [0.5, 0.5]])
def test_what_is_no_base_rate_is_refused(rate):
    with pytest.raises(EvenoddsError, match="between 0 and 1"):
        Calibrator("platt").fit(P, Y).with_base_rate(rate)


@pytest.mark.parametrize("rate", [0.01, 0.2, 0.9])
def test_the_base_rate_is_found_without_labels(rate):
    calibrator = Calibrator("platt", score_type="margin").fit(*margins(20_000, 0.5))
    new = margins(20_000, rate, seed=1)[0]
    found = calibrator.estimate_base_rate(new)
    assert found == pytest.approx(rate, abs=0.01)
    # At the maximum of the likelihood, which EM converges to, the rate is the mean probability.
    assert calibrator.with_base_rate(found).predict(new).mean() == pytest.approx(found, abs=1e-4)


def test_scores_that_say_nothing_give_no_estimate():
    for calibrator in (
        Calibrator().fit([0.3] * len(Y), Y),
        Calibrator("platt").fit(P, np.random.default_rng(0).permutation(Y)),
    ):
        with pytest.raises(EvenoddsError, match="too little about the base rate"):
            calibrator.estimate_base_rate(P)


def test_base_rates_of_several_classes(tmp_path):
    calibrator = Calibrator("vector", score_type="margin").fit(*population(20_000, [1 / 3] * 3))
    rates = [0.8, 0.15, 0.05]
    new, labels = population(20_000, rates, seed=1)
    np.testing.assert_allclose(calibrator.estimate_base_rate(new), rates, atol=0.015)
    calibrator.with_base_rate({2: 0.05, 0: 0.8, 1: 0.15}).save(tmp_path / "c.json")
    found = Calibrator.load(tmp_path / "c.json").predict(new)
    np.testing.assert_allclose(found, softmax(new + np.log(rates), axis=1), atol=0.03)
    counted = calibrator.with_base_rate(pd.Series(labels).value_counts(normalize=True))
    np.testing.assert_allclose(counted.predict(new), found, atol=0.02)
    for wrong in (0.1, [0.5, 0.5, 0.5], {0: 0.5, 1: 0.5}):
        with pytest.raises(EvenoddsError, match="3 shares"):
            calibrator.with_base_rate(wrong)


def test_the_commands_take_a_base_rate(run):
    run("fit", "in", *COLUMNS, "--method", "platt", "--base-rate", "0.02", "-o", "k.json")
    saved = run("apply", "k.json", "in", "-o", "-").out
    assert (
        saved
        == run("apply", "c.json", "in", "--score", "score", "--base-rate", "0.02", "-o", "-").out
    )
    assert saved != run("apply", "c.json", "in", "--score", "score", "-o", "-").out


def test_the_page_on_serving(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(python_of("serving.md"), names)
    assert Calibrator.load("cal.json").predict(0.5) == pytest.approx(0.02, abs=0.005)
