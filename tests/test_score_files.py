"""`audit`, `fit` and `apply`."""

import csv
import gzip
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from scipy.special import logit
from score_files import APPLY, BRIER, COLUMNS, P, Y, run_fixture, text  # noqa: F401

import evenodds
from evenodds._core import as_scores
from evenodds._tables import ReadOptions, blocks, scores

EXPECTED = evenodds.audit(Y, P).to_dict()


def with_notes(notes, separator="\t"):
    lines = text().replace(",", separator).splitlines()
    return "".join(
        f"{notes.get(number, 'note')}{separator}{line}\n" for number, line in enumerate(lines, 1)
    )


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
    "a line break in the header": text('"first\nname",label,score', "a,{y},{p}"),
    "a long line": with_notes({3: "and so on " * 15_000}, ","),
    "an inch mark": with_notes({101: '5" nail'}),
    "inch marks": with_notes({2: '5" nail', 101: '6" nail', 150: '"a,\nb"'}, ","),
    "a quotation that starts a cell": with_notes({9: '"Hi" he said', 101: '"never closed'}),
    "a space before a quote": text("label,note,score", '{y}, "a,b" ,{p}'),
    "lines of prose in a cell": with_notes({9: '"Well, 1, 2\nand, so, on"'}, ","),
    "write.table": text('"label" "score"', '"{i}" {y} {p}'),
    "write.table with tabs": text("label\tscore", "{i}\t{y}\t{p}"),
    "write.table with commas": text('"label","score"', '"{i}",{y},{p}'),
    "aligned": text("  id  label   score ", "{i:4}{y:7}{p:8} ", end="\r\n"),
    "savetxt": text("# label score", "{y:.18e} {p:.18e}"),
    "savetxt with commas": text("# label,score", "{y:.18e},{p:.18e}"),
    "a comment that names the columns": "# columns: id, score, label, more\n" + text(),
    "a title that names the columns": "The label and score by day\n" + text(),
    "Excel's separator line": "sep=;\n" + text("label;score", "{y};{comma}"),
    "a column named #": text("#,label,score", "{i},{y},{p}"),
    "a column twice": text("label,score,score", "{y},{p},{p}"),
    "trailing commas": text(row="{y},{p},,"),
    "trailing tabs": text("label\tscore", "{y}\t{p}\t"),
    "one trailing comma": text().replace("\n1,0.9", ",\n1,0.9", 1),
    "a header like Parquet's start": text("PAR1,label,score", "a,{y},{p}"),
    "a total": text("id,label,score", "{i},{y},{p}") + "Total,1,0.5\n\nMean,1,0.5\n",
    "a total on top": with_notes({1: "id"}, ",").replace("\n", "\nGrand total:,1,0.5\n", 1),
    "a category named total": with_notes({190: "Total", 201: "Total"}),
    "a line of spaces": text("id,label,score", "a,{y},{p}").replace("\n", "\n   \n", 2),
    "no last line break": text().rstrip(),
}


@pytest.mark.parametrize("block", [blocks.BLOCK_BYTES, 700])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(run, form, block, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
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
        (text().encode("utf-16-le"), (), "--encoding utf-16"),
        (with_notes({150: "Zürich"}).encode("cp1252"), (), "--encoding cp1252"),
        (text(), ("--encoding", "klingon"), "no text encoding 'klingon'"),
        (with_notes({50: '"opens', 150: 'closes"'}), (), "row 50: a quote opens.*--no-quotes"),
        (with_notes({50: '"opens', 51: 'closes"'}, ","), (), "row 50: a quote opens"),
        ('a,label,score,b\n"x,1,0.5,y\nx,0,0.1,y"\n', ("--drop-missing",), "a quote opens"),
        (text("id,label,score", "{i},{y},{comma}"), (), "row 2: there are more cells"),
        ("label,score,note\n1,0.5,\n0,0,5,\n", (), "row 3: there are more cells"),
        ("label x score\n1 2 0.5\n0  0.5\n", (), "row 3: there are fewer cells"),
        ("label;score;w\n1;0,5;87.199\n", ("--weight", "w"), "--decimal comma"),
        ("label\tscore\tw\n1\t0,5\t87.199\n", ("--weight", "w"), "--decimal comma"),
        ("label;score;w\n1;0.5;87,199\n", ("--weight", "w"), "--decimal point"),
        (text() + "0.5,0.5\n" * 300, (), "'0.5' is a third label.*--drop-label 0.5"),
        ("label,score\n1,0.5\nNone,0.5\n", (), "row 3, column 'label' is missing"),
        ("label,score\n1,1.00001\n", (), "is not a probability"),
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


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (with_notes({150: "Zürich"}).encode("cp1252"), "--encoding cp1252"),
        (gzip.compress(with_notes({1: "名前"}).encode("utf-16")), "--encoding utf-16"),
        (with_notes({2: '"opens', 150: 'closes"'}), "--no-quotes"),
        (with_notes({50: '"a\t1\t0.5\nb"'}), "--quotes"),
        (text() + "5.0e-01,0.3\ndraw,0.4\n", "--drop-label 0.5 --drop-label Draw"),
        (text(labels=("none", "fraud")), "--positive fraud --drop-missing"),
        (text(labels=("ok", "fraud")) + "None,0.5\n", "--positive fraud --drop-missing"),
    ],
    ids=lambda value: value if value[:2] == "--" else "",
)
def test_an_option_gives_the_clean_result(run, content, options, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 701)
    assert run.audit(*options.split(), content=content) == EXPECTED


def test_cells_with_any_characters_come_back_as_pythons_csv_wrote_them(run, monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    for separator in ",;|":
        notes = ["".join(rng.choice([*'ab"é,;| #', "\n", "\r\n"], 6)) for _ in P]
        with open("in", "w", newline="", encoding="utf-8") as file:
            rows = [("a", "score", "b"), *zip(notes, P, notes[::-1], strict=True)]
            csv.writer(file, delimiter=separator).writerows(rows)
        run(*APPLY, "-o", "out.parquet", "--force")
        assert pl.read_parquet("out.parquet")["a"].to_list() == notes


def test_a_stated_decimal_mark_settles_the_rest(tmp_path):
    (tmp_path / "in").write_text("y;p;w\n1;0,5;87.199\n0;0,5;1,500\n")
    options = ReadOptions(decimal="comma")
    found = scores.read_scores(str(tmp_path / "in"), "y", ["p"], weight="w", options=options)
    assert found.weights.tolist() == [87_199, 1.5]


def test_percent_is_not_forced_on_a_column_of_probabilities(run):
    both = ("audit", "in", *COLUMNS, "--score", "stated", "--json")
    with pytest.raises(SystemExit, match="'score' has no number above 1.*--percent-column"):
        run(*both, "--percent", content=text("label,score,stated", "{y},{p},{pct}"))
    values = json.loads(run(*both, "--percent-column", "stated").out)
    assert [each["brier"] for each in values.values()] == pytest.approx([BRIER, BRIER])


def test_a_gap_in_a_group_column_drops_no_row(run):
    content = text("label,score,g").replace("\n0,", ",a\n0,").replace(",g,a", ",g")
    values = run.audit("--by", "g", "--drop-missing", content=content)
    assert (values["brier"], len(values["groups"])) == (pytest.approx(BRIER), 2)


@pytest.mark.parametrize("kind", [np.float32, np.float16])
@pytest.mark.parametrize("bins", [10, 20])
def test_narrow_floats_stay_on_their_bin_edges(run, kind, bins):
    p = np.resize(np.arange(bins + 1) / bins, len(Y))
    right = evenodds.audit(Y, p, bins)["ece"]
    assert evenodds.audit(Y, p.astype(kind), bins)["ece"] == right
    pl.DataFrame({"label": Y, "score": p.astype(kind)}).write_parquet("in")
    assert run.audit("--bins", str(bins))["ece"] == right
    pl.DataFrame({"label": Y, "score": p.astype(np.float32).tolist()}).write_csv("in")
    assert run.audit("--bins", str(bins))["ece"] == right


def test_other_float32_scores_keep_their_order_and_value():
    narrow = np.sort(np.random.default_rng(0).random(100_000, np.float32))
    wide = as_scores(narrow, "probability")
    assert (wide.astype(np.float32) == narrow).all()
    assert (np.diff(wide) >= 0).all()
    assert (wide == narrow).mean() > 0.99


def test_a_probability_a_rounding_error_out_of_range(run):
    given = np.array([-1e-17, 0.5, np.nextafter(1, 2), np.nextafter(np.float32(1), 2)])
    assert as_scores(given, "probability").tolist() == [0, 0.5, 1, 1]
    assert given[2] > 1
    content = "label,score\n1,1.0000000000000002\n0,-1e-17\n"
    assert run.audit(content=content)["brier"] == 0


@pytest.mark.parametrize(
    "content", ['score\n0.2\n""\n0.8\n\n', "score\n0.2\n\n0.8\n", "score,b\n0.2,1\n\n,\n0.8,1\n"]
)
def test_rows_line_up_when_missing_ones_are_kept(run, content):
    run(*APPLY, "--keep-missing", "-o", "out.parquet", content=content)
    assert pl.read_parquet("out.parquet")["calibrated"].is_null().to_list() == [False, True, False]


def test_one_column_with_decimal_commas(run):
    lines = run(*APPLY, "-o", "-", content=text("score", "{comma}")).out.splitlines()
    expected = evenodds.Calibrator.load("c.json").predict(P)[0]
    assert lines[1] == f"{P[0]};{expected}".replace(".", ",")


def test_a_lone_missing_cell_is_no_empty_row(run):
    with pytest.raises(SystemExit, match="row 3.*--keep-missing"):
        run(*APPLY, "-o", "out.csv", content='score\n0.2\n""\n0.8\n')
    pl.DataFrame({"score": [0.2, None]}).write_parquet("in")
    with pytest.raises(SystemExit, match="row 2.*--keep-missing"):
        run(*APPLY, "-o", "out.csv")


def test_a_total_is_named_when_it_is_left_out(run):
    output = run(*APPLY, "-o", "-", content=with_notes({201: "TOTAL"}))
    assert output.err == "in, row 201: left out as a total ('TOTAL').\n"
    assert len(output.out.splitlines()) == 200


def test_row_numbers_and_limits_hold_across_batches(run, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)
    with pytest.raises(SystemExit, match="row 202"):
        run("audit", "in", *COLUMNS, content=text() + "1,x\n")
    monkeypatch.setattr(scores, "MAX_ROWS", 150)
    with pytest.raises(SystemExit, match="limit of 150 rows"):
        run("audit", "in", *COLUMNS, content=text())


def test_a_thousands_separator_means_the_same_in_every_batch(tmp_path, monkeypatch):
    def weights(*cells):
        (tmp_path / "in").write_text("y\tp\tw\n" + "".join(f"1\t1\t{cell}\n" for cell in cells))
        return scores.read_scores(str(tmp_path / "in"), "y", ["p"], weight="w").weights.tolist()

    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40)
    assert weights("1.234,5", *["2.000"] * 20) == [1234.5, *[2000] * 20]
    with pytest.raises(evenodds.EvenoddsError, match="row 22.*but other cells a point"):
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


def test_fit_and_apply_take_margins(run):
    pl.DataFrame({"label": Y, "score": logit(P)}).write_csv("in")
    run("fit", "in", *COLUMNS, "--margin", "-o", "new.json")
    run("apply", "new.json", "in", "--score", "score", "-o", "out.parquet")
    expected = evenodds.Calibrator(score_type="margin").fit(logit(P), Y).predict(logit(P))
    np.testing.assert_array_equal(pl.read_parquet("out.parquet")["calibrated"], expected)


@pytest.mark.parametrize("target", ["out.csv", "out.csv.gz"])
def test_apply_keeps_the_other_cells_as_they_were(run, target, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)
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
