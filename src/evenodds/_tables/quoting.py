"""Quotes in delimited text. They enclose a whole cell, or else they are characters like others."""

import re

import numpy as np
import polars as pl

from evenodds._tables.blocks import as_text
from evenodds._tables.headers import NUMBER


def mend_quotes(block: bytes, separator: str) -> bytes:
    """The block as polars needs it: with a cell such as `5" nail` quoted in full."""
    if _is_regular(block, separator):
        return block
    padding = "" if separator == " " else " *"
    enclosed = rf'{padding}("(?:[^"]++|"")*+"){padding}(?=[{separator}\r\n])'
    stray = rf'[^"{separator}\n]*+"[^{separator}\r\n]*+'
    return re.sub(
        rf"(?<![^{separator}\n])(?:{enclosed}|{stray})".encode(),
        lambda found: found[1] or b'"' + found[0].replace(b'"', b'""') + b'"',
        block,
    )


def _is_regular(block: bytes, separator: str) -> bool:
    """Whether the quotes pair up, and each pair starts and ends at a cell's edge or at another."""
    codes = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    # The block ends with a line feed, which index -1 finds before its start too.
    before, after = codes[quotes[::2] - 1].tobytes(), codes[quotes[1::2] + 1].tobytes()
    edges = f'{separator}\n\r"'.encode()
    return len(before) == len(after) and not (before + after).translate(None, edges)


def outline_rows(block: bytes, *, is_quoted: bool) -> pl.Series:
    """A line for each row of a mended block, with a letter in place of each quoted text."""
    text = as_text(block)
    if is_quoted:
        text = text.str.replace_all(r'"[^"]+"', "q")
    lines: pl.Series = text.str.split("\n")[0]
    return lines.head(-1)


def find_swallowed(cells: pl.DataFrame, separator: str) -> int | None:
    """The index of a row that is likely several: one's text opens a quote, a later one's closes it.

    Its first and last lines would each be a full row, with a number in the same column.
    """
    rows = cells.select(pl.concat_str(pl.all().fill_null(""), separator=separator)).to_series()
    indices = rows.str.contains("\n", literal=True).arg_true()
    lines = rows.gather(indices).str.split("\n")
    first, last = (lines.list.get(end).str.split(separator) for end in (0, -1))
    is_full = (first.list.len() == cells.width) & (last.list.len() >= cells.width)
    for index, *ends in zip(
        *(each.filter(is_full) for each in (indices, first, last)), strict=True
    ):
        for pair in zip(*ends, strict=False):
            if all(re.fullmatch(NUMBER, each.rstrip("% \r")) for each in pair):
                return int(index)
    return None
