"""The 60-job sweep, beside the same sweep at release 0.2.0, or in the checkout that is named.

Neither side trains. The release could not use committed predictions, so they are put in its store.
"""

import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from measure import measure

from evenodds._render import Listing, TextTable, to_text

ROOT = Path(__file__).parents[1]
RELEASE, ROUNDS, PR_SET_CHILD_SUBREAPER = "9de842b", 3, 36
GRID = (
    "model=logistic_regression,random_forest,h2o_naive_bayes,h2o_deep_learning,keras_mlp",
    "bins=5,8,10,12,15,20",
    "strategy=uniform,quantile",
)
FILL_THE_RELEASES_STORE = """
import sys, hydra, polars as pl
from pathlib import Path
from evenodds.stages._prepare import prepared_jobs
from evenodds.workspace.composing import checked, resolved

with hydra.initialize_config_dir(str(Path("conf").resolve()), version_base=None):
    settings = checked(resolved(hydra.compose("config")))
for job in prepared_jobs(settings):
    job.entry.mkdir(parents=True)
    table = pl.read_parquet(Path(sys.argv[1], f"{job.name}.parquet")).drop("digit")
    table.write_parquet(job.entry / "predictions.parquet")
    job.seal(job.entry)
"""


def options_for(checkout, scratch):
    """What runs a checkout's own code, in a store of its own."""
    work = scratch / f"work in {checkout.name}"
    work.mkdir()
    for name in ("conf", "data", "studies"):
        (work / name).symlink_to(checkout / name)
    own = {"PYTHONPATH": str(checkout / "src"), "EVENODDS_STORE": str(work / "store")}
    options = {"cwd": work, "env": os.environ | own}
    if (checkout / "src/evenodds/sweeping").exists():
        fill = [sys.executable, "-c", FILL_THE_RELEASES_STORE, ROOT / "data/predictions"]
        subprocess.run(fill, check=True, **options)
    else:
        preview = [sys.executable, "-m", "evenodds", "sweep", "--dry-run", *GRID]
        if "none to train" not in subprocess.check_output(preview, text=True, **options):
            raise SystemExit(f"The predictions in {checkout} are stale. Renew them first.")
    return options


def cpu_seconds():
    """Of all processes that have ended, after waiting for any that a command left behind."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_once(options):
    shutil.rmtree(options["cwd"] / "store/results", ignore_errors=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    before = cpu_seconds()
    command = [sys.executable, "-m", "evenodds", "sweep", *GRID]
    seconds, megabytes = measure(command, 0.1, **options, **quiet)
    return seconds, cpu_seconds() - before, megabytes


def compare_with(other=None, rounds=ROUNDS):
    if sys.platform == "linux":  # so that the CPU time of orphaned workers counts too
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if other is None:
            (other := scratch / RELEASE).mkdir()
            archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
            subprocess.run(["tar", "x"], input=archive, cwd=other, check=True)
        sides = {other.name: options_for(other, scratch), "now": options_for(ROOT, scratch)}
        runs = [{side: run_once(each) for side, each in sides.items()} for _ in range(rounds + 1)]
    best = {side: min(each[side] for each in runs[1:]) for side in sides}  # the first warms up
    rows = [
        [side, f"{seconds:.1f}", f"{seconds / best[other.name][0]:.2f}", f"{cpu:.1f}", f"{mb:.0f}"]
        for side, (seconds, cpu, mb) in best.items()
    ]
    return TextTable(["60-job sweep", "s", f"of {other.name}", "CPU s", "MB"], rows)


def sweep():
    """In a process of its own, since it waits for every child."""
    yield Listing(
        "The 60-job sweep", subprocess.check_output([sys.executable, __file__], text=True)
    )


if __name__ == "__main__":
    print(to_text([compare_with(*(Path(each).resolve() for each in sys.argv[1:2]))]))
