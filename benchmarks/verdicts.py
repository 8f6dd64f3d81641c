"""How often verdicts and intervals are wrong: `python benchmarks/verdicts.py [PART ...]`.

The parts are verdicts, tolerable, families, intervals and gains. They print the tables of
docs/audit.md.
"""

import sys

import numpy as np
from scenarios import CALIBRATED, MISCALIBRATED, TOLERABLE, Scenario, at_rate, line
from scipy.special import expit, logit

import evenodds
from evenodds._core import Rows
from evenodds._render import Heading, TextTable, to_markdown
from evenodds.calibration import method_named
from evenodds.metrics import expected_gain

SCENARIOS = CALIBRATED | MISCALIBRATED
STRETCH = 1.3  # of the second column of scores, for paired differences
PAIRED = ("brier", "log_loss", "auc", "ece")
ERRORS = ("ece", "smooth_ece", "miscalibration", "ici", "ece_debiased", "e50", "e90")
INTERVALS = (*evenodds.METRICS, *(f"paired {name}" for name in PAIRED), "band")
DRAWS = 100
LEAST_GIVEN = 0.5  # an interval that is given less often than this is judged with its refusals


def percent(flags):
    return f"{100 * np.mean(flags):.1f}"


def holds(interval, truth):
    """None if no interval is given."""
    estimate, low, high = interval
    if low is None or truth is None:
        return None
    return bool(low <= estimate <= high and low - 1e-7 <= truth <= high + 1e-7)


def statuses(scenario, repeats):
    found = [scenario.audit(seed).verdict() for seed in range(repeats)]
    gap = scenario.true_values()["ici"]
    return {
        "p < 0.05": [verdict.p_value is not None and verdict.p_value < 0.05 for verdict in found],
        "miscalibrated": [verdict.status == "miscalibrated" for verdict in found],
        "calibrated": [verdict.status == "calibrated" for verdict in found],
        "gap covered": [holds(verdict.gap, gap) is not False for verdict in found],
    }


def status_table(title, scenarios, repeats):
    table = {name: statuses(each, repeats) for name, each in scenarios.items()}
    rows = [[name, *map(percent, shares.values())] for name, shares in table.items()]
    return TextTable([f"{title}, %", *next(iter(table.values()))], rows)


def verdicts(repeats=1000):
    yield status_table("calibrated scores", CALIBRATED, repeats)
    yield status_table("miscalibrated", MISCALIBRATED, repeats)


def tolerable(repeats=1000):
    yield status_table("within the tolerance", TOLERABLE, repeats)


def any_alarm(scenario, groups, repeats):
    audits = ([scenario.audit([seed, g]) for g in range(groups)] for seed in range(repeats))
    return [any(v.status == "miscalibrated" for v in evenodds.verdicts(each)) for each in audits]


def families(repeats=150):
    cases = {
        "20 groups of 200 rows": (Scenario(200), 20),
        "100 groups of 50 rows": (Scenario(50), 100),
        "100 groups of 200 rows at 1%": (at_rate(200, 0.01), 100),
    }
    rows = [[name, percent(any_alarm(*case, repeats))] for name, case in cases.items()]
    yield TextTable(["calibrated groups", "any false alarm, %"], rows)


def one_sample(scenario, seed, names):
    """Whether each named interval held the truth, and whether it lay above zero."""
    truth, other = scenario.true_values(), scenario.true_values(STRETCH)
    y, s, options = scenario.sample(seed)
    first = evenodds.audit(y, expit(s), **options)
    found = first.intervals(metrics=tuple(set(names) & set(evenodds.METRICS)), draws=DRAWS)
    results = {name: (holds(ends, truth[name]), bool(ends.low)) for name, ends in found.items()}
    if paired := tuple(name for name in PAIRED if f"paired {name}" in names):
        second = evenodds.audit(y, expit(STRETCH * s), **options)
        for name, ends in first.difference(second, metrics=paired).items():
            results[f"paired {name}"] = holds(ends, truth[name] - other[name]), False
    if "band" in names:
        results["band"] = None, False
        if first.rows.rarer_count and len((band := first.reliability("smooth")).band_low):
            rate = expit(scenario.truth(logit(band.forecast)))
            inside = (band.band_low <= rate) & (rate <= band.band_high)
            results["band"] = np.average(inside, weights=band.weight), False
    return results


def coverage(scenario, repeats, names=INTERVALS, first_seed=0):
    """How often each interval that is ever given holds the truth, and excludes zero."""
    samples = [one_sample(scenario, first_seed + seed, names) for seed in range(repeats)]
    shares = {}
    for name in names:
        given = [each[name][0] for each in samples if each[name][0] is not None]
        if len(given) >= LEAST_GIVEN * repeats:
            shares[name] = np.mean(given)
        elif given:
            shares[name] = 1 - (len(given) - np.sum(given)) / repeats
    return shares, {name: np.mean([each[name][1] for each in samples]) for name in names}


def intervals(repeats=200, more=1500):
    """A figure that is low may be so by chance, so it is measured afresh on more samples."""
    shown = ("brier", "log_loss", "auc", "slope", "observed_expected", *ERRORS[:4])
    rows = []
    for name, scenario in SCENARIOS.items():
        shares, positive = coverage(scenario, repeats)
        if low := [key for key, share in shares.items() if share < 0.935]:
            shares |= coverage(scenario, more, low, first_seed=repeats)[0]
        rest = min(shares.keys() - set(shown), key=lambda key: (shares[key], key))
        cells = [f"{100 * shares[key]:.0f}" if key in shares else "none" for key in shown]
        rows.append([name, *cells, f"{100 * shares[rest]:.1f} ({rest})"])
        print(*rows[-1], sep=" | ", file=sys.stderr)
        if name == "20,000 rows, slope 0.85":
            above_zero = ", ".join(f"{key} {positive[key]:.0%}" for key in ERRORS)
    yield TextTable(["covered, %", *shown, "least of the others"], rows)
    yield f"At 20,000 rows and slope 0.85, the intervals exclude zero in: {above_zero}."


def gain_coverage(scenario, method, repeats):
    """Whether the intervals held the saved calibrator's true change in Brier score and log loss."""
    s, rate = (column[10::20] for column in scenario.population())

    def losses(p):
        p = p.clip(2.2e-16, 1 - 2.2e-16)
        log_loss = -rate * np.log(p) - (1 - rate) * np.log1p(-p)
        return np.array([np.mean((p - rate) ** 2), log_loss.mean()])

    held = []
    for seed in range(repeats):
        y, x, options = scenario.sample(seed)
        rows = Rows.from_arrays(expit(x), y, **options)
        if rows.rarer_count > 1:
            gain = expected_gain(method_named(method), rows)
            truth = losses(method_named(method).fit(rows).predict(expit(s))) - losses(expit(s))
            ends = (gain.brier.change, gain.log_loss.change)
            held.append([holds(*pair) is not False for pair in zip(ends, truth, strict=True)])
    return np.mean(held, axis=0)


def gains(repeats=400):
    cases = {
        "100 rows, calibrated": Scenario(100),
        "1,000 rows, calibrated": Scenario(1000),
        "100 rows, slope 0.5": Scenario(100, truth=line(0.5)),
        "1,000 rows, slope 0.85": Scenario(1000, truth=line(0.85)),
        "1,000 rows at 1%, odds x 1.5": SCENARIOS["1,000 rows at 1%, odds x 1.5"],
        "300 patients in 3 rows, slope 0.5": SCENARIOS["300 patients in 3 rows, slope 0.5"],
    }
    methods = {"auto": repeats // 4, "platt": repeats, "isotonic": repeats}
    rows = [
        [name, *(" / ".join(map(percent, gain_coverage(case, *each))) for each in methods.items())]
        for name, case in cases.items()
    ]
    yield TextTable(["Brier score / log loss covered, %", *methods], rows)


def print_parts(*parts):
    """Print the parts that the command line names, or all."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        print(to_markdown([Heading(name)]))
        for block in named[name]():
            print(to_markdown([block]), flush=True)


if __name__ == "__main__":
    print_parts(verdicts, tolerable, families, intervals, gains)
