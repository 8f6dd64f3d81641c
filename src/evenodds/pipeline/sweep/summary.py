"""What a sweep has found: results.csv, and the words and tables of the terminal and the page."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evenodds._core import write_text
from evenodds._render import Block, Bullets, Folded, Heading, TextTable, listed
from evenodds.pipeline.sweep.comparing import METHOD, MODEL, Entry, Labels, Sweep, Tournament
from evenodds.pipeline.sweep.losses import COMPARED
from evenodds.pipeline.sweep.measurement import Measurement
from evenodds.pipeline.sweep.plan import PlannedJob
from evenodds.pipeline.sweep.ranking import FEW_UNITS
from evenodds.pipeline.sweep.tables import tabulate, tabulate_lowest, tabulate_unaffected

RESULTS = "results.csv"
GROUPS = {"model": MODEL, "calibrator": METHOD}  # swept or not, these two are columns
MOST_LINES = 500  # of tables on the terminal; the page has them all


class Section(NamedTuple):
    """A part of the page, and the tournament that its figure shows."""

    blocks: list[Block]
    drawn: Tournament


@dataclass(frozen=True)
class Summary:
    """The page is `opening`, then each section with its figure, and then `closing`."""

    terminal: list[Block]
    opening: list[Block]
    sections: list[Section]
    closing: list[Block]


class Request(NamedTuple):
    """`held` has the settings of evaluation that the sweep has kept from following the fits'."""

    jobs: list[PlannedJob]
    held: dict[str, object]
    metric: str
    folder: Path
    width: int


def summarise(request: Request) -> Summary | None:
    """Write results.csv, and return the rest. None if no job has any result."""
    given = request.jobs[0].point.swept
    sweep = Sweep(_list_entries(request.jobs), [key for key in given if key not in GROUPS])
    if not any(entry.measurement for entry in sweep.entries):
        return None
    compare, metric = cache(sweep.compare), request.metric
    keys, overall = _choose_contests(sweep, [GROUPS[key] for key in given if key in GROUPS])
    compared = list(dict.fromkeys([*((key,) for key in keys), overall]))
    tournaments = [compare(each, name) for each in compared for name in COMPARED]
    _write_results(request.folder / RESULTS, sweep, tournaments)

    answer = list(_answer(compare(overall, metric)))
    notes = Bullets(list(_notes(request, sweep, [compare(each, metric) for each in compared])))
    sections = []
    tables: list[Block] = []
    for key in dict.fromkeys([*keys, *sweep.swept] or [METHOD]):
        own = compare((key,), metric)
        blocks: list[Block] = [Heading(f"By {key}")]
        if key in keys:
            blocks += _on_page(own)
            for other in (compare((key,), name) for name in COMPARED if name != metric):
                blocks.append(Folded(f"The same for the {COMPARED[other.metric]}", _on_page(other)))
            tables += _on_terminal(own, request.width)
        drawn = own if own.with_effect() or key in GROUPS.values() else compare((key,), "ece")
        sections.append(Section(blocks, drawn))
    closing: list[Block] = []
    everything = compare(overall if keys else (), metric)
    if MODEL not in overall and (rest := tabulate_unaffected(everything)):
        title = f"{_capital(COMPARED[metric])} where there is nothing to choose"
        closing = [Heading(title), rest]
        if not answer:
            tables += closing
    terminal = [*_within_reason(tables), *_within_reason(answer), notes]
    return Summary(terminal, [*answer, Heading("How to read this"), notes], sections, closing)


def _choose_contests(sweep: Sweep, groups: list[str]) -> tuple[list[str], Labels]:
    """What to compare one at a time, and what together. `groups` are those that are swept."""
    keys = [key for key in sweep.settings if len(sweep.values(key)) > 1]
    choices = [key for key in keys if sweep.is_choice(key)]
    # With no setting to choose, what is left to ask is which method is best, or which model.
    asked = groups if not choices else [key for key in groups if key == METHOD]
    for key in (METHOD, MODEL):
        if (key in asked or (key == METHOD and not choices)) and len(sweep.values(key)) > 1:
            keys.append(key)
    if METHOD in keys:
        choices.append(METHOD)
    return keys, tuple(choices or keys[:1] or [METHOD])


def _list_entries(jobs: list[PlannedJob]) -> list[Entry]:
    read = cache(Measurement.read)
    return [
        Entry(job.point.number, job.point.swept | {MODEL: model, METHOD: method}, read(key))
        for job in jobs
        for model, keys in job.keys.items()
        for method, key in keys.items()
    ]


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


def _answer(tournament: Tournament) -> Iterator[Block]:
    if (table := tabulate_lowest(tournament)).rows:
        yield Heading(f"The lowest {COMPARED[tournament.metric]} over {listed(tournament.keys)}")
        yield table


def _name_unaffected(tournament: Tournament) -> Iterator[str]:
    """Name the methods that the setting leaves alone, and the models. Failure shows neither."""
    (key,), affected = tournament.keys, tournament.with_effect()
    if not affected:
        yield f"{key} changes no prediction, so no value of it is better than another."
        return
    for kind in (METHOD, MODEL) if key not in GROUPS.values() else ():
        moved = {contest.held[kind] for contest in affected}
        measured = (each for each in tournament.contests if any(each.ranks.values()))
        names = dict.fromkeys(contest.held[kind] for contest in measured)
        if rest := [name for name in names if name not in moved]:
            yield f"{key} has no effect on {listed(rest)}."


def _on_page(tournament: Tournament) -> list[Block]:
    blocks: list[Block] = list(_name_unaffected(tournament))
    for table in tabulate(tournament):
        name = _capital(COMPARED[tournament.metric])
        blocks += [
            Heading(f"{name} of {table.method}" if table.method else name, 3),
            table.on_page(),
        ]
    return blocks


def _on_terminal(tournament: Tournament, width: int) -> Iterator[Block]:
    name = _capital(COMPARED[tournament.metric])
    for table in tabulate(tournament):
        yield Heading(f"{name}{f' of {table.method}' if table.method else ''}, by {table.keys[-1]}")
        yield from table.on_terminal(width)
    yield from _name_unaffected(tournament)


def _within_reason(blocks: list[Block]) -> list[Block]:
    lines = sum(len(block.rows) for block in blocks if isinstance(block, TextTable))
    return blocks if lines <= MOST_LINES else [f"Tables of {lines:,} lines are only on the page."]


def _notes(request: Request, sweep: Sweep, tournaments: list[Tournament]) -> Iterator[str]:
    contests = [each for found in tournaments for each in found.contests if not each.obstacle]
    if contests:
        yield (
            "Lower is better. With each value but the lowest stands the 95% interval of its "
            "difference from the lowest, which allows for picking the lowest of many on the same "
            'rows. "best" has beaten all others, and "tied" cannot be told from the lowest.'
        )
    if unpaired := [c.keys[0] for c in tournaments if not all(x.is_paired for x in c.contests)]:
        yield (
            f"The validation rows change with {listed(dict.fromkeys(unpaired))}, so only rows "
            'that are shared are paired. "lowest" and "higher" may mean easier and harder rows.'
        )
    if sweep.seed:
        count = len(sweep.values(sweep.seed))
        few = (
            " So few seeds give wide intervals; five or more decide far more." if count < 5 else ""
        )
        yield (
            f"Values are means over {count} values of {sweep.seed}, with their standard deviation "
            f"(sd). Intervals allow for the noise of both seeds and rows.{few}"
        )
    elif contests:
        yield (
            "The intervals cover the noise of the validation rows, for these very fits. To allow "
            "also for the luck of splitting, training and fitting, add seed='range(5)'."
        )
    if any(each.standing(each.lowest()[0]) == "undecided" for each in contests):
        yield f'"undecided" means under {FEW_UNITS} validation rows, or groups, of one class.'
    if request.held:
        held = listed(f"{key}={value}" for key, value in request.held.items())
        yield f"So that ECE is comparable, every job is evaluated with {held}."


def _write_results(path: Path, sweep: Sweep, tournaments: list[Tournament]) -> None:
    """A row for each job, model and method: its metrics, their intervals, and its standings."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for at, entry in enumerate(sweep.entries):
        if (found := entry.measurement) is None:
            continue
        row: dict[str, object] = {"job": entry.job}
        row |= {key: _as_text(entry.place[key]) for key in (*sweep.swept, MODEL, METHOD)}
        row |= found.metrics
        for metric, (low, high) in found.bounds.items():
            row |= {f"{metric}_low": low, f"{metric}_high": high}
        for tournament in tournaments:
            row |= _standing(tournament, at, with_spread=bool(sweep.seed))
        if not text.tell():
            writer.writerow(row.keys())
        writer.writerow(row.values())
    write_text(path, text.getvalue())


def _standing(tournament: Tournament, at: int, *, with_spread: bool) -> dict[str, object]:
    contest, labels = tournament.of_entries[at]
    found, metric = contest.ranks[labels], tournament.metric
    columns: dict[str, object] = {}
    if with_spread:
        columns = {f"{metric}_mean": found and found.mean, f"{metric}_sd": found and found.spread}
    ends: tuple[float | None, ...] = (None, None, None)
    if found and not contest.obstacle:
        # The lowest differs from itself by exactly nothing.
        ends = (found.difference, *(found.bounds or ((0.0, 0.0) if found.own_bounds else ends[1:])))
    stem = f"{metric}_vs_best_{_name(tournament.keys)}"
    columns |= dict(zip((stem, f"{stem}_low", f"{stem}_high"), ends, strict=True))
    return columns | {f"{stem}_verdict": contest.standing(labels)}


def _name(keys: Labels) -> str:
    return keys[0] if len(keys) == 1 else "overall"


def _as_text(label: str) -> str:
    """A spreadsheet would run a value that starts like a formula."""
    is_formula = re.match(r"[=@]|[+-](?![\d.]+([eE][+-]?\d+)?$)", label)
    return f"'{label}" if is_formula else label
