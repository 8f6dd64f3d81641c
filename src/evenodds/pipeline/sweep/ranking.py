"""Which of some candidates has the lowest loss, and which cannot be told from it.

The intervals hold for all pairs of candidates at once, by Bonferroni's inequality. So they also
hold against whichever candidate the same rows have made the lowest.
"""

from collections.abc import Sequence
from math import comb
from typing import Literal, NamedTuple

import numpy as np

from evenodds._core import Floats
from evenodds.pipeline.sweep.losses import Design, Loss

LEVEL = 0.95
FEW_UNITS = 5
NEGLIGIBLE = 1e-4  # of the lowest loss, as in `evenodds compare`

Standing = Literal["best", "tied", "worse", "undecided"]
Bounds = tuple[float, float]


class Run(NamedTuple):
    """A candidate under one seed. Runs with an equal `identity` made the very same predictions."""

    identity: str
    design: Design
    loss: Loss


class Rank(NamedTuple):
    """A candidate's mean over the seeds, and how far that lies above the lowest mean.

    `bounds` are those of the difference. The lowest candidate instead has `own_bounds`, for its
    mean, which allow for its having been picked.
    """

    mean: float
    spread: float | None
    difference: float
    bounds: Bounds | None
    own_bounds: Bounds | None
    standing: Standing


def rank(candidates: Sequence[Sequence[Run]], *, compared: bool = True) -> list[Rank]:
    """Each has one run for each seed, in the same order. Unless `compared`, only means count."""
    candidates = _distinct_seeds(candidates)
    identities = [tuple(run.identity for run in runs) for runs in candidates]
    values = np.array([[run.loss.value for run in runs] for runs in candidates])
    means, count = values.mean(axis=1), len(set(identities))
    lowest = int(means.argmin())
    designs = [run.design for runs in candidates for run in runs]
    has_rows = compared and min(design.rarer_units for design in designs) >= FEW_UNITS
    own_bounds = _bounds(candidates[lowest], None, (1 - LEVEL) / count) if has_rows else None
    ranks = []
    for at, runs in enumerate(candidates):
        difference = float(means[at] - means[lowest])
        is_lowest = identities[at] == identities[lowest]
        bounds: Bounds | None = None
        standing: Standing = "tied" if has_rows else "undecided"
        if has_rows and not is_lowest:
            bounds = _bounds(runs, candidates[lowest], (1 - LEVEL) / comb(count, 2))
            if bounds[0] > 0 and difference > NEGLIGIBLE * means[lowest]:
                standing = "worse"
        spread = float(values[at].std(ddof=1)) if len(runs) > 1 else None
        own = (max(own_bounds[0], 0.0), own_bounds[1]) if own_bounds and is_lowest else None
        ranks.append(Rank(float(means[at]), spread, difference, bounds, own, standing))
    if 0 < sum(each.standing == "worse" for each in ranks) == len(ranks) - 1:
        ranks[lowest] = ranks[lowest]._replace(standing="best")
    return ranks


def _distinct_seeds(candidates: Sequence[Sequence[Run]]) -> list[list[Run]]:
    """A seed that changed nothing is no replicate."""
    seeds = {tuple(run.identity for run in runs): runs for runs in zip(*candidates, strict=True)}
    return [list(runs) for runs in zip(*seeds.values(), strict=True)]


def _bounds(ours: Sequence[Run], theirs: Sequence[Run] | None, risk: float) -> Bounds:
    """Of our mean loss, less theirs if given. The truth lies outside with a chance of `risk`."""
    from scipy.special import stdtrit

    def ours_less_theirs(part: str) -> Floats:
        own = np.array([getattr(run.loss, part) for run in ours], dtype=float)
        return own - np.array([getattr(run.loss, part) for run in theirs]) if theirs else own

    def mean_of(runs: Sequence[Run] | None, part: str) -> float:
        return float(np.mean([getattr(run.loss, part) for run in runs])) if runs else 0.0

    designs, seeds = [run.design for run in (*ours, *(theirs or ()))], len(ours)
    freedom = max(1.0, min(1 / float(each.shares @ each.shares) for each in designs) - 1)
    quantile = stdtrit(freedom, 1 - risk / 2)
    differences, noise = ours_less_theirs("value"), ours_less_theirs("noise")
    pooled = noise.mean(axis=0)
    doubt = (mean_of(ours, "doubt") + mean_of(theirs, "doubt")) / seeds
    variance, skew = pooled @ pooled * (1 + 1 / freedom) + doubt, np.sum(pooled**3)

    # How far one outcome that these rows did not show would typically move the difference.
    scatter = np.sum(ours_less_theirs("flips") ** 2, axis=1) * min(each.units for each in designs)
    flip = np.sqrt(np.mean(ours_less_theirs("mean_flip") ** 2 + scatter))
    step = flip * max(each.step for each in designs) / seeds

    def reach(skew: float) -> float:
        """As in Wilson's interval, with the variance that would hold at the interval's end."""
        half = quantile**2 * max(0.0, skew + step**3) / (variance + step**2 or 1.0) / 2
        return float(half + np.sqrt(half**2 + quantile**2 * variance))

    across = 0.0
    if seeds > 1:
        # The seeds' spread shows all noise but that of the rows which they share.
        shared = (seeds**2 * (pooled @ pooled) - np.sum(noise**2)) / (seeds * (seeds - 1))
        between = stdtrit(seeds - 1, 1 - risk / 2) ** 2 * differences.var(ddof=1) / seeds
        across = float(np.sqrt(between + quantile**2 * max(shared, 0.0)))
    mean = float(differences.mean())
    return (
        mean - max(reach(-skew), across) - mean_of(ours, "bias"),
        mean + max(reach(skew), across) + mean_of(theirs, "bias"),
    )
