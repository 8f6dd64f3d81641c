"""What 1.234 and 1,234 mean in a column. Signs that disagree, or none, are an error."""

from typing import TYPE_CHECKING, NoReturn

import polars as pl

from evenodds._tables.numerals import OTHER_MARK, Notation, ambiguous, shows

if TYPE_CHECKING:
    from evenodds._tables.cells import Cells

NAMES = {".": "point", ",": "comma"}
SAMPLE_ROWS = 1000


def stated_notation(decimal: str | None) -> Notation | None:
    return Notation("." if decimal == "point" else ",", is_grouped=True) if decimal else None


def settle_notation(cells: "Cells", text: pl.Series, *, is_plain: bool) -> Notation | None:
    """The column's notation, from this batch's simplified text and from earlier batches.

    Plain numbers have no comma, and one point at most.
    """
    marks = "." if is_plain else ",."
    for mark in marks:
        _note(cells, text, Notation(mark, False))
        if not is_plain:
            _note(cells, text, Notation(OTHER_MARK[mark], True))
    if is_plain and _is_point_certain(cells):
        return cells.table.notations[cells.column]
    for mark in marks:
        if (is_open := text.str.contains(ambiguous(mark))).any():
            notation = stated_notation(cells.table.options.decimal) or _choose(cells, mark)
            if notation is None:
                _refuse_open(cells, is_open, mark)
            _record(cells, is_open, notation)
    return cells.table.notations.get(cells.column)


def _is_point_certain(cells: "Cells") -> bool:
    """The usual case, in which it is not worth looking for open cells."""
    table = cells.table
    signs = [
        table.notations.get(cells.column),
        (table.trained_notations or {}).get(cells.column),
        stated_notation(table.options.decimal),
    ]
    return signs[0] is not None and all(each.decimal == "." for each in signs if each)


def _refuse_open(cells: "Cells", is_open: pl.Series, mark: str) -> NoReturn:
    fault = f"may have a decimal {NAMES[mark]} or a thousands separator"
    if cells.table.notations.get(cells.column) == Notation(OTHER_MARK[mark], False):
        fault = f"has a {NAMES[mark]}, but other cells a {NAMES[OTHER_MARK[mark]]}"
    point, comma = (cells.table.options.spell("decimal", name) for name in NAMES.values())
    cells.fail(is_open.arg_true()[0], f"{fault}. Name the decimal mark, by {point} or {comma}.")


def _note(cells: "Cells", text: pl.Series, notation: Notation) -> None:
    known = cells.table.notations.get(cells.column)
    if known in (notation, Notation(notation.decimal, True)):
        return
    for part in (text.head(SAMPLE_ROWS), text):  # the first rows mostly suffice
        if (where := shows(part, notation)).any():
            _record(cells, where, notation)
            return


def _record(cells: "Cells", where: pl.Series, notation: Notation) -> None:
    """One column has one notation, so that no spelling means two numbers."""
    known = cells.table.notations.setdefault(cells.column, notation)
    if known.decimal != notation.decimal:
        cells.refuse(
            where,
            f"reads as having a decimal {NAMES[notation.decimal]}, but other cells a "
            f"{NAMES[known.decimal]}. Write all alike, or correct or add "
            f"{cells.table.options.spell('decimal', 'MARK')}.",
        )
    cells.table.notations[cells.column] = max(known, notation)


def _choose(cells: "Cells", mark: str) -> Notation | None:
    """The notation for the open cells with this mark.

    In a study's new rows, other rows can turn a reading into a refusal but never into another
    reading: the mark sets off thousands if it did in training, and only then.
    """
    table, other = cells.table, OTHER_MARK[mark]
    own = table.notations.get(cells.column)
    if own and own.decimal == other and not own.is_grouped:
        return None
    if table.trained_notations is None:
        return own or _guess(cells, mark)
    trained = table.trained_notations.get(cells.column)
    if trained and (trained.decimal == mark or trained.is_grouped):
        if own:
            return trained if own.decimal == trained.decimal else None
        return None if OTHER_MARK[trained.decimal] in _find_marks_nearby(cells) else trained
    if own:
        return own if own.decimal == mark else None
    return None if trained else _guess(cells, mark)


def _guess(cells: "Cells", mark: str) -> Notation | None:
    """A decimal mark, if the separator or other columns speak for that, and none against it."""
    nearby, separator = _find_marks_nearby(cells), cells.table.separator
    is_likely = {",": separator == ";", ".": separator not in (";", None) or "." in nearby}[mark]
    return Notation(mark, False) if is_likely and OTHER_MARK[mark] not in nearby else None


def _find_marks_nearby(cells: "Cells") -> set[str]:
    """The decimal marks that cells of any column show."""
    table = cells.table
    if table.decimal_marks is None:
        head = cells.batch.head(SAMPLE_ROWS).select(pl.selectors.string())
        text = pl.concat(head.get_columns()).unique().str.strip_chars(" %")
        table.decimal_marks = {
            mark
            for mark in OTHER_MARK
            if any(shows(text, Notation(mark, is_grouped)).any() for is_grouped in (False, True))
        }
    return table.decimal_marks
