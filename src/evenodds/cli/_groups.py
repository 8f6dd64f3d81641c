"""The subgroups of `audit --by`, in the order that a reader expects."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, Indices

MAX_GROUPS = 100
EMPTY = "(empty)"
# 01/02/2024 fits two of these, and is a date only if another value rules one of them out.
DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m", "%Y/%m", "%m/%Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"),
    *("%b %Y", "%B %Y", "%b-%y", "%b-%Y", "%d %b %Y", "%b", "%B"),
)
DIGIT_FORMS = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d"}


class Groups(NamedTuple):
    """Each group's rows by its name; and its date, if there is one column and it holds dates."""

    rows: dict[str, Indices]
    dates: list[date | None] | None


def split(columns: dict[str, pl.Series]) -> Groups:
    """One group for each combination of values that occurs."""
    if not columns:
        return Groups({}, None)
    keys = [f"key {index}" for index in range(len(columns))]
    table = pl.DataFrame(dict(zip(keys, columns.values(), strict=True))).with_row_index("row")
    found = table.group_by(keys).agg("row")
    if len(found) > MAX_GROUPS:
        raise EvenoddsError(
            f"--by gives {len(found):,} groups, over the limit of {MAX_GROUPS}. "
            "Choose fewer or coarser columns."
        )
    values = [sorted(set(found[key].drop_nulls())) for key in keys]
    orders = list(map(_in_order, values))
    empty = EMPTY
    while any(empty in each for each in values):
        empty = f"({empty})"

    def place(group: tuple[str | None, ...]) -> list[int]:
        return [[*order, None].index(value) for order, value in zip(orders, group, strict=False)]

    def name(group: tuple[str | None, ...]) -> str:
        words = [empty if value is None else value for value in group[:-1]]
        return words[0] if len(words) == 1 else ", ".join(map("{}={}".format, columns, words))

    groups = sorted(found.rows(), key=place)
    rows = {name(group): np.array(group[-1], np.intp) for group in groups}
    dates = _dates(values[0]) if len(columns) == 1 else None
    if not dates or len(dates) < 2 or min(dates.values()).year == 1900:  # months without a year
        return Groups(rows, None)
    return Groups(rows, [dates.get(group[0]) for group in groups])


def _in_order(values: Sequence[str]) -> list[str]:
    """By date, by number, or else as text in which runs of digits are numbers."""
    if dates := _dates(values):
        return sorted(values, key=dates.__getitem__)
    try:
        return sorted(values, key=lambda value: float(value.replace(",", ".")))
    except ValueError:
        return sorted(values, key=lambda v: re.sub(r"\d+", lambda n: n[0].zfill(30), v.casefold()))


def _dates(values: Sequence[str]) -> dict[str, date] | None:
    """The values as dates, if they can all be read so in just one way."""
    plain = [re.sub(r"[ T]00:00(:00(\.0+)?)?(Z|\+00:00)?$", "", value.strip()) for value in values]
    plain = [
        re.sub(r"^(\d{4})[- ]?Q([1-4])$", lambda q: f"{q[1]}-{3 * int(q[2]) - 2}", value)
        for value in plain
    ]
    forms: Sequence[str] = DATE_FORMS
    if plain and all(re.fullmatch(r"(19[5-9]|20\d)\d(\d\d){0,2}", value) for value in plain):
        forms = [DIGIT_FORMS[len(plain[0])]]
    readings = set()
    for form in forms:
        try:
            readings.add(tuple(datetime.strptime(value, form).date() for value in plain))
        except ValueError:
            continue
    if len(readings) == 2:  # the firsts of some months, rather than some days of January
        readings = {days for days in readings if all(day.day == 1 for day in days)}
    return dict(zip(values, readings.pop(), strict=True)) if len(readings) == 1 else None
