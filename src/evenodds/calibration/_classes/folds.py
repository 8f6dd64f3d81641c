"""Folds for cross-validation. They are random, and blind to the order of the rows.

They are not stratified. A stratified fold has the same mix of classes as the rows outside it, so
intercepts that only follow the sample's chance mix would seem to predict it.
"""

from dataclasses import replace

import numpy as np

from evenodds._core import Indices, Rows, Scores
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._classes.sample import Sample
from evenodds.calibration._folds import fold_sums, shuffled_folds


def class_folds(rows: ClassRows) -> Indices:
    """Each entry's fold. The rows of a cluster share one."""
    return shuffled_folds(_add_keys(rows, Sample.from_rows(rows)))[0]


def sort_into_folds(rows: ClassRows) -> tuple[Sample, list[slice], Indices]:
    """The cases fold by fold, where each fold lies, and each case's entry among the rows.

    An entry with a count may be split over several folds.
    """
    sample = Sample.from_rows(rows)
    keyed = _add_keys(rows, sample)
    table = keyed.table("score")._replace(weight=sample.mass)
    ((masses, _),) = fold_sums(keyed, table, np.arange(len(rows)), 1)
    order = np.argsort(table.x)
    folds, places = np.nonzero(masses[:, order])
    entries = order[places]
    ends = np.cumsum(np.bincount(folds)).tolist()
    spans = [slice(*span) for span in zip([0, *ends], ends, strict=False) if span[0] < span[1]]
    return sample.take(entries)._replace(mass=masses[folds, entries]), spans, entries


def _add_keys(rows: ClassRows, sample: Sample) -> Rows:
    """Binary rows to deal out. Their score is a number that only equal rows share."""
    direction = np.random.default_rng(0).random(rows.scores.width)
    key = np.einsum("j,ji->i", direction, sample.logits.clip(min=-1000)) + np.pi * rows.labels
    return replace(rows.design, scores=Scores(key, "margin"))
