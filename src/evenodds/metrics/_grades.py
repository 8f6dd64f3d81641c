"""Rating grades, each with a one-sided binomial test of its probability."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Rows, same_length
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._significance import holm

MAX_GRADES = 100


class Grade(NamedTuple):
    """`p_value` is the chance of so many events or more, if `probability` is right.

    `corrected_p_value` is Holm's, over all the grades. Both are None for a single cluster.
    """

    name: str
    rows: int
    events: int
    probability: float
    rate: float
    p_value: float | None
    corrected_p_value: float | None


def split_grades(rows: Rows, names: ArrayLike | None) -> dict[str, Rows]:
    """The rows of each grade. `names` has one for each of the user's rows, dropped ones too."""
    if names is None:
        values = rows.scores.probability
    else:
        values = np.ravel(np.asarray(names)).astype(str)
        same_length(rows.given_length, values, "the grades")
        values = rows.align(values)
    distinct, numbers = np.unique(values, return_inverse=True)
    if len(distinct) > MAX_GRADES:
        raise EvenoddsError(
            f"There are {len(distinct):,} grades, over the limit of {MAX_GRADES}. Name each row's "
            "grade, with a coarser column."
        )
    return {str(name): rows.take(numbers == number) for number, name in enumerate(distinct)}


def grade_table(grades: Mapping[str, Rows]) -> list[Grade]:
    found = [_grade(name, rows) for name, rows in grades.items()]
    found.sort(key=lambda grade: grade.probability)
    corrected = holm([grade.p_value for grade in found])
    return [g._replace(corrected_p_value=p) for g, p in zip(found, corrected, strict=True)]


def _grade(name: str, rows: Rows) -> Grade:
    """With weights or clusters, the binomial is that of the effective number of rows."""
    from scipy.special import betainc

    evidence = Evidence(rows, 1, "uniform")
    p = min(1.0, float(evidence.apart.mean_probability()[0]))
    rate = float(evidence.apart.base_rate()[0])
    size = evidence.total**2 / evidence.apart.squares.sum()
    size /= rows.design_effect(evidence.observed(Outcomes.residuals(evidence.p)))
    events = size * rate
    chance = float(betainc(events, np.maximum(size - events, 0) + 1, p)) if events else 1.0
    is_testable = rows.cluster_count != 1 or rows.size == 1
    return Grade(name, rows.size, rows.events, p, rate, chance if is_testable else None, None)
