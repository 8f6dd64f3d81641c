"""How often a sweep's verdicts are wrong: `python benchmarks/sweep_verdicts.py [REPEATS]`.

Each case simulates candidates whose true Brier score, log loss and ECE are known, and ranks them
with the sweep's own code.
"""

import sys
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from evenodds._render import TextTable, to_markdown
from evenodds.pipeline.sweep.losses import COMPARED, summarise_losses
from evenodds.pipeline.sweep.ranking import Run, rank


class Case(NamedTuple):
    """A candidate's log-odds are the true ones, plus a shift and noise of its own size.

    The true log-odds are normal around `level`. With `pool`, each seed draws its rows from that
    many; with `apart`, each candidate does. `luck` is the noise of retraining, as a share.
    """

    rows: int
    noises: tuple[float, ...]
    level: float = 0.0
    sharpness: float = 2.0
    shifts: tuple[float, ...] | None = None
    group: int = 1
    seeds: int = 1
    luck: float = 0.0
    pool: int | None = None
    apart: bool = False
    copies: int = 1


SIX = (0.5,) * 6
CASES = {
    "2 equal, 2,000 rows": Case(2000, (0.5, 0.5)),
    "6 equal, 2,000 rows": Case(2000, SIX),
    "30 equal, 1,000 rows": Case(1000, (0.5,) * 30),
    "2 equal, 50,000 rows": Case(50_000, (0.5, 0.5)),
    "6 near ties": Case(2000, (0.5, 0.51, 0.52, 0.53, 0.54, 0.55)),
    "3 equal, each entered twice": Case(2000, (0.5,) * 3, copies=2),
    "2 equal, 30 rows": Case(30, (0.5, 0.5)),
    "6 equal, 100 rows": Case(100, SIX),
    "6 equal, confident": Case(1000, (1.5,) * 6, sharpness=12),
    "6 equal, about 10 events": Case(1000, SIX, level=-5.1, sharpness=1),
    # 0.5% and 1.5% for a true 1%: equal in Brier score, and the first wins if events are few.
    "too low against too high, about 10 events": Case(
        1000, (0, 0), level=-4.59512, sharpness=0, shifts=(-0.698185, 0.410528)
    ),
    # 32% and 38% for a true 35%.
    "too low against too high, 400 rows": Case(
        400, (0, 0), level=logit(0.35), sharpness=0, shifts=tuple(logit([0.32, 0.38]) - logit(0.35))
    ),
    "2 equal, 40 groups of 25": Case(1000, (0.5, 0.5), group=25),
    "6 equal, 12 groups of 50": Case(600, SIX, group=50),
    "3 equal, on partly different rows": Case(1000, (0.5,) * 3, pool=3000, apart=True),
    "2 equal, 2 seeds": Case(1000, (0.8, 0.8), seeds=2, luck=0.3, pool=10_000),
    "3 equal, 3 seeds": Case(1000, (0.8,) * 3, seeds=3, luck=0.3, pool=10_000),
    "2 equal, 10 seeds that share most rows": Case(500, (0.8, 0.8), seeds=10, luck=0.03, pool=700),
    "1 clearly best of 6": Case(2000, (0.2, 0.9, 0.9, 0.9, 0.9, 0.9)),
    "1 clearly best of 3, 5 seeds": Case(1000, (0.2, 1.2, 1.2), seeds=5, luck=0.1, pool=10_000),
}


def simulate(case, rng):
    """For each metric, each candidate's runs."""
    size = case.pool or case.rows

    def normal():
        """Rows of one group are much alike."""
        if case.group == 1:
            return rng.normal(size=size)
        shared = rng.normal(size=size // case.group).repeat(case.group)
        return 0.8 * shared + 0.6 * rng.normal(size=size)

    truth = case.level + case.sharpness * normal()
    labels = rng.random(size // case.group).repeat(case.group) < expit(truth)
    subsets = [rng.permutation(size)[: case.rows] for _ in range(case.seeds)]
    runs = {metric: [] for metric in COMPARED}
    for at, noise in enumerate(case.noises):
        errors, shift = normal(), case.shifts[at] if case.shifts else 0
        own = {metric: [] for metric in COMPARED}
        for seed, rows in enumerate(subsets):
            if case.apart:
                rows = rng.permutation(size)[: case.rows]
            scale = noise * (1 + case.luck * rng.normal())
            p = expit(truth[rows] + shift + scale * errors[rows])
            design, losses = summarise_losses(p, labels[rows], rows // case.group, bins_of(p))
            for metric, loss in losses.items():
                own[metric].append(Run(f"{at} {seed}", design, loss))
        for metric in COMPARED:
            runs[metric] += [own[metric]] * case.copies
    return runs


def bins_of(p):
    return (p * 10).astype(int).clip(max=9)


@cache
def true_losses(level, sharpness, noise, shift, luck):
    """By quadrature over the true log-odds, the candidate's error and its luck."""
    z = np.linspace(-6, 6, 601)
    weight = np.exp(-(z**2) / 2)
    weight = np.outer(weight, weight).ravel() / weight.sum() ** 2
    truth, errors = (each.ravel() for each in np.meshgrid(level + sharpness * z, z + 0.003))
    rate, total = expit(truth), np.zeros(3)
    for node, share in zip(*np.polynomial.hermite_e.hermegauss(7 if luck else 1), strict=True):
        p = expit(truth + shift + noise * (1 + luck * node) * errors).clip(2.2e-16, 1 - 2.2e-16)
        brier = weight @ (rate * (1 - p) ** 2 + (1 - rate) * p**2)
        log_loss = -weight @ (rate * np.log(p) + (1 - rate) * np.log1p(-p))
        ece = np.abs(np.bincount(bins_of(p), weight * (rate - p))).sum()
        total += share / np.sqrt(2 * np.pi) * np.array([brier, log_loss, ece])
    return dict(zip(COMPARED, total, strict=True))


def count_errors(case, repeats, seed=0):
    """For each metric, the share of sweeps with each kind of outcome."""
    rng, shifts = np.random.default_rng(seed), case.shifts or (0,) * len(case.noises)
    truths = [
        true_losses(case.level, case.sharpness, noise, shift, case.luck)
        for noise, shift in zip(case.noises, shifts, strict=True)
        for _ in range(case.copies)
    ]
    outcomes = {metric: [] for metric in COMPARED}
    for _ in range(repeats):
        for metric, candidates in simulate(case, rng).items():
            outcomes[metric].append(judge(rank(candidates), [each[metric] for each in truths]))
    return {
        metric: {kind: np.mean([each[kind] for each in found]) for kind in found[0]}
        for metric, found in outcomes.items()
    }


def judge(ranks, truth):
    lowest = int(np.argmin([each.mean for each in ranks]))
    gaps = np.round(np.array(truth) - truth[lowest], 7)
    is_named, is_alone_best = ranks[lowest].standing == "best", np.sum(gaps <= 0) == 1
    own = ranks[lowest].own_bounds or (0, np.inf)
    pairs = list(zip(ranks, gaps, strict=True))
    return {
        "wrong winner": is_named and not is_alone_best,
        "wrongly worse": any(each.standing == "worse" and gap <= 0 for each, gap in pairs),
        "an interval misses": any(
            r.bounds and not r.bounds[0] <= gap <= r.bounds[1] for r, gap in pairs
        ),
        "the lowest's misses": not own[0] <= truth[lowest] <= own[1],
        "right winner": is_named and is_alone_best,
    }


if __name__ == "__main__":
    repeats, rows = int(sys.argv[1]) if sys.argv[1:] else 400, []
    for name, case in CASES.items():
        found = count_errors(case, repeats)
        kinds = list(found["brier"])
        cells = (" / ".join(f"{100 * each[k]:.1f}" for each in found.values()) for k in kinds)
        rows.append([name, *cells])
    print(f"Percent of {repeats:,} sweeps, for the Brier score / log loss / ECE.\n")
    print(to_markdown([TextTable(["candidates", *kinds], rows)]))
