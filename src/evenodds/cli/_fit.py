"""`evenodds fit`"""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from evenodds import calibration, metrics
from evenodds._core import EvenoddsError, Indices, Rows, replacing
from evenodds._render import Block, TextTable, interval, listed, significant, to_text
from evenodds._tables import ScoreFile
from evenodds.calibration import (
    Fitted,
    FittedColumns,
    binary_method,
    fit_binary,
    is_reversed,
    needs_columns,
    save,
)
from evenodds.cli._common import check_free, score_file
from evenodds.cli._groups import EMPTY
from evenodds.cli._scored_rows import class_rows, score_type, scored_rows, warn_of_counts
from evenodds.metrics import Gain, direction, expected_gain

REVERSED = (
    "The scores run the wrong way: higher ones have fewer positives. If they are the other "
    "class's, name the right column or set --positive, and fit again."
)

LISTED_GROUPS = 30

Outlook = Callable[[], list[Block]]  # worked out once the calibrator is safely saved


def run(options: Namespace) -> None:
    check_free(options, options.output)
    if len(options.score) == 1 and "*" not in options.score[0]:
        binary_method(options.method, options.bins, options.strategy)  # before a long read
    by = [options.by] if options.by else []
    file = score_file(options, options.score, score_type(options), by, are_classes=True)
    warn_of_counts(file, options)
    fitted, outlook = _fit(file, options)
    if options.base_rate:
        fitted = fitted.with_base_rate(options.base_rate)
    if options.output == "-":
        with TemporaryDirectory() as folder:
            save(fitted, path := Path(folder, "calibrator.json"))
            print(path.read_text(), end="")
    else:
        with replacing(Path(options.output), overwrite=options.force) as scratch:
            save(fitted, scratch)
    parts = [fitted.explain(), to_text(outlook())]
    if options.output != "-":
        parts.append(f"Saved {options.output}.")
    print(*parts, sep="\n\n", file=sys.stderr if options.output == "-" else sys.stdout)


def _fit(file: ScoreFile, options: Namespace) -> tuple[Fitted | FittedColumns, Outlook]:
    names = tuple(file.scores)
    if file.class_labels is None:
        fitted, outlook = _fit_binary(scored_rows(file, names[0], options), file, options)
        return replace(fitted, column=names[0]), outlook
    rows = class_rows(file, options)
    if len(names) == 2 and not needs_columns(options.method):
        pair, positive = calibration.as_pair(rows, pl.DataFrame(file.scores), options.positive)
        fitted, outlook = _fit_binary(pair, file, options)
        return FittedColumns(fitted, rows.classes, names, positive), outlook
    if options.positive is not None:
        raise EvenoddsError("With a column for each class, none is positive. Leave out --positive.")
    binning = {"bins": options.bins, "strategy": options.strategy}
    columns = calibration.fit_columns(
        options.method, rows, names, **binning, has_groups=bool(options.by)
    )
    measure = partial(metrics.expected_class_gain, options.method, rows, **binning)
    return columns, lambda: [*_absent_classes(rows), *_gain(measure, options)]


def _fit_binary(rows: Rows, file: ScoreFile, options: Namespace) -> tuple[Fitted, Outlook]:
    method = binary_method(options.method, options.bins, options.strategy)
    by = file.groups[options.by] if options.by else None
    fitted = fit_binary(method, rows, by, options.by or "")
    group = None
    if fitted.groups and by is not None:
        group = fitted.groups.find(by if rows.kept is None else by.filter(rows.kept), len(rows))
    measure = partial(expected_gain, method, rows, group=group)
    return fitted, lambda: [
        *_group_table(fitted, rows, group),
        *_gain(measure, options, runs_backwards=is_reversed(rows)),
    ]


def _absent_classes(rows: "calibration.ClassRows") -> list[Block]:
    sizes = np.bincount(rows.labels, minlength=len(rows.classes))
    absent = [repr(name) for name, size in zip(rows.classes, sizes, strict=True) if not size]
    if not absent:
        return []
    named = listed(absent) if len(absent) <= 5 else f"{', '.join(absent[:5])} and more"
    return [
        f"No row has the label {named}, so the fit and the gain below say nothing of such rows. "
        "Add some if they occur in use."
    ]


def _group_table(fitted: Fitted, rows: Rows, group: Indices | None) -> list[Block]:
    """How far each group was moved towards its own rate."""
    if fitted.groups is None or group is None or len(fitted.groups.names) > LISTED_GROUPS:
        return []
    table = []
    for code, name in enumerate(fitted.groups.names):
        part = rows.take(np.flatnonzero(group == code))
        after = fitted.predict(part.scores.score, name)
        means = (
            np.average(each, weights=part.mass)
            for each in (part.labels, part.scores.probability, after)
        )
        table.append([name or EMPTY, f"{part.size:,}", *(significant(x, 3) for x in means)])
    return [
        "Each group's share of positives and mean probability, on the rows that were fitted:",
        TextTable(["group", "rows", "positive", "before", "after"], table),
    ]


def _gain(
    measure: Callable[[], Gain], options: Namespace, *, runs_backwards: bool = False
) -> list[Block]:
    try:
        gain = measure()
    except EvenoddsError as error:
        failure = f"The gain to expect could not be cross-validated: {error}"
        return [failure, REVERSED] if runs_backwards else [failure]
    table = [
        [name, significant(before, 4), significant(after, 4), interval(change, signed=True)]
        for name, (before, after, change) in (("brier", gain.brier), ("log_loss", gain.log_loss))
    ]
    without = "its cluster" if options.cluster else "it"
    notes = " Before, margins are read as log-odds." if options.margin else ""
    if options.base_rate:
        notes += " The figures are for these rows' own base rate."
    return [
        f"Cross-validated on {gain.rows:,} rows, each scored by a calibrator fitted without "
        f"{without} (5 folds; lower is better).{notes}",
        TextTable(["metric", "before", "after", "change (95% interval)"], table),
        REVERSED if runs_backwards else _outlook(gain, options.method),
    ]


def _outlook(gain: Gain, method: str) -> str:
    if gain.no_interval:
        return f"The change has no interval. {gain.no_interval}"
    moves = {
        "Brier score": direction(gain.brier.change),
        "log loss": direction(gain.log_loss.change),
    }
    better, worse = (" and ".join(name for name in moves if moves[name] == way) for way in (-1, 1))
    cure = "leave the scores as they are" if method == "auto" else "try the method auto"
    if worse:
        despite = f", though {better} improves" if better else ""
        return f"Expect a loss in {worse}{despite}: {cure}."
    if not better:
        return "No clear gain on these rows."
    if gain.log_loss.after > gain.log_loss.before:
        return f"The Brier score improves, but log loss may get worse: {cure}."
    return f"Expect a gain in {better}."
