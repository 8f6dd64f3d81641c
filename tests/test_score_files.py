"""`audit`, `fit` and `apply`."""

import gzip
import json
import subprocess
import sys
from contextlib import chdir
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from conftest import simulate
from scipy.special import logit

import evenodds
from evenodds._tables import reading as tables, scores
from evenodds.cli import main

P, Y = simulate(200)
P = P.round(3).clip(0.001, 0.999)
EXPECTED = evenodds.audit(Y, P).to_dict()
COLUMNS = ("--label", "label", "--score", "score")


def text(header="label,score", row="{y},{p}", end="\n", labels=(0, 1)):
    rows = [
        row.format(y=labels[y], p=p, comma=str(p).replace(".", ","), pct=f"{100 * p:.1f}")
        for y, p in zip(Y, P, strict=True)
    ]
    return end.join([header, *rows, ""])


@pytest.fixture
def run(tmp_path, capsys):
    def call(*arguments, content=None):
        if content is not None:
            Path("in").write_bytes(content.encode() if isinstance(content, str) else content)
        main(arguments)
        return capsys.readouterr()

    with chdir(tmp_path):
        Path("in").write_text(text())
        evenodds.Calibrator("platt").fit(P, Y).save("c.json")
        yield call


SAVED_AS = {
    "clean": text(),
    "tabs": text().replace(",", "\t"),
    "gzip": gzip.compress(text().encode()),
    "decimal commas": text("label;score", "{y};{comma}"),
    "quoted decimal commas": text(row='{y},"{comma}"'),
    "mark and CRLF": "\ufeff" + text(end="\r\n"),
    "old Mac": text(end="\r"),
    "quoted header": text('"label","score"'),
    "case and spaces": text(" Label , SCORE ", " {y} , {p} "),
    "empty rows": "\n" + text(end="\n\n") + ",\n \n",
    "title": 'Scores, "all" of them, for May\n\n' + text(),
    "unused columns": text("note,label,score,", '"a,\nb",{y},{p},'),
    "short rows": text("label,score,note"),
    "percent signs": text(row="{y},{pct} %"),
    "minus one": text(labels=(-1, "+1")),
    "floats": text(labels=("0.0", "1.0")),
    "words": text(labels=("No", "YES")),
    "booleans": text(labels=("false", "True")),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(run, form):
    assert json.loads(run("audit", "in", *COLUMNS, "--json", content=SAVED_AS[form]).out) == {
        "score": EXPECTED
    }


def test_parquet_xlsx_and_standard_input(run):
    pl.DataFrame({"label": Y == 1, "score": P}).write_parquet("in.parquet")
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet("notes").write(0, 0, "nothing")
        sheet = book.add_worksheet()
        sheet.write(1, 1, "A title")
        sheet.write_row(3, 1, ["Label", "Score", "day", "zip"])
        dates = book.add_format({"num_format": "yyyy-mm-dd"})
        for number, (y, p) in enumerate(zip(Y, P, strict=True), 4):
            sheet.write_row(number, 1, [y, p])
            sheet.write(number, 3, date(2024, 2, 1), dates)
            sheet.write(number, 4, "007")
    for name in ("in.parquet", "in.xlsx"):
        assert json.loads(run("audit", name, *COLUMNS, "--json").out) == {"score": EXPECTED}
    first = run("apply", "c.json", "in.xlsx", "--score", "score", "-o", "-").out.splitlines()[1]
    assert first.startswith(f"{Y[0]},{P[0]},2024-02-01,007,")
    piped = subprocess.check_output(
        [sys.executable, "-m", "evenodds", "audit", "-", *COLUMNS, "--json"], input=SAVED_AS["gzip"]
    )
    assert json.loads(piped) == {"score": EXPECTED}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "title\nlabel,score\n1,0.5\n\n0,oops\n",
            (),
            "row 5, column 'score': 'oops' is missing or unreadable",
        ),
        ("label,score\n1,0.5\n,0.1\n", (), "row 3, column 'label': the empty cell"),
        ("label,score,id\n1,0.5,1\n,,2\n", (), "row 3"),
        ("label,score\n1,NaN\n", (), "'NaN' is missing"),
        ("label,scores\n1,0.5\n", (), "Did you mean 'scores'"),
        ("label,score,score\n1,0.5,0.6\n", (), "2 columns named 'score'"),
        (text(row="{y},{comma}"), (), "more cells than the header"),
        (text(row="{y},{pct}"), (), "add --percent"),
        ("label,score\n1,50%\n0,0.4\n", (), "no % sign"),
        (
            "label,score,score_pct\n1,0.5,0.5\n",
            ("--score", "score_pct"),
            "--percent or --no-percent",
        ),
        (text(labels=(1, 2)), (), "Name the positive one with --positive"),
        (text(labels=("a", "b")), ("--positive", "c"), "no label is 'c'"),
        (text() + "2,0.5\n", (), "row 202: '2' is a third label"),
        ('label,score,w\n1,0.5,"1,234"\n', ("--weight", "w"), "thousands separator"),
        ("label;score;w\n1;0,5;900\n0;0,5;1.234\n", ("--weight", "w"), "thousands separator"),
        ("label,score,w\n1,0.5,-1\n", ("--weight", "w"), "negative weight"),
        (text().encode("utf-16"), (), "not UTF-8"),
        (gzip.compress(text().encode())[:-30], (), "cannot be read"),
        (b"PAR1 cut short", (), "cannot be read"),
        (b"PK\x03\x04 cut short", (), "cannot be read as xlsx"),
        ("", (), "is empty"),
        ("label,score\n", (), "no complete row"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named(run, content, options, message):
    with pytest.raises(SystemExit, match=message):
        run("audit", "in", *COLUMNS, *options, content=content)


def test_options_settle_what_is_ambiguous(run):
    content = text(row="{y},{pct}", labels=("ok", "Fraud")) + "ok,\n?,12\n"
    output = run(
        "audit",
        "in",
        *COLUMNS,
        "--json",
        "--percent",
        "--positive",
        "fraud",
        "--drop-missing",
        content=content,
    )
    assert json.loads(output.out)["score"]["brier"] == pytest.approx(EXPECTED["brier"])
    assert "Dropped 2 rows" in output.err


def test_row_numbers_and_limits_hold_across_batches(run, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_CELLS", 50)
    with pytest.raises(SystemExit, match="row 202"):
        run("audit", "in", *COLUMNS, content=text() + "1,x\n")
    monkeypatch.setattr(scores, "MAX_ROWS", 150)
    with pytest.raises(SystemExit, match="limit of 150 rows"):
        run("audit", "in", *COLUMNS, content=text())


def test_a_thousands_separator_means_the_same_in_every_batch(tmp_path, monkeypatch):
    def weights(*cells):
        (tmp_path / "in").write_text("y\tp\tw\n" + "".join(f"1\t0,5\t{cell}\n" for cell in cells))
        return scores.read_scores(str(tmp_path / "in"), "y", ["p"], weight="w").weights.tolist()

    monkeypatch.setattr(tables, "BATCH_CELLS", 6)
    assert weights("1.234,5", *["2.000"] * 20) == [1234.5, *[2000] * 20]
    with pytest.raises(evenodds.EvenoddsError, match="row 22.*unlike the first rows"):
        weights(*["2.000"] * 20, "1.234,5")


def test_columns_weights_and_groups(run):
    hostile, weights = "<script>$\\frac$|", np.arange(200) % 3 + 1
    groups = np.where(np.arange(200) < 120, hostile, "b")
    pl.DataFrame({"label": Y, "score": P, hostile: P / 2, "w": weights, "g": groups}).write_csv(
        "in"
    )
    options = ("audit", "in", *COLUMNS, "--score", hostile, "--weight", "w", "--by", "g")
    values = json.loads(run(*options, "--json").out)
    assert (
        values[hostile]["groups"]["b"]
        == evenodds.audit(Y[120:], P[120:] / 2, sample_weight=weights[120:]).to_dict()
    )
    output = run(*options, "--html", "r.html", "--draws", "50").out
    assert f"score minus {hostile}" in output
    assert "Miscalibrated" in output
    page = Path("r.html").read_text()
    assert "<script" not in page
    assert page.count("<img") == 3


def test_the_verdict_tells_calibrated_from_overconfident(run):
    for stretch, words in [(1, "No clear sign"), (2, "overconfident"), (0.5, "underconfident")]:
        p, y = simulate(2000, 0, stretch, 0)
        pl.DataFrame({"label": y, "score": p}).write_csv("in")
        assert words in " ".join(run("audit", "in", *COLUMNS, "--draws", "0").out.split())


def test_fit_shows_the_cross_validated_gain_and_not_the_in_sample_one(run):
    p, y = simulate(300, 0, 1, 0)
    pl.DataFrame({"label": y, "score": p}).write_csv("in")
    output = run("fit", "in", *COLUMNS, "--method", "isotonic", "-o", "new.json").out
    before, after = map(
        float, next(line for line in output.splitlines() if line.startswith("brier")).split()[1:3]
    )
    in_sample = evenodds.audit(y, evenodds.Calibrator.load("new.json").predict(p))["brier"]
    assert in_sample < before < after


def test_fit_and_apply_take_margins(run):
    pl.DataFrame({"label": Y, "score": logit(P)}).write_csv("in")
    assert "auto" in run("fit", "in", *COLUMNS, "--margin", "-o", "new.json").out
    run("apply", "new.json", "in", "--score", "score", "-o", "out.parquet")
    expected = evenodds.Calibrator(score_type="margin").fit(logit(P), Y).predict(logit(P))
    np.testing.assert_array_equal(pl.read_parquet("out.parquet")["calibrated"], expected)


@pytest.mark.parametrize("target", ["out.csv", "out.csv.gz"])
def test_apply_keeps_the_other_cells_as_they_were(run, target, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_CELLS", 50)
    content = text(
        "zip;id;day;note;note;score", '007;123456789012345678901;01/02/2024;"a;""b""";;{comma}'
    )
    run("apply", "c.json", "in", "--score", "score", "-o", target, content=content)
    written = Path(target).read_bytes()
    lines = [
        line.rpartition(";")
        for line in (gzip.decompress(written) if "gz" in target else written).decode().splitlines()
    ]
    assert [line[0] for line in lines] == content.splitlines()
    assert [float(line[2].replace(",", ".")) for line in lines[1:]] == evenodds.Calibrator.load(
        "c.json"
    ).predict(P).tolist()
    assert "," in lines[1][2]


def test_nothing_is_replaced_unasked_or_by_a_failed_run(run):
    Path("out.csv").write_text("mine")
    apply = ("apply", "c.json", "in", "--score", "score", "-o", "out.csv")
    for command in (
        apply,
        ("fit", "in", *COLUMNS, "-o", "out.csv"),
        ("audit", "in", *COLUMNS, "--html", "out.csv"),
    ):
        with pytest.raises(SystemExit, match="--force"):
            run(*command)
    with pytest.raises(SystemExit, match="row 202.*--keep-missing"):
        run(*apply, "--force", content=text() + "1,\n")
    assert Path("out.csv").read_text() == "mine"
    assert sorted(file.name for file in Path().iterdir()) == ["c.json", "in", "out.csv"]
    assert "1 rows have no readable score" in run(*apply, "--force", "--keep-missing").err
    assert Path("out.csv").read_text().endswith("\n1,,\n")
