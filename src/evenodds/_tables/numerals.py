"""Numbers as people and spreadsheets write them, in a column of trimmed text."""

import polars as pl

LEAD = r"^[+-]?[1-9]\d{0,2}"
# Could be a whole number with a thousands separator, or have three decimals.
AMBIGUOUS = LEAD + r"[.,]\d{3}$"
SPACED = r"[1-9]\d{0,2}([\s'\u{2019}]\d{3})+([.,]\d+)?"
# Meant as a number, whether or not it can be read as one. Dates and ranges do not match.
NUMERAL = (
    r"^[-+(\u{2212}]?(\p{Sc}\s?-?)?"
    rf"({SPACED}|[\d.,]*\d[\d.,]*([eE][-+]?\d+)?)"
    r"\s*[%\p{Sc}]?[-)]?$"
)


def thousands_mark(text: pl.Series) -> str | None:
    """A comma or a point, if a cell with decimals too, or with two groups, settles which."""
    signed = _signed(text)
    for mark, decimal in (",.", ".,"):
        group = rf"([{mark}]\d{{3}})"
        if signed.str.contains(rf"{LEAD}{group}+([{decimal}]\d+|{group})$").any():
            return mark
    return None


def plainer(text: pl.Series, mark: str | None) -> pl.Series:
    """With a leading minus, and without spaces, apostrophes or `mark` between thousands."""
    text = _without(r"[\s'\u{2019}]", _signed(text), rf"^[+-]?{SPACED}$")
    if mark:
        text = _without(f"[{mark}]", text, rf"{LEAD}([{mark}]\d{{3}})+([^\d{mark}]\d+)?$")
    return text


def _signed(text: pl.Series) -> pl.Series:
    """With -5 for (5) and 5-."""
    return text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")


def _without(mark: str, text: pl.Series, where: str) -> pl.Series:
    matches = text.str.contains(where).fill_null(False)
    return text.str.replace_all(mark, "").zip_with(matches, text) if matches.any() else text
