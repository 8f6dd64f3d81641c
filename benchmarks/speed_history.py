"""`evenodds history` over 50 commits, each with full-size reports of its own."""

import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import polars as pl
from measure import best

from evenodds._render import TextTable

ROOT = Path(__file__).parents[1]
COMMITS = 50
FILES = ("metrics.json", "evaluation.json", "draws.parquet", "provenance.json", "seeds.json")


def git(*arguments):
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    subprocess.run(["git", *identity, *arguments], check=True)


def make_commits():
    """Each commit has another of the ten seeds' metrics, so every model counts as retrained."""
    reports = Path("reports")
    reports.mkdir()
    for name in FILES:
        shutil.copy(ROOT / "reports" / name, reports)
    metrics, provenance, seeds = (
        json.loads((reports / f"{name}.json").read_bytes())
        for name in ("metrics", "provenance", "seeds")
    )
    draws = pl.read_parquet(reports / "draws.parquet")
    git("init", "--quiet")
    for number in range(COMMITS):
        run = seeds["runs"][number % len(seeds["runs"])]
        for model, methods in run["metrics"].items():
            for method, values in methods.items():
                metrics[model][method] |= values
        provenance["settings"]["seed"], provenance["files"] = run["seed"], {}
        (reports / "metrics.json").write_text(json.dumps(metrics))
        (reports / "provenance.json").write_text(json.dumps(provenance))
        draws.sample(fraction=1, shuffle=True, seed=number).write_parquet(reports / "draws.parquet")
        git("add", "--all")
        git("commit", "--quiet", "--message", f"Run {number}")


def history():
    jobs = {
        "the table": "",
        "the table and the page": "--html history.html --force",
        "three metrics": "--metric brier,auc,ece",
    }
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        make_commits()
        found = {name: best([f"evenodds history {more}".split()]) for name, more in jobs.items()}
    yield TextTable(
        [f"history of {COMMITS} commits", "s", "MB"],
        [[name, f"{seconds:.1f}", f"{size:.0f}"] for name, (seconds, size) in found.items()],
    )
