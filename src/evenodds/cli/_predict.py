"""`evenodds predict`"""

from argparse import Namespace

import polars as pl

from evenodds.analysis.deployed import deployed
from evenodds.cli._common import check_free
from evenodds.datasets.cells import Cells
from evenodds.datasets.extending import extend
from evenodds.datasets.own import feature
from evenodds.datasets.tables import open_table


def run(options: Namespace) -> None:
    check_free(options, options.output)
    with (
        deployed(options.model, options.method) as model,
        open_table(options.file, list(model.is_numeric), options.sheet) as table,
    ):
        columns = {name: table.column(name) for name in model.is_numeric}

        def calibrated(batch: pl.DataFrame) -> pl.Series:
            features = {
                name: feature(Cells(table, batch, column), is_numeric=model.is_numeric[name])
                for name, column in columns.items()
            }
            return pl.Series(model.predict(pl.DataFrame(features)))

        extend(table, options.output, options.column, calibrated)
