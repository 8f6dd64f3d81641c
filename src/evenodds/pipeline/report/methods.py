"""The methods compared, and what bins and the number of calibration rows do to them."""

from collections.abc import Iterator
from operator import attrgetter

from evenodds._render import Block, Heading, TextTable, interval, number
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.settings import RAW


def compare_methods(run: Run) -> Iterator[Block]:
    results = run.results
    yield Heading("Each method on each model")
    yield "Changes are against the uncalibrated scores on the same rows; below zero is better."
    for model in run.models:
        rows = []
        for method, metrics in results.metrics[model].items():
            is_change = method != RAW and results.has(model, RAW)
            brier, log_loss = (
                interval(
                    run.intervals.difference((model, method), (model, RAW), metric), signed=True
                )
                if is_change
                else ""
                for metric in ("brier", "log_loss")
            )
            rest = (number(metrics[name]) for name in ("ece", "auc", "accuracy", "f1"))
            rows.append(
                [
                    method,
                    number(metrics["brier"], 5),
                    brier,
                    number(metrics["log_loss"]),
                    log_loss,
                    *rest,
                ]
            )
        yield Heading(results.title(model), 3)
        yield TextTable(
            ["Method", "Brier", "Change", "Log loss", "Change", "ECE", "AUC", "Accuracy", "F1"],
            rows,
        )
        for method, cause in results.evaluation.models[model].failures.items():
            yield f"{method} could not be fitted: {cause}"


def describe_in_sample(run: Run) -> Iterator[Block]:
    def cell(model: str, method: str) -> str:
        if not run.results.has(model, method):
            return ""
        flattery = run.flattery(model, method)
        score = number(run.results.details(model, method).in_sample_brier)
        return score if flattery is None else f"{score} ({number(flattery, signed=True)})"

    yield Heading("In-sample scores")
    yield (
        "These Brier scores are in-sample: they come from the rows that fitted each calibrator. "
        "In parentheses is the flattery: the gain over the uncalibrated scores on those rows, "
        "less the gain on the validation rows. Each rests on one split, so small values are "
        "noise."
    )
    yield TextTable(
        ["Method", *map(run.results.title, run.models)],
        [
            [method, *(cell(model, method) for model in run.models)]
            for method in run.settings.calibrators
        ],
    )


def describe_bins(run: Run) -> Iterator[Block]:
    def span(model: str, key: str) -> str:
        entries = [e for e in run.explorations[model].bins if getattr(e, key) is not None]
        if not entries:
            return "no fit"
        ends = (pick(entries, key=attrgetter(key)) for pick in (min, max))
        return " to ".join(f"{getattr(e, key):.4f} ({e.bins} {e.strategy})" for e in ends)

    keys = ("binned_sigmoid", "binned_isotonic", "ece")
    yield Heading("The number of bins")
    yield (
        "The binned methods are fitted to one point for each bin, so the bins are a parameter of "
        "the fit. ECE depends on them too, while the predictions stay the same. The table gives "
        "the lowest and highest validation values, with their bins."
    )
    yield TextTable(
        ["Model", "Brier, binned_sigmoid", "Brier, binned_isotonic", "ECE as trained"],
        [[run.results.title(model), *(span(model, key) for key in keys)] for model in run.models],
    )
    yield from run.figure(
        "bins", "Validation scores by the number of bins. A gap means too few points to fit."
    )


def describe_learning(run: Run) -> Iterator[Block]:
    curves = [{e.rows: e for e in run.explorations[model].learning} for model in run.models]
    sizes = sorted({size for curve in curves for size in curve})
    yield Heading("The number of calibration rows")
    yield (
        "Platt scaling and isotonic regression were fitted to random subsets of the calibration "
        "rows. The table gives isotonic's validation Brier score minus Platt's, so above zero "
        "favours Platt. Its intervals are normal ones, from the noise of both the subsets and the "
        "validation rows."
    )
    if run.settings.split.folds:
        yield "The first fold's model stands for all."
    yield TextTable(
        ["Rows", *map(run.results.title, run.models)],
        [
            [
                f"{size:,}",
                *(
                    interval(c[size].isotonic_excess, 4, signed=True) if size in c else ""
                    for c in curves
                ),
            ]
            for size in sizes
        ],
    )
    yield from run.figure(
        "learning", "Mean validation Brier score by the number of calibration rows."
    )


def show_models(run: Run) -> Iterator[Block]:
    band = "A calibrated curve would stay in the shaded band 95% of the time at each point."
    yield Heading("The models in pictures")
    yield from run.figure(
        "predictions", "The same validation images, as each model sees them before calibration."
    )
    yield from run.figure("scores", "The validation scores of each class, before calibration.")
    yield from run.figure("roc", "ROC curves on the validation rows, before calibration.")
    yield from run.figure(
        "corp",
        "Isotonic (CORP) reliability curves before calibration, on log-odds axes that end at "
        f"0.0001 and 0.9999. {band}",
    )
    for model in run.models:
        caption = (
            f"{run.results.title(model)}. Numbers, or else marker sizes, give the rows in each "
            f"bin. {band}"
        )
        yield from run.figure(f"model_{model}", caption)
