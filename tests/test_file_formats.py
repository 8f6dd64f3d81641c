"""Tables that are not delimited text, packed ones, and labels in a second file."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from score_files import APPLY, BRIER, COLUMNS, P, Y, run_fixture, text  # noqa: F401

import evenodds
from evenodds._tables import blocks, read_scores, table, writing

FRAME = pd.DataFrame({"label": Y, "score": P})
LINES = FRAME.to_json(orient="records", lines=True)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def saved(save, *arrays, **named):
    buffer = io.BytesIO()
    save(buffer, *arrays, **named)
    return buffer.getvalue()


FORMATS = {
    "zip": zipped({"a/": "", "a/oof.csv": text(), "__MACOSX/a/._oof.csv": "x", "README": "x"}),
    "bzip2": bz2.compress(text().encode()),
    "xz": lzma.compress(text().encode()),
    "JSON Lines": LINES,
    "JSON Lines, gzip": gzip.compress(LINES.encode()),
    "JSON Lines, zip": zipped({"a.jsonl": LINES}),
    "JSON Lines, Windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "JSON Lines of text": FRAME.astype(str).to_json(orient="records", lines=True),
    "JSON Lines of all kinds": LINES.replace("{", '{"x": NaN, "y": [1], ', 9).replace(
        '{"l', '{"x": "NaN", "y": {"a": 1}, "l', 9
    ),
    "JSON Lines with true and 1": LINES.replace("{", '{"x": true, ', 9).replace(
        '{"l', '{"x": 1, "l'
    ),
    "fields": saved(np.save, FRAME.to_records(index=False)),
    "npz": saved(np.savez, label=Y == 1, score=P.astype(">f8")[:, None], classes=[0, 1], seed=0),
    "npz with objects": saved(np.savez_compressed, label=Y.astype("S1"), score=P, note={"a": 1}),
}


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_clean_result(run, form, monkeypatch):
    assert run.audit(content=FORMATS[form]) == evenodds.audit(Y, P).to_dict()
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 900)
    monkeypatch.setattr(table, "BATCH_CELLS", 150)
    run(*APPLY, "-o", "out.parquet")
    expected = evenodds.Calibrator.load("c.json").predict(P)
    np.testing.assert_array_equal(pl.read_parquet("out.parquet")["calibrated"], expected)


REFUSED = {
    "several files.*--sheet": zipped({"train.csv": text(), "test.csv": text()}),
    "inside a packed one": gzip.compress(FRAME.to_parquet()),
    "line 201 is not a whole JSON object": LINES + '{"label": 1, "sco',
    "row 201, column 'score'": LINES + '{"label": 1}',
    "is JSON, but not JSON Lines": FRAME.to_json(orient="records"),
    "JSON, but not JSON Lines": FRAME.to_json(),
    "line 1 is not a whole": FRAME.to_json(indent=1),
    "NumPy array": saved(np.save, FRAME.to_numpy(object)),
    "array 'label', cannot be read": saved(np.savez, label=Y.astype(object), score=P),
    "cannot be read as a NumPy": saved(np.save, P)[:-9],
    "no NumPy array": saved(np.save, np.zeros((2, 2, 2))),
    "lengths differ": saved(np.savez, label=Y[1:], score=P),
    "'score' is a matrix": saved(np.savez, label=Y, score=np.c_[1 - P, P]),
    "NumPy file.*Choose from: '0', '1'": saved(np.save, FRAME.to_numpy()),
    "a pickle": pickle.dumps(FRAME),
    "Feather": saved(FRAME.to_feather),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_named(run, message):
    with pytest.raises(SystemExit, match=message):
        run.audit(content=REFUSED[message])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (saved(np.save, FRAME.to_numpy()), "--label 0 --score 1"),
        (saved(np.savetxt, FRAME.to_numpy()), "--label 0 --score 1"),
        (text().partition("\n")[2], "--label 0 --score 1"),
        (text("0;1", "{y};{comma}").partition("\n")[2], "--label 0 --score 1"),
        (text("0,1"), "--label 0 --score 1"),
        (text("2023,0.5"), "--label 2023 --score 0.5"),
        (saved(np.savez, y=Y, p=np.c_[1 - P, P]), "--label y --score p.1"),
        (zipped({"a.csv": "x", "d/b.csv": text()}), "--sheet b.csv --label label --score score"),
    ],
    ids=lambda value: value if value[:2] == "--" else "",
)
def test_columns_without_names_are_numbered(run, content, options):
    output = run("audit", "in", *options.split(), "--json", content=content)
    (values,) = json.loads(output.out).values()
    assert values["brier"] == pytest.approx(BRIER, abs=1e-15)


def test_json_lines_come_back_as_they_were_with_every_key(run, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 900)
    last = '{"score": null, "late": {"id": 123456789012345678901, "é": [1.10, "x"]}}'
    lines = run(*APPLY, "--keep-missing", "-o", "-", content=LINES + last).out.splitlines()
    assert lines[-1] == last[:-1] + ', "calibrated": null}'
    assert [*json.loads(lines[0])] == ["label", "score", "calibrated"]
    run(*APPLY, "--keep-missing", "-o", "out.csv")
    assert Path("out.csv").read_text().startswith("label,score,late,calibrated\n")
    run(*APPLY, "-o", "out.jsonl.gz", content=text())
    assert pd.read_json("out.jsonl.gz", lines=True).shape == (200, 3)


def test_a_folder_of_parquet_parts(run, monkeypatch):
    Path("parts/_temporary").mkdir(parents=True)
    for number in range(20):
        FRAME[10 * number : 10 * number + 10].to_parquet(f"parts/part.{number}.parquet")
    FRAME.to_parquet("parts/_temporary/0.parquet")
    Path("parts/_SUCCESS").touch()
    monkeypatch.setattr(table, "BATCH_CELLS", 30)
    monkeypatch.setattr(writing, "MOST_OPEN_PARTS", 3)
    run("apply", "c.json", "parts", "--score", "score", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["score"].to_list() == P.tolist()

    FRAME.to_parquet("by=label", partition_cols=["label"])
    assert run.audit(file="by=label")["brier"] == pytest.approx(BRIER)
    FRAME.assign(other=1).to_parquet("parts/other.parquet")
    with pytest.raises(SystemExit, match="has the column 'other'"):
        run.audit(file="parts")
    Path("parts/_delta_log").mkdir()
    with pytest.raises(SystemExit, match="Delta"):
        run.audit(file="parts")


def test_parquet_with_lists_offsets_and_names_like_patterns(run):
    times = pa.array([0] * 200, pa.timestamp("us", "+05:30"))
    given = pa.table({"list": [[1]] * 200, "^l.*$": Y, "*": Y, "t": times, "label": Y, "score": P})
    pq.write_table(given, "in")
    assert run.audit()["brier"] == pytest.approx(BRIER)
    run(*APPLY, "-o", "out.parquet")
    assert pq.read_table("out.parquet").to_pydict().items() >= given.to_pydict().items()
    with pytest.raises(SystemExit, match="Write Parquet"):
        run(*APPLY, "-o", "out.csv")
    pq.write_table(given.drop_columns("list"), "in")
    assert ",1970-01-01T00:00:00.000000+0000," in run(*APPLY, "-o", "-").out


def test_numbers_among_text_in_a_sheet_keep_every_digit(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["y", 0, 1, 0, 1])
        sheet.write_column(0, 1, ["p", 1.234e-12, "-", 0.123456789012345, "0.5"])
        sheet.write_column(0, 2, ["w", 2.013, "n/a", 315, 1.125])
    found = read_scores(str(tmp_path / "in.xlsx"), "y", ["p"], weight="w", drop_missing=True)
    assert found.scores["p"].tolist() == [1.234e-12, 0.123456789012345, 0.5]
    assert found.weights.tolist() == [2.013, 315, 1.125]


def test_a_far_cell_with_only_a_format_is_harmless(run):
    with xlsxwriter.Workbook("in") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["label", *Y])
        sheet.write_column(0, 1, ["score", *P])
        sheet.write_blank(5000, 16_000, None, book.add_format({"bold": True}))
    assert run.audit()["brier"] == pytest.approx(BRIER)


SCORES = text("id,score", "{i},{p}")
SHUFFLED = FRAME.assign(w=1 + Y).drop(columns="score").sample(frac=1, random_state=0)


def test_labels_joined_by_id(run):
    pd.concat([SHUFFLED, SHUFFLED[:5]]).rename(float).to_csv("labels", index_label="Case ID")
    found = run.audit("--labels", "labels", "--id", "id=case_id", "--weight", "w", content=SCORES)
    assert found == evenodds.audit(Y, P, sample_weight=1 + Y).to_dict()


def test_ids_that_only_one_file_has_are_counted(run):
    Path("labels").write_text(SHUFFLED.to_csv(index_label="id") + "999,,1\n")
    options = ("audit", "in", *COLUMNS, "--json", "--labels", "labels", "--id", "id")
    with pytest.raises(SystemExit, match="in, row 202: the id '500' is not in labels"):
        run(*options, content=SCORES + "500,0.5\n")
    output = run(*options, "--drop-missing")
    assert json.loads(output.out)["score"]["brier"] == pytest.approx(BRIER)
    assert "1 ids of labels have no score" in output.err
    assert "Dropped 1 rows" in output.err


@pytest.mark.parametrize(
    "labels",
    [
        saved(np.save, Y),
        saved(np.savetxt, Y),
        saved(np.savetxt, Y, "%d"),
        text("label", "{y}").encode(),
    ],
    ids=["npy", "savetxt", "digits", "csv"],
)
@pytest.mark.parametrize("scores", [saved(np.save, P), SCORES], ids=["npy", "csv"])
def test_labels_matched_by_position(run, scores, labels):
    Path("labels").write_bytes(labels)
    assert run.audit("--labels", "labels", content=scores) == evenodds.audit(Y, P).to_dict()


def test_gaps_do_not_shift_rows_that_match_by_position(run):
    Path("labels").write_text("label\n1\n\n0\n1\n")
    content = "score\n0.5\n0.1\n\n1\n"
    assert run.audit("--labels", "labels", "--drop-missing", content=content)["brier"] == 0.125


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (SHUFFLED.to_csv(index_label="ID"), "", "another order, add --id"),
        (SHUFFLED.to_csv(index_label="case"), "", "column 'case' has.*another order"),
        ("label\n1\n0\n", "", "has 200 rows, but labels has 2"),
        ("id,label\n1,1\n2,0\n1,0\n", "--id id", "rows 2 and 4: the id '1' has two"),
        ("id,label\na1,1\n", "--id id --drop-missing", "No id of in, such as '0'"),
        (text("id,label", "{i},"), "--id id", "labels, row 2, column 'label' is missing"),
    ],
    ids=range(6),
)
def test_files_that_do_not_match_are_refused(run, labels, options, message):
    Path("labels").write_text(labels)
    with pytest.raises(SystemExit, match=message):
        run.audit("--labels", "labels", *options.split(), content=SCORES)


def test_a_partitioned_folder_is_not_matched_by_position(run):
    pd.DataFrame({"score": P, "fold": np.arange(200) % 2}).to_parquet(
        "parts", partition_cols=["fold"]
    )
    Path("labels").write_text(text("label", "{y}"))
    with pytest.raises(SystemExit, match="partitioned.*--id"):
        run.audit("--labels", "labels", file="parts")


def test_position_can_be_insisted_on(run):
    Path("labels").write_text(text("id,label", "x{i},{y}"))
    found = run.audit("--labels", "labels", "--by-position", content=SCORES)
    assert found["brier"] == pytest.approx(BRIER)
