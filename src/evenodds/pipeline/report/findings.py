"""The title and the findings."""

import re
from collections.abc import Iterator

from evenodds._render import Block, Bullets, Heading, interval, listed
from evenodds.metrics import direction
from evenodds.paper import leads
from evenodds.pipeline.report.run import Run
from evenodds.studies import _claims as rules

OWN = "own_probability"
EFFECTS = {-1: "lowers", 1: "raises", 0: "does not clearly change"}


def section(run: Run) -> Iterator[Block]:
    yield Heading(f"Probability calibration on {run.settings.dataset.title}", 1)
    if departures := _departures(run):
        yield (
            "This run departs from the published recipe, and so do its verdicts: "
            f"{listed(departures)}."
        )
    yield Heading("Findings")
    found = [
        _tally(run),
        *_effects(run),
        _own_probabilities(run),
        _flattery(run),
        leads.sigmoid_finding(run),
        leads.naive_bayes_finding(run),
    ]
    yield Bullets([sentence for sentence in found if sentence])
    yield from run.figure(
        "reliability",
        "Reliability curves on the validation rows, above the number of rows at each prediction. "
        "A calibrated model follows the diagonal. Larger markers stand for more rows.",
    )


def _departures(run: Run) -> list[str]:
    settings = run.settings
    bins = (settings.bins, settings.strategy)
    differences = {
        f"the preset is {settings.preset}": settings.preset not in ("study", "synthetic"),
        f"it uses only {settings.balance.limit} rows": settings.balance.limit,
        f"it calibrates on only {settings.calibration_rows} rows": settings.calibration_rows,
    }
    if settings.study == "mnist":
        differences[f"it has {bins[0]} {bins[1]} bins"] = bins != (10, "uniform")
        differences[f"h2o_epochs is {settings.h2o_epochs:g}, not 10"] = settings.h2o_epochs != 10
    return [text for text, differs in differences.items() if differs and settings.study]


def _tally(run: Run) -> str | None:
    words = {
        rules.HOLDS: "Hold",
        rules.FAILS: "Do not hold",
        rules.INCONCLUSIVE: "Inconclusive",
        rules.UNTESTED: "Not tested",
    }
    groups = {
        word: [n for n, c in run.claims.items() if c["verdict"] == verdict]
        for verdict, word in words.items()
    }
    parts = [f"{word}: {listed(numbers)}." for word, numbers in groups.items() if numbers]
    failed = [
        re.split("[:,]", check["what"])[0]  # a check begins with its model's title
        for claim in run.claims.values()
        for check in claim["checks"]
        if check["verdict"] == rules.FAILS
    ]
    if failed:
        parts.append(f"The checks that do not hold concern {listed(dict.fromkeys(failed))}.")
    if run.seeds and run.seeds["is_current"]:
        verdicts = [each["verdicts"] for each in run.seeds["runs"]]
        if unsteady := [n for n in verdicts[0] if len({each[n] for each in verdicts}) > 1]:
            parts.append(f"The verdict changes among {len(verdicts)} seeds for {listed(unsteady)}.")
    return f"We judge {len(run.claims)} published claims. {' '.join(parts)}" if parts else None


def _effects(run: Run) -> Iterator[str]:
    """Of one method named in advance: the best of many on these rows would flatter itself."""
    method = "auto" if "auto" in run.settings.calibrators else run.settings.featured_pair()[0]
    groups: dict[str, list[str]] = {verb: [] for verb in EFFECTS.values()}
    for model in run.models:
        if method != rules.RAW and run.results.has(model, rules.RAW, method):
            change = run.results.difference((model, method), (model, rules.RAW), "brier")
            groups[EFFECTS[direction(change)]].append(
                f"{run.results.title(model)}, {interval(change, signed=True)} "
                f"from {run.brier(model, rules.RAW):.4f}"
            )
    for verb, models in groups.items():
        if models:
            yield f"The method {method} {verb} the validation Brier score of: {'; '.join(models)}."


def _own_probabilities(run: Run) -> str | None:
    raw = run.settings.calibrators.get(rules.RAW)
    scaled = [model for model in run.models if raw and raw.scores.get(model) == "min_max"]
    parts = [
        f"{run.results.title(model)}, {run.brier(model, OWN):.4f} against "
        f"{run.brier(model, rules.RAW):.4f}"
        for model in scaled
        if run.results.has(model, OWN)
    ]
    opening = (
        "The article's uncalibrated scores are rescaled margins. Read as log-odds, the margins "
        "score"
    )
    return f"{opening}: {'; '.join(parts)}." if parts else None


def _flattery(run: Run) -> str | None:
    gaps = [
        (gap, model, method)
        for model in run.models
        for method in run.results.metrics[model]
        if (gap := run.flattery(model, method)) is not None
    ]
    if not gaps or max(gaps)[0] <= 0:
        return None
    gap, model, method = max(gaps)
    return (
        f"Scoring a calibrator on the rows that fitted it overstates its gain in Brier score by up "
        f"to {gap:.4f} ({method}, {run.results.title(model)})."
    )
