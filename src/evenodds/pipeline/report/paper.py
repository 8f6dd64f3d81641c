"""The report's sections in order."""

from collections.abc import Sequence
from typing import NamedTuple

from evenodds._render import Block, Bullets, Heading
from evenodds.pipeline.report import findings, methods, setup
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.provenance import Provenance


class Additions(NamedTuple):
    """What a study adds to the report, at each place where it may."""

    opening: Sequence[Block] = ()
    first_findings: Sequence[str] = ()
    last_findings: Sequence[str] = ()
    source: Sequence[Block] = ()
    after_design: Sequence[Block] = ()
    after_methods: Sequence[Block] = ()


def write_paper(run: Run, provenance: Provenance, added: Additions) -> list[Block]:
    own_findings = [*findings.describe_effects(run), *findings.describe_flattery(run)]
    return [
        Heading(f"Probability calibration on {run.settings.dataset.title}", 1),
        *added.opening,
        Heading("Findings"),
        Bullets([*added.first_findings, *own_findings, *added.last_findings]),
        *run.figure(
            "reliability",
            "Reliability curves on the validation rows, above the number of rows at each "
            "prediction. A calibrated model follows the diagonal. Larger markers stand for more "
            "rows.",
        ),
        Heading("Design"),
        *added.source,
        *setup.describe_design(run),
        *added.after_design,
        *methods.compare_methods(run),
        *methods.describe_in_sample(run),
        *methods.describe_bins(run),
        *methods.describe_learning(run),
        *added.after_methods,
        *methods.show_models(run),
        *setup.describe_provenance(run, provenance),
    ]
