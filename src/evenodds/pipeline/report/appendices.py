"""The full tables, and the figures that the main text does without."""

from collections.abc import Iterator
from operator import attrgetter

from evenodds._render import (
    Block,
    Folded,
    Heading,
    TextTable,
    change,
    interval,
    number,
    span,
    word_score,
)
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.settings import RAW

COLUMNS = {"ece": "ECE", "auc": "AUC", "accuracy": "Accuracy", "f1": "F1"}


def list_tables(run: Run) -> Iterator[Folded]:
    yield Folded("Each method on each model", list(_tabulate_methods(run)))
    yield Folded("In-sample scores", list(_tabulate_in_sample(run)))
    yield Folded("The number of bins", list(_tabulate_bins(run)))
    yield Folded("The number of calibration rows", list(_tabulate_learning(run)))


def _tabulate_methods(run: Run) -> Iterator[Block]:
    def cell(model: str, method: str, metric: str) -> str:
        return change(run.change(model, method, metric)) if method in run.methods else ""

    bins, strategy = run.settings.binning()
    yield (
        f"These are validation scores, {'as means ' if run.replicates else ''}{run.basis}. A "
        "change is against the uncalibrated scores on the same rows; below zero is "
        f"better. ECE, the expected calibration error, uses {bins} {strategy} bins."
    )
    spread = [f"In {len(run.replicates)} seeds"] if run.replicates else []
    header = ["Method", "Brier", *spread, "Change", "Log loss", "Change"]
    for model in run.models:
        rows = [
            [
                method,
                word_score(run.mean(model, method), 5),
                *([_word_range(run.values(model, method))] if run.replicates else []),
                cell(model, method, "brier"),
                number(run.mean(model, method, "log_loss")),
                cell(model, method, "log_loss"),
                *(number(run.mean(model, method, metric)) for metric in COLUMNS),
            ]
            for method in dict.fromkeys([RAW, *run.settings.calibrators])
            if run.values(model, method)
        ]
        slope = interval(run.results.evaluation.models[model].slope)
        yield Heading(run.title(model), 3)
        yield TextTable([*header, *COLUMNS.values()], rows)
        yield f"As trained, the validation rows{run.own_seed} give a calibration slope of {slope}."
        for method in run.settings.calibrators:
            if 0 < (count := len(run.values(model, method))) < len(run.replicates):
                yield f"{method} could be fitted in only {count} of the seeds."


def _word_range(scores: list[float]) -> str:
    """Both ends with the digits that the higher one needs."""
    return span(scores, len(word_score(max(scores)).partition(".")[2]))


def _tabulate_in_sample(run: Run) -> Iterator[Block]:
    def cell(model: str, method: str) -> str:
        if not run.results.has(model, method):
            return "no fit"
        fitted = run.results.details(model, method).in_sample_brier
        return f"{word_score(fitted)} / {word_score(run.results.value(model, method, 'brier'))}"

    yield (
        f"Each cell has the Brier score on the calibration rows{run.own_seed}, which is in-sample "
        "because those rows fitted the calibrator, and then on the validation rows. The two sets "
        "differ by luck as well, as the uncalibrated scores show."
    )
    yield TextTable(
        ["Method", *map(run.title, run.models)],
        [
            [method, *(cell(model, method) for model in run.models)]
            for method in run.settings.calibrators
        ],
    )


def _tabulate_bins(run: Run) -> Iterator[Block]:
    def cell(model: str, key: str) -> str:
        entries = [e for e in run.explorations[model].bins if getattr(e, key) is not None]
        if not entries:
            return "no fit"
        ends = (pick(entries, key=attrgetter(key)) for pick in (min, max))
        return " to ".join(f"{word_score(getattr(e, key))} ({e.bins} {e.strategy})" for e in ends)

    keys = ("binned_sigmoid", "binned_isotonic", "ece")
    yield (
        "The binned methods are fitted to one point for each bin, so the bins are a parameter of "
        "the fit. ECE depends on them too, while the predictions stay the same. The table gives "
        f"the lowest and highest values in the validation rows{run.own_seed}, with their bins."
    )
    yield TextTable(
        ["Model", "Brier, binned_sigmoid", "Brier, binned_isotonic", "ECE as trained"],
        [[run.title(model), *(cell(model, key) for key in keys)] for model in run.models],
    )
    yield from run.figure(
        "bins", "Validation scores by the number of bins. A gap means too few points to fit."
    )


def _tabulate_learning(run: Run) -> Iterator[Block]:
    curves = [{each.rows: each for each in run.learning[model]} for model in run.models]
    yield (
        "Platt scaling and isotonic regression were fitted to random subsets of the calibration "
        "rows. The table gives isotonic's validation Brier score minus Platt's "
        f"{run.learning_basis}, so above zero favours Platt. Its intervals include the noise of "
        "the subsets."
    )
    if run.settings.split.folds:
        yield "The first fold's model stands for all."
    yield TextTable(
        ["Rows", *map(run.title, run.models)],
        [
            [f"{size:,}", *(change(c[size].isotonic_excess) if size in c else "" for c in curves)]
            for size in sorted({size for curve in curves for size in curve})
        ],
    )


def show_models(run: Run) -> Iterator[Block]:
    band = "A calibrated curve would stay in the shaded band 95% of the time at each point."
    if run.replicates:
        yield f"These figures are all{run.own_seed}."
    yield from run.figure("samples", "The first validation images of each class.")
    yield from run.figure(
        "predictions", "The same validation images, as each model sees them before calibration."
    )
    yield from run.figure(
        "reliability",
        "Reliability curves on the validation rows, above the number of rows at each prediction. "
        "Larger markers stand for more rows; the smallest may stand for only one.",
    )
    yield from run.figure("scores", "The validation scores of each class, before calibration.")
    yield from run.figure("roc", "ROC curves on the validation rows, before calibration.")
    yield from run.figure(
        "corp",
        "Isotonic (CORP) reliability curves before calibration, on log-odds axes that end at "
        f"0.0001 and 0.9999. {band}",
    )
    for model in run.models:
        caption = f"{run.title(model)}. Numbers, or else marker sizes, give the rows in each bin."
        yield from run.figure(f"model_{model}", f"{caption} {band}")
