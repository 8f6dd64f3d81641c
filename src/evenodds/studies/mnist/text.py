"""Variation between seeds, and two oddities of the MNIST study followed up by experiment."""

from collections.abc import Iterator
from typing import Any

from evenodds._render import Block, Heading, TextTable, interval, number
from evenodds.pipeline import Run
from evenodds.studies._claims import H2O_NET, STUDY_METHODS

STUDYS = "points, probability"
VARIANTS = {
    "standardised": "standardised floats, as in the study",
    "floored": "the same, with deviations below 1e-6 treated as zero",
    "integers": "integer pixels",
}


def _stale(results: dict[str, Any] | None, stage: str) -> str | None:
    command = f"dvc repro studies/dvc.yaml:{stage}"
    if results is None:
        return f"There are no results yet. To make them, run: {command}"
    if not results["is_current"]:
        return (
            "These results no longer match the settings or code of this run. To renew them, run: "
            f"{command}"
        )
    return None


def _span(values: list[float], scale: float = 1, digits: int = 4) -> str:
    return f"{min(values) * scale:.{digits}f} to {max(values) * scale:.{digits}f}"


def seeds(run: Run) -> Iterator[Block]:
    if run.settings.study != "mnist":
        return
    yield Heading("Variation between runs")
    if warning := _stale(run.seeds, "seeds"):
        yield warning
    if run.seeds:
        runs, methods = run.seeds["runs"], (*STUDY_METHODS, "platt", "auto")
        yield (
            f"The preset {run.seeds['preset']} was run with {len(runs)} seeds. A seed decides the "
            "split as well as the training. The table gives the lowest and highest validation "
            "values."
        )

        def cell(model: str, method: str, metric: str, *form: Any) -> str:
            values = [
                r["metrics"][model][method][metric] for r in runs if method in r["metrics"][model]
            ]
            return _span(values, *form) if values else ""

        yield TextTable(
            ["Model", "Accuracy, %", *(f"Brier, {method}" for method in methods)],
            [
                [
                    title,
                    cell(model, methods[0], "accuracy", 100, 2),
                    *(cell(model, m, "brier") for m in methods),
                ]
                for model, title in run.seeds["titles"].items()
            ],
        )


def sigmoid_finding(run: Run) -> str | None:
    found = run.explorations.get(H2O_NET, {}).get("sigmoid")
    if not found or run.settings.study != "mnist":
        return None
    title, (change, low, _) = run.results.title(H2O_NET), found["changes"][STUDYS]
    if low <= 0:
        return f"In this run the study's sigmoid does not clearly hurt the {title}."
    floor, ceiling = found["reach"]
    return (
        f"The study's sigmoid raises the {title}'s Brier score by {change:.4f}. Its output cannot "
        f"leave {floor:.3f} to {ceiling:.3f}, while {found['outer_rows']:.0%} of predictions lie "
        f"in the two outer bins; those rows account for {found['outer_change']:+.4f}. With Platt "
        "scaling on log-odds the change is "
        f"{interval(found['changes']['rows, log-odds'], signed=True)}."
    )


def sigmoid(run: Run) -> Iterator[Block]:
    found = {model: entry for model in run.models if (entry := run.explorations[model]["sigmoid"])}
    if not found or run.settings.study != "mnist":
        return
    yield Heading("What the study's sigmoid does")
    yield (
        "It differs from Platt scaling in two ways. It is fitted to ten curve points at most, "
        "each counting the same however few rows it has, and not to the rows. And its line is in "
        "the probability, not in the log-odds, so it can never reach 0 or 1. The experiment "
        "undoes each difference alone, then both. The table gives the change in validation Brier "
        "score."
    )
    variants = list(next(iter(found.values()))["changes"])
    yield TextTable(
        ["Model", *(f"Fit to {variant}" for variant in variants), "The study's output range"],
        [
            [
                run.results.title(model),
                *(interval(e["changes"][v], 4, signed=True) for v in variants),
                _span(e["reach"], 1, 3),
            ]
            for model, e in found.items()
        ],
    )
    if H2O_NET in found and found[H2O_NET]["changes"][STUDYS][1] > 0:
        harm = found[H2O_NET]["changes"][STUDYS][0]
        left = (
            found[H2O_NET]["changes"][key][0] for key in ("rows, probability", "points, log-odds")
        )
        rows, axis = (f"{(harm - change) / harm:.0%}" for change in left)
        yield (
            f"For the {run.results.title(H2O_NET)}, fitting to the rows alone removes {rows} of "
            f"the harm, and changing the axis alone removes {axis}. Over 100% means a gain."
        )
    yield from run.figure(
        "sigmoid_fit",
        "How binned_sigmoid is fitted. Numbers count the calibration rows in each bin.",
    )


def _accuracies(run: Run, variant: str) -> list[float]:
    return [each[variant]["accuracy"] for each in (run.naive_bayes or {})["runs"]]


def naive_bayes_finding(run: Run) -> str | None:
    if not run.naive_bayes or not run.naive_bayes["is_current"]:
        return None
    spans = [_span(_accuracies(run, variant), 100, 1) for variant in ("standardised", "floored")]
    return (
        f"Over {len(run.naive_bayes['runs'])} seeds H2O's naive Bayes scores {spans[0]}% as the "
        f"study runs it, and {spans[1]}% once deviations that are only rounding error count as "
        "zero."
    )


def naive_bayes(run: Run) -> Iterator[Block]:
    if run.settings.study != "mnist":
        return
    yield Heading("Why naive Bayes swings")
    if warning := _stale(run.naive_bayes, "naive_bayes"):
        yield warning
    if not run.naive_bayes:
        return
    yield (
        "Some pixels are blank in every training image of one class. H2O replaces a deviation of "
        "exactly zero with 0.001, but after standardising, rounding can leave a tiny one instead. "
        "Such a pixel adds ln(0.001 / deviation) more to its class's log-likelihood for nearly "
        "every image. The experiment reads those deviations from each trained model and sums the "
        "shift in log-odds that they imply, then trains again on the same rows without them."
    )
    yield TextTable(
        [
            "Seed",
            "Tiny deviations: even, odd",
            "Implied shift",
            "Median shift seen",
            "Called even, %",
            *(f"Accuracy, %: {text}" for text in VARIANTS.values()),
        ],
        [
            [
                str(r["seed"]),
                "{1}, {0}".format(*r["tiny"]),
                number(r["implied_shift"], 1, signed=True),
                number(r["seen_shift"], 1, signed=True),
                f"{r['standardised']['called_positive']:.1%}"[:-1],
                *(f"{r[variant]['accuracy']:.2%}"[:-1] for variant in VARIANTS),
            ]
            for r in run.naive_bayes["runs"]
        ],
    )
    spans = {variant: _span(_accuracies(run, variant), 100, 1) for variant in VARIANTS}
    yield (
        "Accuracy ranges over "
        + "; ".join(f"{spans[v]}% with {text}" for v, text in VARIANTS.items())
        + "."
    )
