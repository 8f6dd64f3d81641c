"""Reports of simulated models, made by the pipeline's own calibrate and evaluate."""

import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from evenodds.pipeline import Predictions, Settings, calibrate, evaluate
from evenodds.pipeline.compare.seeds import Replicate
from evenodds.pipeline.compare.sides import Side
from evenodds.pipeline.results.provenance import Provenance

CALIBRATION_ROWS = 500
USUAL = {
    "seed": 0,
    "dataset": {"kind": "simulated", "title": "simulated", "arguments": {}},
    "balance": {"scope": "none"},
    "split": {"strategy": "random", "valid": 0.1, "calib": 0.1},
    "preset": "own",
    "calibrators": {name: {"method": name} for name in ("uncalibrated", "histogram")},
    "bins": 10,
    "strategy": "uniform",
    "draws": 100,
}


def make_side(rows=1500, blur=0.6, luck=0.0, start=0, models=("net",), **changes):
    """A run whose seed draws its rows.

    A model sees the true log-odds through noise of size `blur`, which the luck of training
    multiplies by exp(`luck` x a normal number). `start` redraws that luck on the same rows.
    """
    model = {"library": "sklearn", "estimator": {"_target_": "made.up", "blur": blur}}
    settings = Settings.model_validate(USUAL | {"models": dict.fromkeys(models, model)} | changes)
    size = rows + CALIBRATION_ROWS
    rng, training = (np.random.default_rng([settings.seed, key]) for key in (0, 1 + start))
    truth = rng.normal(0, 2, size)
    table = pl.DataFrame(
        {
            "row": np.arange(size) + size * settings.seed,
            "label": rng.random(size) < expit(truth),
            "split": ["calib"] * CALIBRATION_ROWS + ["valid"] * rows,
        }
    ).with_columns(fold=pl.lit(None, pl.Int64))
    calibrated = {}
    for name in models:
        margin = truth + training.normal(0, blur * np.exp(luck * training.normal()), size)
        scored = table.with_columns(log_odds=margin, probability=expit(margin))
        calibrated[name] = calibrate(settings, Predictions(name, scored, 1000, []))
    values = json.loads(settings.model_dump_json())
    provenance = Provenance(settings=values, versions={}, code="code", dataset="data")
    return Side("made", evaluate(settings, calibrated, 1000), provenance)


def as_seeds(sides):
    return [Replicate(side.settings["seed"], side.settings, side.results.metrics) for side in sides]


def write_reports(side, folder="reports"):
    side.results.write(Path(folder))
    Path(folder, "provenance.json").write_text(side.provenance.model_dump_json())


def write_sweep(sides, folder):
    """As much of a sweep as gives the noise of retraining. JSON is YAML too."""
    for number, side in enumerate(sides):
        (job := Path(folder, str(number))).mkdir(parents=True)
        (job / "config.yaml").write_text(json.dumps(side.provenance.settings))
        (job / "metrics.json").write_text(json.dumps(side.results.metrics))


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def commit(side=None, message="work"):
    if side:
        write_reports(side)
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message", message)
    return git("rev-parse", "--short", "HEAD")
