"""`evenodds apply`"""

import sys
import warnings
from argparse import Namespace

import polars as pl

from evenodds._core import Floats
from evenodds._tables import Cells, extend, open_table
from evenodds.calibration import Fitted, load
from evenodds.cli._common import check_free, read_options


def run(options: Namespace) -> None:
    check_free(options, options.output)
    fitted, missing, is_checked = load(options.calibrator), 0, False
    with open_table(options.file, [options.score], read_options(options)) as table:
        column = table.column(options.score)

        def calibrated(batch: pl.DataFrame) -> pl.Series:
            nonlocal missing, is_checked
            cells = Cells(table, batch, column)
            scores = cells.numbers(fitted.score_type, percent=options.percent)
            if not options.keep_missing:
                cells.refuse(
                    scores.is_null(), "is missing or unreadable. Correct it, or add --keep-missing."
                )
            missing += scores.null_count()
            if scores.null_count() == len(scores):
                return scores
            present = scores.drop_nulls().to_numpy()
            if not is_checked:  # the first batch speaks for the file
                _check_scale(fitted, present, is_margin=options.margin)
                is_checked = True
            probabilities = pl.Series(fitted.predict(present))
            if scores.has_nulls():
                return scores.clone().scatter(scores.is_not_null().arg_true(), probabilities)
            return probabilities

        extend(
            table,
            options.output,
            options.column,
            calibrated,
            overwrite=options.force,
            keep_empty=options.keep_missing,
        )
    if missing:
        print(f"{missing:,} rows have no readable score; their new cell is empty.", file=sys.stderr)


def _check_scale(fitted: Fitted, scores: Floats, *, is_margin: bool) -> None:
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always")
        fitted.check_scale(scores, "margin" if is_margin else None)
    for doubt in doubts:
        print(f"evenodds: {doubt.message}", file=sys.stderr)
