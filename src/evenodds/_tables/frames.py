"""A table whose columns have types, held or scanned by polars."""

from collections.abc import Iterator

import polars as pl

from evenodds._tables import table
from evenodds._tables.options import ReadOptions
from evenodds._tables.table import ROW, TableFile


class FrameTable(TableFile):
    def __init__(
        self,
        name: str,
        rows: pl.LazyFrame,
        options: ReadOptions,
        header: list[str] | None = None,
        first_row: int = 1,
    ) -> None:
        names = rows.collect_schema().names()
        super().__init__(name, names if header is None else header, options)
        self._rows = rows.rename(dict(zip(names, self.columns, strict=True)))
        self._first_row = first_row

    def _is_longer(self, limit: int) -> bool:
        return bool(self._rows.select(pl.len()).collect().item() > limit)

    def _read(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        rows = self._rows if self.is_for_people else self._rows.select(columns)
        start = self._first_row
        for batch in rows.collect_batches(chunk_size=table.BATCH_CELLS // len(columns) + 1):
            yield batch.with_row_index(ROW, start)
            start += len(batch)
