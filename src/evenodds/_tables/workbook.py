"""A sheet of an xlsx file."""

import logging
import re
from collections.abc import Sequence
from functools import partial
from typing import IO
from zipfile import ZipFile

import fastexcel
import polars as pl

from evenodds._core import EvenoddsError, unknown
from evenodds._tables.failures import empty_file, first_line
from evenodds._tables.frames import FrameTable
from evenodds._tables.headers import HEAD_ROWS, count_filled, count_named
from evenodds._tables.numerals import ambiguous
from evenodds._tables.options import ReadOptions

MAX_BYTES, MAX_UNPACKED_BYTES, MAX_CELLS = 50_000_000, 600_000_000, 20_000_000
SMALL_SHEET_BYTES = 1 << 18
DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>(?!</)')


class Sheet(FrameTable):
    is_for_people = True


def open_workbook(
    name: str, file: IO[bytes], archive: ZipFile, wanted: Sequence[str], options: ReadOptions
) -> Sheet:
    _check_size(name, archive)
    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of every empty column
    file.seek(0)
    try:
        book = fastexcel.read_excel(file.read())
        header, title, number = _find_header(name, book, wanted, options)
        body = _read_body(book, title, number + 1)
    except fastexcel.FastExcelError as error:
        raise EvenoddsError(
            f"{name} cannot be read as xlsx: {first_line(error)}. Save it again."
        ) from None
    return Sheet(name, body.lazy(), options, header, first_row=number + 2)


def _check_size(name: str, archive: ZipFile) -> None:
    """fastexcel sets memory aside for every cell up to the farthest, and aborts if it cannot."""
    members = archive.infolist()
    if (
        sum(member.compress_size for member in members) > MAX_BYTES
        or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES
    ):
        raise EvenoddsError(
            f"{name} is over the limit for xlsx of 50 MB, or 600 MB unpacked. Save it as CSV or "
            "Parquet."
        )
    for member in members:
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            with archive.open(member) as sheet:
                _check_extent(name, sheet)


def _check_extent(name: str, sheet: IO[bytes]) -> None:
    text = sheet.read(SMALL_SHEET_BYTES)
    # A large sheet's stated extent saves a pass. It is optional, and counts formats without values.
    stated = DIMENSION.search(text) if len(text) == SMALL_SHEET_BYTES else None
    if stated and _count_cells(stated[1], int(stated[2])) <= MAX_CELLS:
        return
    column, row = b"A", 1
    while text:
        text += (more := sheet.read(1 << 22))
        if cells := FILLED_CELL.findall(text):
            column = max({column, *(cell[0] for cell in cells)}, key=lambda each: (len(each), each))
            row = max(row, int(cells[-1][1]))
        if _count_cells(column, row) > MAX_CELLS:
            raise EvenoddsError(
                f"{name} has a sheet that reaches {column.decode()}{row}, over the limit of "
                f"{MAX_CELLS:,} cells for xlsx. Delete stray cells out there, or save it as CSV."
            )
        text = text[-200:] if more else b""  # a cell may straddle two reads


def _count_cells(column: bytes, rows: int) -> int:
    return rows * sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(column)))


def _find_header(
    name: str, book: fastexcel.ExcelReader, wanted: Sequence[str], options: ReadOptions
) -> tuple[list[str], str, int]:
    """The header's cells, its sheet, and how many rows lie above it."""
    if options.sheet is not None and options.sheet not in book.sheet_names:
        raise unknown("sheet", options.sheet, book.sheet_names)
    candidates = []
    for title in [options.sheet] if options.sheet else book.sheet_names:
        head = book.load_sheet(
            title, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string"
        )
        for number, row in enumerate(head.to_polars().rows()):
            candidates.append(([cell or "" for cell in row], title, number))
    if not candidates:
        raise empty_file(name)
    sheets = {title for cells, title, _ in candidates if count_named(cells, wanted) == len(wanted)}
    if len(sheets) > 1:
        raise EvenoddsError(
            f"{name} has those columns on the sheets {sorted(sheets)}. Choose with "
            f"{options.spell('sheet', 'NAME')}."
        )
    return max(candidates, key=lambda each: (count_named(each[0], wanted), count_filled(each[0])))


def _read_body(book: fastexcel.ExcelReader, title: str, skipped: int) -> pl.DataFrame:
    """fastexcel makes text of a column that mixes numbers and text, with only nine decimals."""
    load = partial(
        book.load_sheet, title, header_row=None, skip_rows=skipped, schema_sample_rows=None
    )
    body = load().to_polars()
    mixed = [
        column.name
        for column in body.select(pl.selectors.string())
        if column.cast(pl.Float64, strict=False).count()
    ]
    if mixed:
        exact = load(dtypes="float").to_polars()
        body = body.with_columns(_unround(body[name], exact[name]) for name in mixed)
    if any(body[name].str.contains(ambiguous(".")).any() for name in mixed):
        flags = load(dtypes="boolean").to_polars()  # null for text, and not for a number
        for name in mixed:
            # A fourth decimal keeps the number 2.013 from being read as the text for 2013.
            padded = body[name].str.replace(ambiguous("."), "${0}0")
            body = body.with_columns(padded.zip_with(flags[name].is_not_null(), body[name]))
    return body.select(map(_as_shown, body))


def _unround(text: pl.Series, exact: pl.Series) -> pl.Series:
    is_rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
    return exact.cast(pl.String).zip_with(is_rounded, text)


def _as_shown(column: pl.Series) -> pl.Series:
    """A spreadsheet keeps whole numbers as floats, and dates as midnights."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**63)).all():
        return column.cast(pl.Int64)
    if isinstance(column.dtype, pl.Datetime) and (column.dt.truncate("1d") == column).all():
        return column.dt.date()
    return column
