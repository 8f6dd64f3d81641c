"""The pipeline, in a scratch copy of a workspace in which `dvc repro` has run."""

import contextlib
import filecmp
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from measure import measure

from evenodds._render import TextTable

ROOT = Path(__file__).parents[1]


@contextlib.contextmanager
def workspace():
    with tempfile.TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns(".venv", ".evenodds", "sweeps", ".*_cache")
        shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
        with contextlib.chdir(folder):
            yield


def timed(name, command, overrides="", log=subprocess.DEVNULL):
    env = os.environ | {"EVENODDS_OVERRIDES": overrides}
    seconds, megabytes = measure(command.split(), 0.2, env=env, stdout=log, stderr=log)
    return [name, f"{seconds:.1f}", f"{megabytes:.0f}"]


def reruns():
    names = [
        "compose",
        "fetch",
        "balance",
        "split",
        "calibrate",
        "evaluate",
        "explore",
        "figures",
        "report",
    ]
    with workspace():
        timed("warm-up", "dvc repro")
        rows = [
            timed("dvc repro, nothing changed", "dvc repro"),
            timed("check", "evenodds check"),
            *(timed(f"stage {name}", f"python -m evenodds.stages {name}") for name in names),
            timed("dvc repro, bins changed", "dvc repro", "bins=12"),
            timed(
                "compare, with Markdown and HTML",
                "evenodds compare HEAD --markdown a.md --html a.html",
            ),
            timed("compare", "evenodds compare HEAD"),
        ]
    yield TextTable(["job", "s", "MB"], rows)


def read_accuracies():
    summary = json.loads(Path("reports/summary.json").read_text())
    return {model: 100 * metrics["accuracy"] for model, metrics in summary.items()}


def train_afresh(name, command, overrides=""):
    """The timed row, and the seconds that the H2O network took."""
    for folder in (".evenodds", "data/models"):
        shutil.rmtree(folder, ignore_errors=True)
    with Path("training.log").open("w") as log:
        row = timed(name, command, overrides, log)
    took = re.search(r"Trained h2o_deep_learning in (\d+) s", Path("training.log").read_text())
    return [*row, took[1] if took else ""]


def train_two_seeds():
    """The timed row, and how far the predictions lie from the committed ones."""
    shutil.rmtree("studies")  # or the sweep would take predictions from the side studies
    row = train_afresh("two seeds at once", "evenodds sweep seed=1,2")
    distances, folder = [], ROOT / "studies/seeds"
    for name, record in json.loads((folder / "training.json").read_text()).items():
        if name.startswith(("1/", "2/")):
            trained = pl.read_parquet(
                Path(".evenodds/models", record["key"], "predictions.parquet")
            )
            committed = pl.read_parquet(folder / "predictions" / f"{name}.parquet")
            distances.append((trained["probability"] - committed["probability"]).abs().max())
    return row, f"Both seeds' predictions are within {max(distances):.1e} of the committed ones."


def study():
    with workspace():
        with Path("plain.log").open("w") as log:
            plain = timed("the plain way", f"{sys.executable} benchmarks/plain_study.py", log=log)
        epochs = float(Path("plain.log").read_text().partition("EPOCHS")[2].split()[0])
        yield f"The plain way took {plain[1]} s, with {epochs:.1f} epochs of its H2O network."

        rows = [[*plain, ""], train_afresh("study", "dvc repro --force")]
        files = [*Path().glob("reports/**/*.*"), *Path().glob("data/predictions/*")]
        same = filecmp.cmpfiles(".", ROOT, files, shallow=False)[0]
        yield f"{len(same)} of {len(files)} result files have the bytes of the workspace's own run."

        accuracies = read_accuracies()
        rows.append(train_afresh("fast", "dvc repro --force", "experiment=fast"))
        yield TextTable(
            ["accuracy, %", "study", "fast"],
            [
                [name, f"{accuracies[name]:.2f}", f"{x:.2f}"]
                for name, x in read_accuracies().items()
            ],
        )
        rows.append(train_afresh("smoke", "dvc repro --force", "experiment=smoke"))

        row, agreement = train_two_seeds()
        rows.append(row)
        yield agreement
    runs = [1, 1, 1, 1, 2]  # how many plain runs each row stands for
    yield TextTable(
        ["run", "s", "MB", "the H2O network, s", "of the plain way"],
        [
            [*row, f"{float(row[1]) / count / float(plain[1]):.2f}"]
            for row, count in zip(rows, runs, strict=True)
        ],
    )
