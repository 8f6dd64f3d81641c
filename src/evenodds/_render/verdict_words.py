"""A verdict in plain words."""

from evenodds._render.wording import chance, listed, measured, significant
from evenodds.metrics import ClassVerdict, Conclusion, GapVerdict, Verdict

NAMED_CLASSES = 8
TONES = {"miscalibrated": "bad", "calibrated": "good", "undecided": "open"}
CONFIDENCE = {"too high": "overconfident", "too low": "underconfident"}
CONFIDENCE_SPREADS = {
    "reversed": "surer rows are less often right",
    "too wide": "confidence varies too much",
    "too narrow": "confidence varies too little",
}


def verdict_text(verdict: Conclusion) -> str:
    if isinstance(verdict, ClassVerdict):
        return " ".join([class_headline(verdict), *class_parts(verdict)])
    if isinstance(verdict, Verdict):
        return " ".join([_conclusion(verdict), _level(verdict), _slope(verdict)])
    assert isinstance(verdict, GapVerdict)
    return _conclusion(verdict)


def class_headline(verdict: ClassVerdict) -> str:
    if verdict.status == "calibrated":
        return "Calibrated, in the top label and over all classes."
    if verdict.status == "undecided":
        return "Undecided: these rows show no clear error, but cannot rule one out."
    return f"Miscalibrated {faulty_parts(verdict)}."


def faulty_parts(verdict: ClassVerdict) -> str:
    """Where the scores are miscalibrated; empty if nowhere."""
    top, flagged = verdict.top_label, len(verdict.miscalibrated_classes)
    places = []
    if top.status == "miscalibrated":
        places.append("in the top label" + (f" ({CONFIDENCE[top.level]})" if top.level else ""))
    if verdict.classwise.status == "miscalibrated" and flagged < len(verdict.classes) / 2:
        places.append("over all classes together")
    if flagged:
        places.append(f"in {flagged:,} of {len(verdict.classes):,} classes")
    return listed(places) if places else ""


def class_parts(verdict: ClassVerdict) -> list[str]:
    """A few sentences on each part of the verdict."""
    flagged = list(map(str, verdict.miscalibrated_classes))
    singles = "none is clearly miscalibrated."
    if len(flagged) > NAMED_CLASSES + 2:
        flagged[NAMED_CLASSES:] = [f"{len(flagged) - NAMED_CLASSES:,} more"]
    if flagged:
        singles = f"{listed(flagged)} {'is' if len(flagged) == 1 else 'are'} miscalibrated."
    return [
        f"Top label: {_conclusion(verdict.top_label)} {_confidence(verdict.top_label)}",
        f"All classes together: {_conclusion(verdict.classwise)}",
        f"Single classes: {singles}",
    ]


def _confidence(top: Verdict) -> str:
    outcome = "wrong" if top.rare_class == "negative" else "right"
    observed, expected = (significant(x, 3) for x in (top.observed, top.expected))
    judged = f", so it is {CONFIDENCE[top.level]}" if top.level else ""
    spread = f", so {CONFIDENCE_SPREADS[top.spread]}" if top.spread else ""
    return (
        f"It is {outcome} {observed} times for {expected} expected{judged}. "
        f"Slope: {measured(top.slope)}{spread}."
    )


def _points(gap: float) -> str:
    return significant(100 * gap)


def _conclusion(verdict: GapVerdict) -> str:
    estimate, low, high = verdict.gap
    points = _points(verdict.tolerance)
    tolerance = f"{points} percentage {'point' if points == '1' else 'points'}"
    test = "no test applies" if verdict.p_value is None else chance(verdict.p_value)
    is_real = verdict.p_value is not None and verdict.p_value < 0.05
    if low is None or high is None or estimate is None:
        return f"{verdict.status.capitalize()} ({test}). There is too little to size the error."
    if verdict.status == "calibrated":
        trivial = f" An error is detectable ({test}), but small on average." if is_real else ""
        return f"Calibrated within {tolerance}: the mean gap is at most {_points(high)}.{trivial}"
    if verdict.status == "miscalibrated":
        size = f"{_points(low)} to {_points(high)}" if low else f"up to {_points(high)}"
        return (
            f"Miscalibrated ({test}): off by {size} percentage points on average. The estimate "
            f"is {_points(estimate)}, and the tolerance is {_points(verdict.tolerance)}."
        )
    found = "No clear sign of an error"
    if is_real:
        found = f"There is an error in the {verdict.tests.strongest()}, but it may be small"
    return (
        f"Undecided. {found} ({test}). The probabilities could be off by up to {_points(high)} "
        f"percentage points on average, and the tolerance is {_points(verdict.tolerance)}."
    )


def _level(verdict: Verdict) -> str:
    outcomes = "negatives" if verdict.rare_class == "negative" else "positives"
    lead = f"The probabilities are {verdict.level} overall:" if verdict.level else "Level:"
    is_defined = verdict.ratio.estimate is not None
    compared = f", observed / expected {measured(verdict.ratio)}" if is_defined else ""
    observed, expected = (significant(x, 3) for x in (verdict.observed, verdict.expected))
    return f"{lead} {observed} {outcomes} for {expected} expected{compared}."


def _slope(verdict: Verdict) -> str:
    size = measured(verdict.slope)
    if verdict.spread == "reversed":
        return (
            "The scores run the wrong way: higher ones have fewer positives, so check which class "
            f"they are for. Slope: {size}."
        )
    if verdict.spread is None:
        return f"Slope: {size}."
    # Confidence is a matter of level too, so it is named only where the level is right.
    is_wide = verdict.spread == "too wide"
    words = "too spread out" if is_wide else "too close together"
    if verdict.level is None and verdict.rare_class is None:
        words = "too extreme (overconfident)" if is_wide else "too timid (underconfident)"
    return f"The probabilities are {words}: slope {size}."
