"""The pipeline, in a scratch copy of a workspace in which `dvc repro` has run."""

import contextlib
import filecmp
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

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
    quiet = {"stdout": log, "stderr": subprocess.DEVNULL}
    seconds, megabytes = measure(command.split(), 0.2, env=env, **quiet)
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


def study():
    with workspace():
        with Path("plain.log").open("w") as log:
            rows = [timed("the plain way", f"{sys.executable} benchmarks/plain_study.py", log=log)]
        epochs = float(Path("plain.log").read_text().partition("EPOCHS")[2].split()[0])
        rows.append(timed("study", "dvc repro --force"))
        files = [
            file
            for pattern in ("reports/**/*.*", "data/predictions/*")
            for file in Path().glob(pattern)
        ]
        same = filecmp.cmpfiles(".", ROOT, files, shallow=False)[0]
        for name in ("fast", "smoke"):
            shutil.rmtree(".evenodds")
            shutil.rmtree("data/models")
            rows.append(timed(name, "dvc repro", f"experiment={name}"))
    plain = float(rows[0][1])
    yield TextTable(
        ["forced run", "s", "MB", "of the plain way"],
        [[*row, f"{float(row[1]) / plain:.2f}"] for row in rows],
    )
    yield f"The plain way's H2O network trained for {epochs:.1f} epochs."
    yield f"{len(same)} of {len(files)} result files have the bytes of the workspace's own run."
