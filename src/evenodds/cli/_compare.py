"""`evenodds compare`"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from evenodds._core import replacing, write_text
from evenodds._render import (
    Block,
    Bullets,
    Heading,
    Image,
    TextTable,
    number,
    to_html,
    to_markdown,
    to_text,
)
from evenodds.cli._common import check_free
from evenodds.pipeline import MAIN, require_reported, require_run
from evenodds.pipeline.compare import WORKSPACE, WORSE, Comparison, Move, Revision, find_commit

MOST_ON_TERMINAL = 30
REGRESSED = 3


def run(options: Namespace) -> None:
    figure = options.markdown.with_suffix(".png") if options.markdown else None
    check_free(options, options.html, options.markdown, figure)
    comparison = Comparison(
        *(Revision.read(name, options.reports) for name in (options.before, options.after))
    )
    for side in (comparison.before, comparison.after):
        if side.name == WORKSPACE:
            require_reported(Path(options.reports), side.provenance)
    if comparison.after.name != WORKSPACE and Path(options.reports) == MAIN.reports:
        require_run(comparison.after.name, find_commit(comparison.after.name))
    print(to_text(list(_blocks(comparison, MOST_ON_TERMINAL))))
    if options.html or figure:
        from evenodds._render import png
        from evenodds.pipeline.compare import draw_overlay

        sides = (comparison.before, comparison.after)
        image = png(
            draw_overlay(
                {
                    f"{letter}: {s.name}": s.results.evaluation.models
                    for letter, s in zip("AB", sides, strict=True)
                },
                comparison.shown_methods(),
            )
        )
        caption = "Reliability curves on the validation rows. Larger markers stand for more rows."
        blocks = [
            *_blocks(comparison, None),
            Image(image, caption, quote(figure.name) if figure else None),
        ]
        if options.html:
            write_text(options.html, to_html(blocks), overwrite=options.force)
        if figure:
            with replacing(figure, overwrite=options.force) as scratch:
                scratch.write_bytes(image)
            write_text(options.markdown, to_markdown(blocks), overwrite=options.force)
    if options.fail_on_regression and comparison.regressions:
        print(
            f"evenodds: {len(comparison.regressions)} metrics got worse beyond noise.",
            file=sys.stderr,
        )
        sys.exit(REGRESSED)


def _blocks(comparison: Comparison, most: int | None) -> Iterator[Block]:
    yield Heading(f"From {comparison.before.name} to {comparison.after.name}", 1)
    yield Heading("Settings")
    changes = comparison.changed_settings()
    yield TextTable(["Setting", "Before", "After"], changes) if changes else "No setting changed."
    if notes := comparison.added_and_removed():
        yield Bullets(notes)
    yield Heading("Metrics")
    moves = comparison.moves
    if not moves:
        yield (
            "No metric moved."
            if comparison.shared
            else "The two have no model and method in common."
        )
        return
    pairing = (
        "Both sides scored the same validation rows, so the noise is that of paired differences."
        if comparison.is_paired
        else "The two sides scored different validation rows, so the intervals are not paired, "
        "and are wider."
    )
    yield (
        f"{len(moves)} metrics moved, {sum(move.is_real for move in moves)} of them beyond noise, "
        f"and {sum(move.verdict == WORSE for move in moves)} of those for the worse. {pairing} "
        "Noise is the bound that 95% of bootstrap draws keep for all these metrics at once; it "
        "leaves out the variation between training runs."
    )
    yield TextTable(
        ["Model", "Method", "Metric", "Before", "After", "Change", "Noise", "Verdict"],
        list(map(_row, moves[:most])),
    )
    if most and len(moves) > most:
        yield f"{len(moves) - most} more are in the output of --markdown or --html."


def _row(move: Move) -> list[str]:
    values = (
        number(move.before, 5),
        number(move.after, 5),
        number(move.after - move.before, 5, signed=True),
    )
    return [*move.key, *values, f"±{move.noise:.5f}", move.verdict]
