"""`evenodds init`: this project's own stage definitions and configs, made to stand alone."""

import re
import shutil
import subprocess
from argparse import Namespace
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, sigmoid, write_text
from evenodds.pipeline import PACKAGE
from evenodds.stages import compose

COPIED = ("dvc.yaml", ".dvc/config", ".dvcignore", ".gitattributes", ".gitignore")
COMPOSED = ("params.yaml", "fingerprints.json")
README = """\
# A calibration study

1. Point `conf/dataset/table.yaml` at your table. `data/example.csv` is simulated.
2. Choose models and calibrators in `conf/experiment/own.yaml`.
3. Run `dvc repro`, and open `reports/report.html`.

Commit the result. `evenodds compare`, `evenodds sweep` and `evenodds predict` work in this folder.
"""


def run(options: Namespace) -> None:
    folder: Path = options.folder
    has_git = shutil.which("git") is not None
    files = _files(has_git)
    if taken := [name for name in (*files, *COMPOSED) if (folder / name).exists()]:
        raise EvenoddsError(
            f"{folder} already has {', '.join(taken[:5])}. Nothing was written; choose a new "
            "folder."
        )
    for name, text in files.items():
        write_text(folder / name, text)
    with chdir(folder):
        if has_git and not Path(".git").exists():
            subprocess.run(["git", "init", "--quiet"], check=True)
        compose.run()
    print(f"Made a study in {folder}. Run `dvc repro` there; its README.md says what to edit.")


def _files(has_git: bool) -> dict[str, str]:
    # A wheel carries a copy made when it was built; an editable install has the originals.
    root = PACKAGE / "_project" if (PACKAGE / "_project").exists() else PACKAGE.parents[1]
    configs = [
        file.relative_to(root).as_posix() for file in sorted((root / "conf").rglob("*.yaml"))
    ]
    files = {name: (root / name).read_text("utf-8") for name in (*COPIED, *configs)}
    # There fingerprints.json has a digest of the installed package in place of the source files.
    stages = re.sub(r"(?m)^ *- (src/.*|requirements\.txt)\n", "", files["dvc.yaml"])
    stages = re.sub(r"(?m)^ *deps:\n(?= *params:)", "", stages[stages.index("stages:") :])
    files["dvc.yaml"] = stages.replace("src/stage.py", "-m evenodds.stages")
    files["conf/config.yaml"] = re.sub(
        r"- experiment: .*", "- experiment: own", files["conf/config.yaml"]
    )
    files[".dvc/.gitignore"] = "/config.local\n/tmp\n/cache\n"
    if not has_git:
        files[".dvc/config.local"] = "[core]\n    no_scm = true\n"
    return files | {
        "README.md": README,
        "data/example.csv": _example().write_csv(float_precision=1),
    }


def _example(rows: int = 4000) -> pl.DataFrame:
    """Numbers, categories and gaps, with about one row in six positive."""
    rng = np.random.RandomState(0)
    months, usage = rng.randint(1, 72, rows), rng.gamma(3, 10, rows)
    plan = rng.choice(["basic", "plus", "team"], rows, p=[0.5, 0.3, 0.2])
    risk = 1.2 - months / 20 - usage / 20 + (plan == "basic") + (usage > 60) * 2
    return pl.DataFrame(
        {
            "months": months,
            "usage": pl.Series(np.where(rng.rand(rows) < 0.05, np.nan, usage), nan_to_null=True),
            "plan": plan,
            "outcome": np.where(rng.rand(rows) < sigmoid(risk), "yes", "no"),
        }
    )
