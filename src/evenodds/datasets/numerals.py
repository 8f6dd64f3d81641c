"""Numbers as people and spreadsheets write them, in a column of trimmed text."""

import polars as pl

# Could be a whole number with a thousands separator, or have three decimals.
AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
SPACED = r"[1-9]\d{0,2}([\s'\u{2019}]\d{3})+([.,]\d+)?"
# Meant as a number, whether or not it can be read as one. Dates and ranges do not match.
NUMERAL = (
    r"^[-+(\u{2212}]?(\p{Sc}\s?-?)?"
    rf"({SPACED}|[\d.,]*\d[\d.,]*([eE][-+]?\d+)?)"
    r"\s*[%\p{Sc}]?[-)]?$"
)


def plainer(text: pl.Series) -> pl.Series:
    """With -5 for (5) and 5-, and without the thousands separators that are certain."""
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")
    text = _without(r"[\s'\u{2019}]", text, rf"^[+-]?{SPACED}$")
    for mark, decimal in ((",", r"\."), (r"\.", ",")):
        lead, group = r"^[+-]?[1-9]\d{0,2}", rf"({mark}\d{{3}})"
        # One cell with decimals too, or with two groups, settles what the mark is in all of them.
        if text.str.contains(rf"{lead}{group}+({decimal}\d+|{group})$").any():
            text = _without(mark, text, rf"{lead}{group}+({decimal}\d+)?$")
    return text


def _without(mark: str, text: pl.Series, where: str) -> pl.Series:
    matches = text.str.contains(where).fill_null(False)
    return text.str.replace_all(mark, "").zip_with(matches, text) if matches.any() else text
