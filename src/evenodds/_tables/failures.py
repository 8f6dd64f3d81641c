"""Libraries' complaints about a file, as errors that name the file and the cure."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.options import ReadOptions

POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
DAMAGE = (csv.Error, EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200].rstrip(".")


def empty_file(name: str) -> EvenoddsError:
    return EvenoddsError(f"{name} is empty. Give a table with a header and some rows.")


def too_long(name: str, limit: int) -> EvenoddsError:
    return EvenoddsError(
        f"{name} has more than the limit of {limit:,} rows. Use a random sample of them."
    )


@contextmanager
def explaining(name: str, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, *DAMAGE, *POLARS_ERRORS) as error:
        cause, cure = first_line(error), "Check that it is whole, or save it again."
        if isinstance(error, UnicodeError) or "invalid utf" in cause.casefold():
            cause = f"it is not {options.encoding or 'UTF-8'} text"
            cure = (
                f"Name its encoding, such as {options.spell('encoding', 'cp1252')} for Excel's "
                f"plain CSV, or {options.spell('encoding', 'utf-16')} for its Unicode text."
            )
        raise EvenoddsError(f"{name} cannot be read: {cause}. {cure}") from None
