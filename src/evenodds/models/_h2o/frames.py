"""Tables into and out of H2O, with their row count and order checked both ways."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h2o
import numpy as np
import polars as pl
from h2o.exceptions import H2OError

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Vector
from evenodds.models._features import count_rows
from evenodds.models._h2o.columns import Known, as_table

ROW = "evenodds_row"
# H2O's sums depend on how the rows fall into chunks, and it starts a chunk at every 4 MiB of the
# file. It never cuts a row group, so one large group frees the result from the file's layout.
ROW_GROUP = 1 << 22


@contextmanager
def sent(features: Any, known: Known | None = None, **columns: Vector) -> Iterator[Any]:
    """An H2O frame of the features and the named columns, with the rows numbered.

    `known` is how a trained model knows its columns.
    """
    is_there = isinstance(features, h2o.H2OFrame)
    rows = count_rows(features)
    table = pl.DataFrame({ROW: np.arange(rows)} | columns)
    if not is_there:
        table = table.hstack(as_table(features, known or Known()).get_columns())
    frame = _upload(table)
    with removing(frame.frame_id):
        fetch(frame[ROW], rows)
        whole = features.cbind(frame) if is_there else frame
        try:
            yield whole
        finally:
            with suppress(H2OError):
                h2o.remove(whole)
    h2o.api("POST /3/GarbageCollect")  # or the next upload grows the heap around this one's litter


@contextmanager
def removing(key: str) -> Iterator[None]:
    """Take a frame out of the cluster, which may be the user's, however the block ends."""
    try:
        yield
    finally:
        with suppress(H2OError):  # a dead server must not hide the error that came first
            h2o.remove(key)


def _upload(table: pl.DataFrame) -> Any:
    kinds = {
        name: "numeric" if kind.is_numeric() else "enum" for name, kind in table.schema.items()
    }
    with tempfile.TemporaryDirectory(prefix="evenodds-h2o-") as folder:
        path = Path(folder, "rows.parquet")
        # pyarrow's dictionaries shrink standardised pixels eightfold, and the JVM's heap with them.
        table.write_parquet(path, compression="snappy", row_group_size=ROW_GROUP, use_pyarrow=True)
        # Uploaded, since H2O refuses to read from hidden folders, /var and other places.
        return h2o.upload_file(str(path), col_types=kinds)


def fetch(frame: Any, rows: int) -> pl.DataFrame:
    """A numeric frame that holds the row numbers, which must be those that were sent."""
    text = frame.get_frame_data().encode()
    table = pl.read_csv(text, schema=dict.fromkeys(frame.names, pl.Float64))
    if not np.array_equal(table[ROW], np.arange(rows)):
        raise EvenoddsError(
            f"H2O returned {len(table)} rows for {rows}, or changed their order. "
            "Check that the installed h2o is a supported version."
        )
    return table
