"""Users' table files, read in batches with every cell of a text file kept as text."""

import csv
import gzip
import io
import logging
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

import polars as pl

from evenodds._core import EvenoddsError, unknown

ROW = "row"  # as an editor or a spreadsheet numbers it; the other columns are named by position
SEPARATORS = ",;\t|"
HEAD_ROWS, HEAD_BYTES = 50, 1 << 20
BATCH_CELLS = 1_000_000
MAX_XLSX_BYTES = 50_000_000


def _plain(name: str) -> str:
    return " ".join(normalize("NFC", name).replace("_", " ").split()).casefold()


@dataclass(frozen=True)
class TableFile:
    name: str
    header: list[str]
    rows: pl.LazyFrame
    first_row: int
    separator: str | None = None
    estimated_rows: int = 0
    thousands_marks: dict[str, str | None] = field(default_factory=dict)  # filled in while reading

    def column(self, name: str) -> str:
        """The column of that name; failing that, of that name in another case or spacing."""
        for same in (str, _plain):
            found = [i for i, cell in enumerate(self.header) if same(cell) == same(name)]
            if len(found) > 1:
                raise EvenoddsError(
                    f"{self.name} has {len(found)} columns named {name!r}. Rename all but one."
                )
            if found:
                return str(found[0])
        raise EvenoddsError(f"{self.name}: {unknown('column', name, filter(None, self.header))}")

    def title(self, column: str) -> str:
        return self.header[int(column)].strip()

    def check_size(self, rows: int, limit: int) -> None:
        """The estimate from a text file's first lines is rough, so it refuses only far over."""
        if max(rows, self.estimated_rows // (4 if self.separator else 1)) > limit:
            raise EvenoddsError(
                f"{self.name} has more than the limit of {limit:,} rows. Use a random sample of "
                "them."
            )

    def batches(self) -> Iterator[pl.DataFrame]:
        """Every column, so that a row with too many cells is noticed. Empty rows are left out."""
        size, start = BATCH_CELLS // len(self.header) + 1, self.first_row
        with _reading(self.name):
            for batch in self.rows.collect_batches(chunk_size=size):
                numbered = batch.with_row_index(ROW, start)
                start += len(batch)
                if batch.select(_is_blank("0").any()).item():
                    numbered = numbered.filter(~pl.all_horizontal(map(_is_blank, batch.columns)))
                if len(numbered):
                    yield numbered


def _is_blank(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_chars().fill_null("") == ""


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (
        UnicodeError,
        csv.Error,
        EOFError,
        zlib.error,
        OSError,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).partition("\n")[0]
        cure = "Check that it is whole, and that its quotes are closed."
        if isinstance(error, UnicodeError) or "utf" in cause.casefold():
            cause, cure = "it is not UTF-8 text", "Save it as CSV in UTF-8, Parquet or xlsx."
        elif "more fields" in cause:
            cause = "a row has more cells than the header"
            cure = (
                "Name every column, and quote cells that hold the separator, such as decimal "
                "commas."
            )
        raise EvenoddsError(f"{name} cannot be read: {cause}. {cure}") from None


@contextmanager
def open_table(source: str, wanted: Sequence[str], sheet: str | None = None) -> Iterator[TableFile]:
    """The header is the row that names the most of the wanted columns. "-" is standard input."""
    with ExitStack() as stack:
        name, path = source, Path(source)
        if source == "-" or path.is_fifo() or path.is_char_device():
            stream = sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
            name = "standard input"
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "in")
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        with path.open("rb") as file:
            magic = file.read(4)
        with _reading(name):
            if magic == b"PAR1":
                table = _parquet(name, path)
            elif magic == b"PK\x03\x04":
                table = _xlsx(name, path, wanted, sheet)
            else:
                table = _text(name, path, wanted, is_zipped=magic.startswith(b"\x1f\x8b"))
        yield table


def _by_position(rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.select(pl.nth(i).alias(str(i)) for i in range(len(rows.collect_schema())))


def _parquet(name: str, path: Path) -> TableFile:
    rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    count = rows.select(pl.len()).collect().item()
    return TableFile(name, rows.collect_schema().names(), _by_position(rows), 1, None, count)


def _likeness(cells: Sequence[str], wanted: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like the header: by the names it has, then by its filled cells."""
    plain = set(map(_plain, cells))
    return sum(_plain(name) in plain for name in wanted), sum(bool(cell.strip()) for cell in cells)


def _text(name: str, path: Path, wanted: Sequence[str], *, is_zipped: bool) -> TableFile:
    with gzip.open(path) if is_zipped else path.open("rb") as file:
        lines = [file.readline(HEAD_BYTES) for _ in range(HEAD_ROWS)]
    candidates = []
    for separator in SEPARATORS:
        text = io.StringIO(b"".join(lines).decode("utf-8-sig"), newline="")
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        candidates += [(cells, separator, reader.line_num) for cells in reader if cells]
    if not candidates:
        raise EvenoddsError(f"{name} is empty. Give a table with a header and some rows.")
    header, separator, skipped = max(candidates, key=lambda each: _likeness(each[0], wanted))
    is_mac = b"\r" in lines[0].rstrip(b"\r\n") and not lines[1]
    rows = pl.scan_csv(
        path,
        glob=False,
        has_header=False,
        separator=separator,
        eol_char="\r" if is_mac else "\n",
        skip_lines=skipped - 1,
        schema={str(i): pl.String for i in range(len(header))},
        missing_columns="insert",
    ).slice(1)
    count = path.stat().st_size * HEAD_ROWS // sum(map(len, lines))
    return TableFile(name, header, rows, skipped + 1, separator, count)


def _xlsx(name: str, path: Path, wanted: Sequence[str], sheet: str | None) -> TableFile:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of every empty column
    if path.stat().st_size > MAX_XLSX_BYTES:
        raise EvenoddsError(
            f"{name} is over the limit of 50 MB for xlsx. Save it as CSV or Parquet."
        )
    try:
        book = fastexcel.read_excel(path.read_bytes())
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        candidates = []
        for title in [sheet] if sheet else book.sheet_names:
            head = book.load_sheet(
                title, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string"
            )
            for number, row in enumerate(head.to_polars().rows()):
                candidates.append(([cell or "" for cell in row], title, number))
        if not candidates:
            raise EvenoddsError(f"{name} is empty. Give a table with a header and some rows.")
        header, title, number = max(candidates, key=lambda each: _likeness(each[0], wanted))
        sheets = {each[1] for each in candidates if _likeness(each[0], wanted)[0] == len(wanted)}
        if len(sheets) > 1:
            raise EvenoddsError(
                f"{name} has those columns on the sheets {sorted(sheets)}. Choose with --sheet."
            )
        # Read again with types: as text, numbers would be rounded.
        body = book.load_sheet(
            title, header_row=None, skip_rows=number + 1, schema_sample_rows=None
        ).to_polars()
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise EvenoddsError(f"{name} cannot be read as xlsx: {cause}. Save it again.") from None
    return TableFile(
        name,
        header,
        _by_position(body.select(map(_as_shown, body)).lazy()),
        number + 2,
        None,
        len(body),
    )


def _as_shown(column: pl.Series) -> pl.Series:
    """A spreadsheet keeps whole numbers as floats, and dates as midnights."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**63)).all():
        return column.cast(pl.Int64)
    if isinstance(column.dtype, pl.Datetime) and (column.dt.truncate("1d") == column).all():
        return column.dt.date()
    return column
