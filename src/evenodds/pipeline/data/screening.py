"""A user's table, screened for what would flatter every model: leaks, and copies of rows."""

from pathlib import Path

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.features import COPY, LABEL, RESERVED, Fetched
from evenodds.pipeline.data.own import read_openml, read_own
from evenodds.pipeline.data.settings import OpenML, OwnTable

LEAKING_AUC = 0.98
LEAST_ROWS = 10  # of each class; with fewer, an honest column can reach that AUC by luck
MOST_ROWS = 20_000  # of each class; more would only cost time
LEAST_EXPECTED = 5  # disagreements; with fewer, that none is seen says nothing
MOST_COPIES = 20  # features that come more often are a common case, and not copies of one row


def read(settings: OwnTable | OpenML, downloads: Path) -> Fetched:
    found = read_openml(settings, downloads) if isinstance(settings, OpenML) else read_own(settings)
    return found._replace(rows=_screen(found.rows, settings))


def _screen(table: pl.DataFrame, settings: OwnTable | OpenML) -> pl.DataFrame:
    features = table.drop(RESERVED, strict=False)
    if not features.width:
        raise EvenoddsError("The data set has no feature columns. Drop fewer of them.")
    accepted = {name.strip().casefold() for name in settings.accept}
    copies = number_copies(features, table[LABEL])
    distinct = table.filter(copies == np.arange(len(table)))
    if leaks := [name for name in find_leaks(distinct) if name.strip().casefold() not in accepted]:
        raise EvenoddsError(
            f"Each of the columns {leaks} alone gives the label away (AUC over {LEAKING_AUC}), as "
            "a copy of the label does, or an id or a date in the labels' order. List such a column "
            "in dataset.drop; or in dataset.accept, if it is really known before the outcome."
        )
    return table if len(distinct) == len(table) else table.with_columns(copies.alias(COPY))


def find_leaks(table: pl.DataFrame) -> list[str]:
    """The features from which alone half of the rows predict the other half almost perfectly."""
    shuffled = np.random.RandomState(0).permutation(len(table))
    is_positive = table[LABEL].to_numpy()[shuffled]
    classes = [shuffled[member][:MOST_ROWS] for member in (~is_positive, is_positive)]
    if min(map(len, classes)) < LEAST_ROWS:
        return []
    rows = table[np.concatenate(classes)]
    labels = rows[LABEL].to_numpy()
    half = np.concatenate([np.arange(len(each)) % 2 for each in classes])
    leaks = []
    for column in rows.drop(RESERVED, strict=False):
        # A rank of 0 stands for missing, which can give the label away too.
        values = column.rank("dense").fill_null(0).to_numpy()
        counts = np.bincount(values)[1:]
        ranks = np.append(0, np.cumsum(counts) - counts + 1)[values]
        ranges = (np.ceil(ranks / max(rows_each, len(rows) / 200)) for rows_each in (10, 40))
        if max(_held_out_auc(each, labels, half) for each in (values, *ranges)) > LEAKING_AUC:
            leaks.append(column.name)
    return leaks


def _held_out_auc(kinds: np.ndarray, labels: np.ndarray, half: np.ndarray) -> float:
    """Score each row by the share of positives among the other half's rows of its kind."""
    slot = 2 * kinds.astype(int) + half
    rows, positives = (np.bincount(slot, each, 2 * int(kinds.max()) + 2) for each in (None, labels))
    other_half = np.arange(len(rows)) ^ 1
    scores = (positives[other_half] + 0.1 * labels.mean()) / (rows[other_half] + 0.1)
    rank = np.unique(scores, return_inverse=True)[1]
    positives, negatives = np.bincount(rank, positives), np.bincount(rank, rows - positives)
    wins = positives @ (np.cumsum(negatives) - negatives / 2)
    return float(wins / (positives.sum() * negatives.sum()))


def number_copies(features: pl.DataFrame, labels: pl.Series) -> pl.Series:
    """For each row, the number of the first row that it is a copy of, or else its own.

    Rows may share their features by chance, but then their labels often differ; copies' never do.
    """
    rows = pl.DataFrame({"kind": features.hash_rows(), "label": labels}).with_row_index("own")
    if rows["kind"].n_unique() == len(rows):
        return rows["own"]
    rows = rows.with_columns(
        first=pl.col("own").min().over("kind"),
        count=pl.len().over("kind"),
        rate=pl.col("label").mean().over("kind"),
    )
    # If the whole table was repeated, every count is a multiple of the number of repeats.
    limit = min(MOST_COPIES * np.gcd.reduce(rows["count"].to_numpy()), len(rows) / MOST_COPIES)
    count, rate, base_rate = pl.col("count"), pl.col("rate"), labels.to_numpy().mean()
    is_alike = (count > 1) & (count <= limit)
    alike = rows.filter(is_alike, pl.col("own") == pl.col("first"))
    # How many of those sets hold two rows that disagree, and how many would by chance.
    seen = alike.select((2 * rate * (1 - rate) * count / (count - 1)).sum()).item()
    expected = 2 * base_rate * (1 - base_rate) * len(alike)
    if expected < LEAST_EXPECTED or seen > expected / 2:
        return rows["own"]
    return rows.select(pl.when(is_alike).then("first").otherwise("own")).to_series()
