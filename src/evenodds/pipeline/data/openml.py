"""An OpenML data set as a table, through scikit-learn's download and its cache."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from pandas.errors import ParserError
from sklearn.datasets import fetch_openml

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.settings import OpenML

# As text, since scikit-learn's pandas parser fails on categories that are numbers.
AS_TEXT = {"dtype": str, "quotechar": "'", "index_col": None}
TYPES_ONLY = {"nrows": 0, "quotechar": "'"}

Fetch = Callable[..., Any]


@dataclass(frozen=True)
class Download:
    rows: pl.DataFrame
    label: str
    nominal: list[str]  # the columns that OpenML calls categories


def download(settings: OpenML, downloads: Path, max_cells: int) -> Download:
    fetch = partial(fetch_openml, data_id=settings.id, data_home=downloads)
    try:
        # Of dense data this reads only the columns' types. The label of sparse data is read as a
        # feature: as a target, scikit-learn leaves it undefined wherever the file omits it.
        first = fetch(target_column=None, read_csv_kwargs=TYPES_ONLY)
        label = settings.label or first.details.get("default_target_attribute")
        if label not in first.feature_names:
            label = _find_label(fetch, settings)
        if first.frame is None:
            return Download(_make_dense(first, max_cells), label, list(first.categories))
        nominal = [name for name, kind in first.frame.dtypes.items() if kind == "category"]
        return Download(_read_dense(partial(fetch, target_column=label)), label, nominal)
    except EvenoddsError:
        raise
    except Exception as error:  # the ARFF parser's errors have no public class
        raise EvenoddsError(
            f"OpenML data set {settings.id} could not be fetched: {error}. Check dataset.id, "
            "dataset.label and the network."
        ) from error


def _find_label(fetch: Fetch, settings: OpenML) -> str:
    target = settings.label or "default-target"
    names = fetch(target_column=target, read_csv_kwargs=TYPES_ONLY).target_names
    if len(names) != 1:
        raise EvenoddsError("The data set has no single default target. Set dataset.label.")
    return str(names[0])


def _read_dense(fetch: Fetch) -> pl.DataFrame:
    """pandas reads dates and integers with gaps, which liac-arff cannot, but one kind of quote."""
    try:
        rows = pl.from_pandas(fetch(read_csv_kwargs=AS_TEXT).frame)
    except ParserError:
        pass
    else:
        cells = pl.all().cast(pl.String)
        if not any(rows.select(cells.str.contains(r'^"[^"]*$|^\{\s*\d').any()).row(0)):
            return rows.select(cells.str.replace(r'^"(.*)"\s*$', "$1"))
    return pl.from_pandas(fetch(parser="liac-arff").frame)


def _make_dense(found: Any, max_cells: int) -> pl.DataFrame:
    rows, columns = found.data.shape
    if rows * columns > max_cells:
        raise EvenoddsError(
            f"The data set has {rows:,} rows of {columns:,} columns, over the limit of "
            f"{max_cells:,} cells. Choose a smaller one."
        )
    matrix, dense = found.data.tocsc(), {}
    for position, name in enumerate(found.feature_names):
        values = pl.Series(matrix[:, [position]].toarray().ravel(), nan_to_null=True)
        if name in found.categories:
            values = pl.Series(found.categories[name]).gather(values.cast(pl.UInt32))
        dense[name] = values
    return pl.DataFrame(dense)
