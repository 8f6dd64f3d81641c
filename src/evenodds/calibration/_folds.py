"""Cross-validation on calibration rows."""

from collections.abc import Iterator

import numpy as np

from evenodds._core import EvenoddsError, Floats, Indices, Rows, Table
from evenodds.calibration._method import Method

FOLDS = 5
MOST_SHUFFLED = 5_000_000  # counted rows; beyond it, their folds are drawn without a shuffle


def shuffled_folds(rows: Rows, repeats: int = 1) -> list[Indices]:
    """Each entry's fold, for each repeat: random, stratified, and blind to the order of the rows.

    The rows of a cluster share a fold.
    """
    rng = np.random.default_rng(0)
    if rows.clusters is None:
        classes = _sorted_classes(rows)
        return [_deal(classes, rng) for _ in range(repeats)]
    if rows.cluster_count == 1:
        raise EvenoddsError(
            "All rows are in one cluster, and cross-validation needs two. Give finer clusters, or "
            "use the method 'platt'."
        )
    is_rarer = rows.labels == (rows.events == rows.rarer_count)
    has_rarer = np.bincount(rows.clusters, is_rarer) > 0
    kinds = [np.flatnonzero(has_rarer), np.flatnonzero(~has_rarer)]
    return [_deal(kinds, rng)[rows.clusters] for _ in range(repeats)]


def _sorted_classes(rows: Rows) -> list[Indices]:
    score = rows.scores.score
    order = np.argsort(score) if rows.weights is None else np.lexsort([rows.weights, score])
    is_positive = rows.labels[order]
    return [order[is_positive], order[~is_positive]]


def _deal(strata: list[Indices], rng: np.random.Generator) -> Indices:
    dealt = np.concatenate([rng.permutation(members) for members in strata])
    assignment = np.empty(len(dealt), np.intp)
    assignment[dealt] = np.arange(len(dealt)) % FOLDS
    return assignment


def _split_counts(rows: Rows, counts: Floats, repeats: int) -> Iterator[Floats]:
    """How many of each entry's rows fall in each fold: shape (folds, entries).

    They fall as the repeated rows would, since only their places in the deal are shuffled.
    """
    rng, whole = np.random.default_rng(0), counts.astype(np.intp)
    classes = _sorted_classes(rows)
    for _ in range(repeats):
        if rows.size > MOST_SHUFFLED:
            yield rng.multinomial(whole, [1 / FOLDS] * FOLDS).T.astype(float)
            continue
        dealt = np.concatenate([rng.permutation(each.repeat(whole[each])) for each in classes])
        hands = [np.bincount(dealt[fold::FOLDS], minlength=len(rows)) for fold in range(FOLDS)]
        yield np.array(hands, float)


def fold_sums(rows: Rows, table: Table, slot: Indices, repeats: int) -> Iterator[Floats]:
    """For each repeat, the table's weight and positives, of shape (2, folds, slots)."""
    slots = int(slot.max()) + 1
    if rows.counts is not None and rows.clusters is None:
        for split in _split_counts(rows, rows.counts, repeats):
            shares = split / rows.counts
            yield np.array([[np.bincount(slot, each * s) for s in shares] for each in table[1:]])
        return
    for assignment in shuffled_folds(rows, repeats):
        index = assignment * slots + slot
        sums = [np.bincount(index, column, FOLDS * slots) for column in table[1:]]
        yield np.array(sums, float).reshape(2, FOLDS, slots)


def out_of_fold(method: Method, rows: Rows) -> Floats:
    """Each entry's probability from a calibrator that was fitted without it, or its cluster."""
    if rows.rarer_count < 2:
        raise EvenoddsError("Cross-validation needs two rows of each class. Add more rows.")
    (assignment,) = shuffled_folds(rows)
    probabilities = np.empty(len(rows))
    for fold in np.flatnonzero(np.bincount(assignment)):
        held = assignment == fold
        probabilities[held] = method.fit(rows.take(~held)).predict(rows.scores.score[held])
    return probabilities
