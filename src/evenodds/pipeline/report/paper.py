"""The report's sections in order."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from evenodds._render import Block, Contents, Folded, Heading, Image
from evenodds.pipeline.report import abstract, advice, appendices, effects, setup
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.provenance import Provenance


class Additions(NamedTuple):
    """What a study adds to the report, at each place where it may.

    The abstract has five sentences. `aims` replaces its first two, and `findings` its last two.
    `table` replaces the first table, and `discoveries` holds whole sections.
    """

    title: str = ""
    warnings: Sequence[Block] = ()
    aims: Sequence[str] = ()
    findings: Sequence[str] = ()
    sources: Sequence[Block] = ()
    table: Sequence[Block] = ()
    discoveries: Sequence[Block] = ()
    verdicts: Sequence[Block] = ()
    limitations: Sequence[str] = ()
    appendices: Sequence[Folded] = ()
    figures: Sequence[Block] = ()
    figures_title: str = "More figures"


def write_paper(run: Run, provenance: Provenance, added: Additions) -> list[Block]:
    blocks: list[Block] = [
        Heading(added.title or f"Probability calibration on {run.settings.dataset.title}", 1),
        *added.warnings,
        Heading("Abstract"),
        abstract.write_abstract(run, added.aims, added.findings),
        Contents(),
        Heading("The task"),
        *setup.describe_task(run),
        *(added.sources or setup.credit_data(run)),
        *(added.table or effects.tabulate_models(run)),
        *effects.show_before_and_after(run),
        *effects.compare_methods(run),
        *added.discoveries,
        *added.verdicts,
        *advice.give_advice(run),
        *advice.list_limitations(run, added.limitations),
        Heading("Appendices"),
        *added.appendices,
        *appendices.list_tables(run),
        Folded(added.figures_title, [*appendices.show_models(run), *added.figures]),
        Folded("Provenance and settings", list(setup.describe_provenance(run, provenance))),
    ]
    numbers = count(1)
    return [
        block._replace(caption=f"Figure {next(numbers)}. {block.caption}")
        if isinstance(block, Image)
        else block
        for block in blocks
    ]
