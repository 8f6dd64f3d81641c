"""Hydra as an application: its launchers, which run the batches, and its own views of conf/."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evenodds._core import EvenoddsError, needs_extra, say
from evenodds.pipeline.composing import compose_config, conf_folder
from evenodds.pipeline.overrides import key_of
from evenodds.pipeline.sweep.grid import Grid, complete_overrides, list_choices
from evenodds.pipeline.sweep.plan import Batch
from evenodds.pipeline.sweep.session import kill_session

LAUNCHER = "hydra/launcher"
QUIET = [
    "hydra/job_logging=disabled",
    "hydra/hydra_logging=disabled",
    "hydra.job.chdir=false",
    "hydra.output_subdir=null",
]
RAY = {"include_dashboard": "false", "logging_level": "ERROR", "log_to_driver": "false"}


def with_launcher(overrides: list[str]) -> list[str]:
    """A launcher's options, with no launcher named here or in conf/, are those of joblib's."""
    keys = list(map(key_of, overrides))
    if LAUNCHER in keys or not any(key.startswith("hydra.launcher.") for key in keys):
        if f"{LAUNCHER}=ray" in overrides:
            with needs_extra("ray"):
                import hydra_plugins.hydra_ray_launcher  # noqa: F401
        return overrides
    is_chosen = compose_config([], with_hydra=True).hydra.runtime.choices[LAUNCHER] != "basic"
    return overrides if is_chosen else [f"{LAUNCHER}=joblib", *overrides]


def names_launcher(grid: Grid) -> bool:
    is_given = LAUNCHER in map(key_of, grid.for_hydra)
    return is_given or grid.hydra.runtime.choices[LAUNCHER] != "basic"


def launch(
    grid: Grid, batches: list[Batch], scratch: Path, at_once: int, on_wait: Callable[[], object]
) -> None:
    """Run a Hydra multirun with one job for each batch."""
    for number, batch in enumerate(batches):
        (scratch / f"{number}.pickle").write_bytes(pickle.dumps(batch))
    launcher, defaults, ray = grid.hydra.launcher, [], "no"
    if launcher._target_.endswith("JoblibLauncher") and launcher.n_jobs == -1:
        defaults = [f"hydra.launcher.n_jobs={at_once}"]
    elif launcher._target_.endswith(".RayLauncher"):
        init = launcher.ray.init
        address = init.get("address") or os.environ.get("RAY_ADDRESS") or "local"
        ray = "local" if address == "local" else "cluster"
        options = {key: value for key, value in RAY.items() if key not in init}
        # The launcher would set the store's size, and Ray refuses any when it joins a cluster.
        options |= {"address": "local"} if ray == "local" else {"object_store_memory": "null"}
        defaults = [f"++hydra.launcher.ray.init.{key}={value}" for key, value in options.items()]
    place = scratch.as_posix().replace("'", r"\'")
    overrides = [*QUIET, *defaults, *grid.points[0].overrides, *grid.for_hydra]
    overrides += [f"hydra.sweep.dir='{place}'", "hydra.sweep.subdir=.", "hydra.sweeper.params=null"]
    _run_hydra(["--multirun", *overrides, f"+batch=range({len(batches)})"], ray, on_wait)


def show_with_hydra(options: list[str], given: list[str]) -> None:
    """Let Hydra print what options such as `--cfg job` ask for, of the sweep's first job."""
    axes = list_choices(with_launcher(complete_overrides(given)))
    if swept := [axis[0].override for axis in axes if axis[1:]]:
        say(f"This is the first job: {' '.join(swept)}")
    first = [axis[0].override for axis in axes]
    compose_config(first)  # which names a fault more plainly
    _run_hydra([*first, *options], "no", lambda: None)


def _run_hydra(arguments: list[str], ray: str, on_wait: Callable[[], object]) -> None:
    """In a session of its own, so that nothing that a launcher starts is left behind."""
    command = [sys.executable, "-m", "evenodds.pipeline.sweep", str(os.getpid()), ray]
    command += ["--config-path", conf_folder(), *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            while process.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
                on_wait()
        finally:
            kill_session(process.pid)
    if process.returncode:
        raise EvenoddsError("The sweep stopped, for the cause given above. Finished work is kept.")
