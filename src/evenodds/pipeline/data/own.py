"""A table of features and labels, from a user's file or from OpenML."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables import NUMERAL, ROW, Cells, TableFile, is_missing, open_table, positives
from evenodds.pipeline.data.features import GROUP, LABEL, TIME
from evenodds.pipeline.data.settings import Columns, OpenML, OwnTable

MAX_CELLS = 200_000_000
MOSTLY = 0.9  # a column with this share of numbers is one of numbers, and the rest are mistakes


def read_own(settings: OwnTable) -> pl.DataFrame:
    if not Path(settings.path).is_file():
        raise EvenoddsError(
            f"There is no file {settings.path}. Correct dataset.path in conf/dataset/."
        )
    with open_table(settings.path, [settings.label]) as table:
        return _dataset(table, settings.label, settings)


def read_openml(settings: OpenML, downloads: Path) -> pl.DataFrame:
    from sklearn.datasets import fetch_openml

    try:
        found = fetch_openml(
            data_id=settings.id,
            target_column=settings.label or "default-target",
            as_frame=True,
            parser="liac-arff",  # the pandas parser fails on categories that are numbers
            data_home=downloads,
        )
    except (OSError, ValueError, KeyError) as error:
        raise EvenoddsError(
            f"OpenML data set {settings.id} could not be fetched: {error}. Check dataset.id, "
            "dataset.label and the network."
        ) from error
    if len(found.target_names) != 1:
        raise EvenoddsError("The data set has no single default target. Set dataset.label.")
    frame = pl.from_pandas(found.frame)
    codes = [name for name, kind in found.frame.dtypes.items() if kind == "category"]
    settings = settings.model_copy(update={"categorical": [*settings.categorical, *codes]})
    rows = frame.rename({name: str(i) for i, name in enumerate(frame.columns)}).lazy()
    return _dataset(
        TableFile(f"OpenML {settings.id}", frame.columns, rows, 1), found.target_names[0], settings
    )


def _dataset(table: TableFile, label: str, settings: Columns) -> pl.DataFrame:
    parts, limit = [], MAX_CELLS // len(table.header)
    table.check_size(0, limit)
    for batch in table.batches():
        parts.append(batch)
        table.check_size(sum(map(len, parts)), limit)
    if not parts:
        raise EvenoddsError(f"{table.name} has no rows under its header. Check the file.")
    rows = pl.concat(parts)

    def required(name: str, values: pl.Series) -> pl.Series:
        cells(name).refuse(
            values.is_null(), "is missing or unreadable. Correct it, or delete the row."
        )
        return values

    def cells(name: str) -> Cells:
        return Cells(table, rows, table.column(name))

    def positions(names: Iterable[str | None]) -> set[str]:
        return {table.column(name) for name in names if name is not None}

    words, where = required(label, cells(label).words()), f"{table.name}, column {label!r}"
    columns = {LABEL: positives(words, rows[ROW], where, settings.positive, "dataset.positive")}
    if settings.group:
        columns[GROUP] = required(settings.group, cells(settings.group).text())
    if settings.time:
        columns[TIME] = _moments(cells(settings.time))
    others = positions([label, settings.group, settings.time, *settings.drop])
    codes = positions(settings.categorical)
    # A column without a name is an index that pandas or R wrote, or an empty one.
    names = [name for name in table.header if name.strip() and table.column(name) not in others]

    def read(name: str) -> pl.Series:
        found = cells(name)
        return feature(found, is_numeric=found.column not in codes and _looks_numeric(found))

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        for name, values in zip(names, pool.map(read, names), strict=True):
            if name.strip() in columns:
                raise EvenoddsError(
                    f"{table.name} cannot have a second column {name.strip()!r}. Rename it."
                )
            columns[name.strip()] = values
    return pl.DataFrame(columns)


def _looks_numeric(cells: Cells) -> bool:
    if cells.raw.dtype.is_numeric():
        return True
    if cells.raw.dtype == pl.Boolean:  # a category, as true and false are in a text file
        return False
    plain, (text, counts) = cells.plain.count(), cells.others
    numerals = plain + int(counts.filter(text.str.contains(NUMERAL)).sum())
    return numerals >= MOSTLY * (plain + int(counts.sum()))


def feature(cells: Cells, *, is_numeric: bool) -> pl.Series:
    """A column as the encoder takes it, in training and in prediction alike."""
    if not is_numeric:
        return cells.words()
    values = cells.numbers()
    if len(cells.others):
        cells.refuse(
            values.is_null() & ~is_missing(cells.text()),
            "is not a number that can be read, in a column of numbers. Write it without a unit "
            "or currency sign, or list the column in dataset.categorical.",
        )
    return values


def _moments(cells: Cells) -> pl.Series:
    """Times as numbers. Only ISO dates are read: 01/02/2024 could be either of two days."""
    if cells.raw.dtype.is_temporal():
        values = cells.raw.to_physical()
    elif _looks_numeric(cells):
        values = cells.numbers()
    else:
        values = pl.Series(list(map(_timestamp, cells.text())), dtype=pl.Float64)
    cells.refuse(values.is_null(), "is not a time. Write numbers, or ISO dates such as 2024-02-01.")
    return values


def _timestamp(text: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat((text or "").replace("/", "-"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
