"""A table of features and labels, from a user's file or from OpenML."""

import re
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables import (
    MISSING,
    NUMERAL,
    ROW,
    Cells,
    FrameTable,
    ReadOptions,
    TableFile,
    is_missing,
    open_table,
    positives,
    settle_none,
    stated_notation,
)
from evenodds.pipeline.data.features import GROUP, LABEL, MAX_LEVELS, TIME, Fetched
from evenodds.pipeline.data.settings import Columns, OpenML, OwnTable

MAX_CELLS = 200_000_000
MOSTLY = 0.9  # a column with this share of numbers is one of numbers, and the rest are mistakes
# What pandas, Dask, R and readr call a column that only numbers or names the rows.
INDEX = re.compile(r"|__index_level_\d+__|__null_dask_index__|Unnamed: 0(\.\d+)*|\.\.\.1")


def read_own(settings: OwnTable) -> Fetched:
    if not Path(settings.path).exists():
        raise EvenoddsError(
            f"There is no file {settings.path}. Correct dataset.path in conf/dataset/."
        )
    options = ReadOptions(
        settings.sheet,
        settings.encoding,
        settings.decimal,
        settings.quotes,
        is_study=True,
        max_cells=MAX_CELLS,
    )
    with open_table(settings.path, [settings.label], options) as table:
        rows = _dataset(table, settings.label, settings)
    notations = {}
    for name, kind in rows.drop(LABEL, GROUP, TIME, strict=False).schema.items():
        found = table.notations.get(table.column(name)) or stated_notation(settings.decimal)
        if found and kind.is_numeric():
            notations[name] = found
    return Fetched(rows, notations)


def read_openml(settings: OpenML, downloads: Path) -> Fetched:
    from evenodds.pipeline.data.openml import download

    found = download(settings, downloads, MAX_CELLS)
    settings = settings.model_copy(update={"categorical": [*settings.categorical, *found.nominal]})
    options = ReadOptions(decimal="point", is_study=True, max_cells=MAX_CELLS)
    table = FrameTable(f"OpenML {settings.id}", found.rows.lazy(), options)
    # OpenML marks what is missing, so a class may have any name.
    return Fetched(_dataset(table, found.label, settings, class_words=MISSING))


def _dataset(
    table: TableFile, label: str, settings: Columns, class_words: Collection[str] = ()
) -> pl.DataFrame:
    def positions(names: Iterable[str | None]) -> set[str]:
        return {table.column(name) for name in names if name is not None}

    # Columns are looked up first, so that reading compares any two of one name.
    others = positions([label, settings.group, settings.time, *settings.drop])
    codes = positions(settings.categorical)
    names = [
        name
        for name in dict.fromkeys(table.header)
        if not INDEX.fullmatch(name.strip()) and table.column(name) not in others
    ]
    if not (parts := list(table.batches())):
        raise EvenoddsError(f"{table.name} has no rows under its header. Check the file.")
    rows = pl.concat(parts)

    def required(name: str, values: pl.Series) -> pl.Series:
        cells(name).refuse(
            values.is_null(), "is missing or unreadable. Correct it, or delete the row."
        )
        return values

    def cells(name: str) -> Cells:
        return Cells(table, rows, table.column(name))

    words = cells(label).words(keep=class_words or ["none"])
    words = required(label, words if class_words else settle_none(words, settings.positive))
    where = f"{table.name}, column {label!r}"
    columns = {LABEL: positives(words, rows[ROW], where, settings.positive, table.options)}
    if settings.group:
        columns[GROUP] = required(settings.group, cells(settings.group).text())
    if settings.time:
        columns[TIME] = _moments(cells(settings.time))

    def read(name: str) -> pl.Series:
        found = cells(name)
        return feature(found, is_numeric=found.column not in codes and _looks_numeric(found))

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        for name, values in zip(names, pool.map(read, names), strict=True):
            if _name_feature(name) in columns:
                raise EvenoddsError(
                    f"{table.name} cannot have a second column {name.strip()!r}. Rename it."
                )
            columns[_name_feature(name)] = values
    _check_encoded_size(table.name, {name: columns[name] for name in map(_name_feature, names)})
    return pl.DataFrame(columns)


def _name_feature(name: str) -> str:
    """polars takes * and ^...$ for patterns. It does not after a space, which look-ups ignore."""
    name = name.strip()
    return f" {name}" if re.fullmatch(r"(?s)\*|\^.*\$", name) else name


def _check_encoded_size(source: str, features: dict[str, pl.Series]) -> None:
    """Each text column becomes up to MAX_LEVELS columns of numbers."""
    widths = {
        name: 1 if values.dtype.is_numeric() else min(values.n_unique(), MAX_LEVELS)
        for name, values in features.items()
    }
    width, rows = sum(widths.values()), max(map(len, features.values()), default=0)
    if width * rows > MAX_CELLS:
        widest = sorted(widths, key=lambda name: -widths[name])[:5]
        raise EvenoddsError(
            f"{source}: with a column for each value of its text columns, it has {width:,} "
            f"columns of {rows:,} rows, over the limit of {MAX_CELLS:,} cells. Use a sample of "
            f"the rows, or list columns such as {widest} in dataset.drop."
        )


def _looks_numeric(cells: Cells) -> bool:
    if cells.raw.dtype.is_numeric():
        return True
    if cells.raw.dtype == pl.Boolean:  # a category, as true and false are in a text file
        return False
    if cells.is_plain:
        return True
    plain, (text, counts) = cells.plain.count(), cells.others
    numerals = plain + int(counts.filter(text.str.contains(NUMERAL)).sum())
    return numerals >= MOSTLY * (plain + int(counts.sum()))


def feature(cells: Cells, *, is_numeric: bool) -> pl.Series:
    """A column as the encoder takes it, in training and in prediction alike."""
    if not is_numeric:
        return cells.words()
    values = cells.numbers()
    if not cells.is_plain and len(cells.others):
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
