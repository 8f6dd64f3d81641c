"""A table file written again, batch by batch, with a new column after its own."""

import csv
import gzip
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

import polars as pl

from evenodds._core import EvenoddsError, progress, replacing
from evenodds._tables.reading import ROW, TableFile

FORMATS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".parquet")


def extend(
    table: TableFile, target: str, name: str, compute: Callable[[pl.DataFrame], pl.Series]
) -> None:
    """Write the table with a new column `name`. The target "-" is standard output."""
    ending = target.casefold()
    if target != "-" and not ending.endswith(FORMATS):
        raise EvenoddsError(
            f"Cannot write {target}. End its name with one of {', '.join(FORMATS)}."
        )
    if name.casefold() in (cell.strip().casefold() for cell in table.header):
        raise EvenoddsError(
            f"{table.name} already has a column {name!r}. Name another with --column."
        )
    header, count = [*table.header, name], 0

    def batches() -> Iterator[pl.DataFrame]:
        nonlocal count
        with progress("Writing", unit=" rows") as bar:
            for batch in table.batches():
                yield batch.drop(ROW).with_columns(new=compute(batch))
                count += len(batch)
                bar.update(len(batch))
        if not count:
            raise EvenoddsError(f"{table.name} has no rows under its header. Check the file.")

    separator = "\t" if ".tsv" in ending[-7:] else table.separator or ","
    if ".csv" in ending[-7:] and separator == "\t":
        separator = ","
    with ExitStack() as stack:
        if target == "-":
            stream: IO[bytes] = sys.stdout.buffer
        else:
            scratch = stack.enter_context(replacing(Path(target)))
            if ending.endswith(".parquet"):
                _write_parquet(scratch, header, batches())
                return
            stream = stack.enter_context(scratch.open("wb"))
        if ending.endswith(".gz"):
            stream = cast(
                IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
            )
        _write_text(stream, header, batches(), separator)


def _write_text(
    stream: IO[bytes], header: list[str], batches: Iterator[pl.DataFrame], separator: str
) -> None:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow(header)
    opening, commas = line.getvalue(), None
    for batch in batches:
        if commas is None:  # the new column follows the decimal mark of the others
            cells = pl.selectors.string().str.contains(r"^\s*[+-]?\d+,\d+").any()
            commas = separator != "," and any(batch.head(1000).select(cells, none=False).row(0))
        if commas:
            batch = batch.with_columns(
                pl.col("new").cast(pl.String).str.replace(".", ",", literal=True)
            )
        try:
            text = batch.write_csv(include_header=False, separator=separator)
        except pl.exceptions.ComputeError as error:
            raise EvenoddsError(
                f"The table cannot be written as text ({error}). Write Parquet."
            ) from None
        stream.write((opening + text).encode())
        opening = ""


def _write_parquet(path: Path, header: list[str], batches: Iterator[pl.DataFrame]) -> None:
    """Through numbered parts, since polars cannot append to a file."""
    if len(set(header)) < len(header):
        raise EvenoddsError(
            "Parquet needs a distinct name for each column. Rename them, or write CSV."
        )
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        parts: list[Path] = []
        for batch in batches:
            parts.append(Path(folder, str(len(parts))))
            batch.rename(dict(zip(batch.columns, header, strict=True))).write_parquet(
                parts[-1], compression="lz4"
            )
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
