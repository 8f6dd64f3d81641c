"""The claims and their verdicts, in words."""

from collections import Counter
from collections.abc import Iterator

from evenodds._render import (
    Badge,
    Block,
    Callout,
    Folded,
    Heading,
    Inline,
    Line,
    Link,
    Note,
    Strong,
    TextTable,
    listed,
)
from evenodds.pipeline import Run, Settings
from evenodds.studies import _rules as rules
from evenodds.studies._claims import Judgement, Outcome

# For each verdict: its colour, and its words for one claim and for several.
LOOKS = {
    rules.HOLDS: ("good", "holds", "hold"),
    rules.EXCEPT: ("mixed", "holds with exceptions", "hold with exceptions"),
    rules.INCONCLUSIVE: ("open", "is inconclusive", "are inconclusive"),
    rules.FAILS: ("bad", "does not hold", "do not hold"),
    rules.UNTESTED: ("open", "is not tested", "are not tested"),
}


def list_departures(settings: Settings, preset: str) -> Iterator[str]:
    """`preset` is the one that follows the published recipe."""
    if settings.preset != preset:
        yield f"the preset is {settings.preset}"
    if settings.balance.limit:
        yield f"it uses only {settings.balance.limit:,} rows"
    if settings.calibration_rows:
        yield f"it calibrates on only {settings.calibration_rows:,} rows"


def warn_of(departures: list[str]) -> Iterator[Block]:
    if departures:
        text = f"This run and its verdicts depart from the published recipe: {listed(departures)}."
        yield Callout(text, "open")


def tally_claims(claims: dict[int, Judgement]) -> str:
    """Such as "3 hold and 1 is inconclusive"."""
    counts = Counter(claim.kind for claim in claims.values())
    return listed(
        f"{counts[kind]} {one if counts[kind] == 1 else several}"
        for kind, (_, one, several) in LOOKS.items()
        if counts[kind]
    )


def introduce_claims(run: Run, basis: str) -> Iterator[Block]:
    root = "../" * len(run.workspace.reports.parts)
    levels = ", at 95% for an effect and at 90% for sameness" if run.replicates else ""
    yield Heading("The claims")
    yield Line(
        [
            f"{basis} Each claim is judged model by model, under ",
            Link("rules that were fixed first", f"{root}docs/claims.md"),
            f". Intervals are in parentheses{levels}.",
        ]
    )


def describe_claims(claims: dict[int, Judgement]) -> Iterator[Block]:
    for number, claim in claims.items():
        badge = Badge(claim.verdict, LOOKS[claim.kind][0])
        words = " ".join([claim.finding, *_name_doubts(claim)])
        yield Line([Strong(f"{number}. {claim.text}"), " ", badge, Note(words)])


def _name_doubts(claim: Judgement) -> Iterator[str]:
    """The parts that keep the claim from holding for each model."""
    if len(claim.checks) < 2:
        return
    for verdict, lead in ((rules.FAILS, "Contradicted"), (rules.INCONCLUSIVE, "Left open")):
        cases: dict[str, list[str]] = {}
        for model in (model for model, own in claim.models.items() if own == verdict):
            parts = [c.part for c in claim.checks if (c.model, c.verdict) == (model, verdict)]
            cases.setdefault(_list_parts(list(dict.fromkeys(parts))), []).append(model)
        for words, models in cases.items():
            whom = f" for {listed(models)}" if len(claim.models) > 1 else ""
            yield f"{lead}{whom}: {words}."


def _list_parts(parts: list[str]) -> str:
    """Such as "32 and 64 rows", where all end in one word."""
    starts, _, ends = zip(*(part.rpartition(" ") for part in parts), strict=True)
    return f"{listed(starts)} {ends[0]}" if len(set(ends)) == 1 and all(starts) else listed(parts)


def tabulate_checks(claims: dict[int, Judgement]) -> Folded:
    blocks: list[Block] = [
        "A published number holds if it lies in the 99% range that we predict for one more run. An "
        "effect holds if its 95% interval lies on the claimed side. Sameness holds if the 90% "
        "interval lies within a margin, or with one run the 95% interval. The error ratio is the "
        "number of errors that a model makes, over the number that its probabilities expect."
    ]
    for number, claim in claims.items():
        if claim.checks:
            basis = "in one run" if claim.runs == 1 else f"over {claim.runs} seeds"
            blocks.append(Heading(f"Claim {number}, {basis}: {claim.verdict}", 3))
            rows = [_tabulate_check(check, claim.runs) for check in claim.checks]
            blocks.append(TextTable(["Model", "Quantity", "Ours", "Needs", "Verdict"], rows))
    return Folded("Every check behind the verdicts", blocks)


def _tabulate_check(check: Outcome, runs: int) -> list[Inline]:
    times = 100 if check.scale in ("percent", "points") else 1
    low, high, published = (
        None if value is None else f"{times * value:g}"
        for value in (check.low, check.high, check.published)
    )
    if published:
        needs = f"to {'match' if check.rule == 'reproduced' else 'contain'} {published}"
    else:
        needs = f"{low} to {high}" if low and high else f"above {low}" if low else f"below {high}"
    ours = str(check)
    if len(check.by_run) < runs:
        ours += f", from {len(check.by_run)} seeds"
    if check.counterexamples and runs > 1:
        ours += f"; far outside in {check.counterexamples} of the seeds"
    return [check.model, check.what, ours, needs, Badge(check.verdict, LOOKS[check.verdict][0])]
