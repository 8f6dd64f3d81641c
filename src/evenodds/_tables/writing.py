"""A table file written again, batch by batch, with new columns after its own."""

import csv
import gzip
import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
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
NEW = pl.selectors.starts_with("new")
MOST_OPEN_PARTS = 100

Batches = Iterator[pl.DataFrame]


def extend(
    table: TableFile,
    target: str,
    names: str | Sequence[str],
    compute: Callable[[pl.DataFrame], pl.Series | pl.DataFrame],
    *,
    overwrite: bool,
    keep_empty: bool = False,
) -> None:
    """Write the table with one or more new columns. The target "-" is standard output."""
    names = [names] if isinstance(names, str) else names
    if target != "-" and not target.casefold().endswith(FORMATS):
        raise EvenoddsError(
            f"Cannot write {target}. End its name with one of {', '.join(FORMATS)}."
        )
    taken = {cell.strip().casefold() for cell in table.header}
    if twice := [name for name in names if name.casefold() in taken]:
        raise EvenoddsError(
            f"{table.name} already has a column {twice[0]!r}. Name another with --column."
        )

    def batches() -> Batches:
        count = 0
        with progress("Writing", unit=" rows") as bar:
            for batch in table.batches(keep_empty=keep_empty):
                new = pl.DataFrame(compute(batch))
                new.columns = [f"new {i}" for i in range(len(names))]
                yield batch.hstack(new)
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
                _write_parquet(stream, table, names, batches(), path.parent)
            elif ending == ".jsonl" or (target == "-" and isinstance(table, JsonLinesTable)):
                _write_json_lines(stream, table, names, batches())
            else:
                _write_text(stream, table, names, batches(), _choose_separator(table, ending))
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
    stream: IO[bytes], table: TableFile, names: Sequence[str], batches: Batches, separator: str
) -> None:
    is_bare = table.options.quotes is False and separator == table.separator
    line, header = io.StringIO(), [*table.header, *names]
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow(header)
    opening, commas = separator.join(header) + "\n" if is_bare else line.getvalue(), None
    for batch in batches:
        batch = _in_known_zones(batch.select(*table.columns, NEW))
        if commas is None:  # the new column follows the decimal mark of the others
            cells = pl.selectors.string().str.contains(r"^\s*[+-]?\d+,\d+").any()
            commas = separator != "," and any(batch.head(1000).select(cells, none=False).row(0))
        if commas:
            batch = batch.with_columns(NEW.cast(pl.String).str.replace(".", ",", literal=True))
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


def _write_json_lines(
    stream: IO[bytes], table: TableFile, names: Sequence[str], batches: Batches
) -> None:
    for batch in batches:
        if isinstance(table, JsonLinesTable):  # each object stays as it was written
            opened = pl.col(LINE).str.head(-1)
            comma = pl.when(opened.str.contains('"')).then(pl.lit(", ")).otherwise(pl.lit(""))
            entries = [
                f"{json.dumps(name)}: " + pl.col(column).cast(pl.String).fill_null("null")
                for name, column in zip(names, batch.select(NEW).columns, strict=True)
            ]
            added = pl.concat_str(entries, separator=", ")
            lines = batch.select(pl.concat_str(opened, comma, added, pl.lit("}")))
            text = lines.write_csv(include_header=False, quote_style="never")
        else:
            text = _with_names(_in_known_zones(batch), table, names).write_ndjson()
        stream.write(text.encode())


def _with_names(batch: pl.DataFrame, table: TableFile, names: Sequence[str]) -> pl.DataFrame:
    header = [*table.header, *names]
    if len(set(header)) < len(header):
        raise EvenoddsError(
            "Parquet and JSON need a distinct name for each column. Rename them, or write CSV."
        )
    named = batch.select(*table.columns, NEW)
    named.columns = header
    return named


def _write_parquet(
    stream: IO[bytes], table: TableFile, names: Sequence[str], batches: Batches, folder: Path
) -> None:
    """Through parts without names, since polars cannot append to a file."""
    with ExitStack() as stack:

        def new_part() -> IO[bytes]:
            return stack.enter_context(tempfile.TemporaryFile(dir=folder))

        merged: list[IO[bytes]] = []
        parts: list[IO[bytes]] = []
        for batch in batches:
            parts.append(new_part())
            _with_names(batch, table, names).write_parquet(parts[-1], compression="lz4")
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
