"""`evenodds history`."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_reports import commit, git, make_side
from projects import ROOT

from evenodds import EvenoddsError, audit
from evenodds.cli import main
from evenodds.pipeline.compare import draw_history, read_history

REPORTS = Path("reports")


@pytest.fixture
def commits(tmp_path, monkeypatch):
    """Of a study in a folder of its repository."""
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")
    Path("my study").mkdir()
    monkeypatch.chdir("my study")
    commit(message="No reports yet")
    return [
        commit(make_side(), "Run <b>it</b> | $once$"),
        commit(message="Edit the manual"),
        commit(make_side(bins=2), "Use two bins"),
        commit(make_side(bins=2, models=("net", "tree")), "Add a tree"),
    ]


def test_it_shows_each_change_with_its_settings_intervals_and_verdict(commits, capsys):
    files = ["--csv", "h.csv", "--html", "h.html", "--markdown", "h.md"]
    main(["history", "--method", "histogram", "--metric", "brier,slope", *files])
    output = " ".join(capsys.readouterr().out.split())
    assert "Use two bins bins: 10 to 2" in output
    assert "Add a tree added tree" in output
    assert "Edit the manual" not in output
    assert "no intervals for slope" in output
    table = pl.read_csv("h.csv").filter(model="net", metric="brier")
    assert table["verdict"].to_list() == ["", "worse", ""]
    results = make_side(bins=2).results
    assert table["value"][1] == results.value("net", "histogram", "brier")
    ends = np.quantile(results.draws("net", "histogram", "brier"), [0.025, 0.975])
    assert (table["low"][1], table["high"][1]) == pytest.approx(ends)
    assert "Run &lt;b&gt;it" in Path("h.html").read_text()
    assert Path("h.png").exists()


def test_the_figure_names_the_settings_and_breaks_where_ece_has_other_bins(commits):
    ax = draw_history(read_history("HEAD", REPORTS, metrics=["ece"], models=["net"])).axes[0]
    assert [text.get_text() for text in ax.texts] == ["bins=2", "added tree"]
    (line,) = (line for line in ax.lines if line.get_linestyle() == "-")
    assert np.isnan(line.get_ydata()).tolist() == [False, True, False, False]


def test_a_range_starts_with_the_reports_that_its_first_commit_holds(commits):
    def shown(span, **options):
        history = read_history(span, REPORTS, metrics=["brier"], **options)
        return [entry.commit.short for entry in history.entries], history.older

    assert shown(f"{commits[0]}..HEAD") == (commits[1:], 0)
    assert shown("HEAD", most=2) == (commits[2:], 1)


def test_the_interval_of_a_small_ece_reaches_zero(commits):
    commit(make_side(blur=0))
    commit(make_side(blur=3))
    entries = read_history("HEAD~2..", REPORTS, metrics=["ece"]).entries
    (calibrated,), (overconfident,) = (entry.points.values() for entry in entries)
    assert calibrated.value.low == 0 < calibrated.value.estimate
    curve = make_side(blur=3).results.details("net", "uncalibrated").curve
    sizes = curve.weight.astype(int)
    labels = [np.arange(n) < round(n * rate) for n, rate in zip(sizes, curve.rate, strict=True)]
    rows = audit(np.concatenate(labels), np.repeat(curve.forecast, sizes))
    assert overconfident.value == pytest.approx(rows.intervals(metrics=("ece",))["ece"], abs=0.006)


def test_it_reads_format_version_1_and_goes_on_past_damaged_reports(commits):
    Path("reports/metrics.json").write_text("<<<<<<< ours")
    damaged = commit()
    shutil.copytree(ROOT / "tests/fixtures/reports-v1", "reports", dirs_exist_ok=True)
    old = commit()
    history = read_history("HEAD", REPORTS, metrics=["brier", "ece"])
    assert history.entries[-1].commit.short == old
    assert all(point.value.high for point in history.entries[-1].points.values())
    (cause,) = history.unread
    assert f"reports of {damaged} are damaged" in cause


@pytest.mark.parametrize(
    ("span", "options", "words"),
    [
        ("nope", {}, "not a revision or a range"),
        ("HEAD..HEAD~2", {}, "older end first"),
        ("HEAD~4", {}, "No commit in HEAD~4 has reports"),
        ("HEAD", {"models": ["nett"]}, "nett"),
        ("HEAD", {"methods": ["platt"]}, "platt"),
        ("HEAD", {"metrics": ["bier"]}, "bier"),
    ],
)
def test_a_wrong_choice_is_named(commits, span, options, words):
    with pytest.raises(EvenoddsError, match=words):
        read_history(span, REPORTS, **{"metrics": ["brier"]} | options)
