"""The findings that any run has."""

from collections.abc import Iterator

from evenodds._render import interval
from evenodds.metrics import direction
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.settings import RAW

EFFECTS = {-1: "lowers", 1: "raises", 0: "does not clearly change"}


def describe_effects(run: Run) -> Iterator[str]:
    """Of one method named in advance: the best of many on these rows would flatter itself."""
    method = "auto" if "auto" in run.settings.calibrators else run.settings.featured_pair()[0]
    groups: dict[str, list[str]] = {verb: [] for verb in EFFECTS.values()}
    for model in run.models:
        if method != RAW and run.results.has(model, RAW, method):
            change = run.intervals.difference((model, method), (model, RAW), "brier")
            groups[EFFECTS[direction(change)]].append(
                f"{run.results.title(model)}, {interval(change, signed=True)} "
                f"from {run.brier(model, RAW):.4f}"
            )
    for verb, models in groups.items():
        if models:
            yield f"The method {method} {verb} the validation Brier score of: {'; '.join(models)}."


def describe_flattery(run: Run) -> Iterator[str]:
    gaps = [
        (gap, model, method)
        for model in run.models
        for method in run.results.metrics[model]
        if (gap := run.flattery(model, method)) is not None
    ]
    if not gaps or max(gaps)[0] <= 0:
        return
    gap, model, method = max(gaps)
    yield (
        f"Scoring a calibrator on the rows that fitted it overstates its gain in Brier score by up "
        f"to {gap:.4f} ({method}, {run.results.title(model)})."
    )
