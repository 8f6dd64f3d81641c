"""Which rows train, which calibrate and which validate."""

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.balancing import even_out
from evenodds.pipeline.data.features import COPY, DIGIT, GROUP, LABEL, TIME
from evenodds.pipeline.data.settings import Balance, Split

PARTS = ("valid", "calib", "train")


def split_rows(rows: pl.DataFrame, settings: Split, balancing: Balance, seed: int) -> pl.DataFrame:
    """`row`, `split` and `fold`, in the order in which models see the rows.

    Where rows belong together, as one group's or as copies, `group` numbers them alike. Images
    keep their `digit`.
    """
    # The same permutation as scikit-learn's train_test_split, whose test rows come first.
    rows = rows[np.random.RandomState(seed).permutation(len(rows))]
    if settings.strategy == "group":
        _require(rows, GROUP, "group")
        rows = rows.with_columns(group=pl.col(GROUP).rank("dense"))
    elif COPY in rows.columns:
        rows = rows.with_columns(group=COPY)
    rows = rows.with_columns(split=_parts(rows, settings, seed))
    train, held = (rows.filter((pl.col("split") == "train") == want) for want in (True, False))
    for part in PARTS:
        labels = rows.filter(split=part)[LABEL]
        if labels.n_unique() < 2 and (part != "calib" or settings.calib):
            raise EvenoddsError(
                f"The {part} part has {len(labels)} rows, {labels.sum()} of them positive, but "
                "needs both classes. Use more rows, other shares, or split.strategy=stratified."
            )
    if balancing.scope == "train":
        train = train[even_out(train[LABEL].to_numpy(), seed)]
    if settings.folds:
        from evenodds.models import unshuffled_folds

        groups = train["group"].to_numpy() if "group" in train.columns else None
        train = train.with_columns(
            fold=unshuffled_folds(train[LABEL].to_numpy(), settings.folds, groups)
        )
    else:
        train = train.with_columns(fold=pl.lit(None, pl.Int64))
    wanted = pl.selectors.by_name("row", "split", "fold", "group", DIGIT, require_all=False)
    table = pl.concat([train, held], how="diagonal").select(wanted)
    return table.rename({DIGIT: "digit"}, strict=False)


def _parts(rows: pl.DataFrame, settings: Split, seed: int) -> pl.Series:
    """Rows line up: the first go to validation, the next to calibration, the rest to training."""
    position, size = pl.int_range(pl.len()), pl.len()
    if COPY in rows.columns:  # copies of a row line up with it, and count in its class
        original = pl.col("turn", LABEL).sort_by("row").first().over(COPY)
        rows = rows.with_row_index("turn").with_columns(original)
        position = pl.col("turn").rank("min") - 1
    if settings.strategy == "stratified":
        position, size = position.over(LABEL), size.over(LABEL)
    elif settings.strategy == "group":
        # Groups line up at random, whatever their size, and a group's rows share one position.
        group = rows["group"].to_numpy() - 1
        turn = np.random.RandomState([seed, 3]).permutation(group.max() + 1)[group]
        position = pl.lit(pl.Series(turn)).rank("min") - 1
    elif settings.strategy == "time":
        _require(rows, TIME, "time")
        position = pl.col(TIME).rank("min", descending=True) - 1
    valid, calib = ((size * share).round(6).ceil() for share in (settings.valid, settings.calib))
    return rows.select(
        pl.when(position < valid)
        .then(pl.lit("valid"))
        .when(position < valid + calib)
        .then(pl.lit("calib"))
        .otherwise(pl.lit("train"))
    ).to_series()


def _require(rows: pl.DataFrame, column: str, key: str) -> None:
    if column not in rows.columns:
        raise EvenoddsError(f"A split by {key} needs a column to go by. Name it in dataset.{key}.")
