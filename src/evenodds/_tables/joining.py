"""Labels in a second file, matched to the scores by an id or by position."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from evenodds._core import EvenoddsError
from evenodds._tables.cells import Cells
from evenodds._tables.headers import plain_name
from evenodds._tables.table import ROW, TableFile

LABEL_ROW = "label row"  # ROW in the file of labels
MOST_COMPARED = 5


@dataclass(frozen=True)
class LabelFile:
    """Without ids, rows match by position; `by_position` skips the check of their order."""

    source: str
    ids: Sequence[str] = ()
    by_position: bool = False


class Key(NamedTuple):
    """A column that tells rows apart: its name among the scores, and among the labels."""

    here: str
    there: str

    @property
    def role(self) -> str:
        return f"key {self.here}"


def find_shared(first: TableFile, second: TableFile, taken: Sequence[str]) -> list[Key]:
    """Columns that would show another order: those of one name, or else each table's first."""
    used = set(map(plain_name, taken))
    ours, theirs = (
        [name for name in table.header if plain_name(name) not in used and not name.isdigit()]
        for table in (first, second)
    )
    shared = [Key(name, name) for name in dict.fromkeys(ours) if second.has(name)]
    return shared[:MOST_COMPARED] or list(map(Key, ours[:1], theirs[:1]))


def is_partitioned(source: str) -> bool:
    return Path(source).is_dir() and any(Path(source).glob("*=*"))


def split_id(name: str) -> Key:
    """An id's name among the scores and among the labels: `id`, or `id=case_id`."""
    first, _, second = name.partition("=")
    return Key(first, second or first)


def read_key(cells: Cells) -> pl.Series:
    """As text, with 7.0 as 7: pandas writes whole numbers so in a column with a gap."""
    if cells.raw.dtype.is_nested():
        return cells.batch.select(pl.repeat(None, pl.len(), dtype=pl.String)).to_series()
    return cells.text().str.normalize().str.replace(r"^(-?\d+)\.0+$", "$1")


def join_by_id(
    scores: pl.DataFrame, labels: pl.DataFrame, keys: list[str], names: Sequence[str]
) -> pl.DataFrame:
    """In the order of the scores, with null labels where an id has none. `names` are the files'."""
    labels = labels.drop_nulls(keys)
    if labels.select(keys).is_duplicated().any():
        labels = labels.unique(labels.drop(ROW).columns, keep="first", maintain_order=True)
        if len(clashes := labels.filter(labels.select(keys).is_duplicated())):
            first, second = clashes.join(clashes.head(1), keys, "semi").sort(ROW)[ROW][:2]
            raise EvenoddsError(
                f"{names[1]}, rows {first} and {second}: the id {show_id(clashes, keys)} has two "
                "different rows. Keep one, or add another --id that tells them apart."
            )
    rows = scores.join(labels.rename({ROW: LABEL_ROW}), keys, "left", maintain_order="left")
    used = rows[LABEL_ROW].drop_nulls().n_unique()
    if not used and len(labels):
        raise EvenoddsError(
            f"No id of {names[0]}, such as {show_id(scores, keys)}, is among those of {names[1]}, "
            f"such as {show_id(labels, keys)}. Check --id, and write the ids alike."
        )
    if unused := len(labels) - used:
        print(f"{unused:,} ids of {names[1]} have no score, and are left out.", file=sys.stderr)
    return rows


def show_id(rows: pl.DataFrame, keys: list[str]) -> str:
    return ", ".join(repr(rows[key][0]) for key in keys)


def join_by_position(
    scores: pl.DataFrame, labels: pl.DataFrame, keys: list[Key], names: Sequence[str]
) -> pl.DataFrame:
    """A key of one name must agree; one of two names must not be the same values reordered."""
    if len(scores) != len(labels):
        raise EvenoddsError(
            f"{names[0]} has {len(scores):,} rows, but {names[1]} has {len(labels):,}. To match "
            "them by position, give both the same rows and a header; or add --id COL."
        )
    for key in keys:
        ours, theirs = scores[key.role], labels[key.role]
        gap = ours.cast(pl.Float64, strict=False) - theirs.cast(pl.Float64, strict=False)
        differs = ours.ne_missing(theirs) & gap.ne_missing(0)
        if differs.any() and (key.here == key.there or ours.sort().equals(theirs.sort())):
            index = differs.arg_true()[0]
            raise EvenoddsError(
                f"{names[0]}, row {scores[ROW][index]}, column {key.here!r} has {ours[index]!r} "
                f"where {names[1]}, column {key.there!r} has {theirs[index]!r}. If the rows are in "
                "another order, add --id COL; if not, --by-position."
            )
    return scores.hstack(labels.drop(key.role for key in keys).rename({ROW: LABEL_ROW}))
