"""From a score file to the rows that `audit` and `fit` work on."""

import re
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

import polars as pl

from evenodds._core import Rows, ScoreType, look_like_counts
from evenodds._tables import ScoreFile
from evenodds.cli._common import naming_the_row

if TYPE_CHECKING:
    from evenodds.calibration import ClassRows

COUNT_NAMES = r"(^|[ _])(n|counts?|freq|frequency)($|[ _])"


def score_type(options: Namespace) -> ScoreType:
    return "margin" if options.margin else "probability"


def scored_rows(file: ScoreFile, name: str, options: Namespace) -> Rows:
    return Rows.from_arrays(
        file.scores[name],
        file.labels,
        file.weights,
        counts=file.counts,
        clusters=file.clusters,
        score_type=score_type(options),
    )


def class_rows(file: ScoreFile, options: Namespace) -> "ClassRows":
    """For a file in which each score column is a class's."""
    from evenodds.calibration import ClassRows

    assert file.class_labels is not None
    with naming_the_row(options, file.row_numbers):
        return ClassRows.from_arrays(
            pl.DataFrame(file.scores),
            file.class_labels,
            file.weights,
            counts=file.counts,
            clusters=file.clusters,
            score_type=score_type(options),
            classes=_stated_classes(options.classes),
        )


def _stated_classes(names: list[str] | None) -> list[str] | list[int] | None:
    if names and all(re.fullmatch(r"0|-?[1-9]\d*", name) for name in names):
        return list(map(int, names))
    return names or None


def warn_of_counts(file: ScoreFile, options: Namespace) -> list[str]:
    """Say so on standard error if the weights look like counts, and return what was said."""
    if file.weights is None or file.counts is not None:
        return []
    is_named_so = re.search(COUNT_NAMES, options.weight.casefold()) and not (file.weights % 1).any()
    columns = file.scores.values() if file.class_labels is None else []
    looks = (look_like_counts(file.weights, each, file.labels) for each in columns)
    if not (is_named_so or any(looks)):
        return []
    message = (
        f"The weights in {options.weight!r} look like counts. If each says how many rows its row "
        f"stands for, use --count in place of --weight: as weights, they are "
        f"{(file.weights > 0).sum():,} observations."
    )
    print(message, file=sys.stderr)
    return [message]
