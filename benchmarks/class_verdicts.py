"""How often audits of several classes are wrong: `python benchmarks/class_verdicts.py [PART ...]`.

The parts are alarms, power, families and gains. They print the tables of docs/audit.md.
"""

import sys

import numpy as np
from class_scenarios import CALIBRATED_CLASSES, MISCALIBRATED_CLASSES, ClassScenario
from verdicts import any_alarm, holds, percent, print_parts

from evenodds._render import TextTable
from evenodds.calibration import ClassRows, fit_classes
from evenodds.metrics import expected_class_gain

COVERED = ("accuracy", "log_loss", "brier", "top_label_ece", "classwise_ece")


def outcomes(scenario, seed, is_calibrated):
    """What one sample's verdict says, and whether each interval holds the truth."""
    audit, truth = scenario.audit(seed), scenario.true_values()
    verdict = audit.verdict()
    if is_calibrated:
        found = {"p < 0.05": verdict.p_value < 0.05, "calibrated": verdict.status == "calibrated"}
    else:
        found = {
            "top label": verdict.top_label.status == "miscalibrated",
            "together": verdict.classwise.status == "miscalibrated",
            "a class": bool(verdict.miscalibrated_classes),
        }
    ends = audit.intervals(metrics=COVERED) | {"gap": verdict.classwise.gap}
    covered = {name: holds(each, truth[name]) is not False for name, each in ends.items()}
    return {"miscalibrated": verdict.status == "miscalibrated"} | found | covered


def table(title, scenarios, repeats):
    """Large scenarios get a quarter of the repeats."""
    rows = []
    for name, scenario in scenarios.items():
        count = repeats if scenario.rows * scenario.classes < 100_000 else repeats // 4
        found = [outcomes(scenario, seed, name in CALIBRATED_CLASSES) for seed in range(count)]
        rows.append([name, str(count), *(percent([x[key] for x in found]) for key in found[0])])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    return TextTable([f"{title}, %", "samples", *found[0]], rows)


def alarms(repeats=400):
    yield table("calibrated scores", CALIBRATED_CLASSES, repeats)


def power(repeats=100):
    yield table("miscalibrated scores", MISCALIBRATED_CLASSES, repeats)


def families(repeats=100):
    cases = {"6 groups of 4 classes and 300 rows": (ClassScenario(300, 4), 6)}
    rows = [[name, percent(any_alarm(*case, repeats))] for name, case in cases.items()]
    yield TextTable(["calibrated groups", "any false alarm, %"], rows)


def gain_coverage(scenario, method, repeats):
    """Whether the intervals held the saved calibrator's true change in Brier score and log loss."""
    truth, scores = scenario.probabilities(np.random.default_rng(0), 10_000)

    def losses(p):
        return np.array([((p - truth) ** 2).sum(), -(truth * np.log(p.clip(min=2.2e-16))).sum()])

    held = []
    for seed in range(repeats):
        y, p, options = scenario.sample(seed)
        rows = ClassRows.from_arrays(p, y, classes=np.arange(scenario.classes), **options)
        gain = expected_class_gain(method, rows)
        change = (losses(fit_classes(method, rows).predict(scores)) - losses(scores)) / len(scores)
        ends = (gain.brier.change, gain.log_loss.change)
        held.append([holds(*pair) is not False for pair in zip(ends, change, strict=True)])
    return np.mean(held, axis=0)


def gains(repeats=100):
    cases = {
        "3 classes, 100 rows, calibrated": ClassScenario(100, 3),
        "10 classes, 1,000 rows, calibrated": ClassScenario(1000, 10),
        "10 classes, 300 rows, logits x 1.5": ClassScenario(300, 10, heat=1.5),
    }
    methods = {"auto": repeats // 4, "temperature": repeats, "vector": repeats}
    rows = [
        [name, *(" / ".join(map(percent, gain_coverage(case, *each))) for each in methods.items())]
        for name, case in cases.items()
    ]
    yield TextTable(["Brier score / log loss covered, %", *methods], rows)


if __name__ == "__main__":
    print_parts(alarms, power, families, gains)
