"""The claims and their verdicts."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from evenodds._render import Block, Heading, TextTable, interval
from evenodds.pipeline import Run
from evenodds.studies import _claims as rules


def section(run: Run) -> Iterator[Block]:
    if not run.claims:
        return
    yield Heading("The claims")
    header = ["Claim", "Verdict", "What was claimed", "Checks that hold"]
    rows = []
    for number, claim in run.claims.items():
        held = [check["verdict"] == rules.HOLDS for check in claim["checks"]]
        text = rules.CLAIMS[int(number)].text
        rows.append([number, claim["verdict"], text, f"{sum(held)} of {len(held)}"])
    if run.seeds and run.seeds["is_current"]:
        header.append(f"In {len(run.seeds['runs'])} seeds")
        for row in rows:
            verdicts = Counter(each["verdicts"].get(row[0]) for each in run.seeds["runs"])
            row.append(
                "; ".join(f"{v}: {count}" for v, count in verdicts.most_common() if v)
                or "one fixed seed"
            )
    yield TextTable(header, rows)
    if run.settings.study == "mnist":
        yield (
            "Claims 9 to 12 are those of a second study, on simulated data. Their verdicts come "
            "from its own run (experiment=synthetic), whose report is in the folder synthetic."
            + ("" if "9" in run.claims else " That run has not been made here.")
        )
    yield (
        "The rule: a check holds if its interval lies inside the range that the claim needs, does "
        "not hold if it lies wholly outside, and is otherwise inconclusive. A claim holds if all "
        'its checks hold, and does not hold if any does not. We read "about the same" and "at '
        f'least as well" as within {rules.SAME_BRIER} in Brier score, and "about calibrated" as an '
        f"ECE below {rules.SMALL_ECE}. A slope above 1 means underconfidence, and below 1 "
        "overconfidence. Where a published number is to be met, our estimate itself must lie in "
        "the range: for an accuracy, the 99% range of the gap between two sets of validation rows."
    )
    for number, claim in run.claims.items():
        yield Heading(f"Claim {number}: {claim['verdict']}", 3)
        yield rules.CLAIMS[int(number)].text
        if claim["checks"]:
            yield TextTable(
                ["Check", "Verdict", "Published", "Ours", "Needs"], list(map(_row, claim["checks"]))
            )
        else:
            yield (
                "This run lacks a model, a method or the calibration rows that the claim is about."
            )


def _row(check: dict[str, Any]) -> list[str]:
    low, high = (
        None if end is None else f"{round(end, 5):g}" for end in (check["low"], check["high"])
    )
    needs = (
        f"below {high}" if low is None else f"above {low}" if high is None else f"{low} to {high}"
    )
    digits = max(3, len(check["published"]) - 2) if check["judged"] is not None else None
    return [
        check["what"],
        check["verdict"],
        check["published"] or "no number",
        interval(check["ours"], digits, signed=" minus " in check["what"]),
        needs,
    ]
