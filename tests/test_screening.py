"""Leaking columns stop a study, and copies of a row stay in one part."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, ndtri

from evenodds import EvenoddsError
from evenodds.pipeline.data.features import COPY, LABEL
from evenodds.pipeline.data.screening import find_leaks, number_copies
from evenodds.pipeline.data.settings import Balance, OwnTable, Split
from evenodds.pipeline.data.splitting import split_rows
from evenodds.pipeline.data.steps import read_dataset


def table(rows=2000, level=-1):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    return pl.DataFrame({"x": x, "y": (rng.random(rows) < expit(x + level)).astype(int)})


def read(tmp_path, rows, **settings):
    rows.write_csv(tmp_path / "t.csv")
    path = str(tmp_path / "t.csv")
    return read_dataset(
        OwnTable(kind="table", title="t", path=path, label="y", **settings), tmp_path
    ).rows


NUMBER = pl.int_range(pl.len())
LEAKS = {
    "a copy": pl.col("y"),
    "a copy in words": pl.when(y=1).then(pl.lit("left")).otherwise(pl.lit("stayed")),
    "an id": NUMBER + 1000,
    "an id as text": pl.format("C{}", (NUMBER + 1).cast(pl.String).str.zfill(6)),
    "a date": pl.date(2020, 1, 1) + pl.duration(days=NUMBER // 7),
    "a date, day first": (pl.date(2020, 1, 1) + pl.duration(days=NUMBER // 20)).dt.strftime(
        "%d/%m/%Y"
    ),
    "known only for one class": pl.when(y=1).then("x"),
}


@pytest.mark.parametrize("level", [0, -4])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_leaking_column_is_named_until_it_is_dropped_or_accepted(tmp_path, leak, level):
    rows = table(level=level).sort("y").with_columns(Tell=LEAKS[leak])
    with pytest.raises(EvenoddsError, match=r"\['Tell'\].*dataset.drop.*dataset.accept"):
        read(tmp_path, rows)
    assert "Tell" not in read(tmp_path, rows, drop=["Tell"]).columns
    assert "Tell" in read(tmp_path, rows, accept=["tell"]).columns


@pytest.mark.parametrize(("rows", "positives"), [(30, 15), (200, 100), (2000, 12), (2000, 100)])
def test_a_strong_honest_column_is_seldom_taken_for_a_leak(rows, positives):
    rng, labels = np.random.default_rng(0), np.arange(rows) < positives
    gap = np.sqrt(2) * ndtri(0.9)  # for an AUC of 0.9
    columns = {str(i): rng.normal(size=rows) + gap * labels for i in range(200)}
    assert len(find_leaks(pl.DataFrame(columns | {LABEL: labels}))) <= 2


@pytest.mark.parametrize("copies", [2, 30])
@pytest.mark.parametrize("strategy", ["random", "stratified"])
@pytest.mark.parametrize("shares", [{"calib": 0.2}, {"calib": 0.0, "folds": 3}])
def test_copies_stay_in_one_part(tmp_path, copies, strategy, shares):
    rows = read(tmp_path, pl.concat([table(600)] * copies)).with_row_index("row")
    settings = Split(strategy=strategy, valid=0.2, **shares)
    parts = split_rows(rows, settings, Balance(scope="none"), 0).join(rows, "row")
    assert len(parts.unique(["x", "split", "fold"])) == 600
    assert (parts["split"] == "valid").mean() == pytest.approx(0.2, abs=0.01)


def test_common_cases_are_no_copies(tmp_path):
    assert COPY not in read(tmp_path, table()).columns
    for digits in (0, 2):
        rounded = table().with_columns(pl.col("x").round(digits).clip(-2, 2))
        assert number_copies(rounded.drop("y"), rounded["y"]).is_unique().all()


def test_rows_with_copies_are_no_likelier_to_validate(tmp_path):
    rows = read(tmp_path, pl.concat([table(), *[table()[:500]] * 3])).with_row_index("row")
    settings = Split(strategy="stratified", valid=0.2, calib=0.2)
    parts = split_rows(rows, settings, Balance(scope="none"), 0).filter(pl.col("row") < 500)
    assert (parts["split"] == "valid").mean() == pytest.approx(0.2, abs=0.04)
