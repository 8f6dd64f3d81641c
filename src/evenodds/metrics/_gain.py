"""What a fitted calibrator can be expected to gain on new rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats, Rows, Scores, entries_at
from evenodds.calibration import Method, out_of_fold
from evenodds.metrics._evidence import Evidence, Outcomes
from evenodds.metrics._interval import Interval, NoIntervalError
from evenodds.metrics._samples import Forecasts

MOST_ROWS = 100_000  # of each class; more would only cost time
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


def expected_gain(method: Method, rows: Rows, level: float = 0.95) -> Gain:
    """Cross-validate the method. The intervals are for its fit to all the rows.

    The rows' own noise is not all: the fit is made from the same rows, and the luckier it looks
    on them the worse it is. For k parameters that each cost u, that adds 8 k u^2 to the variance.
    The gap between the held-out and in-sample losses measures 2 k u.
    """
    used = _bounded(rows)
    held, inside = out_of_fold(method, used), method.fit(used).predict(used.scores.score)
    evidence = Evidence(replace(used, scores=Scores(held, "probability")), 1, "uniform")
    shares = used.weighted(np.ones(len(used))) / evidence.total
    doubt = shares * inside * (1 - inside)
    # The cost of one parameter, in log loss and in Brier score.
    noise = evidence.samples.squares[0] @ (evidence.p * (1 - evidence.p))
    unit = noise / (evidence.weight @ (evidence.p * (1 - evidence.p)) or 1.0) / evidence.total
    costs = (unit * (doubt @ (inside * (1 - inside))) / (doubt.sum() or 1.0), unit / 2)

    def mean(losses: Outcomes) -> float:
        return float(shares @ np.where(used.labels, losses.positive, losses.negative))

    changes, reason = [], None
    for part, cost in zip(("squared_errors", "log_losses"), costs, strict=True):
        old, new, flattered = (_losses(p, part) for p in (used.scores.probability, held, inside))
        change = mean(new) - mean(old)
        optimism = max(mean(new) - mean(flattered), 2 * LEAST_PARAMETERS * cost)
        spread = evidence.row_spread(
            Outcomes(*((each - change) / evidence.total for each in new.minus(old)))
        )
        spread = spread._replace(variance=spread.variance + 4 * cost * optimism)
        try:
            down, up = spread.reaches(evidence.quantile(level))
            # The saved fit has more rows than a fold's, and so less of that cost.
            down += optimism / 2 * (1 - TRAINING_SHARE * used.size / rows.size)
            interval = Interval(change, change - down, change + up)
        except NoIntervalError as error:
            interval, reason = Interval(change, None, None), str(error)
        changes.append(Change(mean(old), mean(new), interval))
    return Gain(used.size, changes[0], changes[1], reason)


def _losses(p: Floats, part: str) -> Outcomes:
    return Outcomes(*getattr(Forecasts(Scores(p, "probability")), part))


def _bounded(rows: Rows) -> Rows:
    """Single rows, at most `MOST_ROWS` of each class, weighted to stand for those left out."""
    rng = np.random.default_rng(0)
    counts = np.ones(len(rows)) if rows.counts is None else rows.counts
    chosen, factors = [], np.ones(2)
    for label in (0, 1):
        members = counts * (rows.labels == label)
        size = int(members.sum())
        if size > MOST_ROWS:
            positions, factors[label] = rng.choice(size, MOST_ROWS, replace=False), size / MOST_ROWS
        else:
            positions = np.arange(size)
        chosen.append(entries_at(np.sort(positions), members))
    used = replace(rows.take(np.sort(np.concatenate(chosen))), counts=None)
    if factors.max() == 1:
        return used
    return replace(used, weights=used.weighted(factors[used.labels.astype(int)] / factors.min()))
