"""Numbers as people and spreadsheets write them, in a column of trimmed text.

Most show what they mean. Only those like 1.234 and 1,234 need to be told their notation.
"""

from typing import NamedTuple

import polars as pl

OTHER_MARK = {".": ",", ",": "."}
LEAD = r"[+-]?[1-9]\d{0,2}"
SPACED = r"[1-9]\d{0,2}([\s'\u{2019}]\d{3})+([.,]\d+)?"
# Meant as a number, whether or not it can be read as one. Dates and ranges do not match.
NUMERAL = (
    r"^[-+(\u{2212}]?(\p{Sc}\s?-?)?"
    rf"({SPACED}|[\d.,]*\d[\d.,]*([eE][-+]?\d+)?)"
    r"\s*[%\p{Sc}]?[-)]?$"
)


class Notation(NamedTuple):
    """The decimal mark, and whether the other mark is known to set off thousands."""

    decimal: str
    is_grouped: bool


def ambiguous(mark: str) -> str:
    """The pattern of what may be a whole number over a thousand, or have three decimals."""
    return rf"^{LEAD}[{mark}]\d{{3}}$"


def _grouped(mark: str) -> str:
    """The pattern of a number whose decimals, or second group, show that `mark` is no decimal."""
    group = rf"([{mark}]\d{{3}})"
    return rf"^{LEAD}{group}+([{OTHER_MARK[mark]}]\d+|{group})$"


def shows(text: pl.Series, notation: Notation) -> pl.Series:
    """Which cells can be read only in that notation."""
    if notation.is_grouped:
        return text.str.contains(_grouped(OTHER_MARK[notation.decimal]))
    has_decimals = text.str.contains(rf"^[+-]?\d*[{notation.decimal}]\d+([eE][+-]?\d+)?$")
    return has_decimals & ~text.str.contains(ambiguous(notation.decimal))


def simplify(text: pl.Series) -> pl.Series:
    """With -5 for (5) and 5-, 5e-2 for 5%, and no spaces or apostrophes between thousands."""
    if not text.str.contains(r"[^0-9.,]").any():
        return text
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")
    return _without(r"[\s'\u{2019}]", text, rf"^[+-]?{SPACED}$").str.replace(r"\s*%$", "e-2")


def parse(text: pl.Series, notation: Notation | None) -> pl.Series:
    """Simplified text as numbers, and null where it is none. With no notation, no thousands."""
    if notation and notation.is_grouped:
        mark = OTHER_MARK[notation.decimal]
        text = _without(f"[{mark}]", text, f"{_grouped(mark)}|{ambiguous(mark)}")
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _without(mark: str, text: pl.Series, where: str) -> pl.Series:
    matches = text.str.contains(where).fill_null(False)
    return text.str.replace_all(mark, "").zip_with(matches, text) if matches.any() else text
