"""CSV and its kin, with every cell kept as text."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.blocks import TextSource, as_text, count_bytes, read_ahead
from evenodds._tables.failures import empty_file
from evenodds._tables.headers import HEAD_ROWS
from evenodds._tables.layout import find_layout
from evenodds._tables.quoting import find_swallowed, mend_quotes, outline_rows
from evenodds._tables.table import ROW, TableFile

HEAD_BYTES = 1 << 20


class DelimitedTable(TableFile):
    is_for_people = True
    separator: str

    def __init__(self, source: TextSource, wanted: Sequence[str]) -> None:
        self._source, self._has_quotes = source, source.options.quotes is not False
        head = b""
        for block in source.blocks(mind_quotes=self._has_quotes):
            head += block
            if len(head) >= HEAD_BYTES or count_bytes(head, "\n") > 10 * HEAD_ROWS:
                break
        if head[:100].count(0) > 5:
            raise UnicodeError  # UTF-16 without its mark would pass for UTF-8
        if not (layout := find_layout(head, wanted, quotes=self._has_quotes)):
            raise empty_file(source.name)
        super().__init__(source.name, layout.header, source.options)
        self.separator, self._layout = layout.separator, layout

    def _is_longer(self, limit: int) -> bool:
        def count(block: bytes) -> int:
            if self._has_quotes and b'"' in block:
                return len(outline_rows(block, is_quoted=True))
            return count_bytes(block, "\n")

        lines = limit + self._layout.rows_above
        return self._source.has_more_rows(lines, count, mind_quotes=self._has_quotes)

    def _read(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        return read_ahead(self._parse_blocks())

    def _parse_blocks(self) -> Iterator[pl.DataFrame]:
        skip, start = self._layout.bytes_above, self._layout.rows_above + 1
        for block in self._source.blocks(mind_quotes=self._has_quotes):
            block, skip = block[skip:], max(0, skip - len(block))
            if block:
                batch, rows = self._parse(block, start)
                start += rows
                yield batch

    def _parse(self, block: bytes, start: int) -> tuple[pl.DataFrame, int]:
        """The block's rows without its blank lines, and how many there are with them."""
        is_quoted = self._has_quotes and b'"' in block
        if is_quoted:
            block = mend_quotes(block, self.separator)
        if self.separator == " ":
            block = _squeeze(block, is_quoted=is_quoted)
        try:
            cells = self._split(block, is_quoted=is_quoted, truncate=False)
        except pl.exceptions.ComputeError:
            cells = self._split(block, is_quoted=is_quoted, truncate=True)
            self._check_surplus(outline_rows(block, is_quoted=is_quoted), cells, start)
        if is_quoted and self.options.quotes is None and len(cells) < count_bytes(block, "\n"):
            self._check_quotes(cells, start)
        batch, first, last = cells.with_row_index(ROW, start), cells[:, 0], cells[:, -1]
        if self.separator == " " and (is_short := last.is_null() & first.is_not_null()).any():
            self._fail(
                start + is_short.arg_true()[0],
                "there are fewer cells than in the header, and spaces do not show which is "
                "missing. Write NA there, or separate the cells by commas or tabs.",
            )
        if cells.width > 1 and first.has_nulls() and (first.is_null() & last.is_null()).any():
            lines = outline_rows(block, is_quoted=is_quoted)
            batch = batch.filter(lines.str.strip_chars("\r") != "")
        return batch, len(cells)

    def _split(self, block: bytes, *, is_quoted: bool, truncate: bool) -> pl.DataFrame:
        # polars sizes up the first line, and unpacks a block that starts like a packed file.
        opening = self.separator.join(self.columns).encode() + b"\n"
        return pl.read_csv(
            opening + block,
            separator=self.separator,
            quote_char='"' if is_quoted else None,
            schema=dict.fromkeys(self.columns, pl.String),
            truncate_ragged_lines=truncate,
        )

    def _check_surplus(self, lines: pl.Series, cells: pl.DataFrame, start: int) -> None:
        """Separators that only trail are harmless."""

        def is_longer(lines: pl.Series) -> pl.Series:
            return lines.str.count_matches(self.separator, literal=True) >= cells.width

        trimmed = lines.str.strip_chars_end(f'{self.separator} \r"')
        is_wrong, is_filled = is_longer(trimmed), trimmed != ""
        if not is_wrong.any() and (is_filled & ~is_longer(lines) & cells[:, -1].is_null()).any():
            # Where the last cell may be empty, a row that ends in one more may have slipped.
            is_wrong = is_longer(lines) & cells[:, -1].is_not_null()
        if is_wrong.any():
            self._fail(
                start + is_wrong.arg_true()[0],
                "there are more cells than the header names. Name every column, row names too, and "
                "quote cells that hold the separator, such as decimal commas.",
            )

    def _check_quotes(self, cells: pl.DataFrame, start: int) -> None:
        if (index := find_swallowed(cells, self.separator)) is not None:
            self._fail(
                start + index,
                "a quote opens here, and closes on a later line that looks like a row of its own. "
                f"If it is one, add {self.options.spell('quotes', False)}; if the lines are one "
                f"cell, {self.options.spell('quotes', True)}.",
            )

    def _fail(self, row: int, fault: str) -> NoReturn:
        raise EvenoddsError(f"{self.name}, row {row}: {fault}")


def _squeeze(block: bytes, *, is_quoted: bool) -> bytes:
    """With one space between cells, and none around a row."""
    quoted = '"[^"]*"' if is_quoted else r"\z"
    text: str = as_text(block).str.replace_all(rf"(?mR)({quoted})|^ +| +$|( ) +", "$1$2").item()
    return text.encode()
