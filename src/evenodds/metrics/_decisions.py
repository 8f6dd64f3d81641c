"""What acting on the probabilities is worth: net benefit (Vickers and Elkin, 2006)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats, as_scores
from evenodds.metrics._evidence import Evidence


class NetBenefit(NamedTuple):
    """At each threshold, true positives less false ones at its odds, as a share of all rows.

    `model` acts on the rows at or above the threshold, which are the share `acted`. `everyone` acts
    on all rows. Acting on none has a net benefit of 0.
    """

    threshold: Floats
    model: Floats
    everyone: Floats
    acted: Floats


def threshold_for_costs(false_positive: float, false_negative: float) -> float:
    """The calibrated probability from which acting costs less than not acting.

    Examples
    --------
    >>> threshold_for_costs(false_positive=1, false_negative=9)
    0.1
    """
    if not (0 < false_positive < math.inf and 0 < false_negative < math.inf):
        raise EvenoddsError(
            f"The costs are {false_positive} and {false_negative}. Give two positive numbers: the "
            "cost of a false positive, and that of a false negative."
        )
    return false_positive / (false_positive + false_negative)


def net_benefit(evidence: Evidence, thresholds: ArrayLike | None) -> NetBenefit:
    strips, rate = evidence.strips, evidence.positives.sum() / evidence.total
    if thresholds is None:  # up to where few rows are left to act on
        top = strips.p[np.searchsorted(np.cumsum(strips.weight), 0.995 * evidence.total)]
        thresholds = np.linspace(0, min(0.99, max(top, 2 * rate)), 100)[1:]
    at = as_scores(np.atleast_1d(np.asarray(thresholds)), "probability", "thresholds")
    if at.max() == 1:
        raise EvenoddsError("A threshold of 1 has infinite odds. Give thresholds below 1.")
    first = np.searchsorted(evidence.p, at)
    acted, hits = (
        np.append(np.cumsum(column[::-1])[::-1], 0)[first] / evidence.total
        for column in (evidence.weight, evidence.positives)
    )
    odds = at / (1 - at)
    return NetBenefit(at, hits - (acted - hits) * odds, rate - (1 - rate) * odds, acted)
