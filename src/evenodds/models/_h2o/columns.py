"""Users' columns as H2O would read them, and as a trained model knows them."""

from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, Self

import h2o
import polars as pl

from evenodds._core import spelling
from evenodds.models._features import as_dense

TRUTHS = {"0": "false", "1": "true"}


@dataclass(frozen=True)
class Known:
    """A trained model's columns: the levels of categories, and the names of numbers and times."""

    levels: dict[str, list[str]] = field(default_factory=dict)
    numbers: frozenset[str] = frozenset()
    times: frozenset[str] = frozenset()

    @classmethod
    def by(cls, model: Any) -> Self:
        output = model._model_json["output"]
        names = output["names"]
        levels = {name: list(d) for name, d in zip(names, output["domains"], strict=True) if d}
        for name in set(output.get("original_names") or []) - set(names):
            # One-hot encoding leaves a column "name.level" for each level.
            prefix = f"{name}."
            levels[name] = [n.removeprefix(prefix) for n in names if n.startswith(prefix)]
        kinds = dict(zip(names, output.get("column_types") or [], strict=False))
        is_encoded = model.actual_params.get("categorical_encoding") == "LabelEncoder"
        return cls(
            levels,
            frozenset(() if is_encoded else names) - levels.keys(),
            frozenset(name for name, kind in kinds.items() if kind == "Time"),
        )


def named_column(setting: Any) -> Any:
    """The name in a setting such as weights_column, as the server or the client holds it."""
    return setting.get("column_name") if isinstance(setting, dict) else setting


def needed_columns(model: Any) -> list[str]:
    """The columns that predictions depend on. H2O lists others among them."""
    output, settings = model._model_json["output"], model.actual_params
    roles = ("response_column", "weights_column", "fold_column")
    unneeded = {named_column(settings.get(role)) for role in roles}
    pairs = [(pair["a"], pair["b"]) for pair in settings.get("interaction_pairs") or []]
    pairs += permutations(settings.get("interactions") or [], 2)
    unneeded |= {f"{a}_{b}" for pair in pairs for a, b in (pair, pair[::-1])}
    names = output.get("original_names") or output["names"]
    return [name for name in names if name not in unneeded]


def as_table(features: Any, known: Known) -> pl.DataFrame:
    if isinstance(features, pl.DataFrame):
        table = features
    elif hasattr(features, "iloc"):
        table = pl.from_pandas(features.rename(columns=str))
    else:
        table = pl.DataFrame({f"C{i + 1}": each for i, each in enumerate(as_dense(features).T)})
    return pl.DataFrame([_converted(column, known) for column in table.get_columns()])


def _converted(column: pl.Series, known: Known) -> pl.Series:
    """The column as H2O's own parser would read it. From Parquet it misreads flags and times."""
    name, kind = column.name, column.dtype
    if name in known.levels:
        return _as_levels(column, known.levels[name])
    if kind == pl.Boolean:
        if name in known.numbers:
            return column.cast(pl.Int32)
        return column.cast(pl.String).str.to_titlecase()
    if kind == pl.String and name in known.times:
        return _as_milliseconds(column.str.to_datetime())
    if kind in (pl.Date, pl.Datetime):
        return _as_milliseconds(column)
    if name in known.numbers and not kind.is_numeric():
        return column.cast(pl.String).cast(pl.Float64)  # numbers as categories, or none at all
    return column.cast(pl.String) if kind in (pl.Categorical, pl.Enum, pl.Null) else column


def _as_levels(column: pl.Series, levels: list[str]) -> pl.Series:
    """Booleans and numbers, spelt as the model's levels are."""
    text = column.cast(pl.String)
    if column.dtype != pl.Boolean and not column.dtype.is_numeric():
        return text
    spelt = {spelling(level): level for level in levels} | {"nan": None}
    for number, word in TRUTHS.items():
        spelt.setdefault(word, spelt.get(number, word.title()))
        spelt.setdefault(number, spelt[word] if word.title() in levels else number)
    values = text.unique().drop_nulls()
    return text.replace({value: spelt.get(spelling(value), value) for value in values})


def _as_milliseconds(column: pl.Series) -> pl.Series:
    """H2O's times are numbers. It reads one that has no zone in the cluster's."""
    times = column.cast(pl.Datetime("ms")) if column.dtype == pl.Date else column
    if getattr(times.dtype, "time_zone", None) is None:
        zone = h2o.cluster().timezone
        times = times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    return times.dt.epoch("ms").cast(pl.Float64)
