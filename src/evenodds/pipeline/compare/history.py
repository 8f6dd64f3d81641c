"""Chosen metrics over a range of commits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, Rows, progress, unknown
from evenodds.metrics import Audit, Interval, percentile_interval
from evenodds.pipeline.compare.comparison import CODE, DATASET, Change, Comparison
from evenodds.pipeline.compare.noise import LEAST_MULTIPLE, variance_of
from evenodds.pipeline.compare.recipes import Series
from evenodds.pipeline.compare.sides import Side, read_reports
from evenodds.pipeline.compare.snapshots import Snapshot, as_git_path, require_repository
from evenodds.pipeline.repository import git
from evenodds.pipeline.results.files import DRAWN, METRICS_FILE, PROVENANCE, Results
from evenodds.pipeline.settings import RAW

USUAL_METHODS = (RAW, "auto")
FINEST_BINS = 10_000
INPUTS = {DATASET: "the data", CODE: "the code"}  # any other is the version of a library


class Commit(NamedTuple):
    hash: str
    short: str
    date: str
    subject: str


class Point(NamedTuple):
    """`verdict` and `change` are of the move from the entry before, if anything moved."""

    value: Interval
    verdict: str = ""
    change: float = 0.0


class Entry(NamedTuple):
    """A commit's results, and what changed since the entry before."""

    commit: Commit
    points: dict[tuple[Series, str], Point]
    settings: list[Change]
    members: list[str]  # models and calibrators that were added or removed
    inputs: list[str]  # of the data, the code and the libraries, those that changed
    lacks_seeds: bool


@dataclass(frozen=True)
class History:
    """Oldest first. `unread` says why commits are left out; `older` counts those past the limit."""

    entries: list[Entry]
    metrics: list[str]
    unread: list[str]
    older: int

    @property
    def series(self) -> list[Series]:
        newest_first = (key[0] for entry in reversed(self.entries) for key in entry.points)
        return list(dict.fromkeys(newest_first))

    def to_frame(self) -> pl.DataFrame:
        rows = [
            (entry.commit.hash, entry.commit.date, *series, metric, *point.value, point.verdict)
            for entry in self.entries
            for (series, metric), point in entry.points.items()
        ]
        text = dict.fromkeys(["commit", "date", "model", "method", "metric"], pl.String)
        numbers = dict.fromkeys(["value", "low", "high"], pl.Float64)
        schema = pl.Schema({**text, **numbers, "verdict": pl.String})
        return pl.DataFrame(rows, schema=schema, orient="row")


def read_history(
    span: str,
    reports: Path,
    *,
    metrics: Sequence[str],
    models: Sequence[str] = (),
    methods: Sequence[str] = (),
    most: int = 50,
) -> History:
    """Read the newest `most` commits of a range that changed the reports."""
    commits, metrics = _list_commits(span, reports), list(dict.fromkeys(metrics))
    entries, unread = [], []
    known: dict[str, set[str]] = {"model": set(), "method": set(), "metric": set()}
    last = None
    for commit in progress("Reading commits", iterable=commits[-most:]):
        try:
            side = read_reports(commit.short, Snapshot(commit.hash), reports)
        except EvenoddsError as error:
            unread.append(str(error).partition(". Run `")[0].rstrip(".") + ".")
            continue
        for model, by_method in side.results.metrics.items():
            known["model"].add(model)
            known["method"].update(by_method)
            known["metric"].update(*by_method.values())
        chosen = list(_choose_series(side.results, models, methods))
        entries.append(_make_entry(commit, side, last, chosen, metrics))
        last = side
    if not entries:
        raise EvenoddsError(
            f"No commit in {span} has reports in {reports.as_posix()} that can be read. "
            f"{''.join(f'{cause} ' for cause in unread[-1:])}"
            "Run `dvc repro` and commit its reports, or choose another range."
        )
    for kind, names in (("model", models), ("method", methods), ("metric", metrics)):
        for name in names:
            if name not in known[kind]:
                raise unknown(kind, name, sorted(known[kind]))
    if not any(entry.points for entry in entries):
        raise EvenoddsError("No commit has those models with those methods. Choose others.")
    return History(entries, metrics, unread, max(0, len(commits) - most))


def _list_commits(span: str, reports: Path) -> list[Commit]:
    """Oldest first, along first parents, so that each follows from the one before."""
    require_repository()

    def log(*options: str, paths: Sequence[str] = ()) -> list[Commit]:
        options += ("--first-parent", "--reverse", "--no-show-signature", "-z")
        found = git(
            "log", *options, "--format=%H %h %cs %s", "--end-of-options", span, "--", *paths
        )
        if found is None:
            raise EvenoddsError(
                f"{span!r} is not a revision or a range, such as main or HEAD~20..HEAD. "
                "See `git log`."
            )
        lines = found.decode(errors="replace").split("\0")
        return [Commit(*line.split(" ", 3)) for line in lines if line]

    if not (everything := log()):
        raise EvenoddsError(f"The range {span} has no commits. Put the older end first.")
    changed = log(paths=[as_git_path(reports / name) for name in (METRICS_FILE, PROVENANCE)])
    # A range may start with reports that an earlier commit made.
    first = everything[0]
    if first not in changed and Snapshot(first.hash).read([reports / METRICS_FILE]):
        return [first, *changed]
    return changed


def _choose_series(
    results: Results, models: Sequence[str], methods: Sequence[str]
) -> Iterator[Series]:
    for model, has in results.metrics.items():
        if not models or model in models:
            usual = [method for method in USUAL_METHODS if method in has] or list(has)[:1]
            yield from (Series(model, method) for method in methods or usual if method in has)


def _make_entry(
    commit: Commit, side: Side, last: Side | None, chosen: list[Series], metrics: list[str]
) -> Entry:
    drawn = [metric for metric in metrics if metric in DRAWN]
    step = Comparison(last or side, side, only=set(chosen), metrics=drawn)
    moves = {(move.match.new, move.metric): (move.verdict, move.change) for move in step.moves}
    points = {
        (series, metric): Point(value, *moves.get((series, metric), ()))
        for series in chosen
        for metric in metrics
        if (value := _interval_of(side, series, metric))[0] is not None
    }
    lacks_seeds = any(move.is_real and move.lacks_seeds for move in step.moves)
    names = (INPUTS.get(change.name, "library versions") for change in step.changed_inputs())
    inputs = list(dict.fromkeys(names))
    return Entry(commit, points, step.changed_settings(), _members(step), inputs, lacks_seeds)


def _members(step: Comparison) -> list[str]:
    sides = (step.before, step.after)
    notes = []
    for group in ("models", "calibrators"):
        old, new = (side.settings[group] for side in sides)
        notes += [f"added {name}" for name in new if name not in old]
        notes += [f"removed {name}" for name in old if name not in new]
    return notes


def _interval_of(side: Side, series: Series, metric: str) -> Interval:
    value = side.results.metrics[series.model][series.method].get(metric)
    if value is None or metric not in DRAWN:
        return Interval(value, None, None)
    draws = side.results.draws(*series, metric)
    if metric != "ece":
        return percentile_interval(value, draws)
    # Noise only ever raises a small ECE, so percentiles of its draws would miss the truth.
    # An audit's interval allows for that, and the bins of the stored curve are all that it needs.
    curve = side.results.details(*series).curve
    positives = np.round(curve.rate * curve.weight)
    counts = np.concatenate([curve.weight - positives, positives])
    forecasts, labels = np.tile(curve.forecast, 2), np.repeat([False, True], len(positives))
    filled = counts > 0
    rows = Rows.from_arrays(forecasts[filled], labels[filled], counts=counts[filled])
    _, low, high = Audit(rows, FINEST_BINS, "uniform").intervals(metrics=(metric,))[metric]
    if low is None or high is None:
        return Interval(value, None, None)
    reach = LEAST_MULTIPLE * variance_of(draws) ** 0.5  # only the draws know of clusters
    return Interval(value, max(0.0, min(low, value - reach)), max(high, value + reach))
