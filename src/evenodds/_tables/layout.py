"""The separator and the header of delimited text, as its first rows show them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from evenodds._tables.blocks import MAX_ROW_BYTES
from evenodds._tables.headers import (
    HEAD_ROWS,
    NUMBER,
    count_filled,
    count_named,
    lacks_header,
    number_columns,
)

SEPARATORS = ",;\t| "


@dataclass(frozen=True)
class Layout:
    header: list[str]
    separator: str
    rows_above: int  # the data; the header is one of them
    bytes_above: int


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    separator: str
    number: int
    end: int  # in bytes
    text: str

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")


def find_layout(block: bytes, wanted: Sequence[str], *, quotes: bool) -> Layout | None:
    """The header is the row that names the most of the wanted columns. None if there is no row."""
    heads = {separator: _head(block, separator, quotes=quotes) for separator in SEPARATORS}
    if not any(heads.values()):
        return None
    ranked = []
    for separator, rows in heads.items():
        if rows and lacks_header([row.cells for row in rows], wanted):
            rivals = (head[0].cells for head in heads.values() if head)
            # Between commas, 0,5 is two numbers; it is one if another separator shows.
            if len(rows[0].cells) > 1 or all(len(cells) == 1 for cells in rivals):
                return Layout(number_columns(len(rows[0].cells), wanted), separator, 0, 0)
        for index, row in enumerate(rows):
            ranked.append((_likeness(row, rows[index + 1 :], wanted), row, rows[index + 1 :]))
    _, header, below = max(ranked, key=lambda each: each[0])
    names = ["", *header.cells] if _has_row_names(header, below) else header.cells
    separator = header.separator
    if len(names) == 1 and any("," in row.text for row in below):
        are_numbers = all(re.fullmatch(NUMBER, row.text.strip()) for row in below)
        separator = ";" if are_numbers else separator  # one column with decimal commas
    return Layout(names, separator, header.number, header.end)


def _head(block: bytes, separator: str, *, quotes: bool) -> list[_Row]:
    """The first rows that are not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    lines: list[bytes] = []

    def decode(line: bytes) -> str:
        lines.append(line)
        text = line.decode().replace("\r", "")
        return text.strip(" \n") if separator == " " else text

    reader = csv.reader(
        map(decode, io.BytesIO(block)),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )
    rows, end = [], 0
    for number, cells in enumerate(islice(reader, HEAD_ROWS), 1):
        end += sum(map(len, lines))
        if separator == " " and cells[:1] == ["#"]:
            cells = cells[1:]
        if any(map(str.strip, cells)):
            rows.append(_Row(cells, separator, number, end, lines[0].decode()))
        lines.clear()
    return rows


def _likeness(row: _Row, below: list[_Row], wanted: Sequence[str]) -> tuple[int, ...]:
    """A title or a comment may name the columns too, but it is seldom as wide as the data."""
    named, width = count_named(row.cells, wanted), len(row.cells)
    data = [each.cells for each in below[-3:]]
    fits = not data or any(len(cells) in (width, width + 1) for cells in data)
    if row.separator == " " and not fits:
        named = 0
    is_split = width > 1 or not any(mark in row.text for mark in SEPARATORS.strip(" "))
    is_plain = not row.is_comment and is_split
    return named, is_plain, row.separator != " ", fits, count_filled(row.cells)


def _has_row_names(header: _Row, below: list[_Row]) -> bool:
    """R's write.table starts each row with a name of its own, for which the header has no cell."""
    width = len(header.cells) + 1
    if not below or any(len(row.cells) != width for row in below):
        return False
    # Between commas, the extra cell may be half of a decimal number. R would quote the names.
    if header.separator == "," and not all(row.text.startswith('"') for row in [header, *below]):
        return False
    are_distinct = len({row.cells[0] for row in below}) == len(below)
    return are_distinct and any(row.cells[-1].strip() for row in below)
