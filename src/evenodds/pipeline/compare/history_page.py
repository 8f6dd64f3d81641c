"""A history in words and tables."""

from collections.abc import Iterator

from evenodds._render import (
    Block,
    Bullets,
    Heading,
    TextTable,
    counted,
    interval,
    listed,
    shorten,
    significant,
)
from evenodds.pipeline.compare.comparison import BETTER, OTHER_BINS, WORSE
from evenodds.pipeline.compare.history import Entry, History, Point
from evenodds.pipeline.compare.page import show_value
from evenodds.pipeline.compare.recipes import Series
from evenodds.pipeline.results.files import DRAWN

MODELS_ACROSS = 3
MOST_CHANGES = 6
LONGEST_SUBJECT = 36


def describe_history(history: History) -> Iterator[Block]:
    yield Heading("Commits")
    yield TextTable(
        ["Commit", "Date", "Subject", "Changed"], list(map(_describe_commit, history.entries))
    )
    if history.older:
        yield f"Left out: {counted(history.older, 'older commit')}. Raise --max-count for more."
    if history.unread:
        yield Bullets([f"Left out: {cause}" for cause in history.unread])
    series = history.series
    for metric in history.metrics:
        for method in dict.fromkeys(each.method for each in series):
            yield Heading(f"{metric}, {method}")
            columns = [each for each in series if each.method == method]
            for start in range(0, len(columns), MODELS_ACROSS):
                yield _tabulate(history, columns[start : start + MODELS_ACROSS], metric)
    yield " ".join(_explain(history))


def _tabulate(history: History, columns: list[Series], metric: str) -> TextTable:
    def cell(point: Point | None) -> str:
        if point is None:
            return "-"
        text = interval(point.value)
        if point.verdict in (WORSE, BETTER):  # a paired move can be too small for those digits
            return f"{text} {point.verdict} by {significant(abs(point.change))}"
        return f"{text} {point.verdict}" if point.verdict == OTHER_BINS else text

    return TextTable(
        ["Commit", *(series.model for series in columns)],
        [
            [entry.commit.short, *(cell(entry.points.get((each, metric))) for each in columns)]
            for entry in history.entries
        ],
    )


def _explain(history: History) -> Iterator[str]:
    yield "These are the commits that changed the reports, oldest first."
    if set(history.metrics) & set(DRAWN):
        yield (
            "A 95% interval shows the luck of the validation rows. A value is marked worse or "
            "better if its move from the row above exceeds noise, as in `evenodds compare`."
        )
    if plain := [metric for metric in history.metrics if metric not in DRAWN]:
        yield f"The reports hold no intervals for {listed(plain)}, whose moves are not judged."
    if lacking := [entry.commit.short for entry in history.entries if entry.lacks_seeds]:
        yield (
            f"At {listed(lacking)} a model was retrained, and no seeds give the noise of "
            "retraining, so a marked move there may still be luck."
        )


def _describe_commit(entry: Entry) -> list[str]:
    notes = [
        f"{name}: {show_value(before)} to {show_value(after)}"
        for name, before, after in entry.settings
    ]
    notes += entry.members + entry.inputs
    if len(notes) > MOST_CHANGES:
        notes[MOST_CHANGES - 1 :] = [f"{len(notes) - MOST_CHANGES + 1} more"]
    commit = entry.commit
    return [commit.short, commit.date, shorten(commit.subject, LONGEST_SUBJECT), "; ".join(notes)]
