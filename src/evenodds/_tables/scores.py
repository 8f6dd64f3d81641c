"""A file of scores and outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import polars as pl
from numpy.typing import NDArray

from evenodds._core import Bools, EvenoddsError, Floats, Indices, ScoreType, progress, spelling
from evenodds._tables.cells import PERCENT_NAME, Cells
from evenodds._tables.classes import are_many, class_labels, positives, settle_none
from evenodds._tables.headers import plain_name
from evenodds._tables.joining import (
    LABEL_ROW,
    LabelFile,
    find_shared,
    is_partitioned,
    join_by_id,
    join_by_position,
    read_key,
    show_id,
    split_id,
)
from evenodds._tables.options import ReadOptions
from evenodds._tables.reading import open_table
from evenodds._tables.table import ROW, TableFile

MAX_ROWS = 50_000_000
UNREADABLE = "is missing or unreadable. Correct it, or add --drop-missing."
NO_SCORES = (
    "is no number, nor are the cells below it. Give --score only columns of scores, and check "
    "that a * matches no others; or, if the scores start further down, add --drop-missing."
)
FEW_ROWS = 10


@dataclass(frozen=True)
class ScoreFile:
    """If each score column is a class's, `class_labels` holds the labels, and `labels` none."""

    scores: dict[str, Floats]
    labels: Bools
    weights: Floats | None
    counts: Floats | None
    clusters: Indices | None  # a number for each distinct value
    groups: dict[str, pl.Series]  # each `by` column as text, null where a cell is empty
    dropped: int
    class_labels: NDArray[Any] | None = None
    row_numbers: Indices | None = None  # for messages, where the columns are classes


class Wanted(NamedTuple):
    """A column's name, how to read it, and whether a row needs it."""

    name: str
    read: Callable[[Cells], pl.Series]
    is_required: bool = True


def read_scores(
    source: str,
    label: str,
    scores: Sequence[str],
    *,
    score_type: ScoreType = "probability",
    weight: str | None = None,
    count: str | None = None,
    cluster_by: Sequence[str] = (),
    by: Sequence[str] = (),
    positive: str | None = None,
    percent: bool | None = None,
    percent_columns: Sequence[str] = (),
    drop_missing: bool = False,
    drop_labels: Sequence[str] = (),
    labels: LabelFile | None = None,
    options: ReadOptions | None = None,
    are_classes: bool | None = False,
) -> ScoreFile:
    """`are_classes` says whether each score column is a class's; None leaves it to the labels."""
    options = replace(options or ReadOptions(), max_rows=MAX_ROWS)
    wanted = {"label": Wanted(label, _read_label)}
    if are_classes is not False:
        wanted["written"] = Wanted(label, _read_group, is_required=False)
    for name, is_percent in _find_percentages(scores, percent, percent_columns).items():
        read = partial(Cells.numbers, kind=score_type, percent=is_percent)
        wanted[f"score {name}"] = Wanted(name, read)
    for role, column in {"weight": weight, "count": count}.items():
        if column is not None:
            wanted[role] = Wanted(column, partial(Cells.numbers, kind="weight"))
    cluster_key = {f"cluster {name}": Wanted(name, _read_group) for name in cluster_by}
    wanted |= cluster_key
    wanted |= {f"by {name}": Wanted(name, _read_group, is_required=False) for name in by}

    if labels:
        rows, origin = _read_two(source, labels, wanted, options, drop_missing=drop_missing)
    else:
        with open_table(source, [each.name for each in wanted.values()], options) as table:
            rows, origin = _read(table, wanted, is_strict=not drop_missing), table.name

    total, numbers = len(rows), LABEL_ROW if labels else ROW
    rows = rows.with_columns(pl.col("label").cast(pl.String))
    if drop_labels:
        rows = rows.remove(pl.col("label").is_in(list(map(spelling, drop_labels))))
    if are_classes is None:
        are_classes = are_many(rows["label"])
    if percent and not percent_columns and not are_classes:
        _check_one_scale({name: rows[f"score {name}"] for name in scores})
    for role, each in reversed(wanted.items()):  # the label last, to judge it on the rows that stay
        if role == "label":
            rows = rows.with_columns(
                label=settle_none(rows["label"], [] if are_classes else positive)
            )
        if each.is_required and rows[role].has_nulls():
            if not drop_missing:
                row = rows[numbers].filter(rows[role].is_null())[0]
                raise EvenoddsError(f"{origin}, row {row}, column {each.name!r} {UNREADABLE}")
            rows = rows.drop_nulls(role)
    if not len(rows):
        raise _no_rows(origin)
    where = f"{origin}, column {label!r}"
    if are_classes:
        is_positive = pl.Series(dtype=pl.Boolean)
    else:
        is_positive = positives(rows["label"], rows[numbers], where, positive, options)
    return ScoreFile(
        {name: rows[f"score {name}"].to_numpy() for name in scores},
        is_positive.to_numpy(),
        rows["weight"].to_numpy() if weight else None,
        rows["count"].to_numpy() if count else None,
        _number_clusters(rows.select(list(cluster_key))) if cluster_key else None,
        {name: rows[f"by {name}"].cast(pl.String) for name in by},
        total - len(rows),
        class_labels(rows["label"], rows["written"]) if are_classes else None,
        rows[ROW].to_numpy() if are_classes else None,
    )


def _read_label(cells: Cells) -> pl.Series:
    return cells.words(keep=["none"]).cast(pl.Categorical)


def _read_group(cells: Cells) -> pl.Series:
    return cells.text().str.normalize().cast(pl.Categorical)


def _number_clusters(key: pl.DataFrame) -> Indices:
    """A number for each distinct row of the key, whatever the order of the rows."""
    numbers = key.select(pl.struct(pl.all().cast(pl.String)).rank("dense"))
    return numbers.to_series().to_numpy().astype(int)


def _no_rows(name: str) -> EvenoddsError:
    return EvenoddsError(
        f"{name} has no complete row under its header. Check the file and the columns."
    )


def _find_percentages(
    scores: Sequence[str], percent: bool | None, named: Sequence[str]
) -> dict[str, bool | None]:
    """For each score column, whether its bare numbers are percentages."""
    for name in named:
        if plain_name(name) not in map(plain_name, scores):
            raise EvenoddsError(f"--percent-column {name} is not among --score. Add it there.")
    if named:
        return {name: plain_name(name) in map(plain_name, named) for name in scores}
    return dict.fromkeys(scores, percent)


def _check_one_scale(scores: dict[str, pl.Series]) -> None:
    """--percent may have been meant for only some of the columns."""
    for name, values in scores.items():
        stays_low = (values.abs() <= 0.01).all() and (values != 0).any()
        if len(scores) > 1 and stays_low and not PERCENT_NAME.search(name):
            raise EvenoddsError(
                f"Column {name!r} has no number above 1, so it may not hold percentages. In place "
                "of --percent, name each column that does with --percent-column."
            )


def _read(
    table: TableFile, wanted: dict[str, Wanted], *, is_strict: bool, keep_empty: bool = False
) -> pl.DataFrame:
    """ROW and a column for each role. `is_strict` refuses a row that lacks a required one."""
    columns = {role: table.column(each.name) for role, each in wanted.items()}
    parts = []
    with progress("Reading", unit=" rows") as bar:
        for batch in table.batches(columns.values(), keep_empty=keep_empty):
            part = {ROW: batch[ROW]}
            for role, each in wanted.items():
                part[role] = each.read(cells := Cells(table, batch, columns[role]))
                if is_strict and each.is_required:
                    gaps = part[role].is_null()
                    is_text = role.startswith("score") and len(gaps) >= FEW_ROWS and gaps.all()
                    cells.refuse(gaps, NO_SCORES if is_text else UNREADABLE)
            parts.append(pl.DataFrame(part))
            bar.update(len(batch))
    if not parts:
        raise _no_rows(table.name)
    return pl.concat(parts)


def _read_two(
    source: str,
    labels: LabelFile,
    wanted: dict[str, Wanted],
    options: ReadOptions,
    *,
    drop_missing: bool,
) -> tuple[pl.DataFrame, str]:
    """The joined rows, and the second file's name. It gives any column that the first lacks."""
    if source == labels.source == "-":
        raise EvenoddsError("Only one file can be standard input. Give the other's name.")
    ours = {role: each for role, each in wanted.items() if role.startswith("score")}
    theirs = {role: each for role, each in wanted.items() if role in ["label", "written"]}
    ids = list(map(split_id, dict.fromkeys(labels.ids)))
    score_names = [each.name for each in ours.values()]
    with (
        open_table(source, score_names + [name for name, _ in ids], options) as first,
        open_table(
            labels.source, [wanted["label"].name] + [name for _, name in ids], options
        ) as second,
    ):
        for role, each in wanted.items():
            if role not in ours | theirs:
                (ours if first.has(each.name) else theirs)[role] = each
        keys = ids
        if not ids and not labels.by_position:
            if folders := [name for name in (source, labels.source) if is_partitioned(name)]:
                raise EvenoddsError(
                    f"{folders[0]} is partitioned by a column, which reorders its rows. "
                    "Match the labels with --id COL; or, if they have that order, --by-position."
                )
            keys = find_shared(first, second, [*score_names, wanted["label"].name])
        for key in keys:
            ours[key.role] = Wanted(key.here, read_key, is_required=bool(ids))
            theirs[key.role] = Wanted(key.there, read_key)
        # By position, leaving out an empty row would shift all that follow.
        scored = _read(first, ours, is_strict=not drop_missing, keep_empty=not ids)
        known = _read(second, theirs, is_strict=False, keep_empty=not ids)
    names, roles = [first.name, second.name], [key.role for key in keys]
    if not ids:
        return join_by_position(scored, known, keys, names), second.name
    rows = join_by_id(scored, known, roles, names)
    if not drop_missing and len(unmatched := rows.filter(pl.col(LABEL_ROW).is_null())):
        raise EvenoddsError(
            f"{first.name}, row {unmatched[ROW][0]}: the id {show_id(unmatched, roles)} is not in "
            f"{second.name}. Add its label, or drop all {len(unmatched):,} such rows with "
            "--drop-missing."
        )
    return rows, second.name
