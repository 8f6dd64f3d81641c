"""A data set's columns as the numeric matrix that models take."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Every other column of a data set is a feature.
RESERVED = ("__label", "__group", "__time", "__copy", "__digit")
LABEL, GROUP, TIME, COPY, DIGIT = RESERVED
MAX_LEVELS = 64


class Fetched(NamedTuple):
    """A data set, and how its file wrote each column's numbers: new rows are read the same way."""

    rows: pl.DataFrame
    notations: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Encoder:
    """What was learnt from the training rows, and from no others.

    A missing number becomes the column's mean. A text column becomes one 0/1 column for each of
    its commonest levels, missing among them; any other level is all zeros. A level that only one
    row has, as each of an id's, gets no column: a model could only learn that row by heart.
    """

    moments: dict[str, tuple[float, float]]
    levels: dict[str, list[str | None]]
    standardise: bool

    @classmethod
    def learn(cls, rows: pl.DataFrame, *, standardise: bool) -> Self:
        moments, levels = {}, {}
        for column in rows.drop(RESERVED, strict=False):
            if column.dtype.is_numeric():
                values = column.drop_nulls().to_numpy().astype(float)
                mean, deviation = (values.mean(), values.std()) if len(values) else (0, 0)
                is_constant = deviation <= 1e-12 * abs(mean)
                moments[column.name] = (float(mean), 1.0 if is_constant else float(deviation))
            else:
                counts = column.rename("level").value_counts().filter(pl.col("count") > 1)
                ranked = counts.sort(["count", "level"], descending=[True, False])
                levels[column.name] = ranked["level"].head(MAX_LEVELS).to_list()
        return cls(moments, levels, standardise)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __call__(self, rows: pl.DataFrame) -> NDArray[Any]:
        """Floats; or bytes, an eighth of the size, for pixels that are not standardised."""
        numbers = rows.select(pl.selectors.by_name(*self.moments))
        are_bytes = set(numbers.dtypes) == {pl.UInt8} and not any(numbers.null_count().row(0))
        width = len(self.moments) + sum(map(len, self.levels.values()))
        matrix: NDArray[Any] = np.empty(
            (width, len(rows)), np.uint8 if are_bytes and not self.standardise else np.float64
        )
        features = iter(matrix)
        for column in numbers:
            mean, deviation = self.moments[column.name]
            values = column.cast(pl.Float64).fill_null(mean).to_numpy()
            next(features)[:] = (values - mean) / deviation if self.standardise else values
        for name, levels in self.levels.items():
            for level in levels:
                next(features)[:] = rows[name].eq_missing(level).to_numpy()
        return matrix.T
