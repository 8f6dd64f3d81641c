"""`evenodds apply`"""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from evenodds import calibration
from evenodds._core import EvenoddsError, Floats
from evenodds._tables import ROW, Cells, TableFile, extend, open_table
from evenodds.calibration import Fitted, load_any
from evenodds.cli._common import check_free, expand_patterns, naming_the_row, read_options

if TYPE_CHECKING:
    from evenodds.calibration import FittedColumns

NAMED_GROUPS = 5


def run(options: Namespace) -> None:
    check_free(options, options.output)
    fitted = load_any(options.calibrator)
    if options.base_rate:
        fitted = fitted.with_base_rate(options.base_rate)
    scores, by = _score_columns(fitted, options), _group_column(fitted, options)
    names = [options.column]
    if not isinstance(fitted, Fitted):
        names = [f"{options.column}_{each}" for each in fitted.classes]
    with open_table(options.file, [*scores, by] if by else scores, read_options(options)) as table:
        calibrate = _Batches(fitted, table, scores, by, options)
        keep = options.keep_missing
        extend(table, options.output, names, calibrate, overwrite=options.force, keep_empty=keep)
    if missing := calibrate.missing:
        print(f"{missing:,} rows have no readable score; their new cell is empty.", file=sys.stderr)
    if strangers := calibrate.strangers:
        shown = sorted(calibrate.new_groups)
        named = ", ".join(map(repr, shown[:NAMED_GROUPS]))
        more = " and more" if len(shown) > NAMED_GROUPS else ""
        print(
            f"{strangers:,} rows of new groups got the common calibrator: {named}{more}.",
            file=sys.stderr,
        )


def _score_columns(fitted: "Fitted | FittedColumns", options: Namespace) -> Sequence[str]:
    """In the order that the calibrator takes them."""
    known = filter(None, [fitted.column]) if isinstance(fitted, Fitted) else fitted.names
    given = expand_patterns(options.score, options) if options.score else list(known)
    if not given:
        raise EvenoddsError("The calibrator does not name its scores. Name them with --score.")
    if not isinstance(fitted, Fitted):
        return [given[i] for i in calibration.column_order(given, fitted.classes, fitted.names)]
    if len(given) > 1:
        raise EvenoddsError("This calibrator takes one column of scores. Give --score just one.")
    return given


def _group_column(fitted: "Fitted | FittedColumns", options: Namespace) -> str | None:
    by: str | None = options.by or (fitted.groups.column if fitted.groups else None)
    calibration.check_grouping(fitted.groups, has_groups=bool(by))
    return by


class _Batches:
    """Calibrates each batch, and counts the rows without a score and those of new groups."""

    def __init__(
        self,
        fitted: "Fitted | FittedColumns",
        table: TableFile,
        scores: Sequence[str],
        by: str | None,
        options: Namespace,
    ) -> None:
        self._fitted, self._table, self._options = fitted, table, options
        self._columns = [table.column(name) for name in scores]
        if len(set(self._columns)) < len(scores):
            raise EvenoddsError("Each class needs a column of its own. Give --score one for each.")
        self._by = table.column(by) if by else None
        self._is_checked = False
        self.missing = self.strangers = 0
        self.new_groups: set[str] = set()  # enough of them to name some

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        scores = np.column_stack([self._read(batch, column) for column in self._columns])
        is_present = np.asarray(~np.isnan(scores).any(axis=1))
        if is_present.all():
            return pl.DataFrame(self._predict(scores, batch), orient="row")
        self.missing += int((~is_present).sum())
        found = np.full(scores.shape, np.nan)
        if is_present.any():
            found[is_present] = self._predict(scores[is_present], batch.filter(is_present))
        return pl.DataFrame(found, orient="row", nan_to_null=True)

    def _read(self, batch: pl.DataFrame, column: str) -> Floats:
        cells = Cells(self._table, batch, column)
        scores = cells.numbers(self._fitted.score_type, percent=self._options.percent)
        if not self._options.keep_missing:
            cells.refuse(
                scores.is_null(), "is missing or unreadable. Correct it, or add --keep-missing."
            )
        return scores.to_numpy()

    def _predict(self, matrix: Floats, batch: pl.DataFrame) -> Floats:
        fitted, by = self._fitted, None
        scores = matrix[:, 0] if isinstance(fitted, Fitted) else matrix
        if fitted.groups and self._by:
            by = Cells(self._table, batch, self._by).text()
            names, sizes = by.value_counts()
            is_new = fitted.groups.find(names, len(names)) < 0
            self.strangers += int(sizes.filter(is_new).sum())
            self.new_groups.update(names.filter(is_new).fill_null("").sort()[: NAMED_GROUPS + 1])
        if not self._is_checked:  # the first batch speaks for the file
            self._check_scale(scores)
            self._is_checked = True
        with naming_the_row(self._options, batch[ROW]):
            return fitted.predict(scores, by).reshape(matrix.shape)

    def _check_scale(self, scores: Floats) -> None:
        with warnings.catch_warnings(record=True) as doubts:
            warnings.simplefilter("always")
            self._fitted.check_scale(scores, "margin" if self._options.margin else None)
        for doubt in doubts:
            print(f"evenodds: {doubt.message}", file=sys.stderr)
