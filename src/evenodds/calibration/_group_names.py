"""Groups by name: from a user's column to the numbers that their adjustments have."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Indices

if TYPE_CHECKING:
    from evenodds.calibration._groups import Adjustments

MAX_GROUPS = 100_000
UNKNOWN = -1
MISSING = ("", "nan", "NaN", "NaT", "<NA>")  # as their text reads
OTHER_SPELLINGS = {
    "": ["nan", "NaN"],
    "true": ["True", "TRUE", "1"],
    "false": ["False", "FALSE", "0"],
}


@dataclass(frozen=True)
class Groups:
    """The groups' names, their adjustments in that order, and their column's name if it had one."""

    names: tuple[str, ...]
    adjustments: "Adjustments"
    column: str = ""

    def __post_init__(self) -> None:
        if not len(self.names) == len(self.codes) == len(self.adjustments.shifts):
            raise ValueError("the groups' names and adjustments differ in number")

    @cached_property
    def codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names)}

    def find(self, by: ArrayLike, rows: int) -> Indices:
        """Each row's code, which is UNKNOWN for a new group."""
        names, places = read_groups(by, rows)
        return np.array([self.codes.get(name, UNKNOWN) for name in names])[places]

    def spellings(self, code: int) -> list[str]:
        """The group's name, and each other text that an engine may cast its value to."""
        name = self.names[code]
        others = OTHER_SPELLINGS.get(name, [])
        if re.fullmatch(r"-?\d+", name):
            others = [f"{name}.0"]
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", name):
            others = [f"{name} 00:00:00"]
        return [name, *(each for each in others if each not in self.codes)]

    def explain(self) -> str:
        of = f" of {self.column}" if self.column else ""
        return (
            f"That common calibrator is then adjusted for each of {len(self.names):,} groups{of}, "
            "as far as their rows warrant. That can change the ranking between groups. "
            "A new group gets the common calibrator."
        )


def check_grouping(groups: Groups | None, *, has_groups: bool) -> None:
    """Rows must come with their groups if the calibrator has any, and only then."""
    if groups and not has_groups:
        raise EvenoddsError(
            "This calibrator differs by group. Say each row's group with by, or on the command "
            "line with --by."
        )
    if has_groups and not groups:
        raise EvenoddsError(
            "This calibrator has no groups. Leave out by (--by), or fit it again with them."
        )


def group_name(value: Any) -> str:
    """The same text however a file or a library holds the value; empty if it is missing."""
    text = "" if value is None else normalize("NFC", str(value)).strip()
    if text in MISSING:
        return ""
    if text in ("True", "TRUE", "False", "FALSE"):
        return text.lower()
    # 3.0 is 3 in a column with gaps, and a date is the same at its midnight.
    return re.sub(r"^(-?\d+)\.0$|^(\d{4}-\d\d-\d\d)[ T]00:00(:00(\.0+)?)?$", r"\1\2", text)


def read_groups(by: ArrayLike, rows: int) -> tuple[list[str], Indices]:
    """The distinct names in order, and each row's place among them. One value stands for all."""
    values = np.asarray(by)
    if not values.ndim:
        return [group_name(values[()])], np.zeros(rows, np.intp)
    if values.size != rows or len(values) != rows:
        raise EvenoddsError(
            f"by has shape {values.shape}, but there are {rows} scores. Pass one group for each."
        )
    values = values.ravel()
    if values.dtype.kind in "OUT":  # hashing is quicker than sorting text, and takes None
        distinct = list(dict.fromkeys(each := values.tolist()))
        numbers = {value: number for number, value in enumerate(distinct)}
        places = np.fromiter(map(numbers.__getitem__, each), np.intp, rows)
    else:
        found, places = np.unique(values, return_inverse=True)
        distinct = list(found)
    names, merged = np.unique(
        np.array(list(map(group_name, distinct)), object), return_inverse=True
    )
    return names.tolist(), merged[places]
