"""Published claims as sets of checks, and the verdicts that runs give them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from evenodds._render import change, interval, listed
from evenodds.metrics import Interval
from evenodds.pipeline import Settings
from evenodds.studies import _rules as rules
from evenodds.studies._quantities import (
    Evidence,
    NotMeasuredError,
    Quantity,
    Scale,
    error_ratio,
    level,
)
from evenodds.studies._rules import Effect, Equivalent, Published, Reproduced, Rule, Sample

CLAIMS_FILE = "claims.json"

Measured = dict[str, Interval]  # one run's quantities, by the key of their check


class Check(NamedTuple):
    """`part` names the part of the claim that it tests."""

    model: str
    part: str
    quantity: Quantity
    rule: Rule

    @property
    def key(self) -> str:
        return f"{self.model}: {self.quantity.name}"


def about_calibrated(model: str, method: str, part: str) -> Iterator[Check]:
    yield Check(model, part, error_ratio(method), Equivalent(rules.LEAST_RATIO, rules.MOST_RATIO))
    yield Check(model, part, level(method), Equivalent(-rules.LEVEL, rules.LEVEL))


def overconfident(model: str, method: str) -> Check:
    return Check(model, "overconfidence", error_ratio(method), Effect(low=rules.MOST_RATIO))


def underconfident(model: str, method: str) -> Check:
    return Check(model, "underconfidence", error_ratio(method), Effect(high=rules.LEAST_RATIO))


class Outcome(BaseModel):
    """A judged check. `ours` must lie between `low` and `high`, or else hold `published`."""

    model: str
    part: str
    what: str
    verdict: str
    rule: str
    scale: Scale
    ours: Interval
    by_run: list[float]
    low: float | None = None
    high: float | None = None
    published: float | None = None
    counterexamples: int = 0

    def __str__(self) -> str:
        times = 100 if self.scale in ("percent", "points") else 1
        values = [None if each is None else times * each for each in self.ours]
        if self.scale in ("change", "points"):
            return change(values, " points" if self.scale == "points" else "")
        if self.scale == "ratio":  # with a third digit where two would hide the side of a margin
            rounded = {round(each, 2) for each in values if each is not None}
            return interval(values, 3 if rounded & {self.low, self.high} else 2)
        return interval(values, 6 if self.rule == "reproduced" else 2 if times > 1 else None)


class Judgement(BaseModel):
    """`finding` is the evidence in words, and `runs` the number of runs behind it."""

    verdict: str
    text: str
    finding: str
    runs: int
    models: dict[str, str] = {}
    exceptions: list[str] = []
    checks: list[Outcome] = []

    @property
    def kind(self) -> str:
        """The verdict without its exceptions."""
        return rules.EXCEPT if self.exceptions else self.verdict


Judgements = TypeAdapter(dict[int, Judgement])


class Outcomes(dict[str, Outcome]):
    """A claim's, by the key of their check."""

    def of(self, model: str, quantity: Quantity) -> Outcome:
        return self[f"{model}: {quantity.name}"]


class Claim(NamedTuple):
    """`tell` gives the evidence in words, and must be true whatever the outcomes are."""

    text: str
    checks: Sequence[Check]
    tell: Callable[[Outcomes], str]

    def judge(self, runs: Sequence[Measured], settings: Settings) -> Judgement:
        if not all(any(check.key in run for run in runs) for check in self.checks):
            finding = "This run lacks a model, a method or calibration rows that the claim needs."
            return Judgement(verdict=rules.UNTESTED, text=self.text, finding=finding, runs=0)
        outcomes = Outcomes({check.key: _apply(check, runs, settings) for check in self.checks})
        by_model: dict[str, list[str]] = {}
        for outcome in outcomes.values():
            by_model.setdefault(outcome.model, []).append(outcome.verdict)
        models = {model: rules.verdict_of_checks(each) for model, each in by_model.items()}
        verdict, exceptions = rules.verdict_of_models(list(models.values())), []
        if verdict == rules.EXCEPT:
            exceptions = [model for model, own in models.items() if own != rules.HOLDS]
            verdict = f"{verdict} {listed(exceptions)}"
        return Judgement(
            verdict=verdict,
            text=self.text,
            finding=self.tell(outcomes),
            runs=len(runs),
            models=models,
            exceptions=exceptions,
            checks=list(outcomes.values()),
        )


def _apply(check: Check, runs: Sequence[Measured], settings: Settings) -> Outcome:
    rule, quantity = check.rule, check.quantity
    found = [run[check.key] for run in runs if check.key in run]
    sample = Sample(found, settings.split.valid, is_ratio=quantity.scale == "ratio")
    verdict, ours = rule.apply(sample)
    if quantity.scale in ("number", "percent"):  # all of which lie from 0 to 1
        ours = Interval(*(None if each is None else min(max(each, 0), 1) for each in ours))
    outcome = Outcome(
        model=settings.title(check.model),
        part=check.part,
        what=quantity.name,
        verdict=verdict,
        rule=type(rule).__name__.lower(),
        scale=quantity.scale,
        ours=ours,
        by_run=sample.values,
    )
    if isinstance(rule, Published | Reproduced):
        outcome.published = rule.value
    else:
        outcome.low, outcome.high = (end if math.isfinite(end) else None for end in rule[:2])
    if isinstance(rule, Equivalent) and rule.always:
        outcome.counterexamples = rule.counterexamples(sample)
    return outcome


def measure(claims: dict[int, Claim], run: Evidence) -> Measured:
    """Every quantity of the claims that the run can give."""
    found = {}
    for claim in claims.values():
        for check in claim.checks:
            with suppress(NotMeasuredError):
                found[check.key] = check.quantity.measure(run, check.model)
    return found


def judge(
    claims: dict[int, Claim], runs: Sequence[Measured], settings: Settings
) -> dict[int, Judgement]:
    return {number: claim.judge(runs, settings) for number, claim in claims.items()}
