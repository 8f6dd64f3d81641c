"""A table file written again, batch by batch, with a new column after its own."""

import csv
import gzip
import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

import polars as pl

from evenodds._core import EvenoddsError, progress
from evenodds._tables.failures import POLARS_ERRORS, first_line
from evenodds._tables.json_lines import LINE, JsonLinesTable
from evenodds._tables.output import creating
from evenodds._tables.table import TableFile

FORMATS = (".csv", ".tsv", ".txt", ".jsonl", ".csv.gz", ".tsv.gz", ".jsonl.gz", ".parquet")
NEW = "new"
MOST_OPEN_PARTS = 100

Batches = Iterator[pl.DataFrame]


def extend(
    table: TableFile,
    target: str,
    name: str,
    compute: Callable[[pl.DataFrame], pl.Series],
    *,
    overwrite: bool,
    keep_empty: bool = False,
) -> None:
    """Write the table with a new column `name`. The target "-" is standard output."""
    if target != "-" and not target.casefold().endswith(FORMATS):
        raise EvenoddsError(
            f"Cannot write {target}. End its name with one of {', '.join(FORMATS)}."
        )
    if name.casefold() in (cell.strip().casefold() for cell in table.header):
        raise EvenoddsError(
            f"{table.name} already has a column {name!r}. Name another with --column."
        )

    def batches() -> Batches:
        count = 0
        with progress("Writing", unit=" rows") as bar:
            for batch in table.batches(keep_empty=keep_empty):
                yield batch.with_columns(compute(batch).alias(NEW))
                count += len(batch)
                bar.update(len(batch))
        if not count:
            raise EvenoddsError(f"{table.name} has no rows under its header. Check the file.")

    path = Path(target)
    ending = Path(target.casefold().removesuffix(".gz")).suffix
    with ExitStack() as stack:
        if target == "-":
            stream: IO[bytes] = sys.stdout.buffer
        else:
            stream = stack.enter_context(creating(path, overwrite=overwrite))
        if target.casefold().endswith(".gz"):
            stream = cast(
                IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
            )
        try:
            if ending == ".parquet":
                _write_parquet(stream, table, name, batches(), path.parent)
            elif ending == ".jsonl" or (target == "-" and isinstance(table, JsonLinesTable)):
                _write_json_lines(stream, table, name, batches())
            else:
                _write_text(stream, table, name, batches(), _choose_separator(table, ending))
        except POLARS_ERRORS as error:
            cure = "Check that the disk has room" if ending == ".parquet" else "Write Parquet"
            raise EvenoddsError(f"Cannot write {target}: {first_line(error)}. {cure}.") from None


def _choose_separator(table: TableFile, ending: str) -> str:
    if ending == ".tsv":
        return "\t"
    if table.separator is None or (ending == ".csv" and table.separator.isspace()):
        return ","
    return table.separator


def _write_text(
    stream: IO[bytes], table: TableFile, name: str, batches: Batches, separator: str
) -> None:
    is_bare = table.options.quotes is False and separator == table.separator
    line, header = io.StringIO(), [*table.header, name]
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow(header)
    opening, commas = separator.join(header) + "\n" if is_bare else line.getvalue(), None
    for batch in batches:
        batch = _in_known_zones(batch.select(*table.columns, NEW))
        if commas is None:  # the new column follows the decimal mark of the others
            cells = pl.selectors.string().str.contains(r"^\s*[+-]?\d+,\d+").any()
            commas = separator != "," and any(batch.head(1000).select(cells, none=False).row(0))
        if commas:
            batch = batch.with_columns(
                pl.col(NEW).cast(pl.String).str.replace(".", ",", literal=True)
            )
        text = io.BytesIO()
        batch.write_csv(
            text,
            include_header=False,
            separator=separator,
            null_value="NA" if separator == " " else "",
            quote_style="never" if is_bare else "necessary",
        )
        stream.writelines([opening.encode(), text.getvalue()])
        opening = ""


def _in_known_zones(batch: pl.DataFrame) -> pl.DataFrame:
    """polars cannot print a time with an offset such as +05:30, so those are given in UTC."""
    return batch.with_columns(
        batch[column].dt.convert_time_zone("UTC")
        for column, kind in batch.schema.items()
        if isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-"))
    )


def _write_json_lines(stream: IO[bytes], table: TableFile, name: str, batches: Batches) -> None:
    for batch in batches:
        if isinstance(table, JsonLinesTable):  # each object stays as it was written
            opened = pl.col(LINE).str.head(-1)
            comma = pl.when(opened.str.contains('"')).then(pl.lit(", ")).otherwise(pl.lit(""))
            value = pl.col(NEW).cast(pl.String).fill_null("null")
            key = pl.lit(f"{json.dumps(name)}: ")
            lines = batch.select(pl.concat_str(opened, comma, key, value, pl.lit("}")))
            text = lines.write_csv(include_header=False, quote_style="never")
        else:
            text = _with_names(_in_known_zones(batch), table, name).write_ndjson()
        stream.write(text.encode())


def _with_names(batch: pl.DataFrame, table: TableFile, name: str) -> pl.DataFrame:
    header = [*table.header, name]
    if len(set(header)) < len(header):
        raise EvenoddsError(
            "Parquet and JSON need a distinct name for each column. Rename them, or write CSV."
        )
    named = batch.select(*table.columns, NEW)
    named.columns = header
    return named


def _write_parquet(
    stream: IO[bytes], table: TableFile, name: str, batches: Batches, folder: Path
) -> None:
    """Through parts without names, since polars cannot append to a file."""
    with ExitStack() as stack:

        def new_part() -> IO[bytes]:
            return stack.enter_context(tempfile.TemporaryFile(dir=folder))

        merged: list[IO[bytes]] = []
        parts: list[IO[bytes]] = []
        for batch in batches:
            parts.append(new_part())
            _with_names(batch, table, name).write_parquet(parts[-1], compression="lz4")
            if len(parts) == MOST_OPEN_PARTS:
                merged.append(new_part())
                _merge(parts, merged[-1])
                parts = []
        _merge(merged + parts, stream)


def _merge(parts: list[IO[bytes]], whole: IO[bytes]) -> None:
    for part in parts:
        part.seek(0)
    pl.scan_parquet(parts).sink_parquet(whole)
    for part in parts:
        part.close()
