"""Calibrators by group against one for all, and against separate ones.

Prints each one's mean excess Brier score over the true probabilities, on new rows of the groups.
"""

import numpy as np
from scipy.special import expit
from tqdm import tqdm

from evenodds._core import Rows, Scores
from evenodds._render import TextTable, to_markdown
from evenodds.calibration import method_named
from evenodds.calibration._groups import fit_groups

REPEATS, TEST_ROWS = 10, 10_000
LAYOUTS = [(3, 300), (10, 1000), (100, 2000), (5, 20_000)]  # groups, rows

# The true log-odds, from the score's, the group's number, and two normal draws for the group.
TRUTHS = {
    "all alike": lambda z, group, a, b: 0.7 * z,
    "levels differ a little": lambda z, group, a, b: 0.7 * z + 0.25 * a,
    "levels and slopes differ": lambda z, group, a, b: 0.7 * np.exp(0.4 * b) * z + 0.7 * a,
    "one differs": lambda z, group, a, b: 0.7 * z + 1.5 * (group == 1),
    "shapes differ": lambda z, group, a, b: 0.7 * z + 0.7 * np.sin(1.5 * z + 3 * b) + 0.3 * a,
    "rare, levels differ": lambda z, group, a, b: 0.7 * z - 3.5 + 0.7 * a,
}


def excess_losses(truth_of, groups, size, rng):
    """For the shrunk, the common and the separate calibrators."""
    chances = 1 / np.arange(1, groups + 1)  # a few large groups, and many small ones
    group = rng.choice(groups, size + TEST_ROWS, p=chances / chances.sum())
    z = rng.normal(0, 2, len(group))
    truth = expit(truth_of(z, group, *rng.normal(size=(2, groups))[:, group]))
    rows = Rows.from_arrays(expit(z[:size]), rng.random(size) < truth[:size])
    new, new_group, auto = expit(z[size:]), group[size:], method_named("auto")

    fitted, adjustments = fit_groups(auto, rows, group[:size], groups)
    common = fitted.predict(new)
    shrunk = adjustments.apply(common, Scores(new, "probability", fitted.limits), new_group)
    separate = common.copy()  # for a group with under two rows of a class
    for code in np.intersect1d(group[:size], new_group):
        if (own := rows.take(group[:size] == code)).rarer_count >= 2:
            separate[new_group == code] = auto.fit(own).predict(new[new_group == code])
    return [np.mean((p - truth[size:]) ** 2) for p in (shrunk, common, separate)]


def main():
    rng, lines = np.random.default_rng(1), []
    for name, truth_of in tqdm(TRUTHS.items(), disable=None):
        cells = []
        for layout in LAYOUTS:
            runs = [excess_losses(truth_of, *layout, rng) for _ in range(REPEATS)]
            cells.append(" / ".join(f"{1000 * loss:.2f}" for loss in np.mean(runs, axis=0)))
        lines.append([name, *cells])
    header = ["truth", *(f"{groups} groups, {size:,} rows" for groups, size in LAYOUTS)]
    title = "Excess Brier score x 1000: by group / one for all / separate"
    print(to_markdown([title, TextTable(header, lines)]))


if __name__ == "__main__":
    main()
