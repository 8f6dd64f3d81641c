"""`evenodds audit`"""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from evenodds._core import EvenoddsError, Indices, write_text
from evenodds._render import Block, Heading, Image, TextTable, interval, to_html, to_text, verdict
from evenodds._tables import ScoreFile
from evenodds.cli._common import check_free, score_file
from evenodds.metrics import Audit, Interval, audit, difference_interval, percentile_interval

MAX_SCORES, MAX_GROUPS = 12, 100
SHOWN = ("brier", "log_loss", "auc", "accuracy", "ece", "smooth_ece", "miscalibration")
COMPARED = ("brier", "log_loss", "auc", "ece")
DRAWN_ROWS = 20_000_000  # draws times rows, by default

Audits = dict[str, Audit]


def run(options: Namespace) -> None:
    check_free(options, options.html)
    if len(options.score) > MAX_SCORES:
        raise EvenoddsError(f"An audit takes at most {MAX_SCORES} score columns. Name fewer.")
    file = score_file(options, options.score, by=[options.by] if options.by else [])
    overall = _audits(file, slice(None), options)
    groups = {name: _audits(file, rows, options) for name, rows in _groups(file).items()}
    if options.json:
        print(json.dumps({name: _values(name, overall, groups) for name in overall}, indent=1))
    if options.html or not options.json:
        blocks: list[Block] = [
            Heading(f"Calibration of {', '.join(overall)}", 1),
            *_section(overall, options),
        ]
        for name, audits in groups.items():
            blocks += [Heading(f"{options.by} = {name}"), *_section(audits, options)]
        blocks.append(_footnote(file, options))
        if options.html:
            write_text(options.html, to_html(blocks))
        if not options.json:
            print(to_text(blocks))


def _audits(file: ScoreFile, rows: Indices | slice, options: Namespace) -> Audits:
    weights = None if file.weights is None else file.weights[rows]
    return {
        name: audit(
            file.labels[rows], scores[rows], options.bins, options.strategy, sample_weight=weights
        )
        for name, scores in file.scores.items()
    }


def _groups(file: ScoreFile) -> dict[str, Indices]:
    if not file.groups:
        return {}
    (column,) = (each.fill_null("(empty)") for each in file.groups.values())
    if (count := column.n_unique()) > MAX_GROUPS:
        raise EvenoddsError(
            f"--by gives {count:,} groups, over the limit of {MAX_GROUPS}. Choose a coarser column."
        )
    rows = {name: np.flatnonzero(column == name) for name in column.unique().sort()}
    return {
        name: kept
        for name, kept in rows.items()
        if file.weights is None or file.weights[kept].any()
    }


def _values(name: str, overall: Audits, groups: dict[str, Audits]) -> dict[str, object]:
    by_group = {group: audits[name].to_dict() for group, audits in groups.items()}
    return {**overall[name].to_dict(), **({"groups": by_group} if groups else {})}


def _section(audits: Audits, options: Namespace) -> Iterator[Block]:
    first = next(iter(audits.values()))
    rows = len(first.rows)
    count = min(1000, max(200, DRAWN_ROWS // rows)) if options.draws is None else options.draws
    draws = {name: each.draws(SHOWN, count) for name, each in audits.items()} if count else {}

    def cell(name: str, metric: str) -> str:
        value = audits[name][metric]
        return interval(
            percentile_interval(value, draws[name][metric])
            if draws
            else Interval(value, None, None),
            4,
        )

    def gap(a: str, b: str, metric: str) -> str:
        return interval(
            difference_interval(
                audits[a][metric], audits[b][metric], draws[a][metric], draws[b][metric]
            ),
            signed=True,
        )

    yield (
        f"{rows:,} rows, {first['base_rate']:.2%} "
        f"positive{'' if first.rows.weights is None else ' by weight'}."
    )
    table = [[metric, *(cell(name, metric) for name in audits)] for metric in SHOWN]
    table.append(["slope", *(interval(each.slope_interval(), 3) for each in audits.values())])
    yield TextTable(["metric", *audits], table)
    for name, each in audits.items():
        yield f"{name}: {verdict(each)}"
    if draws and len(audits) > 1:
        yield TextTable(
            ["paired difference", *COMPARED],
            [
                [f"{a} minus {b}", *(gap(a, b, metric) for metric in COMPARED)]
                for a, b in combinations(audits, 2)
            ],
        )
    if options.html:
        from evenodds._render import diagrams, png

        caption = (
            "Reliability diagrams. Calibrated scores would stay in the band 95% of the time at "
            "each point."
        )
        yield Image(png(diagrams(audits)), caption)


def _footnote(file: ScoreFile, options: Namespace) -> str:
    dropped = f" {file.dropped:,} incomplete rows were dropped." if file.dropped else ""
    return (
        "Intervals are 95%. Those of ece, smooth_ece and miscalibration lie too high near zero: "
        f"they stay above it even for calibrated scores. ece uses {options.bins} "
        f"{options.strategy} bins.{dropped}"
    )
