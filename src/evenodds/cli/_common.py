"""What several commands do alike."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenodds._core import EvenoddsError

if TYPE_CHECKING:
    from evenodds._core import ScoreType
    from evenodds._tables import ReadOptions, ScoreFile


def check_free(options: Namespace, *targets: str | Path | None) -> None:
    """Refuse to overwrite a file without --force. Call it first, so that no work is wasted."""
    for target in targets:
        if target is not None and target != "-" and Path(target).exists():
            if not Path(target).is_file():
                raise EvenoddsError(f"{target} is not a regular file. Give the name of a file.")
            if not options.force:
                raise EvenoddsError(
                    f"{target} exists. Choose another name, or add --force to replace it."
                )


@contextmanager
def naming_the_row(options: Namespace, row_numbers: Any) -> Iterator[None]:
    """Say in the file's own terms that a row's probabilities do not add up."""
    from evenodds import calibration

    try:
        yield
    except calibration.RowSumError as error:
        name = "standard input" if options.file == "-" else options.file
        raise EvenoddsError(
            f"{name}, row {row_numbers[int(error.row)]}: the scores add up to {error.total:.4g}, "
            "but the probabilities of all classes add up to 1. Give --score one column for each "
            "class, and no other. If they are logits, add --margin when you fit or audit."
        ) from None


def read_options(options: Namespace) -> "ReadOptions":
    from evenodds._tables import ReadOptions

    return ReadOptions(options.sheet, options.encoding, options.decimal, options.quotes)


def expand_patterns(names: Sequence[str], options: Namespace, but: Sequence[str] = ()) -> list[str]:
    """The names, with each one that has a * replaced by the file's columns that match it."""
    from evenodds._tables import open_table

    if not any("*" in name for name in names) or not Path(options.file).exists():
        return list(names)
    if Path(options.file).is_fifo() or Path(options.file).is_char_device():
        return list(names)  # a pipe can be read only once
    found = []
    with open_table(options.file, [*but, *names], read_options(options)) as table:
        labels = {table.column(name) for name in but if table.has(name)}
        for name in names:
            matches = [table.title(each) for each in table.matching(name) if each not in labels]
            found += [name] if table.has(name) or not matches else matches
    return found


def score_file(
    options: Namespace,
    scores: Sequence[str],
    score_type: "ScoreType" = "probability",
    by: Sequence[str] = (),
    *,
    are_classes: bool = False,
) -> "ScoreFile":
    """Several score columns are classes if the caller, --classes or the labels say so."""
    from evenodds._tables import LabelFile, read_scores

    scores = expand_patterns(scores, options, but=[options.label])
    are_classes = options.classes is not None or (are_classes and len(scores) > 1)
    if are_classes and len(set(scores)) < max(2, len(scores)):
        raise EvenoddsError("Each class needs a column of its own. Give --score one for each.")
    may_be_classes = len(scores) > 2 and options.positive is None
    labels = None
    if options.labels is not None:
        labels = LabelFile(options.labels, options.id, options.by_position)
    elif options.id or options.by_position:
        raise EvenoddsError(
            "--id and --by-position match rows to a second file. Name it with --labels."
        )
    found = read_scores(
        options.file,
        options.label,
        scores,
        score_type=score_type,
        weight=options.weight,
        count=options.count,
        cluster_by=options.cluster,
        by=by,
        positive=options.positive,
        percent=options.percent,
        percent_columns=options.percent_column,
        drop_missing=options.drop_missing,
        drop_labels=options.drop_label,
        labels=labels,
        options=read_options(options),
        are_classes=are_classes or (None if may_be_classes else False),
    )
    if found.dropped:
        causes = [f"the label {label}" for label in options.drop_label]
        if options.drop_missing:
            causes.append("a missing or unreadable value")
        print(f"Dropped {found.dropped:,} rows with {' or '.join(causes)}.", file=sys.stderr)
    return found
