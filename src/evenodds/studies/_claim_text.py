"""The claims and their verdicts, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evenodds._render import Block, Heading, TextTable, interval, listed
from evenodds.pipeline import Settings
from evenodds.studies import _claims as rules
from evenodds.studies._claims import Check, Judgement

Verdicts = dict[int, str]  # of one seed, by the claim's number
HEADINGS = {
    rules.HOLDS: "Hold",
    rules.FAILS: "Do not hold",
    rules.INCONCLUSIVE: "Inconclusive",
    rules.UNTESTED: "Not tested",
}


def describe_departures(settings: Settings, preset: str, *more: str) -> Iterator[Block]:
    """`preset` is the one that follows the published recipe."""
    differences = {
        f"the preset is {settings.preset}": settings.preset != preset,
        f"it uses only {settings.balance.limit} rows": settings.balance.limit,
        f"it calibrates on only {settings.calibration_rows} rows": settings.calibration_rows,
    }
    if found := [*(text for text, differs in differences.items() if differs), *more]:
        yield f"This run and its verdicts depart from the published recipe: {listed(found)}."


def tally_claims(claims: dict[int, Judgement], seeds: Sequence[Verdicts] = ()) -> str:
    parts = [f"We judge {len(claims)} published claims."]
    for verdict, heading in HEADINGS.items():
        if numbers := [number for number, claim in claims.items() if claim.verdict == verdict]:
            parts.append(f"{heading}: {listed(numbers)}.")
    checks = (check for claim in claims.values() for check in claim.checks)
    if failed := dict.fromkeys(check.model for check in checks if check.verdict == rules.FAILS):
        parts.append(f"The checks that do not hold concern {listed(failed)}.")
    if unsteady := [n for n in claims if len({each.get(n) for each in seeds}) > 1]:
        parts.append(f"The verdict changes among {len(seeds)} seeds for {listed(unsteady)}.")
    return " ".join(parts)


def describe_claims(
    claims: dict[int, Judgement], seeds: Sequence[Verdicts] = (), *notes: str
) -> Iterator[Block]:
    yield Heading("The claims")
    header, rows = ["Claim", "Verdict", "What was claimed", "Checks that hold"], []
    for number, claim in claims.items():
        held = [check.verdict == rules.HOLDS for check in claim.checks]
        rows.append([str(number), claim.verdict, claim.text, f"{sum(held)} of {len(held)}"])
        if seeds:
            verdicts = Counter(each[number] for each in seeds if number in each)
            counts = "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())
            rows[-1].append(counts or "one fixed seed")
    yield TextTable([*header, f"In {len(seeds)} seeds"] if seeds else header, rows)
    yield from notes
    yield (
        "The rule: a check holds if its interval lies inside the range that the claim needs, does "
        "not hold if it lies wholly outside, and is otherwise inconclusive. A claim holds if all "
        'its checks hold, and does not hold if any does not. We read "about the same" and "at '
        f'least as well" as within {rules.SAME_BRIER} in Brier score, and "about calibrated" as an '
        f"ECE below {rules.SMALL_ECE}. A slope above 1 means underconfidence, and below 1 "
        "overconfidence. Where a published number is to be met, our estimate itself must lie in "
        "the range: for an accuracy, the 99% range of the gap between two sets of validation rows."
    )
    for number, claim in claims.items():
        yield Heading(f"Claim {number}: {claim.verdict}", 3)
        yield claim.text
        if claim.checks:
            header = ["Check", "Verdict", "Published", "Ours", "Needs"]
            yield TextTable(header, list(map(_row, claim.checks)))
        else:
            yield "This run lacks a model, a method or calibration rows that the claim needs."


def _row(check: Check) -> list[str]:
    low, high = (None if end is None else f"{round(end, 5):g}" for end in (check.low, check.high))
    needs = (
        f"below {high}" if low is None else f"above {low}" if high is None else f"{low} to {high}"
    )
    published = "no number" if check.published is None else f"{check.published:zg}"
    digits = None if check.judged is None else max(4, len(published) - 2)
    ours = interval(check.ours, digits, signed=check.is_change)
    return [f"{check.model}: {check.what}", check.verdict, published, ours, needs]
