"""The tables that stages hand to each other."""

from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError, replacing


def write_table(path: Path, table: pl.DataFrame) -> None:
    """The same content gives the same bytes, however many threads built it."""
    with replacing(path) as scratch:
        try:
            table.rechunk().write_parquet(scratch, row_group_size=1 << 17, statistics=False)
        except pl.exceptions.ComputeError as error:  # how polars reports a full disk
            raise OSError(str(error)) from error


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
