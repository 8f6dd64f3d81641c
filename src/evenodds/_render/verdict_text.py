"""An audit in plain words."""

from evenodds.metrics import Audit

FEW = 50  # rows of the rarer class, below which the tests can see only gross faults


def verdict(audit: Audit) -> str:
    rarer, p_value = audit.rows.rarer_count, audit.p_value()
    level = (
        f"They average {audit['mean_probability']:.2%}, and {audit['base_rate']:.2%} of the rows "
        "are positive."
    )
    if p_value is None:
        return f"No test applies to these scores. {level}"
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    if p_value >= 0.05:
        caution = f" With {rarer} rows in the rarer class, only a gross fault would show." * (
            rarer < FEW
        )
        return f"No clear sign of miscalibration ({chance}).{caution}"
    _, low, high = audit.slope_interval()
    shape = ""
    if low is not None and high is not None:
        if high < 1:
            shape = (
                " They run the wrong way." if high < 0 else " They are too extreme (overconfident)."
            )
        elif low > 1:
            shape = " They are too timid (underconfident)."
    return (
        f"Miscalibrated ({chance}): the probabilities are off by about "
        f"{100 * (audit['smooth_ece'] or 0):.1f} percentage points.{shape} {level}"
    )
