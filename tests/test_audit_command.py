"""What `audit` and `fit` conclude, and how they say it."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from conftest import simulate
from scipy.special import logit

import evenodds
from evenodds.cli import main
from evenodds.cli._groups import split

P, Y = simulate(1200)
FAIR, _ = simulate(1200, stretch=1, shift=0)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def words(self):
        return " ".join(self.out.split())


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line, **columns):
        pl.DataFrame({"y": Y, "p": P} | columns).write_csv("in.csv")
        name, *options = line.split()
        status = 0
        try:
            main([name, "in.csv", "--label", "y", "--score", "p", *options])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return command


def test_the_page_leads_with_the_verdict_and_names_what_it_rests_on(run):
    shown = run("audit --html page.html --costs 1 4")
    page = Path("page.html").read_text()
    assert page.index("Miscalibrated") < page.index("<img") < page.index("<table")
    for words in (
        f"in.csv: 1,200 rows, with {Y.sum()} events",
        "too spread out",
        "chi-squared test of shape",
        f"evenodds {version('evenodds')}",
        "act from a probability of 0.2",
        "No interval for emax",
    ):
        assert words in page
        assert words in shown.words


def test_plain_json_holds_only_numbers_and_full_json_holds_the_rest(run):
    expected = evenodds.audit(Y, P)
    assert json.loads(run("audit --json").out) == {"p": expected.to_dict()}
    full = json.loads(run("audit --score q --json --full --by g", q=FAIR, g=["a", "b"] * 600).out)
    assert (full["p"]["rows"], full["p"]["events"]) == (1200, Y.sum())
    assert full["p"]["metrics"]["brier"]["low"] == expected.intervals(draws=0)["brier"].low
    assert full["p"]["minus"]["q"]["brier"]["low"] > 0
    assert full["p"]["groups"]["a"]["verdict"]["status"] == "miscalibrated"
    assert full["q"]["verdict"]["family"] == 6


def test_the_gate_fails_on_drift_in_any_group(run):
    assert run("audit --fail-if-miscalibrated").status == 3
    assert run("audit --fail-if-miscalibrated --json").status == 3
    assert run("audit --fail-if-miscalibrated --tolerance 0.3").status == 0
    table = {"y": [1, 0] * 2, "p": [0.5] * 4, "n": [600, 400, 400, 600], "g": list("aabb")}
    assert run("audit --fail-if-miscalibrated --count n", **table).status == 0
    assert run("audit --fail-if-miscalibrated --count n --by g", **table).status == 3


def test_margins_are_read_as_log_odds_and_keep_their_ranking(run):
    expected = evenodds.audit(Y, P).to_dict()
    assert json.loads(run("audit --json --margin", p=logit(P)).out)["p"] == pytest.approx(expected)
    huge = json.loads(run("audit --json --margin", p=1000 * logit(P)).out)["p"]
    assert [huge["auc"], 1000 * huge["slope"]] == pytest.approx(
        [expected["auc"], expected["slope"]]
    )


def test_several_columns_of_groups_are_crossed_and_ordered_by_number(run):
    columns = {"a": [10, 4, 5, None] * 300, "b": ["x"] * 600 + ["y"] * 600}
    assert list(json.loads(run("audit --json --by a", **columns).out)["p"]["groups"]) == [
        *("4", "5", "10", "(empty)")
    ]
    groups = json.loads(run("audit --json --by a --by b", **columns).out)["p"]["groups"]
    assert list(groups)[:3] == ["a=4, b=x", "a=4, b=y", "a=5, b=x"]
    assert groups["a=10, b=y"] == evenodds.audit(Y[600::4], P[600::4]).to_dict()
    shown = run("audit --by a b --html page.html", **columns).out
    assert sum(line.startswith("a=") and " 150 " in line for line in shown.splitlines()) == 8


@pytest.mark.parametrize(
    ("ordered", "is_trend"),
    [
        (["2024-12", "2025-01", "2025-10"], True),
        (["Dec 2024", "Jan 2025", "Apr 2025"], True),
        (["2024-12-31 00:00:00.000000", "2025-01-01 00:00:00.000000"], True),
        (["31/12/2024", "02/01/2025"], True),
        (["01/12/2024", "01/02/2025"], True),
        (["2024Q4", "2025Q1"], True),
        (["202412", "202501"], True),
        (["January", "February", "April"], False),
        (["02/03/2025", "04/01/2025"], False),
        (["-2", "0.5", "3"], False),
        (["ward 2", "Ward 10"], False),
    ],
)
def test_groups_come_in_their_natural_order(ordered, is_trend):
    groups = split({"g": pl.Series([*ordered[::-1], None])})
    assert list(groups.rows) == [*ordered, "(empty)"]
    assert (groups.dates is not None) == is_trend


def test_a_group_named_like_the_empty_one_stays_apart():
    assert len(split({"g": pl.Series(["(empty)", None])}).rows) == 2


def test_a_trend_of_months_is_drawn(run):
    months = [f"2025-{month:02}" for month in range(1, 12)] + [None]
    assert run("audit --by g --html page.html", g=months * 100).status == 0
    assert Path("page.html").read_text().count("<img") == 3


def test_counts_as_weights_get_a_message_and_as_counts_a_table_of_grades(run):
    table = {"y": [1, 0] * 3, "p": np.repeat([0.01, 0.02, 0.1], 2), "g": list("AABBCC")}
    table["n"] = [20, 980, 40, 960, 100, 900]
    assert "--count" in run("audit --weight loans", loans=table["n"], **table).err
    assert "--count" in run("fit --weight n -o a.json", **table).err
    counted = run("audit --count n --grade g", **table)
    assert not counted.err
    assert "3,000 rows, with 160 events" in counted.words
    assert "A 1,000 20 1% 2% 0.003" in counted.words
    assert not run("audit --weight w", p=P.round(1), w=np.where(Y, 1, 100)).err
    assert "--count" in run("audit --weight row_count", row_count=np.arange(1200) % 3 + 1).err


def test_clusters_reach_both_commands(run):
    table = {"y": Y[:200].repeat(6), "p": FAIR[:200].repeat(6), "c": np.arange(1200) // 6}
    assert "Miscalibrated" in run("audit", **table).out
    clustered = run("audit --cluster c", **table).words
    assert "Undecided" in clustered
    assert "in 200 clusters" in clustered
    assert "Expect a gain" in run("fit --method isotonic -o a.json", **table).out
    assert "Expect a gain" not in run("fit --method isotonic --cluster c -o b.json", **table).out


def test_fit_tells_what_to_expect_from_both_losses(run):
    assert "Expect a gain in Brier score and log loss." in run("fit -o a.json").out
    assert "No clear gain" in run("fit --method platt -o b.json", p=FAIR).out
    assert "Expect a loss" in run("fit --method histogram --bins 300 -o c.json", p=FAIR).out


def test_fit_names_reversed_scores_and_promises_no_gain(run):
    shown = run("fit -o a.json", p=1 - P).words
    assert "run the wrong way" in shown
    assert "Expect a gain" not in shown


def test_fit_to_standard_output_writes_no_file(run):
    shown = run("fit --method platt -o -")
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    assert "Expect a gain" in shown.err
    Path("piped.json").write_text(shown.out)
    expected = evenodds.Calibrator("platt").fit(P, Y).predict(P)
    assert (evenodds.Calibrator.load("piped.json").predict(P) == expected).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--full", "--json as well"),
        ("--html -", "name of a file"),
        ("--tolerance 5", "tolerance is 5"),
        ("--costs 0 1", "two positive numbers"),
        ("--draws -1", "draws is -1"),
        ("--by p", "over the limit of 100"),
        ("--grade p", "over the limit of 100"),
    ],
)
def test_bad_options_say_what_to_do(run, options, message):
    refused = run(f"audit {options}")
    assert refused.status not in (0, 3)
    assert message in f"{refused.status}{refused.err}"


def test_a_small_grade_that_is_far_off_is_named_and_fails_the_gate(tmp_path, capsys):
    def audit_grades(defaults):
        rows = [("A", 0.0005, defaults, 5000), ("B", 0.05, 25_000, 500_000)]
        lines = [f"{g},{p},1,{k}\n{g},{p},0,{n - k}\n" for g, p, k, n in rows]
        (tmp_path / "in.csv").write_text("grade,pd,y,n\n" + "".join(lines))
        options = "--label y --score pd --count n --grade grade --fail-if-miscalibrated"
        main(["audit", str(tmp_path / "in.csv"), *options.split()])

    audit_grades(5)
    assert "too many events" not in capsys.readouterr().out
    with pytest.raises(SystemExit, match="3"):
        audit_grades(15)
    assert "too many events in these grades: A (0.3" in capsys.readouterr().out


def test_few_clusters_are_told_and_numbers_of_events_are_no_labels(tmp_path, capsys):
    (tmp_path / "in.csv").write_text(
        "y,p,site\n" + "".join(f"{i % 2},0.5,{i % 7}\n" for i in range(70))
    )
    main(["audit", str(tmp_path / "in.csv"), "--label", "y", "--score", "p", "--cluster", "site"])
    assert "With only 7 clusters" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="two rows, of label 1 and 0"):
        main(["audit", str(tmp_path / "in.csv"), "--label", "site", "--score", "p"])
