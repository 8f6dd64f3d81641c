"""The abstract: five sentences, of which a study may give four."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from evenodds._render import counted, listed, percent, significant
from evenodds.metrics import direction
from evenodds.pipeline.data.settings import Idx
from evenodds.pipeline.report.advice import find_harms, find_least_rows
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.settings import RAW


def write_abstract(run: Run, aims: Sequence[str], findings: Sequence[str]) -> str:
    first = islice(chain(aims, _state_aims(run)), 2)
    last = islice(chain(findings, _state_findings(run)), 2)
    return " ".join([*first, _state_effects(run), *last])


def _state_aims(run: Run) -> Iterator[str]:
    data = run.settings.dataset
    task = ' to tell "{1}" from "{0}"'.format(*data.names) if isinstance(data, Idx) else ""
    shifted = ", on images that were shifted after training" if run.settings.shift else ""
    yield (
        f"We trained {counted(len(run.models), 'classifier')} on {data.title}{task}, and "
        f"tested whether {counted(len(run.methods), 'method')} of calibration can make the "
        f"probabilities more trustworthy{shifted}."
    )
    scores = sorted((run.mean(model, RAW) or 0, run.title(model)) for model in run.models)
    ends = [f"{significant(score, 3)} for {title}" for score, title in (scores[0], scores[-1])]
    reach = f"runs from {ends[0]} to {ends[1]}" if len(scores) > 1 else f"is {ends[0]}"
    yield f"Before calibration the Brier score {reach}, where 0 would be perfect."


def _state_effects(run: Run) -> str:
    method = run.featured
    groups: dict[int, list[str]] = {-1: [], 1: [], 0: []}
    fitted = [model for model in run.models if method in run.changes[model]]
    if method is None or not fitted:
        return "No calibrated scores were made to set beside the models' own."
    for model in sorted(fitted, key=lambda model: -abs(run.share(model, method))):
        side, title = direction(run.changes[model][method]), run.title(model)
        groups[side].append(
            f"{percent(abs(run.share(model, method)))} for {title}" if side else title
        )
    verbs = {-1: "lowers {} by", 1: "raises {} by", 0: "does not clearly change {} for"}
    clauses: list[str] = []
    for side, models in groups.items():
        if models:
            what = "it" if clauses else "the squared error of the probabilities"
            clauses.append(f"{verbs[side].format(what)} {listed(models)}")
    return f"Calibrating with the method {method} {', and '.join(clauses)}."


def _state_findings(run: Run) -> Iterator[str]:
    if harms := find_harms(run):
        verb = "makes" if len(harms) == 1 else "each make"
        yield f"Calibration can also harm: {listed(harms)} {verb} some model clearly worse."
    else:
        yield "No method makes any model clearly worse by more than 1%."
    if least := find_least_rows(run):
        rows = sorted(set(least.values()))
        reach = f"{rows[0]:,}" if len(rows) == 1 else f"{rows[0]:,} to {rows[-1]:,}"
        yield (
            "Where Platt scaling clearly beats a model's own probabilities, "
            f"{reach} calibration rows are enough for that{run.learning_seed}."
        )
    else:
        yield (
            f"Platt scaling does not clearly help any model{run.learning_seed}, even with all the "
            "calibration rows."
        )
