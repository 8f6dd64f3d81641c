"""What a fitted calibrator can be expected to gain on new rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Indices, Rows, Scores, Strategy, entries_at
from evenodds.calibration import (
    ClassRows,
    Method,
    fit_binary,
    fit_classes,
    out_of_fold,
    out_of_fold_classes,
    out_of_fold_groups,
)
from evenodds.metrics._class_estimates import Rivals
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._interval import Interval, NoIntervalError
from evenodds.metrics._samples import log_losses, squared_errors

MOST_ROWS = 100_000  # of each class; more would only cost time
MOST_SCORES = 5_000_000  # rows times classes, where there are several
LEAST_PARAMETERS = 3
TRAINING_SHARE = 0.8


class Change(NamedTuple):
    """A loss before and after calibration, and the second less the first."""

    before: float
    after: float
    change: Interval


class Gain(NamedTuple):
    rows: int
    brier: Change
    log_loss: Change
    no_interval: str | None


def expected_gain(
    method: Method, rows: Rows, level: float = 0.95, *, group: Indices | None = None
) -> Gain:
    """Cross-validate the method, by each entry's `group` if given.

    The intervals are for its fit to all the rows.

    The rows' own noise is not all: the fit is made from the same rows, and the luckier it looks
    on them the worse it is. For k parameters that each cost u, that adds 8 k u^2 to the variance.
    The gap between the held-out and in-sample losses measures 2 k u.
    """
    used, which = _subsample(rows)
    by = None if group is None else group[which]
    held = out_of_fold(method, used) if by is None else out_of_fold_groups(method, used, by)
    inside = fit_binary(method, used, by).predict(used.scores.score, by)
    evidence = Evidence(replace(used, scores=Scores(held, "probability")), 1, "uniform")
    losses = [
        [Outcomes(*loss(p)) for p in (used.scores.probability, held, inside)]
        for loss in (squared_errors, log_losses)
    ]
    return _gain(evidence, losses, _costs(evidence, inside), rows.size, level)


def expected_class_gain(
    method: str,
    rows: ClassRows,
    *,
    bins: int = 10,
    strategy: Strategy = "uniform",
    level: float = 0.95,
) -> Gain:
    """`expected_gain` for several classes."""
    used = _subsample_classes(rows)
    held = out_of_fold_classes(method, used, bins=bins, strategy=strategy)
    inside = fit_classes(method, used, bins=bins, strategy=strategy).predict(used.scores.score)
    top = used.top_label()
    judged = replace(top, scores=Scores(held.max(axis=1), "probability"))
    evidence, rivals = Evidence(judged, 1, "uniform"), Rivals.of(used)
    losses = [
        [rivals.losses(metric, p) for p in (used.scores.probability, held, inside)]
        for metric in ("brier", "log_loss")
    ]
    brier, log_loss = _costs(evidence, inside.max(axis=1))
    # This Brier score counts each error twice: in the class that gains, and the one that loses.
    return _gain(evidence, losses, (2 * brier, log_loss), rows.size, level)


def _costs(evidence: Evidence, fitted: Floats) -> tuple[float, float]:
    """The cost of one parameter, in Brier score and in log loss."""
    doubt = evidence.rows.weighted(fitted * (1 - fitted)) / evidence.total
    noise = evidence.samples.squares[0] @ (evidence.p * (1 - evidence.p))
    unit = noise / (evidence.weight @ (evidence.p * (1 - evidence.p)) or 1.0) / evidence.total
    return unit * (doubt @ (fitted * (1 - fitted))) / (doubt.sum() or 1.0), unit / 2


def _gain(
    evidence: Evidence,
    losses: list[list[Outcomes]],
    costs: tuple[float, float],
    all_rows: int,
    level: float,
) -> Gain:
    """`losses` has, for each of the two metrics, the rows' raw, held-out and in-sample losses."""
    changes, reason, size = [], None, evidence.rows.size
    for (old, new, flattered), cost in zip(losses, costs, strict=True):
        before, after = evidence.row_mean(old), evidence.row_mean(new)
        change = after - before
        optimism = max(after - evidence.row_mean(flattered), 2 * LEAST_PARAMETERS * cost)
        spread = evidence.mean_spread(new.minus(old))
        spread = spread._replace(variance=spread.variance + 4 * cost * optimism)
        try:
            low, high = spread.around(change, evidence.quantile(level))
            # The saved fit has more rows than a fold's, and so less of that cost.
            low -= optimism / 2 * (1 - TRAINING_SHARE * size / all_rows)
            interval = Interval(change, float(low), high)
        except NoIntervalError as error:
            interval, reason = Interval(change, None, None), str(error)
        changes.append(Change(before, after, interval))
    return Gain(size, changes[0], changes[1], reason)


def _subsample(rows: Rows) -> tuple[Rows, Indices]:
    """Single rows, at most `MOST_ROWS` of each class, weighted to stand for those left out.

    They come with their entries' places among the given rows.
    """
    rng = np.random.default_rng(0)
    chosen, factors = [], np.ones(2)
    for label in (0, 1):
        members = np.flatnonzero(rows.labels == label)
        size = len(members) if rows.counts is None else int(rows.counts[members].sum())
        if size > MOST_ROWS:
            positions, factors[label] = rng.choice(size, MOST_ROWS, replace=False), size / MOST_ROWS
        else:
            positions = np.arange(size)
        if rows.counts is not None:
            positions = entries_at(np.sort(positions), rows.counts[members])
        chosen.append(members[positions])
    which = np.sort(np.concatenate(chosen))
    used = replace(rows.take(which), counts=None)
    if factors.max() > 1:
        used = replace(
            used, weights=used.weighted(factors[used.labels.astype(int)] / factors.min())
        )
    return used, which


def _subsample_classes(rows: ClassRows) -> ClassRows:
    """Single rows, chosen at random if there are too many."""
    most = min(MOST_ROWS, MOST_SCORES // len(rows.classes))
    positions = np.arange(min(rows.size, most))
    if rows.size > most:
        positions = np.sort(np.random.default_rng(0).choice(rows.size, most, replace=False))
    chosen = positions if rows.counts is None else entries_at(positions, rows.counts)
    used = rows.take(chosen)
    return replace(used, design=replace(used.design, counts=None))
