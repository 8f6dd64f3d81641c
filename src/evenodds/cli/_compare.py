"""`evenodds compare`"""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from evenodds._core import EvenoddsError
from evenodds._render import Block, Bullets, Folded, Heading, to_text
from evenodds.cli._pages import check_pages, write_pages
from evenodds.pipeline import MAIN, require_reported, require_run
from evenodds.pipeline.compare import (
    WORKSPACE,
    Comparison,
    Side,
    describe_inputs,
    describe_moves,
    list_moves,
    read_given_seeds,
    read_side,
)
from evenodds.studies import CLAIMS_FILE

REGRESSED = 3
NOT_JUDGED = "not judged"
CAPTION = "Reliability curves on the validation rows. Larger markers stand for more rows."


def run(options: Namespace) -> None:
    check_pages(options)
    reports = Path(options.reports)
    before, after = (read_side(name, reports) for name in (options.before, options.after))
    _require_current(before, after, reports)
    comparison = Comparison(before, after, list(map(read_given_seeds, options.seeds)))
    if not comparison.matches and (options.fail_on_regression or options.html or options.markdown):
        raise EvenoddsError(
            f"{before.name} and {after.name} have no model and method in common, so there is "
            "nothing to judge or draw. Without options, `evenodds compare` lists what differs."
        )
    blocks = [
        Heading(f"From {before.name} to {after.name}", 1),
        *_describe_claims(before, after, reports),
        *describe_moves(comparison),
        *describe_inputs(comparison),
    ]
    everything = [Folded("Every move", [list_moves(comparison.moves)])] if comparison.moves else []
    print(to_text([*blocks, *everything] if options.all else blocks))
    if options.html or options.markdown:
        from evenodds._render import png
        from evenodds.pipeline.compare import draw_overlay

        write_pages(options, [*blocks, *everything], png(draw_overlay(comparison)), CAPTION)
    if options.fail_on_regression and comparison.regressions:
        print("evenodds: a Brier score, log loss or AUC got worse beyond noise.", file=sys.stderr)
        sys.exit(REGRESSED)


def _require_current(before: Side, after: Side, reports: Path) -> None:
    for side in (before, after):
        if side.name == WORKSPACE:
            require_reported(reports, side.provenance)
    if after.snapshot and after.snapshot.commit and reports == MAIN.reports:
        require_run(after.name, after.snapshot.commit)


def _describe_claims(before: Side, after: Side, reports: Path) -> Iterator[Block]:
    """Those whose verdict changed. A sweep's job judges none."""
    old, new = (_read_claims(side, reports / CLAIMS_FILE) for side in (before, after))
    if old is None or new is None:
        return
    if old and not new:
        yield f"{after.name} judges none of the claims that {before.name} does."
        return
    changes = []
    for number in new | old:
        first, second = (side.get(number, {}).get("verdict", NOT_JUDGED) for side in (old, new))
        if first != second:
            text = (old.get(number, {}) | new.get(number, {})).get("text", "")
            changes.append(f'Claim {number}, from "{first}" to "{second}". {text}'.strip())
    if changes:
        yield Heading("Verdicts that changed")
        yield Bullets(changes)
    elif new:
        yield "No verdict on a claim changed."


def _read_claims(side: Side, path: Path) -> dict[str, dict[str, str]] | None:
    if side.snapshot is None or not (content := side.snapshot.read([path]).get(path)):
        return None
    try:
        return {number: dict(claim) for number, claim in json.loads(content).items()}
    except (ValueError, TypeError, AttributeError):
        raise EvenoddsError(f"{path} of {side.name} is damaged. Run `dvc repro`.") from None
