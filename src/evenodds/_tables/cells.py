"""Cells as numbers and words. What cannot be read is an error with its row and column."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NoReturn

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, as_scores, spelling
from evenodds._tables.notations import settle_notation
from evenodds._tables.numerals import parse, simplify
from evenodds._tables.table import ROW, TableFile

MISSING = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "?")
PERCENT_NAME = re.compile("(?i)%|percent|pct")

Kind = Literal["probability", "margin", "weight"]


@dataclass(frozen=True)
class Cells:
    """One column of a batch."""

    table: TableFile
    batch: pl.DataFrame
    column: str

    @property
    def raw(self) -> pl.Series:
        return self.batch[self.column]

    def refuse(self, where: pl.Series, fault: str) -> None:
        if where.any():
            self.fail(where.arg_true()[0], fault)

    def fail(self, index: int, fault: str) -> NoReturn:
        (value,) = self.raw.slice(index, 1).to_list()
        shown = "the empty cell" if value is None else repr(value)[:60]
        raise EvenoddsError(
            f"{self.table.name}, row {self.batch[ROW][index]}, column "
            f"{self.table.title(self.column)!r}: {shown} {fault}"
        )

    def _strings(self) -> pl.Series:
        try:
            return self.raw.cast(pl.String)
        except pl.exceptions.PolarsError:
            self.fail(0, "is not a single value. Choose another column.")

    def text(self) -> pl.Series:
        """Trimmed, and null where empty."""
        return self._strings().str.strip_chars().replace("", None)

    def words(self, keep: Collection[str] = ()) -> pl.Series:
        """For classes: in lower case, 1.0 as 1, and null for a word for missing not in `keep`."""
        strings = self._strings()
        written = strings.drop_nulls().unique().to_list()
        missing = set(MISSING) - set(keep)
        words = [None if word in missing else word for word in map(spelling, written)]
        if words == written:
            return strings
        return strings.replace_strict(written, words, default=None, return_dtype=pl.String)

    @cached_property
    def plain(self) -> pl.Series:
        """The cells that are finite numbers as they stand, and null for the rest."""
        is_number = self.raw.dtype.is_numeric() or self.raw.dtype == pl.Boolean
        return _finite((self.raw if is_number else self._strings()).cast(pl.Float64, strict=False))

    @property
    def is_plain(self) -> bool:
        """Whether every cell is a plain number, or empty."""
        return self.plain.null_count() == self.raw.null_count()

    @cached_property
    def others(self) -> pl.DataFrame:
        """The `text` and `count` of the rest, less those that say that they are missing."""
        rest = self._strings().filter(self.plain.is_null())
        counts = rest.rename("text").value_counts().with_columns(pl.col("text").str.strip_chars())
        return counts.filter(~is_missing(counts["text"]))

    def numbers(self, kind: Kind = "margin", *, percent: bool | None = None) -> pl.Series:
        """Null where missing or unreadable. `percent` says whether bare numbers are percentages."""
        values, has_signs = self.plain, False
        if self._has_written_numbers():
            values, has_signs = self._read_written(kind)
        elif kind != "probability" and self.raw.dtype == pl.String:
            values = self._read_points()
        if percent and not has_signs:
            values = values / 100
        if kind == "probability":
            return self._as_probabilities(values, is_scale_known=has_signs or percent is not None)
        if kind == "weight":
            self.refuse(values < 0, "is a negative weight. Correct it, or use 0.")
        return values

    def _has_written_numbers(self) -> bool:
        """Whether a cell has digits, and is not a plain number."""
        if self.is_plain:
            return False
        return bool(self._strings().filter(self.plain.is_null()).str.contains(r"\d").any())

    def _read_points(self) -> pl.Series:
        """Plain numbers, but for the doubt about 1.234."""
        if not self.raw.str.contains(".", literal=True).any():
            return self.plain
        notation = settle_notation(self, self.raw, is_plain=True)
        if notation and notation.decimal == ",":
            return _finite(parse(self.raw, notation))
        return self.plain

    def _read_written(self, kind: Kind) -> tuple[pl.Series, bool]:
        """Numbers with spaces, decimal commas or the like; and whether they have percent signs."""
        written = self.text()
        text = simplify(written)
        # No probability has thousands.
        notation = None if kind == "probability" else settle_notation(self, text, is_plain=False)
        values = _finite(parse(text, notation))
        signs = values.is_not_null() & written.str.ends_with("%")
        if signs.any():
            self.refuse(
                ~signs & (values != 0), "has no % sign, unlike other cells. Write all alike."
            )
        return values, bool(signs.any())

    def _as_probabilities(self, values: pl.Series, *, is_scale_known: bool) -> pl.Series:
        numbers = values.fill_null(0).to_numpy()
        if self.raw.dtype == pl.Float16:
            numbers = numbers.astype(np.float16)
        elif (values.cast(pl.Float32) == values).all():  # float32, even if written out as text
            numbers = numbers.astype(np.float32)
        try:
            checked = pl.Series(as_scores(numbers, "probability"))
        except EvenoddsError:
            cure = "Name a column of probabilities; or audit, or fit, margins with --margin."
            if not is_scale_known and np.nanmin(numbers) >= 0 and np.nanmax(numbers) <= 100:
                cure = f"For percentages add --percent. {cure}"
            self.fail(int(np.argmax(np.abs(numbers - 0.5))), f"is not a probability. {cure}")
        if not is_scale_known and PERCENT_NAME.search(self.table.title(self.column)):
            self.refuse(
                values > 0,
                "may be a percentage, by the column's name. Add --percent or --no-percent.",
            )
        return checked.set(values.is_null(), None) if values.has_nulls() else checked


def _finite(values: pl.Series) -> pl.Series:
    is_finite = values.is_finite()
    return values if is_finite.all() else values.set(~is_finite.fill_null(True), None)


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().is_in(MISSING).fill_null(True)
