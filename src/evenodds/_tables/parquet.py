"""A Parquet file, or a folder of parts as Spark, Dask and Arrow write them."""

import os
import re
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.frames import FrameTable
from evenodds._tables.options import ReadOptions

MAGIC = b"PAR1"


def open_parquet(name: str, source: Path | IO[bytes], options: ReadOptions) -> FrameTable:
    # Otherwise one timestamp with an offset such as +05:30 keeps polars from opening the file.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    if isinstance(source, Path) and source.is_dir():
        return FrameTable(name, _scan_folder(source), options)
    return FrameTable(name, _scan(source), options)


def _scan(source: Path | IO[bytes]) -> pl.LazyFrame:
    return pl.scan_parquet(source, glob=False, hive_partitioning=False)


def _scan_folder(folder: Path) -> pl.LazyFrame:
    if (folder / "_delta_log").exists() or any(folder.glob("metadata/*.metadata.json")):
        raise EvenoddsError(
            f"{folder} is a Delta or Iceberg table, whose parts include deleted rows. Export it "
            "as plain Parquet."
        )
    paths = sorted((path for path in folder.rglob("*") if _is_part(folder, path)), key=_in_order)
    if not paths:
        raise EvenoddsError(f"{folder} is a folder without Parquet parts. Give the name of a file.")
    parts = [_scan_part(folder, path) for path in paths]
    names = set(parts[0].collect_schema())
    for path, part in zip(paths, parts, strict=True):
        if odd := names ^ set(part.collect_schema()):
            raise EvenoddsError(
                f"Only one of {paths[0]} and {path} has the column {min(odd)!r}. Keep the parts "
                "of one table in a folder of their own."
            )
    return pl.concat(parts, how="diagonal_relaxed")


def _is_part(folder: Path, path: Path) -> bool:
    """Writers hide their notes and unfinished parts behind a leading _ or dot."""
    steps = path.relative_to(folder).parts
    if not path.is_file() or any(step[0] in "._" and "=" not in step for step in steps):
        return False
    with path.open("rb") as file:
        return path.suffix.casefold() == ".parquet" or file.read(len(MAGIC)) == MAGIC


def _in_order(path: Path) -> str:
    """So that part.2 comes before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())


def _scan_part(folder: Path, path: Path) -> pl.LazyFrame:
    """With a column for each folder named like fold=3 on the way to the part."""
    part = _scan(path)
    for step in path.relative_to(folder).parent.parts:
        key, equals, value = map(unquote, step.partition("="))
        if equals and key not in part.collect_schema():
            cell = None if value == "__HIVE_DEFAULT_PARTITION__" else value
            part = part.with_columns(pl.lit(cell, pl.String).alias(key))
    return part
