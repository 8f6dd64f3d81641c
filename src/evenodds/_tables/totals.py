"""Rows that sum up a table, at its top or its bottom."""

import re
import sys

import polars as pl

TOTAL = (
    r"((grand|sub|overall)[ -]?)?totals?|total g[eé]n[eé]ral|totale|totaal|sum|summe|suma"
    r"|gesamt(summe|ergebnis)?|insgesamt|итого|合計|合计|总计|総計|합계"
)
# These may as well be categories, and it takes more rows without them to tell.
SUMMARY = r"average|avg|mean|median|overall|all|mittelwert|durchschnitt|moyenne"
LEAST_ROWS = {TOTAL: 2, SUMMARY: 20}
BOTTOM_ROWS = 3


def drop_totals(name: str, batch: pl.DataFrame, *, top: bool, bottom: bool) -> pl.DataFrame:
    """Leave out, and name, the total in the first row and those in the last few."""
    for index in [-1] * (BOTTOM_ROWS if bottom else 0) + ([0] if top else []):
        if len(batch) and (title := _total_title(batch, index)):
            row = batch.row(index)[0]
            print(f"{name}, row {row}: left out as a total ({title!r}).", file=sys.stderr)
            batch = batch.head(-1) if index else batch.slice(1)
    return batch


def _total_title(batch: pl.DataFrame, index: int) -> str | None:
    """The row's first cell with a letter, if that says total and no other row's does."""
    for position, cell in enumerate(batch.row(index)):
        if isinstance(cell, str) and any(map(str.isalpha, cell)):
            for words, least in LEAST_ROWS.items():
                if len(batch) > least and re.fullmatch(rf"(?i)\s*({words})[\s:.]*", cell):
                    column = batch.to_series(position).str.strip_chars().str.to_lowercase()
                    return cell.strip() if (column == column[index]).sum() == 1 else None
            return None
    return None
