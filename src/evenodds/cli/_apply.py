"""`evenodds apply`"""

import sys
from argparse import Namespace

import polars as pl

from evenodds._tables import Cells, extend, open_table
from evenodds.calibration import load
from evenodds.cli._common import check_free, read_options


def run(options: Namespace) -> None:
    check_free(options, options.output)
    fitted, missing = load(options.calibrator), 0
    with open_table(options.file, [options.score], read_options(options)) as table:
        column = table.column(options.score)

        def calibrated(batch: pl.DataFrame) -> pl.Series:
            nonlocal missing
            cells = Cells(table, batch, column)
            scores = cells.numbers(fitted.score_type, percent=options.percent)
            if not options.keep_missing:
                cells.refuse(
                    scores.is_null(), "is missing or unreadable. Correct it, or add --keep-missing."
                )
            missing += scores.null_count()
            if scores.null_count() == len(scores):
                return scores
            probabilities = pl.Series(fitted.predict(scores.drop_nulls().to_numpy()))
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
