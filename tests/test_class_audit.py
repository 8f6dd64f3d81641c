"""The audit of several classes: its values, its verdict, its page and its command."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from projects import ROOT
from scipy.special import softmax
from scipy.stats import ttest_rel
from sklearn import metrics
from sklearn.calibration import calibration_curve
from test_docs import python_of

from evenodds import EvenoddsError, audit, verdicts
from evenodds.calibration import ClassRows
from evenodds.cli import main
from evenodds.metrics import expected_class_gain
from evenodds.metrics._significance import holm

sys.path.insert(0, str(ROOT / "benchmarks"))
from class_scenarios import ClassScenario

pytestmark = pytest.mark.filterwarnings("error")

NAMES = np.array(["ant", "bee", "cat", "dog"])
Y, P, _ = ClassScenario(900, 4, heat=1.7).sample(0)
_, FAIR, _ = ClassScenario(900, 4).sample(0)
WEIGHTS = np.random.default_rng(0).lognormal(size=900)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_losses_are_scikit_learns(weights):
    found, options = audit(NAMES[Y], P, sample_weight=weights), {"sample_weight": weights}
    right = P.argmax(1) == Y
    assert found["log_loss"] == pytest.approx(metrics.log_loss(Y, P, **options), rel=1e-12)
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(Y, P, **options), rel=1e-12)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(Y, P.argmax(1), **options))
    assert found["top_label_auc"] == pytest.approx(
        metrics.roc_auc_score(right, P.max(1), **options)
    )


@pytest.mark.parametrize(
    "p", [P, np.random.default_rng(0).multinomial(10, P) / 10], ids=["smooth", "votes"]
)
def test_calibration_errors_are_those_of_scikit_learns_curves(p):
    def ece(outcomes, chances):
        rate, mean = calibration_curve(outcomes, chances, n_bins=10)
        sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
        return np.average(np.abs(rate - mean), weights=sizes[sizes > 0])

    found, each = audit(Y, p), [ece(j == Y, p[:, j]) for j in range(4)]
    assert found["top_label_ece"] == pytest.approx(ece(p.argmax(1) == Y, p.max(1)))
    assert found["classwise_ece"] == pytest.approx(np.mean(each))
    assert found.by_class()["ece"].to_list() == pytest.approx(each)


def test_logits_frames_and_one_hot_labels_give_the_same():
    plain = pytest.approx(audit(Y, P).to_dict(), rel=1e-6)
    assert audit(Y, np.log(P) + 7, score_type="margin").to_dict() == plain
    assert audit(np.eye(4)[Y], P.tolist()).to_dict() == plain
    assert audit(NAMES[Y], pd.DataFrame(P, columns=NAMES).iloc[:, ::-1]).to_dict() == plain
    assert audit(NAMES[Y], P[:, ::-1], classes=NAMES[::-1]).to_dict() == plain


def test_two_columns_or_a_positive_class_give_the_binary_audit():
    expected = pytest.approx(audit(Y == 2, P[:, 2]).to_dict())
    two = np.column_stack([1 - P[:, 2], P[:, 2]])
    assert audit(Y == 2, two).to_dict() == expected
    assert audit(Y == 2, two[:, ::-1], classes=[True, False]).to_dict() == expected
    assert audit(NAMES[Y], P, pos_label="cat").to_dict() == expected
    assert audit(NAMES[Y], P).against_rest("cat").to_dict() == expected


def test_counts_give_the_expanded_rows():
    counts = np.arange(200) % 4
    short = audit(Y[:200], P[:200], counts=counts)
    long = audit(Y[:200].repeat(counts), P[:200].repeat(counts, axis=0))
    ours, theirs = (np.array(list(each.intervals(draws=20).values())) for each in (short, long))
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    assert short.p_value() == pytest.approx(long.p_value())
    assert short.verdict().classwise.gap == pytest.approx(long.verdict().classwise.gap)
    assert [each.rows for each in short.class_values().values()] == long.by_class()[
        "rows"
    ].to_list()


def test_clusters_of_copies_say_no_more_than_one_copy():
    shown = ("log_loss", "brier", "classwise_ece")
    once = audit(Y, P).intervals(metrics=shown)
    copies = audit(Y, P, counts=np.full(900, 9), clusters=np.arange(900)).intervals(metrics=shown)
    for name in shown:
        assert 0.95 < np.ptp(copies[name]) / np.ptp(once[name]) < 1.5


def test_a_paired_difference_is_close_to_students():
    change = audit(Y, P).difference(audit(Y, FAIR), draws=0)["log_loss"]
    losses = [-np.log(p[np.arange(900), Y]) for p in (P, FAIR)]
    assert change.estimate == pytest.approx(np.mean(losses[0] - losses[1]))
    assert change[1:] == pytest.approx(ttest_rel(*losses).confidence_interval(), abs=0.01)
    with pytest.raises(EvenoddsError, match="same classes"):
        audit(Y, P).difference(audit(Y == 0, P[:, 0]))


def test_holm_shares_out_the_chance_of_a_false_alarm():
    assert holm([0.01, 0.04, None, 0.03]) == pytest.approx([0.03, 0.06, None, 0.06])
    assert holm([0.02, 0.02, 0.5], [0.5, 0.25, 0.25]) == pytest.approx([0.04, 0.04, 0.5])


def test_the_verdict_says_where_the_error_is():
    assert "top label (overconfident)" in str(audit(Y, P).verdict())
    one = ClassScenario(4000, 10, first_bias=0.8).audit(0).verdict()
    assert (one.status, one.miscalibrated_classes[0]) == ("miscalibrated", 0)
    assert one.classes[0].level == "too high"
    spread = ClassScenario(3000, 60, 4, bias=0.25).audit(0).verdict()
    assert (spread.top_label.status, spread.classwise.status) == ("undecided", "miscalibrated")


def test_a_trivial_error_in_many_rows_is_calibrated_even_with_an_absent_class():
    rows = np.array([[0.7, 0.2, 0.1, 0], [0.2, 0.5, 0.3, 0]])
    counts = (np.array([[0.703, 0.198, 0.099], [0.2, 0.5, 0.3]]) * 10**6).round().ravel()
    found = audit([0, 1, 2] * 2, rows.repeat(3, axis=0), counts=counts)
    assert (found.verdict().status, found.p_value() < 0.001) == ("calibrated", True)
    assert found.verdict(tolerance=0.0005).status == "miscalibrated"
    assert found.verdict().classwise.gap.estimate == pytest.approx(0.0015, rel=0.1)  # less noise


def test_false_alarms_are_rare_and_the_classwise_interval_covers():
    scenario = ClassScenario(300, 6, pairs=True)
    found = [scenario.audit(seed) for seed in range(50)]
    assert sum(each.p_value() < 0.05 for each in found) <= 4
    assert sum(each.verdict().classwise.gap.low > 0 for each in found) <= 2
    assert all(each.status != "miscalibrated" for each in verdicts(found[:10]))


def test_the_example_of_the_manual(capsys):
    exec(python_of("audit.md"), {})
    assert "miscalibrated" in capsys.readouterr().out


HARD = {
    "one row": ([1], [[0.2, 0.5, 0.3]]),
    "one class": ([0] * 30, P[:30]),
    "certain and right": (Y[:40], np.eye(4)[Y[:40]]),
    "certain and wrong": ([0, 1, 2, 2], np.eye(3)[[0, 1, 2, 0]]),
    "all ties": (Y[:40], np.full((40, 4), 0.25)),
    "a column of zeros": (Y[:40], np.pad(P[:40], [(0, 0), (0, 1)])),
    "saturated": (Y[:40], softmax(300 * np.log(P[:40]), axis=1).astype(np.float32)),
}
DESIGNS = {
    "plain": lambda n: {},
    "weights": lambda n: {"sample_weight": np.geomspace(1e80, 1e90, n)},
    "counts": lambda n: {"counts": np.arange(n) % 7 * 10**9 + 1},
    "clusters": lambda n: {"clusters": np.arange(n) % 6, "counts": np.full(n, 20)},
    "one cluster": lambda n: {"clusters": np.zeros(n)},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_hard_rows_get_a_verdict_and_intervals(design):
    for labels, p in HARD.values():
        found = audit(labels, p, **DESIGNS[design](len(labels)))
        assert repr(found).casefold().startswith(found.verdict().status)
        json.dumps([found.verdict().to_dict(), found.difference(found, draws=5)], allow_nan=False)
        for name, (estimate, low, high) in found.intervals(draws=5).items():
            assert (low is None) == bool(found.why_no_interval(name, draws=5))
            assert low is None or low <= estimate <= high, name
        assert len(found.by_class()) == np.shape(p)[1]


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_hard_rows_get_a_page(design):
    for labels, p in HARD.values():
        assert audit(labels, p, **DESIGNS[design](len(labels))).to_html().count("<img") == 3


def test_impossible_outcomes_are_miscalibrated_unless_rounding_explains_them():
    certain = audit(*HARD["certain and wrong"], counts=[30, 30, 30, 4])
    assert certain.verdict().miscalibrated_classes == [0, 2]
    y, p, _ = ClassScenario(3000, 10, spread=4).sample(0)
    assert (p.round(2)[np.arange(3000), y] == 0).sum() > 5
    assert audit(y, p.round(2)).verdict().status == "undecided"


def test_the_gain_is_that_of_the_true_temperature():
    gain = expected_class_gain("temperature", ClassRows.from_arrays(P, Y))
    assert gain.log_loss.before == pytest.approx(metrics.log_loss(Y, P))
    assert gain.brier.after == pytest.approx(metrics.brier_score_loss(Y, FAIR), abs=0.003)
    assert gain.log_loss.change.high < 0


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line, p=P, names=NAMES, y=Y, **columns):
        scores = {f"p_{name}": column for name, column in zip(names, p.T, strict=True)}
        pl.DataFrame({"y": names[y]} | scores | columns).write_csv("in.csv")
        status = 0
        try:
            main(["audit", "in.csv", "--label", "y", "--score", *scores, *line.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


def test_the_command_gives_the_librarys_values(run):
    site = np.arange(900) % 2
    found = json.loads(run("--json --by site --weight w", site=site, w=WEIGHTS)[1])
    expected = audit(Y[1::2], P[1::2], sample_weight=WEIGHTS[1::2]).to_dict()
    assert {name: found["groups"]["1"][name] for name in expected} == pytest.approx(expected)
    assert found["classes"]["bee"]["rows"] == np.sum(Y == 1)
    full = json.loads(run("--json --full --margin --draws 0", p=np.log(P))[1])
    assert full["metrics"]["log_loss"]["estimate"] == pytest.approx(metrics.log_loss(Y, P))
    assert list(full["verdict"]["classes"]) == NAMES.tolist()


def test_the_gate_fails_on_one_group(run):
    assert run("--fail-if-miscalibrated", p=FAIR)[0] == 0
    site = np.where(np.arange(900) < 750, "old", "new")
    drifted = np.vstack([FAIR[:750], softmax(2 * np.log(P[750:]), axis=1)])
    status, out, _ = run("--fail-if-miscalibrated --by site", p=drifted, site=site)
    assert status == 3
    assert "Miscalibrated in 1 of 2 groups: new." in out


def test_many_classes_get_a_short_report_whose_names_stay_text(run):
    y, p, _ = ClassScenario(1500, 30, first_bias=2).sample(0)
    names = np.array([f"<b>{number}$" for number in range(30)])
    line = f"--html page.html --draws 0 --classes {' '.join(names)}"
    status, out, err = run(line, p=p, names=names, y=y)
    assert (status, err) == (0, "")
    page = Path("page.html").read_text()
    assert "the 20 most doubtful of the 30 classes" in out
    assert (page.count("<img"), "<b>" in page) == (3, False)
    assert all(f"&lt;b&gt;{number}$</td>" in page for number in range(30))


def test_options_of_two_classes_are_refused(run):
    status, _, err = run("--costs 1 4")
    assert status not in (0, 3)
    assert "for two classes" in f"{status} {err}"
