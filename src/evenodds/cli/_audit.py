"""`evenodds audit`"""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evenodds._core import Bools, EvenoddsError, Indices, Rows, write_text
from evenodds._render import Source, audit_blocks, listed, to_html, to_text
from evenodds._tables import ScoreFile
from evenodds.calibration import as_pair
from evenodds.cli._common import check_free, score_file
from evenodds.cli._groups import EMPTY, Groups, split
from evenodds.cli._scored_rows import class_rows, score_type, scored_rows, warn_of_counts
from evenodds.metrics import (
    Audit,
    ClassAudit,
    ClassReview,
    Review,
    class_entries,
    review,
    review_classes,
    threshold_for_costs,
)

MAX_SCORES = 12
MAX_VERDICTS = 20_000  # groups times classes
NAMED_COLUMNS = 5
MISCALIBRATED = 3  # the exit status


class Plan(NamedTuple):
    """The groups, and how to get the point values or the whole review, whichever is asked for."""

    parts: Groups
    values: Callable[[], dict[str, Any]]
    review: Callable[[], Review | ClassReview]


def run(options: Namespace) -> None:
    _check(options)
    threshold = threshold_for_costs(*options.costs) if options.costs else None
    by = list(dict.fromkeys(options.by))
    named = [*by, options.grade] if options.grade else by
    file = score_file(options, options.score, score_type(options), by=named)
    notes = warn_of_counts(file, options)
    if file.dropped:
        notes.append(f"{file.dropped:,} incomplete rows were dropped.")
    if file.class_labels is None:
        plan = _of_columns(file, by, threshold, options)
    else:
        plan = _of_classes(file, by, threshold, options)
    if options.json and not options.full:
        print(json.dumps(plan.values(), indent=1))
        if not (options.html or options.fail_if_miscalibrated):
            return

    found = plan.review()
    name = "standard input" if options.file == "-" else Path(options.file).name
    source = Source(name, by, plan.parts.dates, notes)
    if options.html:
        page = to_html(audit_blocks(found, source, figures=True))
        write_text(options.html, page, overwrite=options.force)
    if options.full:
        print(json.dumps(found.to_dict(), indent=1))
    elif not options.json:
        print(to_text(audit_blocks(found, source, figures=False)))
    if options.fail_if_miscalibrated and found.is_miscalibrated:
        sys.exit(MISCALIBRATED)


def _check(options: Namespace) -> None:
    if options.html == Path("-"):
        raise EvenoddsError("--html needs the name of a file, and cannot be standard output.")
    check_free(options, options.html)
    if options.full and not options.json:
        raise EvenoddsError("--full adds to the JSON. Give --json as well.")


def _of_columns(
    file: ScoreFile, by: list[str], threshold: float | None, options: Namespace
) -> Plan:
    if len(file.scores) > MAX_SCORES:
        raise EvenoddsError(
            f"An audit takes at most {MAX_SCORES} score columns. Name fewer, or add --classes if "
            "each is one class's."
        )
    columns = {name: scored_rows(file, name, options) for name in file.scores}
    return _binary(columns, file, by, threshold, options)


def _binary(
    columns: dict[str, Rows],
    file: ScoreFile,
    by: list[str],
    threshold: float | None,
    options: Namespace,
) -> Plan:
    def audits(part: Indices | None) -> dict[str, Audit]:
        return {
            name: Audit(rows if part is None else rows.take(part), options.bins, options.strategy)
            for name, rows in columns.items()
        }

    def values(name: str) -> dict[str, Any]:
        by_group = {group: each[name].to_dict() for group, each in groups.items()}
        return _with_groups(overall[name].to_dict(), by_group)

    def judged() -> Review:
        grades = file.groups[options.grade].fill_null(EMPTY).to_numpy() if options.grade else None
        return review(
            overall,
            groups,
            tolerance=options.tolerance,
            grade_names=grades,
            threshold=threshold,
            draws=options.draws,
        )

    parts = _split(file, by, next(iter(columns.values())).kept)
    overall, groups = audits(None), {name: audits(rows) for name, rows in parts.rows.items()}
    return Plan(parts, lambda: {name: values(name) for name in overall}, judged)


def _of_classes(
    file: ScoreFile, by: list[str], threshold: float | None, options: Namespace
) -> Plan:
    rows, names = class_rows(file, options), list(file.scores)
    if len(names) == 2:
        scores = np.column_stack(list(file.scores.values()))
        pair, column = as_pair(rows, scores, options.positive)
        return _binary({names[column]: pair}, file, by, threshold, options)
    if options.grade or options.costs:
        raise EvenoddsError(
            f"--grade and --costs are for two classes, but there are {len(names):,}. Omit them."
        )
    parts = _split(file, by, rows.kept)
    if len(parts.rows) * len(names) > MAX_VERDICTS:
        raise EvenoddsError(
            f"{len(parts.rows)} groups of {len(names):,} classes are over the limit of "
            f"{MAX_VERDICTS:,} verdicts. Choose a coarser column for --by."
        )
    audit = partial(ClassAudit, bins=options.bins, strategy=options.strategy)
    overall, groups = audit(rows), {name: audit(rows.take(at)) for name, at in parts.rows.items()}
    title = listed(names) if len(names) <= NAMED_COLUMNS else f"{names[0]} to {names[-1]}"
    return Plan(
        parts,
        lambda: _with_groups(
            _class_values(overall), {name: _class_values(each) for name, each in groups.items()}
        ),
        lambda: review_classes(
            overall, groups, name=title, tolerance=options.tolerance, draws=options.draws
        ),
    )


def _split(file: ScoreFile, by: list[str], kept: Bools | None) -> Groups:
    return split(
        {name: file.groups[name] if kept is None else file.groups[name].filter(kept) for name in by}
    )


def _class_values(audit: ClassAudit) -> dict[str, Any]:
    return {**audit.to_dict(), "classes": class_entries(audit)}


def _with_groups(values: dict[str, Any], groups: dict[str, Any]) -> dict[str, Any]:
    return values | {"groups": groups} if groups else values
