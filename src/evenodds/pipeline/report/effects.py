"""What calibration does to each model."""

from collections.abc import Iterator

from evenodds._render import (
    TONES,
    Badge,
    Block,
    Heading,
    Inline,
    TextTable,
    change,
    listed,
    number,
    word_score,
)
from evenodds.metrics import direction, verdicts
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.settings import RAW

SURE = 0.99


def tabulate_models(run: Run) -> Iterator[Block]:
    found = verdicts([run.intervals.audits[model][RAW] for model in run.models])
    header = ["Model", "Before calibration", "AUC", "Accuracy", "Brier score"]
    rows: list[list[Inline]] = []
    for model, verdict in zip(run.models, found, strict=True):
        scores = (number(run.mean(model, RAW, each), 3) for each in ("auc", "accuracy"))
        status = Badge(verdict.status, TONES[verdict.status])
        rows.append([run.title(model), status, *scores, word_score(run.mean(model, RAW))])
        if run.featured:
            rows[-1].append(_word_change(run, model, run.featured))
    yield TextTable([*header, f"Change after {run.featured}"] if run.featured else header, rows)
    means = f" The numbers are means {run.basis}." if run.replicates else ""
    yield (
        f"The second column is the verdict of evenodds audit on the validation rows{run.own_seed}, "
        'where "undecided" means that they can show neither a fault nor its absence. AUC measures '
        f"only the ranking: 0.5 is chance, and 1 is perfect.{means}"
    )


def _word_change(run: Run, model: str, method: str) -> str:
    found = run.changes[model].get(method)
    return "no fit" if found is None else change(found)


def show_before_and_after(run: Run) -> Iterator[Block]:
    after = f", and after {run.featured}" if run.featured else ""
    yield Heading("Before and after")
    yield (
        "A calibrated model follows the diagonal. A curve that is flatter than the diagonal shows "
        "an overconfident model, and a steeper one an underconfident model."
    )
    yield from run.figure(
        "before_after",
        f"The validation rows{run.own_seed} before calibration{after}. Each point pools rows with "
        "like probabilities, and is larger if they are more; thin bins join their neighbours. "
        "Bands are 95% intervals of the observed share. The axes are in log-odds, which spreads "
        "out the confident predictions, and what lies beyond them is drawn at the edge.",
    )
    yield from run.figure("errors", _caption_errors(run))


def _caption_errors(run: Run) -> str:
    def count(model: str, method: str) -> str:
        rows = run.intervals.audits[model][method].rows
        return f"{(abs(rows.scores.probability - rows.labels) >= SURE).sum():,}"

    text = (
        f"Each model's most confident errors in the validation rows{run.own_seed}, with the true "
        "label in the corner. Under each is the probability that the model gave to the wrong class"
    )
    moves = [
        f"from {count(model, RAW)} to {count(model, run.featured)} for {run.title(model)}"
        for model in run.models
        if run.featured and run.intervals.has(model, run.featured)
    ]
    if not moves:
        return f"{text}."
    return (
        f"{text}, before and after {run.featured}. The number of errors at {SURE:.0%} or more goes "
        f"{listed(moves)}. Even a calibrated model is wrong on some of those."
    )


def compare_methods(run: Run) -> Iterator[Block]:
    if not any(run.changes.values()):
        return
    yield Heading("Which methods help")
    yield " ".join([*_introduce_methods(run), *_count_effects(run)])
    noise = "the seeds, which share rows" if run.replicates else "the validation rows"
    yield from run.figure(
        "methods",
        f"Each method's change in validation Brier score {run.basis}, with its paired 95% interval "
        f"from the noise of {noise}. Left of zero is better. Each panel has its own scale.",
    )
    for model in run.models:
        for method, cause in run.results.evaluation.models[model].failures.items():
            yield f"{method} could not be fitted to {run.title(model)}{run.own_seed}: {cause}"


def _introduce_methods(run: Run) -> Iterator[str]:
    yield "A calibrator is a curve from a model's score to a better probability."
    meanings = {
        "platt": "Platt scaling (platt) fits a straight line in log-odds.",
        "isotonic": "Isotonic regression (isotonic) fits a rising staircase.",
        "auto": "The default of evenodds, auto, finds its own shape from the calibration rows.",
    }
    yield from (text for method, text in meanings.items() if method in run.methods)


def _count_effects(run: Run) -> Iterator[str]:
    every: list[str] = []
    some: list[str] = []
    none: list[str] = []
    for model, changes in run.changes.items():
        gains = [direction(each) < 0 for each in changes.values()]
        (none if not any(gains) else every if all(gains) else some).append(run.title(model))
    if every:
        yield f"Every fitted method clearly helps {listed(every)}."
    if some:
        yield f"Only some methods clearly help {listed(some)}."
    if none:
        yield f"No method clearly helps {listed(none, 'or')}."
