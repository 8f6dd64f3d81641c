"""The tables that stages hand to each other."""

import json
from pathlib import Path
from typing import Any, Literal

import polars as pl

from evenodds._core import EvenoddsError, replacing

NOTE = "evenodds"  # our entry in a file's metadata


def write_table(
    path: Path, table: pl.DataFrame, compression: Literal["zstd", "lz4"] = "zstd", /, **note: object
) -> None:
    """Write a table and a JSON note about it. The same content always gives the same bytes.

    lz4 is several times quicker, for a large table that git does not hold.
    """
    with replacing(path) as scratch:
        try:
            table.rechunk().write_parquet(
                scratch,
                compression=compression,
                row_group_size=1 << 17,
                statistics=False,
                metadata={NOTE: json.dumps(note)},
            )
        except pl.exceptions.ComputeError as error:  # how polars reports a full disk
            raise OSError(str(error)) from error


def read_note(path: Path) -> dict[str, Any]:
    """The note that a table was written with, which is empty if the file is missing or damaged."""
    try:
        with path.open("rb") as file:
            return dict(json.loads(pl.read_parquet_metadata(file).get(NOTE, "{}")))
    except (pl.exceptions.PolarsError, OSError, TypeError, ValueError):
        return {}


def read_table(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(path, glob=False)
        if columns:
            table = table.select(pl.selectors.by_name(*columns, require_all=False))
        return table.collect()
    except (pl.exceptions.PolarsError, FileNotFoundError) as error:
        raise EvenoddsError(
            f"{path} is missing or damaged. Run `dvc repro` to restore it."
        ) from error
