"""Published claims, and the rule that judges them.

A claim is a set of checks. A check holds if its interval lies inside the range that the claim
implies, fails if it lies wholly outside, and is otherwise inconclusive.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, computed_field

from evenodds.metrics import Interval
from evenodds.pipeline import RAW, Exploration, Intervals, Results

CLAIMS_FILE = "claims.json"
HOLDS, FAILS, INCONCLUSIVE, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"

SAME_BRIER = 0.001  # "about the same", and "at least as well"
SMALL_ECE = 0.03  # "about calibrated"
SMALL_SETS = (128, 512)


class Check(BaseModel):
    """`judged` is what must lie between `low` and `high`, where that is not `ours` itself."""

    model: str
    what: str
    ours: Interval
    low: float | None = None
    high: float | None = None
    published: float | None = None
    judged: float | None = None
    is_change: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        _, low, high = self.ours if self.judged is None else (self.judged,) * 3
        if low is None or high is None:
            return INCONCLUSIVE
        least = -float("inf") if self.low is None else self.low
        most = float("inf") if self.high is None else self.high
        if least < low and high < most:
            return HOLDS
        return FAILS if high < least or low > most else INCONCLUSIVE


class Judgement(BaseModel):
    verdict: str
    text: str
    checks: list[Check]


Judgements = TypeAdapter(dict[int, Judgement])


class Evidence(NamedTuple):
    results: Results
    intervals: Intervals
    explorations: dict[str, Exploration]

    def check(self, model: str, what: str, ours: Interval, **limits: Any) -> Check:
        return Check(model=self.results.title(model), what=what, ours=ours, **limits)

    def change(
        self, model: str, method: str, base: str = RAW, metric: str = "brier", **limits: Any
    ) -> Check:
        ours = self.intervals.difference((model, method), (model, base), metric)
        return self.check(model, f"{metric}, {method} minus {base}", ours, is_change=True, **limits)

    def calibrated(self, model: str, method: str) -> Check:
        ours = self.intervals.of(model, method, "ece")
        return self.check(model, f"ece, {method}", ours, high=SMALL_ECE)

    def slope(self, model: str, **limits: Any) -> Check:
        ours = self.results.evaluation.models[model].slope
        return self.check(model, "calibration slope", ours, **limits)

    def learning(
        self, model: str, rows: int | None, *, flattery: bool = False, **limits: Any
    ) -> Check:
        """Isotonic against Platt on that many calibration rows, or on all."""
        entries = {entry.rows: entry for entry in self.explorations[model].learning}
        entry = entries[rows or max(entries)]
        measure = "in-sample flattery" if flattery else "brier"
        ours = entry.isotonic_flattery if flattery else entry.isotonic_excess
        what = f"{measure} on {entry.rows:,} rows, isotonic minus platt"
        return self.check(model, what, ours, is_change=True, **limits)


class Claim(NamedTuple):
    """It is tested only on a run with those models, methods and sizes of calibration set."""

    text: str
    checks: Callable[[Evidence], Iterator[Check]]
    models: Sequence[str]
    methods: Sequence[str] = ()
    sizes: Sequence[int] = ()

    def judge(self, evidence: Evidence) -> Judgement:
        is_testable = all(
            evidence.results.has(model, *self.methods)
            and set(self.sizes) <= {entry.rows for entry in evidence.explorations[model].learning}
            for model in self.models
        )
        checks = list(self.checks(evidence)) if is_testable else []
        return Judgement(verdict=verdict_of(checks), text=self.text, checks=checks)


def verdict_of(checks: list[Check]) -> str:
    verdicts = {check.verdict for check in checks}
    return next((v for v in (FAILS, INCONCLUSIVE, HOLDS) if v in verdicts), UNTESTED)


def judge(claims: dict[int, Claim], evidence: Evidence) -> dict[int, Judgement]:
    return {number: claim.judge(evidence) for number, claim in claims.items()}
