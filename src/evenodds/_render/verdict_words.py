"""A verdict in plain words."""

from evenodds._render.wording import chance, measured, significant
from evenodds.metrics import Verdict


def verdict_text(verdict: Verdict) -> str:
    return " ".join(filter(None, [_conclusion(verdict), _level(verdict), _slope(verdict)]))


def _points(gap: float) -> str:
    return significant(100 * gap)


def _conclusion(verdict: Verdict) -> str:
    estimate, low, high = verdict.gap
    tolerance = f"{_points(verdict.tolerance)} percentage points"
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
            f"Miscalibrated ({test}): off by {size} percentage points on average, and the "
            f"tolerance is {_points(verdict.tolerance)}."
        )
    found = "There is an error, but it may be small" if is_real else "No clear sign of an error"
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
