"""`evenodds init`: this project's own pipeline and configs, for a study that stands alone."""

import re
import shutil
import tempfile
from argparse import Namespace
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, remove, sigmoid, write_text
from evenodds.pipeline import MAIN, TEMPLATE, git
from evenodds.stages import compose

RULES = (".gitattributes", ".gitignore")
COPIED = ("dvc.yaml", ".dvc/config", ".dvcignore", *RULES, "conf/config.yaml")
GROUPS = ("calibrator/*", "dataset/*", "model/*", "experiment/own")
README = """\
# A calibration study

1. Point `conf/dataset/table.yaml` at your table. `data/example.csv` is simulated.
2. Choose models and calibrators in `conf/experiment/own.yaml`.
3. Run `dvc repro`, and open `reports/report.html`.

Commit the result. `evenodds compare`, `evenodds sweep` and `evenodds predict` work in this folder.
Git then holds each held-out row's number, label and scores, but none of its features. To keep those
out too, add `/data/predictions/` to `.gitignore`.
"""


def run(options: Namespace) -> None:
    (_upgrade if options.upgrade else _create)(options.folder)


def _create(folder: Path) -> None:
    has_git = shutil.which("git") is not None
    # Built apart, so that a refusal or a kill leaves nothing in the folder.
    with tempfile.TemporaryDirectory() as name:
        with chdir(name):
            for path, text in _files(has_git).items():
                write_text(Path(path), text)
            compose.run(MAIN)
        made = [file.relative_to(name) for file in sorted(Path(name).rglob("*")) if file.is_file()]
        if taken := [file.as_posix() for file in made if (folder / file).exists()]:
            raise EvenoddsError(
                f"{folder} already has {', '.join(taken[:5])}. Nothing was written; choose a new "
                "folder."
            )
        shutil.copytree(name, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    with chdir(folder):
        if git("rev-parse", "--git-dir") is None or git("check-ignore", "dvc.yaml"):
            git("init", "--quiet")
    print(f"Made a study in {folder}. Run `dvc repro` there; its README.md says what to edit.")


def _upgrade(folder: Path) -> None:
    """Replace the pipeline's definition, and add the rules for git that the study lacks."""
    if not (folder / "dvc.yaml").exists():
        raise EvenoddsError(f"{folder} has no dvc.yaml. Name a folder that `evenodds init` made.")
    if (new := _shipped("dvc.yaml")) != (old := (folder / "dvc.yaml").read_text("utf-8")):
        write_text(folder / "dvc.yaml.old", old)
        write_text(folder / "dvc.yaml", new)
        remove(folder / "dvc.lock")
    for name in RULES:
        own = (folder / name).read_text("utf-8").splitlines() if (folder / name).exists() else []
        own += [line for line in _shipped(name).splitlines() if line not in own]
        write_text(folder / name, "\n".join(own) + "\n")
    print(f"{folder} has today's dvc.yaml; any other is in dvc.yaml.old. Run `dvc repro` there.")


def _shipped(name: str) -> str:
    return (TEMPLATE / name).read_text("utf-8")


def _files(has_git: bool) -> dict[str, str]:
    configs = [file for group in GROUPS for file in TEMPLATE.glob(f"conf/{group}.yaml")]
    names = [*COPIED, *(file.relative_to(TEMPLATE).as_posix() for file in configs)]
    files = {name: _shipped(name) for name in names}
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
