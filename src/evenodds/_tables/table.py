"""A user's table, whatever its format: its header, and its rows in batches."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from evenodds._core import EvenoddsError, unknown
from evenodds._tables.failures import explaining, too_long
from evenodds._tables.headers import plain_name
from evenodds._tables.numerals import Notation
from evenodds._tables.options import ReadOptions
from evenodds._tables.totals import drop_totals

ROW = "row"  # as a spreadsheet numbers it; the other columns of a batch are named by position
BATCH_CELLS = 1_000_000
MAX_COLUMNS = 100_000


class TableFile(ABC):
    """Each format supplies `_read` and `_is_longer`."""

    separator: str | None = None
    is_for_people = False  # and so may have empty rows and totals

    def __init__(self, name: str, header: list[str], options: ReadOptions) -> None:
        check_width(name, len(header))
        self.name, self.header, self.options = name, header, options
        self.columns = [str(i) for i in range(len(header))]
        # How each column writes its numbers: as seen so far, and as in a study's training rows.
        self.notations: dict[str, Notation] = {}
        self.trained_notations: dict[str, Notation] | None = None
        self.decimal_marks: set[str] | None = None  # of all columns; found when first needed
        self._twins: dict[str, str] = {}
        self._by_name: dict[str, list[str]] = {}
        self._by_plain_name: dict[str, list[str]] = {}
        for column, cell in zip(self.columns, header, strict=True):
            self._by_name.setdefault(cell, []).append(column)
            self._by_plain_name.setdefault(plain_name(cell), []).append(column)

    @abstractmethod
    def _read(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        """Batches with ROW and at least these columns."""

    @abstractmethod
    def _is_longer(self, limit: int) -> bool:
        """Whether a quick look shows more rows than the limit."""

    def has(self, name: str) -> bool:
        return plain_name(name) in self._by_plain_name

    def matching(self, pattern: str) -> list[str]:
        """The columns whose names fit a pattern, in which * stands for any text."""
        form = ".*".join(map(re.escape, plain_name(pattern).split("*")))
        names = map(plain_name, self.header)
        return [
            each
            for each, name in zip(self.columns, names, strict=True)
            if name and re.fullmatch(form, name)
        ]

    def column(self, name: str) -> str:
        """The column of that name; failing that, of that name in another case or spacing.

        Several of one name are one column, as long as `batches` finds their cells equal.
        """
        if not self.has(name):
            known = filter(None, self.header)
            raise EvenoddsError(f"{self.name}: {unknown('column', name, known)}")
        first, *twins = self._by_name.get(name) or self._by_plain_name[plain_name(name)]
        self._twins |= dict.fromkeys(twins, first)
        return first

    def follow_training(self, notations: Mapping[str, Sequence[Any]]) -> None:
        """Read numbers as a study did in training: it gives their notations by column name."""
        self.trained_notations = {
            self.column(name): Notation(*each) for name, each in notations.items() if self.has(name)
        }

    def title(self, column: str) -> str:
        return self.header[int(column)].strip()

    def batches(
        self, columns: Collection[str] | None = None, *, keep_empty: bool = False
    ) -> Iterator[pl.DataFrame]:
        """Batches with at least these columns, or all. Totals and empty rows are left out.

        With `keep_empty`, an empty row between others stays, as a row whose cells are missing.
        """
        needed = self.columns if columns is None else list({*columns, *self._twins})
        with explaining(self.name, self.options):
            limit, rows = self.options.limit_rows(len(self.header)), 0
            # A look ahead refuses a long file before it fills the memory.
            if limit is not None and self._is_longer(limit):
                raise too_long(self.name, limit)
            batches = self._read(needed)
            if self.is_for_people:
                batches = self._tidy(batches, keep_empty=keep_empty)
            for batch in filter(len, batches):
                if limit is not None and (rows := rows + len(batch)) > limit:
                    raise too_long(self.name, limit)
                self._check_twins(batch)
                yield batch

    def _tidy(self, batches: Iterator[pl.DataFrame], *, keep_empty: bool) -> Iterator[pl.DataFrame]:
        if not keep_empty:
            batches = map(self._drop_empty, batches)
        # The last two batches go together: the last alone may be too short to show a total.
        held: list[pl.DataFrame] = []
        is_first = True
        for batch in batches:
            if len(batch):
                held.append(batch)
            if len(held) > 2:
                yield drop_totals(self.name, held.pop(0), top=is_first, bottom=False)
                is_first = False
        if held:
            last = pl.concat(held)
            if keep_empty:
                last = last.filter(last[ROW] <= (self._drop_empty(last)[ROW].max() or 0))
            yield drop_totals(self.name, last, top=is_first, bottom=True)

    def _drop_empty(self, batch: pl.DataFrame) -> pl.DataFrame:
        if len(self.columns) == 1:  # "" is how pandas writes a missing value there
            return batch.filter(_is_blank("0").not_() | (pl.col("0").cast(pl.String) == ""))
        first = batch["0"]
        is_text = first.dtype == pl.String and not first.has_nulls()
        # Much quicker than trimming each cell: they all start with a visible character.
        if is_text and str(first.min()) >= "!" and str(first.max()) <= "~":
            return batch
        if not batch.select(_is_blank("0").any()).item():
            return batch
        return batch.filter(~pl.all_horizontal(map(_is_blank, self.columns)))

    def _check_twins(self, batch: pl.DataFrame) -> None:
        for twin, first in self._twins.items():
            differs = batch[twin].cast(pl.String).ne_missing(batch[first].cast(pl.String))
            if differs.any():
                count = 1 + list(self._twins.values()).count(first)
                raise EvenoddsError(
                    f"{self.name} has {count} columns named {self.title(first)!r}, which differ "
                    f"in row {batch[ROW].filter(differs)[0]}. Rename all but one."
                )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise EvenoddsError(
            f"{name} has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. Save only those "
            "that you need, with a row for each case."
        )


def _is_blank(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_chars().fill_null("") == ""
