"""What the run suggests for practice, and what it cannot show."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from evenodds._render import Block, Bullets, Heading, Line, Strong, counted, listed, percent
from evenodds.metrics import Audit, direction
from evenodds.pipeline.report.run import Run
from evenodds.pipeline.results.exploring import HeldOut
from evenodds.pipeline.settings import RAW

MATERIAL = 0.01  # of the Brier score, or of AUC


def find_harms(run: Run) -> dict[str, list[str]]:
    """For each method, the models whose Brier score it clearly raises by over 1%."""
    harms: dict[str, list[str]] = {}
    for model, changes in run.changes.items():
        for method, change in changes.items():
            if direction(change) > 0 and run.share(model, method) > MATERIAL:
                harms.setdefault(method, []).append(model)
    return harms


def find_least_rows(run: Run) -> dict[str, int]:
    """For each model, the fewest calibration rows from which on Platt scaling clearly gains."""
    found = {}
    for model, curve in run.learning.items():
        if gains := list(takewhile(lambda each: direction(each.platt_change) < 0, curve[::-1])):
            found[model] = gains[-1].rows
    return found


def give_advice(run: Run) -> Iterator[Block]:
    advice = [*_on_checking(run), *_on_rows(run), *_on_rounding(run), *_on_scoring(run)]
    yield Heading("Advice for practice")
    yield Bullets([Line([Strong(lead), f" {evidence}"]) for lead, evidence in advice])
    yield from run.figure(
        "learning",
        f"The validation Brier score by the number of calibration rows, {run.learning_basis}. "
        "Lines are means over random subsets of those rows, and bands hold the middle 80% of the "
        "subsets. Below the dotted line, calibration beats the model's own probabilities.",
    )


def _on_checking(run: Run) -> Iterator[tuple[str, str]]:
    helped = [m for m in run.models if any(direction(c) < 0 for c in run.changes[m].values())]
    if not any(run.changes.values()):
        return
    text = "No method clearly helps any model here."
    if helped:
        text = f"Some method clearly helps {len(helped)} of {counted(len(run.models), 'model')}."
    if harms := find_harms(run):
        cases = []
        for method, models in harms.items():
            sizes = (f"{run.title(each)} ({percent(run.share(each, method))})" for each in models)
            cases.append(f"{method} for {listed(sizes)}")
        text += f" These clearly raise the Brier score by over 1%: {'; '.join(cases)}."
    else:
        text += " None clearly raises a Brier score by over 1%."
    yield "Check that calibration helps before you use it.", text


def _on_rows(run: Run) -> Iterator[tuple[str, str]]:
    curves = {model: curve for model, curve in run.learning.items() if curve}
    if not curves:
        return
    fewest = min(curve[0].rows for curve in curves.values())
    harmed = [
        run.title(model)
        for model, (first, *_) in curves.items()
        if first.rows == fewest and direction(first.platt_change) > 0
    ]
    whom = listed(harmed or ["no model"])
    text = f"On {fewest:,} rows{run.learning_seed}, Platt scaling clearly harms {whom}."
    if least := find_least_rows(run):
        cases = (
            f"from {rows:,} rows for {listed(run.title(m) for m in least if least[m] == rows)}"
            for rows in sorted(set(least.values()))
        )
        text += f" It clearly beats the model's own probabilities {'; '.join(cases)}."
    else:
        text += " Even on all the rows, it does not clearly help any model."
    yield "Set enough rows aside.", text


def _on_rounding(run: Run) -> Iterator[tuple[str, str]]:
    """Probabilities that round to 0 or 1 lose the order that the log-odds keep."""
    for name, model in run.predictions.items():
        rounded, fine = (HeldOut.of(model, each).valid for each in ("probability", model.finest))
        is_certain = np.isin(rounded.scores.score, (0, 1))
        if not is_certain.any():  # a margin may also rank better for other causes than rounding
            continue
        before, after = (Audit(rows)["auc"] or 0 for rows in (rounded, fine))
        if after - before > MATERIAL:
            yield (
                "Calibrate the log-odds, and not the probabilities.",
                f"In the validation rows{run.own_seed}, {percent(is_certain.mean())} "
                f"of the probabilities of {run.title(name)} round to exactly 0 or 1. Those rows "
                f"lose their order, so its AUC is {before:.2f}, where its log-odds reach "
                f"{after:.2f}. No calibrator of those probabilities can undo that.",
            )
            return


def _on_scoring(run: Run) -> Iterator[tuple[str, str]]:
    results = run.results
    pairs = [model for model in run.models if results.has(model, RAW, "isotonic")]
    seems = sum(
        results.details(model, "isotonic").in_sample_brier
        < results.details(model, RAW).in_sample_brier
        for model in pairs
    )
    audits = run.intervals.audits
    does = sum(
        (audits[m]["isotonic"]["brier"] or 0) < (audits[m][RAW]["brier"] or 0) for m in pairs
    )
    if seems > does:
        yield (
            "Never score a calibrator on the rows that fitted it.",
            f"On the calibration rows{run.own_seed}, isotonic regression seems to improve {seems} "
            f"of {len(pairs)} models. On the validation rows its Brier score is lower for {does}.",
        )


def list_limitations(run: Run, more: Sequence[str]) -> Iterator[Block]:
    if run.replicates:
        noise = (
            f"The {len(run.replicates)} seeds draw on one collection of rows. Intervals over seeds "
            "allow for that, but they assume that the seeds vary about normally."
        )
    else:
        noise = (
            "This is one split and one training run. Intervals cover the noise of the validation "
            "rows, and not what another seed would change."
        )
    source = "the training rows" if not run.settings.shift else "the training rows, but shifted"
    if run.settings.split.strategy == "time":
        source = "the training rows, only later"
    items = [
        noise,
        'Intervals are at 95% unless labelled otherwise, and "clearly" means that one excludes '
        "zero. They are not corrected for their number, so about one in twenty misses.",
        f"The validation rows come from the same source as {source}. A calibrator may not hold "
        "on other data, or at another share of positives.",
        *more,
    ]
    yield Heading("Limitations")
    yield Bullets(items)
