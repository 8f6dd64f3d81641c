"""How often `compare --fail-on-regression` is wrong: `python benchmarks/regressions.py [PART ...]`.

The part `seeds` judges every pair of the study's ten committed seeds. The part `simulated` trains
a small network and a forest many times, with few and with many validation rows. No side says what
its models were trained from, so the rule that a change of seed alone is no regression is not used:
these are the error rates of the noise itself.
"""

import json
import sys
import warnings
from itertools import permutations

import numpy as np
import polars as pl
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from evenodds._core import progress
from evenodds._render import Heading, TextTable, to_markdown
from evenodds.pipeline import (
    Predictions,
    Workspace,
    calibrate,
    check_settings,
    compose_values,
    evaluate,
)
from evenodds.pipeline.compare.comparison import Comparison
from evenodds.pipeline.compare.seeds import Replicate
from evenodds.pipeline.compare.sides import Side
from evenodds.pipeline.results.provenance import Provenance

SEED_COUNTS = (0, 3, 5, 10)
VALIDATION_ROWS = (100, 2000, 20_000)
RUNS, TRIALS, TRAINING_ROWS, CALIBRATION_ROWS = 30, 120, 2000, 1000


def side_of(settings, models):
    calibrated = {model.name: calibrate(settings, model) for model in models}
    results = evaluate(settings, calibrated, models[0].training_rows)
    values = json.loads(settings.model_dump_json())
    return Side("", results, Provenance(settings=values, versions={}, code="", dataset=""))


def fails(before, after, repeats):
    seeds = [Replicate(run.settings["seed"], run.settings, run.results.metrics) for run in repeats]
    return bool(Comparison(before, after, [seeds]).regressions)


def committed_seeds():
    runs = []
    for seed in progress("Evaluating seeds", iterable=range(10)):
        settings = check_settings(compose_values([f"seed={seed}"]))
        files = {name: Workspace("seeds").predictions(f"{seed}/{name}") for name in settings.models}
        runs.append(side_of(settings, [Predictions.read(*each) for each in files.items()]))
    pairs = list(permutations(range(10), 2))
    choices = {
        "none": lambda pair: [],
        "all ten": lambda pair: runs,
        "the other eight": lambda pair: [run for at, run in enumerate(runs) if at not in pair],
    }
    rows = [
        [name, f"{sum(fails(runs[a], runs[b], choose((a, b))) for a, b in pairs)} of {len(pairs)}"]
        for name, choose in choices.items()
    ]
    yield TextTable(["seeds that give the noise", "pairs that fail"], rows)


def train(features, labels, seed, *, start=0, share=1):
    """The seed splits the rows; `start` changes the models' own randomness and nothing else."""
    order = np.random.default_rng(seed).permutation(len(labels))
    fitted, held = order[: int(share * TRAINING_ROWS)], order[TRAINING_ROWS:]
    held = held[: CALIBRATION_ROWS + max(VALIDATION_ROWS)]
    state = 1000 * start + seed
    models = {
        "network": MLPClassifier([32], max_iter=25, learning_rate_init=0.01, random_state=state),
        "forest": RandomForestClassifier(15, min_samples_leaf=2, random_state=state),
    }
    table = pl.DataFrame({"row": held, "label": labels[held]}).with_columns(
        split=pl.Series(np.where(np.arange(len(held)) < CALIBRATION_ROWS, "calib", "valid")),
        fold=pl.lit(None, pl.Int64),
        log_odds=pl.lit(None, pl.Float64),
    )
    for model in models.values():
        model.fit(features[fitted], labels[fitted])
    return {
        name: table.with_columns(probability=model.predict_proba(features[held])[:, 1])
        for name, model in models.items()
    }


def simulate_runs():
    """For each number of validation rows and each variant, a run with each seed."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    features, labels = make_classification(
        200_000, n_informative=10, n_clusters_per_class=4, weights=[0.7], random_state=0
    )
    chosen = ["experiment=own", "calibrator=[uncalibrated,platt,isotonic,beta]", "draws=200"]
    values = compose_values([*chosen, "split.strategy=random", "split.valid=0.1"])
    variants = {"usual": {}, "restarted": {"start": 1}, "halved": {"share": 0.5}}
    runs = {}
    for seed in progress("Training", iterable=range(RUNS)):
        for variant, options in variants.items():
            tables = train(features, labels, seed, **options)
            model = {"library": "sklearn", "estimator": {"_target_": variant}}
            settings = check_settings(
                values | {"seed": seed, "models": dict.fromkeys(tables, model)}
            )
            for rows in VALIDATION_ROWS:
                models = [
                    Predictions(name, table.head(CALIBRATION_ROWS + rows), TRAINING_ROWS, [])
                    for name, table in tables.items()
                ]
                runs.setdefault((rows, variant), []).append(side_of(settings, models))
    return runs


def share_failing(before, after, count, *, same_seed, both_sides):
    """The seeds of the two runs that are compared never give the noise."""
    rng, failures = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        first, second, *others = rng.permutation(RUNS)[: 2 + count]
        repeats = [side[seed] for side in (before, after)[: 1 + both_sides] for seed in others]
        failures += fails(before[first], after[first if same_seed else second], repeats)
    return f"{100 * failures / TRIALS:.0f}"


def simulated():
    runs = simulate_runs()
    cases = {
        "another seed": ("usual", False, False),
        "retrained on the same rows": ("restarted", True, False),
        "the same, with seeds on both sides": ("restarted", True, True),
        "half the training rows": ("halved", True, False),
        "the same, with seeds on both sides ": ("halved", True, True),
        "half the training rows, and another seed": ("halved", False, False),
    }
    rows = [
        [
            name.strip(),
            f"{size:,}",
            *(
                share_failing(
                    runs[size, "usual"], runs[size, variant], count, same_seed=same, both_sides=both
                )
                for count in SEED_COUNTS
            ),
        ]
        for name, (variant, same, both) in progress("Comparing", iterable=list(cases.items()))
        for size in VALIDATION_ROWS
    ]
    header = ["change", "validation rows", *(f"fails with {n} seeds, %" for n in SEED_COUNTS)]
    yield TextTable(header, rows)


PARTS = {"seeds": committed_seeds, "simulated": simulated}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(to_markdown([Heading(part), *PARTS[part]()]), flush=True)
