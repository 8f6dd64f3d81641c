"""How the run was done."""

from collections.abc import Iterator

import yaml

from evenodds._render import Block, Heading, Listing, TextTable
from evenodds.pipeline.data.settings import Idx
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.provenance import Provenance

SCORES = {
    "min_max": "its margin, scaled to [0, 1] over the validation rows, and not its own probability",
    "probability_as_margin": "its probability, and not its log-odds",
}


def describe_design(run: Run) -> Iterator[Block]:
    settings, rows = run.settings, run.results.evaluation.rows
    calibration = f"Calibrators were fitted to {rows.calib:,} other rows."
    if folds := settings.split.folds:
        calibration = (
            f"For calibration each was trained again without each of {folds} folds, and calibrated "
            f"on that fold; the {folds} calibrated predictions are averaged."
        )
    yield (
        f"Models were trained on {rows.train:,} rows. {calibration} Every score comes from "
        f"{rows.valid:,} validation rows ({rows.valid_positive / rows.valid:.1%} "
        "positive), unless it is labelled in-sample. Intervals are 95%, and paired for "
        "differences. They leave out the variation between training runs, and are not corrected "
        f"for the number of comparisons. ECE uses {settings.bins} {settings.strategy} bins. A "
        "model without probabilities of its own, such as an SVM, is given the logistic function "
        "of its margin."
    )
    if clusters := run.intervals.clusters:
        yield (
            f"The validation rows belong to {clusters:,} groups, or sets of copies. Intervals and "
            "bands allow for the likeness of the rows within one."
        )
    for name, calibrator in settings.calibrators.items():
        for model in run.models:
            if source := calibrator.scores.get(model):
                yield f"For {run.results.title(model)}, {name} takes {SCORES[source]}."
    yield from run.figure("samples", "The first validation images of each class.")


def describe_provenance(run: Run, record: Provenance) -> Iterator[Block]:
    dataset = run.settings.dataset
    yield Heading("Provenance")
    checksums = dataset.checksums if isinstance(dataset, Idx) else {}
    yield TextTable(
        ["What", "Value"],
        [
            ["preset", run.settings.preset],
            ["seed", str(run.settings.seed)],
            *([name, str(version)] for name, version in record.versions.items()),
            ["digest of the data set", record.dataset],
            *([f"SHA-256 of {name}", value] for name, value in checksums.items()),
        ],
    )
    yield Listing(
        "All settings", yaml.safe_dump(record.settings, sort_keys=False, allow_unicode=True)
    )
