"""`evenodds audit`"""

import json
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from evenodds._core import EvenoddsError, Indices, Rows, write_text
from evenodds._render import Source, audit_blocks, to_html, to_text
from evenodds._tables import ScoreFile
from evenodds.cli._common import check_free, score_file
from evenodds.cli._groups import EMPTY, split
from evenodds.cli._scored_rows import score_type, scored_rows, warn_of_counts
from evenodds.metrics import Audit, review, threshold_for_costs

MAX_SCORES = 12
MISCALIBRATED = 3  # the exit status

Audits = dict[str, Audit]


def run(options: Namespace) -> None:
    _check(options)
    threshold = threshold_for_costs(*options.costs) if options.costs else None
    by = list(dict.fromkeys(options.by))
    named = [*by, options.grade] if options.grade else by
    file = score_file(options, options.score, score_type(options), by=named)
    notes = warn_of_counts(file, options)
    if file.dropped:
        notes.append(f"{file.dropped:,} incomplete rows were dropped.")

    columns = {name: scored_rows(file, name, options) for name in file.scores}
    kept = next(iter(columns.values())).kept
    parts = split(
        {name: file.groups[name] if kept is None else file.groups[name].filter(kept) for name in by}
    )
    overall = _audits(columns, None, options)
    groups = {name: _audits(columns, rows, options) for name, rows in parts.rows.items()}
    if options.json and not options.full:
        print(json.dumps({name: _values(name, overall, groups) for name in overall}, indent=1))
        if not (options.html or options.fail_if_miscalibrated):
            return

    found = review(
        overall,
        groups,
        tolerance=options.tolerance,
        grade_names=_grade_names(file, options),
        threshold=threshold,
        draws=options.draws,
    )
    name = "standard input" if options.file == "-" else Path(options.file).name
    source = Source(name, by, parts.dates, notes)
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
    if len(options.score) > MAX_SCORES:
        raise EvenoddsError(f"An audit takes at most {MAX_SCORES} score columns. Name fewer.")
    if options.full and not options.json:
        raise EvenoddsError("--full adds to the JSON. Give --json as well.")


def _audits(columns: dict[str, Rows], part: Indices | None, options: Namespace) -> Audits:
    return {
        name: Audit(rows if part is None else rows.take(part), options.bins, options.strategy)
        for name, rows in columns.items()
    }


def _grade_names(file: ScoreFile, options: Namespace) -> np.ndarray | None:
    return file.groups[options.grade].fill_null(EMPTY).to_numpy() if options.grade else None


def _values(name: str, overall: Audits, groups: dict[str, Audits]) -> dict[str, object]:
    by_group = {group: audits[name].to_dict() for group, audits in groups.items()}
    return {**overall[name].to_dict(), **({"groups": by_group} if groups else {})}
