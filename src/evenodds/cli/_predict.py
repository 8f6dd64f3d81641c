"""`evenodds predict`"""

from argparse import Namespace

import polars as pl

from evenodds._tables import Cells, extend, open_table
from evenodds.cli._common import check_free, read_options
from evenodds.pipeline import deployed, feature


def run(options: Namespace) -> None:
    check_free(options, options.output)
    with (
        deployed(options.model, options.method) as model,
        open_table(options.file, list(model.is_numeric), read_options(options)) as table,
    ):
        columns = {name: table.column(name) for name in model.is_numeric}
        table.follow_training(model.notations)

        def calibrated(batch: pl.DataFrame) -> pl.Series:
            features = {
                name: feature(Cells(table, batch, column), is_numeric=model.is_numeric[name])
                for name, column in columns.items()
            }
            return pl.Series(model.predict(pl.DataFrame(features)))

        extend(table, options.output, options.column, calibrated, overwrite=options.force)
