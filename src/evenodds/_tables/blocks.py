"""A text file, packed or not, as blocks of whole rows in UTF-8. Memory holds a few at a time."""

import codecs
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO, BinaryIO, TypeVar, cast

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.options import ReadOptions

BLOCK_BYTES = 1 << 22
FIRST_BYTES = 1 << 19  # the first block is read several times over, so it is short
MAX_ROW_BYTES = 1 << 25

Item = TypeVar("Item")


@dataclass(frozen=True)
class TextSource:
    """`rewind` gives the unpacked bytes from their start."""

    name: str
    rewind: Callable[[], IO[bytes]]
    share_read: Callable[[], float]  # of the file as it is stored; never too high
    options: ReadOptions

    def has_more_rows(
        self, limit: int, count: Callable[[bytes], int], *, mind_quotes: bool
    ) -> bool:
        """Count to the limit, unless the rows so far suggest that the file is far below it."""
        rows = 0
        for block in self.blocks(mind_quotes=mind_quotes):
            rows += count(block)
            if rows > limit or rows < self.share_read() * limit / 4:
                break
        return rows > limit

    def blocks(self, *, mind_quotes: bool = False) -> Iterator[bytes]:
        """Each ends with a line feed: with `mind_quotes`, one that is not between quotes."""
        pending = b""
        for chunk in self._chunks():
            if len(pending) > MAX_ROW_BYTES:
                raise EvenoddsError(
                    f"{self.name} has a line over the limit of 32 MB. Give a table with a line "
                    "for each row."
                )
            pending += chunk
            end = pending.rfind(b"\n") + 1
            # An odd quote with no partner within the limit is only a character.
            if mind_quotes and len(pending) <= MAX_ROW_BYTES and b'"' in pending:
                end = _last_row_end(pending, end)
            if end:
                yield pending[:end]
                pending = pending[end:]
        if pending:
            yield pending if pending.endswith(b"\n") else pending + b"\n"

    def _chunks(self) -> Iterator[bytes]:
        stream: IO[bytes] | codecs.StreamRecoder = self.rewind()
        if encoding := self.options.encoding:
            stream = codecs.EncodedFile(cast(BinaryIO, stream), "utf-8", encoding)
        chunk = stream.read(min(FIRST_BYTES, BLOCK_BYTES)).removeprefix(codecs.BOM_UTF8)
        start = chunk[: 1 << 16]
        is_old_mac = start.count(b"\r") > 2 * start.count(b"\n")
        while chunk:
            yield chunk.replace(b"\r", b"\n") if is_old_mac else chunk
            chunk = stream.read(BLOCK_BYTES)


def _last_row_end(text: bytes, end: int) -> int:
    """The last line's end, up to `end`, that has an even number of quotes before it."""
    quotes = count_bytes(memoryview(text)[:end], '"')
    while quotes % 2:
        start = text.rfind(b"\n", 0, text.rfind(b'"', 0, end)) + 1
        quotes -= text.count(b'"', start, end)
        end = start
    return end


def count_bytes(block: bytes | memoryview, character: str) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def as_text(block: bytes) -> pl.Series:
    """The block as one cell, for polars' quick regular expressions."""
    return pl.Series([block]).cast(pl.String)


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Make each item on another thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
