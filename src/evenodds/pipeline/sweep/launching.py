"""A Hydra multirun over conf/, in a process and a folder of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser

from evenodds._core import EvenoddsError, needs_extra, progress, say
from evenodds.pipeline.composing import (
    compose_config,
    conf_folder,
    naming_faults,
    without_null_deletions,
)
from evenodds.pipeline.overrides import kept_overrides, key_of
from evenodds.pipeline.sweep.outcome import RESULT, Outcome, read_outcomes
from evenodds.pipeline.sweep.session import kill_session
from evenodds.pipeline.training.trainer import trainings_at_once

MAX_JOBS = 10_000
MODEL_PARAMETER = re.compile(r"^(?=models\.\w+\.(estimator|fit|compile)\.)")


def run_sweep(given: list[str]) -> tuple[Path, list[Outcome]]:
    """Return the sweep's folder, and each job's outcome."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    kept = [each.set for each in kept_overrides() if each.key not in map(key_of, given)]
    if kept:
        say(f"Overrides in force: {' '.join(kept)}")
    # A model's YAML lists few of its parameters, and building the model checks the names.
    overrides = [MODEL_PARAMETER.sub("++", each) for each in without_null_deletions(kept + given)]
    with naming_faults():
        count, folder = _count(overrides), _folder(overrides, name)
    place = "hydra.sweep.dir='{}'".format(folder.resolve().as_posix().replace("'", r"\'"))
    command = [sys.executable, "-m", "evenodds.pipeline.sweep", str(os.getpid()), name]
    command += [
        "--multirun",
        "--config-path",
        conf_folder(),
        *_launcher(overrides),
        *overrides,
        place,
    ]
    with (
        subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as process,
        progress("Sweeping", total=count, unit="job") as bar,
    ):
        try:
            while process.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
                bar.update(len(list(folder.rglob(RESULT))) - bar.n)
        finally:
            kill_session(process.pid)
    if process.returncode:
        raise EvenoddsError("The sweep stopped, for the cause given above.")
    return folder, read_outcomes(folder, name)


def _folder(overrides: list[str], name: str) -> Path:
    """The one that the command line or conf/ has chosen, or else a new one in sweeps/."""
    own = [each for each in overrides if key_of(each) == "hydra.sweep.dir"]
    chosen = compose_config(own, with_hydra=True).hydra.sweep.dir
    return Path(chosen if own or not chosen.startswith("multirun/") else f"sweeps/{name}")


def _count(overrides: list[str]) -> int:
    count = 1
    for override in OverridesParser.create().parse_overrides(overrides):
        is_glob = str(override.input_line).partition("=")[2].startswith("glob")
        if override.is_discrete_sweep() and not is_glob:
            count *= len(list(islice(override.sweep_iterator(), MAX_JOBS + 1)))
    if count > MAX_JOBS:
        raise EvenoddsError(f"The sweep has over {MAX_JOBS:,} jobs. Sweep fewer values at a time.")
    return count


def _launcher(overrides: list[str]) -> list[str]:
    quiet = [
        "hydra/job_logging=disabled",
        "hydra/hydra_logging=disabled",
        "hydra.job.chdir=false",
        "hydra.output_subdir=null",
    ]
    chosen = next(
        (each.partition("=")[2] for each in overrides if each.startswith("hydra/launcher=")),
        "joblib",
    )
    if chosen == "joblib":
        return [*quiet, "hydra/launcher=joblib", f"hydra.launcher.n_jobs={trainings_at_once()}"]
    if chosen == "ray":
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        with needs_extra("ray"):
            import hydra_plugins.hydra_ray_launcher  # noqa: F401
        options = {"include_dashboard": "false", "logging_level": "ERROR", "log_to_driver": "false"}
        return quiet + [
            f"++hydra.launcher.ray.init.{key}={value}" for key, value in options.items()
        ]
    return quiet
