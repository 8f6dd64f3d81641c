"""Populations whose true calibration is known, and samples of them, for benchmarks/verdicts.py."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtri

import evenodds

GRID = 100_000


@dataclass(frozen=True)
class Scenario:
    """The scores' log-odds are normal. `truth` maps them to the true log-odds."""

    rows: int
    mean: float = 0.0
    spread: float = 1.5
    truth: Callable = np.asarray
    step: float = 0.0  # log-odds are rounded to a multiple of it, as rating grades are
    design: str = "plain"
    size: int = 1  # rows of a cluster, or negatives for each one kept

    def log_odds(self, normal):
        s = self.mean + self.spread * normal
        return np.round(s / self.step) * self.step if self.step else s

    def sample(self, seed):
        """Labels, log-odds, and the options that describe the design."""
        n, size = self.rows, self.size
        rng = np.random.default_rng([*np.atleast_1d(seed), n, size, round(10 * self.spread)])
        s = self.log_odds(rng.standard_normal(n))
        chance = rng.random(n)
        if self.design in ("patients", "uneven"):  # a patient has one score and one outcome
            who = np.arange(n) // size
            if self.design == "uneven":
                who = np.arange(n // size).repeat(rng.geometric(1 / size, n // size))
            return chance[who] < expit(self.truth(s[who])), s[who], {"clusters": who}
        if self.design == "days":  # a shared shock, which leaves each row's own chance as it is
            day = np.arange(n) // size
            shock = np.sqrt(0.1) * rng.standard_normal(n)[day] + np.sqrt(0.9) * ndtri(chance)
            return shock < ndtri(expit(self.truth(s))), s, {"clusters": day}
        y = chance < expit(self.truth(s))
        if self.design == "plain":
            return y, s, {}
        if self.design == "lognormal":
            return y, s, {"sample_weight": rng.lognormal(0, 1, n)}
        thinned = ~y if self.design == "down-sampled" else ~y & (s < self.mean + self.spread)
        kept = ~thinned | (rng.random(n) < 1 / size)
        return y[kept], s[kept], {"sample_weight": np.where(thinned, size, 1)[kept]}

    def audit(self, seed):
        y, s, options = self.sample(seed)
        return evenodds.audit(y, expit(s), **options)

    @cache  # noqa: B019
    def population(self):
        """Log-odds at even quantiles, and their true rates."""
        s = self.log_odds(ndtri((np.arange(GRID) + 0.5) / GRID))
        return s, expit(self.truth(s))

    @cache  # noqa: B019
    def true_values(self, stretch=1.0):
        """Each metric in the population, for the scores with their log-odds stretched."""
        s, rate = self.population()
        p = expit(stretch * s)
        counts = np.round(np.concatenate([1 - rate, rate]) * 1e9)
        values = evenodds.audit(np.repeat([0, 1], GRID), np.tile(p, 2), counts=counts).to_dict()
        gaps = np.abs(rate - p)  # the true curve's, and not a spline's
        values |= {"ici": gaps.mean(), "e50": np.median(gaps), "e90": np.quantile(gaps, 0.9)}
        return values


def line(slope=1.0, shift=0.0):
    return lambda s: slope * s + shift


def wave(s):
    return s + 0.5 * np.sin(2 * s)


def with_right_mean(slope, mean=-4.8, spread=0.8):
    """A true slope, at the level that leaves the mean probability right."""
    from scipy.optimize import brentq

    s = mean + spread * ndtri((np.arange(GRID) + 0.5) / GRID)
    return line(slope, brentq(lambda a: expit(slope * s + a).mean() - expit(s).mean(), -30, 30))


def at_rate(rows, rate, **options):
    """Scores that average about that rate."""
    return Scenario(rows, logit(rate) + np.sign(rate - 0.5) * 0.32, 0.8, **options)


CALIBRATED = {
    **{f"{n:,} rows": Scenario(n) for n in (30, 100, 1000, 20_000)},
    "300 rows, confident scores": Scenario(300, spread=6),
    "1,000 rows, seven grades": Scenario(1000, -3, 1, step=1),
    "100 rows, one score": Scenario(100, -2, 0),
    "30 rows at 7%": at_rate(30, 0.07),
    "1,000 rows at 0.01%": at_rate(1000, 1e-4),
    "20,000 rows at 0.01%": at_rate(20_000, 1e-4),
    "400 rows at 1%": at_rate(400, 0.01),
    "2,000 rows at 1%": at_rate(2000, 0.01),
    "20,000 rows at 99.99%": at_rate(20_000, 1 - 1e-4),
    "1,000 rows, lognormal weights": Scenario(1000, design="lognormal"),
    "500 rows at 1%, lognormal weights": at_rate(500, 0.01, design="lognormal"),
    "1 negative in 100 kept, 500 events": at_rate(50_000, 0.01, design="down-sampled", size=100),
    "1 negative in 20 kept, 5 events": at_rate(5000, 0.001, design="down-sampled", size=20),
    "only low-scored negatives thinned": at_rate(20_000, 0.02, design="stratified", size=30),
    "300 patients in 3 rows": Scenario(900, design="patients", size=3),
    "100 patients in 10 rows": Scenario(1000, design="patients", size=10),
    "200 patients in 10 rows, at 1%": at_rate(2000, 0.01, design="patients", size=10),
    "100 patients in 1 to about 50 rows": Scenario(1000, design="uneven", size=10),
    "12 days of 200 rows": Scenario(2400, design="days", size=200),
    "60 days of 50 rows, at 5%": at_rate(3000, 0.05, design="days", size=50),
}
HALF, ODDS = line(shift=np.log(2)), line(shift=np.log(1.5))
MISCALIBRATED = {
    **{
        f"20,000 rows at 1%, slope {slope}": Scenario(20_000, -4.8, 0.8, with_right_mean(slope))
        for slope in (0.5, 0, -1)
    },
    "1,000 rows, log-odds + 0.2": Scenario(1000, truth=line(shift=0.2)),
    "1,000 rows, + 0.5 sin 2s": Scenario(1000, truth=wave),
    "20,000 rows, + 0.5 sin 2s": Scenario(20_000, truth=wave),
    **{
        f"{n:,} rows, slope {slope}": Scenario(n, truth=line(slope))
        for slope in (0.85, 0.5)
        for n in (100, 1000, 20_000)
    },
    "30 rows, slope 0.5": Scenario(30, truth=line(0.5)),
    "1,000 rows, slope 2": Scenario(1000, truth=line(2)),
    "120 rows, log-odds + 0.4": Scenario(120, truth=line(shift=0.4)),
    "1,000 rows, confident, slope 0.5": Scenario(1000, spread=8, truth=line(0.5)),
    **{f"{n:,} rows at 1%, odds x 1.5": at_rate(n, 0.01, truth=ODDS) for n in (100, 1000, 20_000)},
    "100,000 rows at 0.01%, odds x 2": at_rate(100_000, 1e-4, truth=HALF),
    "20,000 rows at 99.9%, odds x 2": at_rate(20_000, 0.999, truth=HALF),
    "1 negative in 100 kept, odds / 2": at_rate(
        50_000, 0.02, truth=line(shift=-np.log(2)), design="down-sampled", size=100
    ),
    "300 patients in 3 rows, slope 0.5": Scenario(900, truth=line(0.5), design="patients", size=3),
    "60 days of 50 rows, slope 0.5": Scenario(3000, truth=line(0.5), design="days", size=50),
}
# Real errors, whose mean gap is about half of the default tolerance.
TOLERABLE = {
    "3,000 rows, log-odds + 0.06": Scenario(3000, truth=line(shift=0.06)),
    "5,000 rows, slope 0.93": Scenario(5000, truth=line(0.93)),
    "8,000 rows, + 0.1 sin 2s": Scenario(8000, truth=lambda s: s + 0.1 * np.sin(2 * s)),
    "60,000 rows at 1%, slope 0.92": Scenario(60_000, -4.8, 0.8, with_right_mean(0.92)),
}
