"""Mean regret of every method, ours and the peers': `python benchmarks/accuracy.py [SUITE]`.

Regret is a method's test loss minus that of the best method in the same case. A method that
raises, or returns NaN, is scored as if it had left the scores alone.
"""

import contextlib
import sys
import warnings

import numpy as np
from cases import cases
from joblib import Parallel, delayed
from peers import CALIBRATORS
from tqdm import tqdm

import evenodds
from evenodds._render.page import TextTable, to_markdown


def ours(method):
    return lambda p, y, new: evenodds.Calibrator(method).fit(p, y).predict(new)


def losses(p, truth):
    clipped = p.clip(1e-15, 1 - 1e-15)
    brier = truth * (1 - p) ** 2 + (1 - truth) * p**2
    return brier.mean(), -np.mean(truth * np.log(clipped) + (1 - truth) * np.log1p(-clipped))


def score(case, methods):
    """Brier score, log loss and whether it failed, for each method."""
    rows = []
    for calibrate in methods.values():
        p = np.array([np.nan])
        with (
            warnings.catch_warnings(action="ignore"),
            contextlib.redirect_stdout(None),
            contextlib.suppress(Exception),
        ):
            p = np.ravel(
                calibrate(case.scores.copy(), case.labels.astype(int), case.test_scores.copy())
            )
        failed = not np.isfinite(p).all()
        rows.append([*losses(case.test_scores if failed else p.clip(0, 1), case.truth), failed])
    return rows


def main(suite="held_out"):
    methods = {name: ours(name) for name in evenodds.METHODS} | CALIBRATORS
    problems = cases(suite)
    results = np.array(
        Parallel(-1)(delayed(score)(case, methods) for case in tqdm(problems, disable=None))
    )
    regret = 1000 * (results - results.min(axis=1, keepdims=True))[..., :2]
    kinds = np.array([case.kind for case in problems])
    is_small = np.array([len(case.labels) <= 500 for case in problems])
    subsets = {kind: kinds == kind for kind in dict.fromkeys(kinds)} | {"up to 500 rows": is_small}
    behind = regret[..., 0] - regret[:, [list(methods).index("auto")], 0]
    rows = [
        [
            list(methods)[i],
            *(f"{value:.2f}" for value in regret[:, i].mean(axis=0)),
            f"{behind[:, i].mean():.2f} ± {behind[:, i].std() / np.sqrt(len(problems)):.2f}",
            *(f"{regret[subset, i, 0].mean():.2f}" for subset in subsets.values()),
            f"{results[:, i, 2].sum():.0f}",
        ]
        for i in np.argsort(regret[..., 0].mean(axis=0))
    ]
    header = ["method", "Brier", "log loss", "Brier behind auto, ± s.e."]
    header += [f"Brier, {name} ({subset.sum()})" for name, subset in subsets.items()]
    print(
        to_markdown(
            [f"Mean regret x 1000 over {len(problems)} cases", TextTable([*header, "failed"], rows)]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
