"""Cells as numbers and classes. What cannot be read is an error with its row and column."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NoReturn

import polars as pl

from evenodds._core import EvenoddsError, positive_class, spelling
from evenodds._tables.numerals import AMBIGUOUS, plainer, thousands_mark
from evenodds._tables.reading import ROW, TableFile

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "?"]
PLAINLY = "Save the numbers without thousands separators, and with one decimal mark."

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
            self._fail(where.arg_true()[0], fault)

    def _fail(self, index: int, fault: str) -> NoReturn:
        value = self.raw[index]
        shown = "the empty cell" if value is None else repr(value)[:60]
        raise EvenoddsError(
            f"{self.table.name}, row {self.batch[ROW][index]}, column "
            f"{self.table.title(self.column)!r}: {shown} {fault}"
        )

    def _strings(self) -> pl.Series:
        try:
            return self.raw.cast(pl.String)
        except pl.exceptions.PolarsError:
            self._fail(0, "is not a single value. Choose another column.")

    def text(self) -> pl.Series:
        """Trimmed, and null where empty."""
        return self._strings().str.strip_chars().replace("", None)

    def words(self) -> pl.Series:
        """For classes: in lower case, 1.0 as 1, and null where missing."""
        strings = self._strings()
        spellings = strings.drop_nulls().unique().to_list()
        return strings.replace_strict(
            spellings, list(map(word, spellings)), default=None, return_dtype=pl.String
        )

    @cached_property
    def plain(self) -> pl.Series:
        """The cells that are finite numbers as they stand, and null for the rest."""
        is_number = self.raw.dtype.is_numeric() or self.raw.dtype == pl.Boolean
        return _finite((self.raw if is_number else self._strings()).cast(pl.Float64, strict=False))

    @cached_property
    def others(self) -> pl.DataFrame:
        """The `text` and `count` of the rest, less those that say that they are missing."""
        rest = pl.Series(dtype=pl.String)
        if self.plain.null_count() > self.raw.null_count():
            rest = self._strings().filter(self.plain.is_null())
        counts = rest.rename("text").value_counts().with_columns(pl.col("text").str.strip_chars())
        return counts.filter(~is_missing(counts["text"]))

    def numbers(self, kind: Kind = "margin", *, percent: bool | None = None) -> pl.Series:
        """Null where missing or unreadable. `percent` says whether bare numbers are percentages."""
        mark = self._thousands_mark()
        if kind != "probability" and not mark:
            self._check_points()
        values, has_signs = self.plain, False
        if mark or self.others["text"].str.contains(r"\d").any():
            values, has_signs = self._written(kind, mark)
        if percent and not has_signs:
            values = values / 100
        if kind == "probability":
            self._check_probabilities(values, is_scale_known=has_signs or percent is not None)
        elif kind == "weight":
            self.refuse(values < 0, "is a negative weight. Correct it, or use 0.")
        return values

    def _thousands_mark(self) -> str | None:
        """The first batch settles it for all, so that one spelling never means two numbers."""
        found = thousands_mark(self.others["text"]) if len(self.others) else None
        settled = self.table.thousands_marks.setdefault(self.column, found)
        if found and found != settled:
            self.refuse(
                self.plain.is_null() & self.text().str.contains(found, literal=True),
                f"has a thousands separator, unlike the first rows. {PLAINLY}",
            )
        return settled

    def _check_points(self) -> None:
        """Semicolons, or text in a spreadsheet's cells, hint that 1.234 may be a whole number."""
        if self.table.separator in (";", None) and self.raw.dtype == pl.String:
            points = self.raw.str.contains(".", literal=True)
            is_open = not points.all() and not self.raw.str.contains(r"\d,\d").any()
            if is_open and self.text().filter(points).str.contains(AMBIGUOUS).all():
                self.refuse(points, f"may have a decimal point or a thousands separator. {PLAINLY}")

    def _check_probabilities(self, values: pl.Series, *, is_scale_known: bool) -> None:
        self.refuse(
            (values < 0) | (values > 1),
            "is not a probability. For percentages add --percent; for margins or log-odds, "
            "fit a calibrator with --margin.",
        )
        if not is_scale_known and re.search("(?i)%|percent|pct", self.table.title(self.column)):
            self.refuse(
                values > 0,
                "may be a percentage, by the column's name. Add --percent or --no-percent.",
            )

    def _written(self, kind: Kind, mark: str | None) -> tuple[pl.Series, bool]:
        """Numbers that are not plain: with spaces, decimal commas or percent signs, for example."""
        written = self.text()
        text = plainer(written, mark).str.replace(r"\s*%$", "e-2")
        values = _finite(text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
        is_number = values.is_not_null()
        commas = is_number & text.str.contains(",")
        signs = is_number & written.str.ends_with("%")
        if signs.any():
            self.refuse(
                is_number & ~signs & (values != 0),
                "has no % sign, unlike other cells. Write all alike.",
            )
        if kind != "probability" and commas.any():
            self.refuse(
                is_number & text.str.contains(r"\."),
                f"has a point, but other cells a comma. {PLAINLY}",
            )
            if self.table.separator != ";" and written.filter(commas).str.contains(AMBIGUOUS).all():
                self.refuse(commas, f"may have a decimal comma or a thousands separator. {PLAINLY}")
        return values, bool(signs.any())


def _finite(values: pl.Series) -> pl.Series:
    is_finite = values.is_finite()
    return values if is_finite.all() else values.set(~is_finite.fill_null(True), None)


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().is_in(MISSING).fill_null(True)


def word(label: object) -> str | None:
    return None if (text := spelling(label)) in MISSING else text


def positives(
    words: pl.Series, rows: pl.Series, where: str, positive: object, option: str
) -> pl.Series:
    """Which labels are positive. A list of positive labels allows more than two classes."""
    counts = words.rename("word").value_counts().sort(["count", "word"], descending=[True, False])
    classes = counts["word"].to_list()
    named = list(map(word, positive if isinstance(positive, list) else [positive]))
    if len(classes) > 2 and not isinstance(positive, list):
        raise EvenoddsError(
            f"{where}, row {rows.filter(words == classes[2])[0]}: {classes[2]!r} is a third label "
            f"beside {classes[0]!r} and {classes[1]!r}. Correct it, or choose a column with two "
            "values."
        )
    if positive is None:
        try:
            return words.eq_missing(positive_class(classes))
        except EvenoddsError:
            raise EvenoddsError(
                f"{where}: the labels are {classes}. Name the positive one with {option}."
            ) from None
    if absent := [name for name in named if name not in classes]:
        raise EvenoddsError(
            f"{where}: no label is {absent[0]!r}. Give {option} one of {classes[:20]}."
        )
    return words.is_in(named)
