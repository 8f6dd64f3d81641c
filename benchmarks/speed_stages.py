"""Each stage and each study command on a table, at a tenth of, at and at ten times MNIST's rows."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import plain_stages
import polars as pl
from measure import best
from scipy.special import expit

from evenodds._render import TextTable

SIZES = (7_000, 70_000, 700_000)
SHARES = "split.valid=0.1 split.calib=0.1"
MODELS = f"model=[{','.join(plain_stages.MODELS)}]"
MATCHED = f"{MODELS} calibrator=[{','.join(plain_stages.METHODS)}] draws={plain_stages.DRAWS}"
STAGE = [sys.executable, "-m", "evenodds.stages"]
PLAIN = [sys.executable, plain_stages.__file__]


def table(rows):
    """Eighteen numbers with gaps and ties, two categories, and about 3% positives."""
    rng = np.random.default_rng(rows)
    numbers = rng.normal(size=(18, rows)).round(3)
    plan, town = rng.choice(["basic", "plus", "team"], rows), rng.zipf(1.5, rows) % 30
    risk = numbers[0] + numbers[1] * numbers[2] + (plan == "basic") - 4.8
    numbers[rng.random(numbers.shape) < 0.02] = np.nan
    columns = {f"x{i}": pl.Series(x, nan_to_null=True) for i, x in enumerate(numbers)}
    outcome = np.where(rng.random(rows) < expit(risk), "yes", "no")
    words = {"plan": plan, "town": np.char.add("town ", town.astype(str)), "outcome": outcome}
    return pl.DataFrame(columns | words)


def run(command):
    subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)


def jobs():
    """Each job's name, our command and its peer's, in an order in which they can run."""
    os.environ["EVENODDS_OVERRIDES"] = f"{SHARES} {MATCHED}"
    yield "compose", [*STAGE, "compose"], None
    for stage in ("fetch", "balance", "split", "train", "calibrate", "evaluate"):
        yield stage, [*STAGE, stage], [*PLAIN, stage]
    model = plain_stages.MODELS[1]
    predict = (
        f"evenodds predict data/example.csv --model {model} --method isotonic -o o.csv --force"
    )
    yield "predict", predict.split(), [*PLAIN, "predict", model]

    # From here on with the 7 calibrators and 1,000 draws that `evenodds init` sets.
    os.environ["EVENODDS_OVERRIDES"] = f"{SHARES} {MODELS}"
    run("dvc repro")
    run("git add --all")
    run("git -c user.name=benchmark -c user.email=benchmark@example.org commit -m run")
    for stage in ("calibrate", "evaluate", "explore", "figures", "report"):
        yield f"{stage}, in full", [*STAGE, stage], None
    yield "compare", ["evenodds", "compare", "HEAD"], ["dvc", "metrics", "diff"]
    yield (
        "sweep of 6 bin counts",
        f"evenodds sweep {SHARES} {MODELS} bins=4,6,8,12,15,20".split(),
        None,
    )


def stages():
    rows = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            run("evenodds init .")
            table(size).write_csv(Path("data/example.csv"))
            for name, ours, peer in jobs():
                # A second run of these would only find the first one's results.
                seconds, megabytes = best([ours], rounds=1 if name[:5] in ("train", "sweep") else 3)
                ratio = f" ({best([peer])[0] / seconds:.1f}x)" if peer else ""
                rows.setdefault(name, []).extend([f"{seconds:.2f}{ratio}", f"{megabytes:.0f}"])
    del os.environ["EVENODDS_OVERRIDES"]
    header = [cell for size in SIZES for cell in (f"{size:,} rows, s", "MB")]
    yield TextTable(["job", *header], [[name, *cells] for name, cells in rows.items()])
