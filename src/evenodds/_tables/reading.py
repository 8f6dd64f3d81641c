"""Opening a user's table. Its format is told by its content, and never by its name."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZipFile, is_zipfile

from evenodds._core import EvenoddsError, unknown
from evenodds._tables import arrays, parquet
from evenodds._tables.blocks import TextSource
from evenodds._tables.delimited import DelimitedTable
from evenodds._tables.failures import empty_file, explaining
from evenodds._tables.json_lines import CURE, JsonLinesTable
from evenodds._tables.options import ReadOptions
from evenodds._tables.table import TableFile

START_BYTES = 4096
UNPACKER_BUFFER_BYTES = 1 << 17
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson")
# Files that are no text, and are named as what they are.
UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    rb"ARROW1\0": "an Arrow or Feather file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x28\xb5\x2f\xfd": "packed with Zstandard",
    rb"(?s).{257}ustar[ \0]": "a tar archive",
    rb"(?s)PAR1.*\0|\x93NUMPY|PK\x03\x04|\x1f\x8b": "a binary file inside a packed one",
}


@contextmanager
def open_table(
    source: str, wanted: Sequence[str], options: ReadOptions | None = None
) -> Iterator[TableFile]:
    """The names of the wanted columns show where the header is. "-" is standard input."""
    options = options or ReadOptions()
    _check_encoding(options)
    name, path = "standard input" if source == "-" else source, Path(source)
    with ExitStack() as stack:
        if source == "-":
            file = stack.enter_context(_copy(sys.stdin.buffer))
        elif path.is_fifo() or path.is_char_device():
            file = stack.enter_context(_copy(stack.enter_context(path.open("rb"))))
        elif not path.is_dir():
            file = stack.enter_context(path.open("rb"))
        with explaining(name, options):
            if source != "-" and path.is_dir():
                table: TableFile = parquet.open_parquet(name, path, options)
            else:
                place = path if source != "-" and path.is_file() else file
                table = _open_file(name, file, place, wanted, options)
        yield table


def _check_encoding(options: ReadOptions) -> None:
    try:
        "a".encode(options.encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise EvenoddsError(
            f"There is no text encoding {options.encoding!r}. Give a name that Python knows, as "
            f"in {options.spell('encoding', 'cp1252')}."
        ) from None


@contextmanager
def _copy(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A pipe's content in a file without a name, which can be read more than once."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _open_file(
    name: str, file: IO[bytes], place: Path | IO[bytes], wanted: Sequence[str], options: ReadOptions
) -> TableFile:
    """`place` is the file's path if it has one, so that libraries can map it into memory."""
    start = file.read(START_BYTES)
    file.seek(0)
    # A header may start with PAR1 as well.
    if start.startswith(parquet.MAGIC) and (b"\0" in start or not re.search(rb"[\r\n]", start)):
        return parquet.open_parquet(name, place, options)
    if start.startswith(arrays.MAGIC):
        return arrays.open_npy(name, place, wanted, options)
    if start.startswith(ZIP):
        return _open_zip(name, file, wanted, options)
    unpack = next((each for magic, each in UNPACKERS.items() if re.match(magic, start)), None)
    size = max(1, os.fstat(file.fileno()).st_size)

    def rewind() -> IO[bytes]:
        file.seek(0)
        return unpack(file) if unpack else file

    def share_read() -> float:
        return (file.tell() - UNPACKER_BUFFER_BYTES) / size

    return _open_text(TextSource(name, rewind, share_read, options), wanted)


def _open_zip(name: str, file: IO[bytes], wanted: Sequence[str], options: ReadOptions) -> TableFile:
    if not is_zipfile(file):
        raise EvenoddsError(
            f"{name} cannot be read as xlsx, .npz or a zip archive. Check that it is whole."
        )
    archive = ZipFile(file)
    members = archive.namelist()
    if {"[Content_Types].xml", "mimetype"} & set(members):
        from evenodds._tables.workbook import open_workbook  # fastexcel is slow to import

        return open_workbook(name, file, archive, wanted, options)
    if members and all(member.endswith(".npy") for member in members):
        return arrays.open_npz(name, archive, wanted, options)
    member = archive.getinfo(_choose_member(name, members, options))
    try:
        stream = archive.open(member)
    except RuntimeError as error:  # a password, or a method of packing that Python lacks
        raise EvenoddsError(f"{name} is a zip archive that does not open. Unpack it.") from error

    def rewind() -> IO[bytes]:
        stream.seek(0)
        return stream

    def share_read() -> float:
        return stream.tell() / max(1, member.file_size)

    return _open_text(
        TextSource(f"{name} ({member.filename})", rewind, share_read, options), wanted
    )


def _choose_member(name: str, members: list[str], options: ReadOptions) -> str:
    """The archive's only table; folders, notes and the hidden files of macOS do not count."""
    files = [each for each in members if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX)", each)]
    if options.sheet is not None:
        tables = [each for each in files if options.sheet in (each, PurePosixPath(each).name)]
        if not tables:
            raise unknown("file in the archive", options.sheet, files)
    else:
        tables = [each for each in files if each.casefold().endswith(TABLE_ENDINGS)] or files
    if not tables:
        raise empty_file(name)
    if len(tables) > 1:
        raise EvenoddsError(
            f"{name} is a zip archive of several files: {tables[:20]}. Choose with "
            f"{options.spell('sheet', 'NAME')}."
        )
    return tables[0]


def _open_text(source: TextSource, wanted: Sequence[str]) -> TableFile:
    start = source.rewind().read(START_BYTES)
    for magic, kind in UNREAD.items():
        if re.match(magic, start):
            raise EvenoddsError(
                f"{source.name} is {kind}. Unpack it, or save the table as CSV, Parquet or xlsx."
            )
    text = start.decode(source.options.encoding or "utf-8", "replace").lstrip("\ufeff \t\r\n")
    if re.match(r'((```|//|#).*\n)?\{\s*["}]', text):
        return JsonLinesTable(source)
    if re.match(r"\[\s*[{\[]|\[\s*[-\d.]+\s*,", text):
        raise EvenoddsError(f"{source.name} is JSON, but not JSON Lines. {CURE}")
    return DelimitedTable(source, wanted)
