"""The task, and how the run was done."""

from collections.abc import Iterator

import yaml

from evenodds._render import Block, Line, Listing, Strong, TextTable, listed, significant
from evenodds.pipeline.data.settings import Idx, OpenML, OwnTable
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.provenance import Provenance

SCORES = {
    "min_max": "the margin, scaled to [0, 1] over the validation rows, and not the probability",
    "probability_as_margin": "the probability, and not the log-odds",
}


def describe_task(run: Run) -> Iterator[Block]:
    yield Line(
        [
            "A model is ",
            Strong("calibrated"),
            " if its probabilities come true: of the cases that it gives 80%, about 80% are "
            "positive. An accurate model need not be. Calibration mends the probabilities after "
            "training, on rows set aside for it. We judge the result by the ",
            Strong("Brier score"),
            ", the mean squared gap between probability and outcome. Lower is better: 0 is "
            f"perfect, and always giving the share of positives scores {_score_guessing(run)}.",
        ]
    )
    yield " ".join([_state_question(run), *_count_rows(run), *_note_scores(run)])


def _score_guessing(run: Run) -> str:
    """The score to beat, which for rare events is far below the 0.25 of a coin."""
    rows = run.results.evaluation.rows
    share = rows.valid_positive / rows.valid
    return significant(share * (1 - share), 3)


def _state_question(run: Run) -> str:
    data = run.settings.dataset
    if isinstance(data, Idx):
        negative, positive = data.names
        return (
            f"Each model sees an image of 28 by 28 pixels from {data.title}, and gives the "
            f'probability that it is "{positive}" rather than "{negative}".'
        )
    outcome = "it is positive"
    if isinstance(data, OwnTable | OpenML) and data.label:
        given = "positive" if data.positive is None else data.positive
        classes = given if isinstance(given, list) else [given]
        outcome = f'its "{data.label}" is {listed(classes, "or")}'
    return f"Each model sees a row of {data.title}, and gives the probability that {outcome}."


def _count_rows(run: Run) -> Iterator[str]:
    settings, rows = run.settings, run.results.evaluation.rows
    noun = "images" if isinstance(settings.dataset, Idx) else "rows"
    if folds := settings.split.folds:
        yield (
            f"The models learn from {rows.train:,} {noun}. For calibration each is trained again "
            f"without each of {folds} folds, and calibrated on that fold; the {folds} calibrated "
            "predictions are averaged."
        )
    else:
        yield (
            f"The models learn from {rows.train:,} {noun}, and the calibrators from "
            f"{rows.calib:,} others."
        )
    share = significant(100 * rows.valid_positive / rows.valid, 3)
    yield (
        f"Scores come from a further {rows.valid:,}, the validation rows, of which "
        f"{rows.valid_positive:,} ({share}%) are positive"
        f"{f' in seed {settings.seed}' if run.replicates else ''}."
    )
    if run.replicates:
        yield f"Each of {len(run.replicates)} seeds splits the {noun} and trains the models anew."
    if shift := settings.shift:
        changes = [f"rotated by {shift.rotation:g} degrees"] if shift.rotation else []
        if shift.noise:
            changes.append(f"given noise whose deviation is {shift.noise:g} of black to white")
        yield f"The validation images alone are {listed(changes)}."
    if clusters := run.intervals.clusters:
        yield (
            f"The validation rows belong to {clusters:,} groups, or sets of copies. Intervals and "
            "bands allow for the likeness of the rows within one."
        )


def _note_scores(run: Run) -> Iterator[str]:
    """Calibrators that take another score than the model's own."""
    for source, meaning in SCORES.items():
        takers = {
            name: [run.title(model) for model in run.models if each.scores.get(model) == source]
            for name, each in run.settings.calibrators.items()
        }
        for titles in dict.fromkeys(tuple(each) for each in takers.values() if each):
            names = [name for name, each in takers.items() if tuple(each) == titles]
            verb = "takes" if len(names) == 1 else "take"
            yield f"For {listed(titles)}, {listed(names)} {verb} {meaning}."


def credit_data(run: Run) -> Iterator[Block]:
    if isinstance(run.settings.dataset, Idx) and run.settings.dataset.credit:
        yield run.settings.dataset.credit


def describe_provenance(run: Run, record: Provenance) -> Iterator[Block]:
    dataset = run.settings.dataset
    yield (
        "A model without probabilities of its own, such as an SVM, is given the logistic function "
        "of its margin. A prediction counts as positive at a probability of 0.5 or above."
    )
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
