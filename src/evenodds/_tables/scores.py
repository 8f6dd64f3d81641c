"""A file of scores and outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from evenodds._core import Bools, EvenoddsError, Floats, Indices, ScoreType, progress
from evenodds._tables.cells import Cells, positives
from evenodds._tables.reading import ROW, open_table

MAX_ROWS = 50_000_000


@dataclass(frozen=True)
class ScoreFile:
    scores: dict[str, Floats]
    labels: Bools
    weights: Floats | None
    counts: Floats | None
    clusters: Indices | None  # a number for each distinct value
    groups: dict[str, pl.Series]  # each `by` column as text, null where a cell is empty
    dropped: int


def read_scores(
    source: str,
    label: str,
    scores: Sequence[str],
    *,
    score_type: ScoreType = "probability",
    weight: str | None = None,
    count: str | None = None,
    cluster: str | None = None,
    by: Sequence[str] = (),
    positive: str | None = None,
    percent: bool | None = None,
    drop_missing: bool = False,
    sheet: str | None = None,
) -> ScoreFile:
    roles = {"label": label, "weight": weight, "count": count, "cluster": cluster}
    required = {role: name for role, name in roles.items() if name is not None}
    required |= {f"score {name}": name for name in scores}
    named = required | {f"by {name}": name for name in by}

    def read(role: str, cells: Cells) -> pl.Series:
        if role.startswith("score"):
            return cells.numbers(score_type, percent=percent)
        if role in ("weight", "count"):
            return cells.numbers("weight")
        return (cells.words() if role == "label" else cells.text().str.normalize()).cast(
            pl.Categorical
        )

    with (
        open_table(source, list(named.values()), sheet) as table,
        progress("Reading", unit=" rows") as bar,
    ):
        columns = {role: table.column(name) for role, name in named.items()}
        parts, total = [], 0
        table.check_size(total, MAX_ROWS)
        for batch in table.batches():
            table.check_size(total := total + len(batch), MAX_ROWS)
            part = {ROW: batch[ROW]}
            for role, column in columns.items():
                part[role] = read(role, cells := Cells(table, batch, column))
                if role in required and not drop_missing:
                    cells.refuse(
                        part[role].is_null(),
                        "is missing or unreadable. Correct it, or add --drop-missing.",
                    )
            parts.append(pl.DataFrame(part).drop_nulls(list(required)))
            bar.update(len(batch))
    if not any(map(len, parts)):
        raise EvenoddsError(
            f"{table.name} has no complete row under its header. Check the file and the columns."
        )
    rows = pl.concat(parts)
    where = f"{table.name}, column {label!r}"
    return ScoreFile(
        {name: rows[f"score {name}"].to_numpy() for name in scores},
        positives(
            rows["label"].cast(pl.String), rows[ROW], where, positive, "--positive"
        ).to_numpy(),
        rows["weight"].to_numpy() if weight else None,
        rows["count"].to_numpy() if count else None,
        rows["cluster"].cast(pl.String).rank("dense").to_numpy().astype(int) if cluster else None,
        {name: rows[f"by {name}"].cast(pl.String) for name in by},
        total - len(rows),
    )
