"""JSON Lines: an object on each line, whose keys are the columns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.blocks import TextSource, count_bytes, read_ahead
from evenodds._tables.failures import too_long
from evenodds._tables.quoting import outline_rows
from evenodds._tables.table import ROW, TableFile, check_width

LINE = "line"  # a batch's column with each object as it was written
NOT_FINITE = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')
CURE = "Write one object on each line, as pandas' to_json(orient='records', lines=True) does."


class JsonLinesTable(TableFile):
    def __init__(self, source: TextSource) -> None:
        self._source, self.name = source, source.name
        # A key may first appear on the last line, so finding the columns takes a pass of its own.
        # That pass is slow, so the keys of the first block serve to refuse a long file before it.
        self._count = 0
        limit = source.options.limit_rows(len(self._find_kinds(next(source.blocks()))))
        if limit and source.has_more_rows(limit, _count_lines, mind_quotes=False):
            raise too_long(source.name, limit)
        kinds: dict[str, set[pl.DataType]] = {}
        for block in source.blocks():
            for key, kind in self._find_kinds(block).items():
                kinds.setdefault(key, set()).add(kind)
            check_width(source.name, len(kinds))
            self._count += _count_lines(block)
        is_nested = all(kind.is_nested() for found in kinds.values() for kind in found)
        if (is_nested and self._count == 1) or not kinds:
            raise EvenoddsError(f"{source.name} is JSON, but not JSON Lines. {CURE}")
        self._schema = {key: _common_kind(found) for key, found in kinds.items()}
        super().__init__(source.name, list(kinds), replace(source.options, decimal="point"))

    def _find_kinds(self, block: bytes) -> pl.Schema:
        try:
            return pl.read_ndjson(_as_standard(block), infer_schema_length=None).schema
        except pl.exceptions.PolarsError:  # a broken line, or a key with values of several kinds
            keys: dict[str, object] = {}
            for number, line in enumerate(block.decode().split("\n"), self._count + 1):
                if line.strip():
                    keys |= self._parse_line(line, number)
            return pl.Schema(dict.fromkeys(keys, pl.String()))

    def _parse_line(self, line: str, number: int) -> dict[str, object]:
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(line), dict):
                return found
        raise EvenoddsError(f"{self.name}, line {number} is not a whole JSON object. {CURE}")

    def _is_longer(self, limit: int) -> bool:
        return self._count > limit

    def _read(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        return read_ahead(self._parse_blocks(columns))

    def _parse_blocks(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        schema = {key: self._schema[key] for key in (self.header[int(each)] for each in columns)}
        start = 1
        for block in self._source.blocks():
            lines = outline_rows(block, is_quoted=False).str.strip_chars().to_frame(LINE)
            filled = lines.with_row_index(ROW, start).filter(pl.col(LINE) != "")
            start += len(lines)
            if len(filled):
                cells = pl.read_ndjson(_as_standard(block), schema=schema)
                cells.columns = columns
                yield filled.hstack(cells)


def _count_lines(block: bytes) -> int:
    return count_bytes(block, "\n")


def _as_standard(block: bytes) -> bytes:
    """With null for the NaN and Infinity that Python's json module writes."""
    if b"NaN" in block or b"Infinity" in block:
        return NOT_FINITE.sub(lambda found: found[1] or b"null", block)
    return block


def _common_kind(kinds: set[pl.DataType]) -> pl.DataType:
    """Numbers and booleans keep their type. All else is text, and nested values are JSON text."""
    kinds = kinds - {pl.Null()}
    for kind in (pl.Boolean(), pl.Int64()):
        if kinds == {kind}:
            return kind
    return pl.Float64() if kinds and kinds <= {pl.Int64(), pl.Float64()} else pl.String()
