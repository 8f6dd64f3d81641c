"""How far chance alone can move a metric between two runs."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from evenodds._core import Floats
from evenodds.metrics import simultaneous_reach

LEAST_MULTIPLE = 1.96  # that of a single metric
# One model has several metrics and calibrators, so the tail must be well under 2.5%. This one was
# chosen by the false alarms that benchmarks/regressions.py counts.
TAIL = 0.005


class Spread(NamedTuple):
    """The variance of a move from seed to seed. The bootstrap's has `counted` of it already."""

    variance: float
    freedom: float
    counted: float
    seeds: int

    @classmethod
    def of(cls, values: Sequence[float], counted: float) -> Self:
        return cls(float(np.var(values, ddof=1)), len(values) - 1, counted, len(values))

    def doubled(self) -> Self:
        """For two runs that both vary this much."""
        return self._replace(variance=2 * self.variance, counted=2 * self.counted)

    def plus(self, other: Self) -> Self:
        """For two runs that each have seeds of their own, with Welch's degrees of freedom."""
        total, parts = self.variance + other.variance, (self, other)
        doubt = sum(each.variance**2 / each.freedom for each in parts)
        freedom = total**2 / doubt if doubt else self.freedom
        return type(self)(
            total, freedom, self.counted + other.counted, max(self.seeds, other.seeds)
        )


def variance_of(draws: Floats) -> float:
    """A draw may lack one of the classes, and then has no AUC."""
    defined = draws[np.isfinite(draws)]
    return float(defined.var()) if len(defined) else 0.0


def bound_noise(draws: Floats, spreads: Sequence[Sequence[Spread]], models: int) -> Floats:
    """Half-widths within which chance keeps all of some moves at once, 95 times in 100.

    `draws` holds each move's bootstrap draws, which see only the luck of the validation rows. A
    move's bound then widens by what seeds show beyond that, going by the tightest of its `spreads`.
    A few seeds give only a rough variance, so theirs is multiplied by Student's t. Its tail is
    shared among the retrained `models`, since one model's metrics have much the same luck.
    """
    reaches = simultaneous_reach(draws)
    if not any(spreads):
        return reaches
    from scipy.special import stdtrit

    errors = np.sqrt(list(map(variance_of, draws)))
    multiples = reaches[errors > 0] / errors[errors > 0]
    z = max(LEAST_MULTIPLE, float(np.median(multiples)) if len(multiples) else 0)

    def excess(spread: Spread) -> float:
        t = max(z, -stdtrit(spread.freedom, TAIL / models))
        return max(0.0, float(t**2 * spread.variance - z**2 * spread.counted))

    return np.asarray(np.sqrt(reaches**2 + [min(map(excess, each), default=0) for each in spreads]))
