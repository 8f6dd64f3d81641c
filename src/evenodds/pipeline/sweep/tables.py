"""Contests as tables, for the terminal and for the page."""

from collections.abc import Iterator
from typing import NamedTuple

from evenodds._render import (
    Badge,
    Inline,
    Line,
    Note,
    TextTable,
    change,
    interval,
    listed,
    significant,
)
from evenodds.pipeline.sweep.comparing import (
    ALONE,
    ANY,
    METHOD,
    MODEL,
    NO_EFFECT,
    Contest,
    Labels,
    Tournament,
)
from evenodds.pipeline.sweep.losses import COMPARED
from evenodds.pipeline.sweep.ranking import Rank

TONES = {"best": "good", "tied": "mixed", "worse": "bad"}
DIGITS = 4  # significant, of every value
MOST_LISTED = 4  # ties in the summary; more are only counted


class Cell(NamedTuple):
    """`bounds` are those of the difference from the lowest, and get a line of their own."""

    value: str = ""
    standing: str = ""
    bounds: str = ""

    def on_page(self) -> Inline:
        if not self.standing:
            return ""
        badge = Badge(self.standing, TONES.get(self.standing, "open"))
        return Line([f"{self.value} ", badge, Note(self.bounds)])

    def on_terminal(self) -> tuple[str, str]:
        return f"{self.value} {self.standing}".strip(), self.bounds


class ContestTable(NamedTuple):
    """A row for each candidate under each value of the other settings, and a column a model."""

    method: str | None
    keys: list[str]
    columns: list[str]
    rows: list[tuple[Labels, list[Cell]]]

    def on_page(self) -> TextTable:
        rows = [[*labels, *(cell.on_page() for cell in cells)] for labels, cells in self._rows()]
        header = [*self.keys, *self.columns]
        return TextTable(header, rows, stacks=len(header) > 2)

    def on_terminal(self, width: int) -> Iterator[TextTable]:
        """In several parts, if the columns do not fit side by side."""
        lines = []
        for labels, cells in self._rows():
            first, second = zip(*(cell.on_terminal() for cell in cells), strict=True)
            lines += [[*labels, *first], [""] * len(labels) + list(second)]
        header, fixed = [*self.keys, *self.columns], len(self.keys)
        widths = [2 + max(map(len, column)) for column in zip(header, *lines, strict=True)]
        parts: list[list[int]] = []
        for column in range(fixed, len(header)):
            if not parts or sum(widths[each] for each in (*parts[-1], column)) > width + 2:
                parts.append(list(range(fixed)))
            parts[-1].append(column)
        for part in parts:
            top, *rest = ([line[each] for each in part] for line in (header, *lines))
            yield TextTable(top, [line for line in rest if any(line)])

    def _rows(self) -> Iterator[tuple[Labels, list[Cell]]]:
        """The other settings stand only where a contest starts."""
        before = None
        for (*held, candidate), cells in self.rows:
            yield (*([""] * len(held) if held == before else held), candidate), cells
            before = held


def tabulate(tournament: Tournament) -> list[ContestTable]:
    """One table for each method that the tournament's one setting affects."""
    (key,) = tournament.keys
    across = METHOD if key == MODEL else MODEL
    shown = {(each.held.get(MODEL), each.held.get(METHOD)) for each in tournament.with_effect()}
    by_method: dict[str | None, list[Contest]] = {}
    for contest in tournament.contests:
        if (contest.held.get(MODEL), contest.held.get(METHOD)) in shown:
            method = None if key == MODEL else contest.held.get(METHOD)
            by_method.setdefault(method, []).append(contest)
    tables = []
    for method, contests in by_method.items():
        others = list(
            dict.fromkeys(k for c in contests for k in c.held if k not in (MODEL, METHOD))
        )
        columns = list(dict.fromkeys(contest.held[across] for contest in contests))
        blocks: dict[Labels, dict[Labels, dict[str, Cell]]] = {}
        for contest in contests:
            block = blocks.setdefault(tuple(contest.held.get(k, ANY) for k in others), {})
            for candidate in contest.ranks:
                block.setdefault(candidate, {})[contest.held[across]] = _cell(contest, candidate)
        rows = [
            ((*held, *candidate), [cells.get(column, Cell()) for column in columns])
            for held, block in blocks.items()
            for candidate, cells in block.items()
        ]
        tables.append(ContestTable(method, [*others, key], columns, rows))
    return tables


def _cell(contest: Contest, candidate: Labels) -> Cell:
    if (found := contest.ranks[candidate]) is None:
        return Cell(standing="failed")
    difference = change([found.difference, *found.bounds]) if found.bounds else ""
    return Cell(_value(found), contest.standing(candidate), difference.partition("(")[2][:-1])


def _value(found: Rank) -> str:
    spread = "" if found.spread is None else f" (sd {significant(found.spread)})"
    return significant(found.mean, DIGITS) + spread


def tabulate_lowest(tournament: Tournament) -> TextTable:
    """A row for each contest: its lowest candidate, and whether that has beaten the rest."""
    contests = [each for each in tournament.contests if not each.obstacle]
    held = list(dict.fromkeys(key for contest in contests for key in contest.held))
    rows: list[list[Inline]] = []
    for contest in contests:
        labels, found = contest.lowest()
        value = _value(found)
        if found.own_bounds:
            # The digits of the other tables: with fewer, it could read as above the worst.
            digits = len(significant(found.mean, DIGITS).partition(".")[2]) or DIGITS
            value = interval([found.mean, *found.own_bounds], digits)
        place = [contest.held.get(key, ANY) for key in held]
        rows.append([*place, *labels, value, _verdict(contest, labels), _worst(contest)])
    header = [*held, *tournament.keys, COMPARED[tournament.metric], "verdict", "worst, if beaten"]
    return TextTable(header, rows, stacks=True)


def _worst(contest: Contest) -> str:
    ranks = contest.ranks.items()
    beaten = {labels: each.mean for labels, each in ranks if each and each.standing == "worse"}
    if not beaten:
        return ""
    labels = max(beaten, key=lambda each: beaten[each])
    return f"{significant(beaten[labels], DIGITS)} at {_name(labels)}"


def _name(labels: Labels) -> str:
    return " ".join(label for label in labels if label != ANY) or ANY


def _verdict(contest: Contest, lowest: Labels) -> Inline:
    standing = contest.standing(lowest)
    badge = Badge(standing, TONES.get(standing, "open"))
    if standing != "tied":
        return badge
    others = [each for each in contest.ranks if each != lowest]
    ties = [_name(each) for each in others if contest.standing(each) == "tied"]
    if len(ties) == len(others) > 1:
        return Line([badge, " with all others"])
    if len(ties) > (MOST_LISTED if len(lowest) == 1 else 1):
        return Line([badge, f" with {len(ties)} of {len(others)}"])
    return Line([badge, f" with {listed(ties)}"])


def tabulate_unaffected(tournament: Tournament) -> TextTable | None:
    """The results that are the same under every value of the compared settings."""
    contests = [each for each in tournament.contests if each.obstacle in (NO_EFFECT, ALONE)]
    models = list(dict.fromkeys(contest.held[MODEL] for contest in contests))
    keys = list(dict.fromkeys(key for each in contests for key in each.held if key != MODEL))
    rows: dict[Labels, dict[str, str]] = {}
    for contest in contests:
        value = _value(contest.lowest()[1]) if any(contest.ranks.values()) else "failed"
        place = tuple(contest.held.get(key, ANY) for key in keys)
        rows.setdefault(place, {})[contest.held[MODEL]] = value
    lines = [[*place, *(found.get(model, "") for model in models)] for place, found in rows.items()]
    return TextTable([*keys, *models], lines, stacks=len(models) > 1) if lines else None
